#pragma once

#include "covariance/sketch.hpp"
#include "linalg/symmetric_table.hpp"
#include "screening/screen.hpp"

namespace nashgraph {

/// Screens with rows of the exact H: the gradient is a combination of the neighbours' rows.
class DenseScreen final : public Screen {
 public:
  DenseScreen(Strided<const double> covariance, Index n_players, Index n_actions);
  void run(const std::vector<Request>& requests) override;

 private:
  Strided<const double> covariance_;
  Index n_players_;
  Index k_;
  std::vector<const double*> rows_;
  std::vector<double> sums_;
  std::vector<double> squares_;
};

/// The products of a sketch's columns: H at a quarter of the time and half the memory.
struct SketchedTable {
  using Table = SymmetricTable<float, Pair>;

  SketchedTable(const Sketch& sketch, Team& team);

  Table products;
  double error;
  std::vector<double> column_norms;
  std::vector<double> player_norms;
};

/// Screens with rows of a SketchedTable.
///
/// Write the sketch as X + E, with |E_c| <= e |X_c| for each column, and the residual as R = X V.
/// The table gives (X_j + E_j)'(R + E V), which differs from X_j' R by at most
///
///   |X_j| (e |R| + (1 + e) e |s|),   where s_a = sum_c |X_c| |V_ca|.
///
/// Summing m terms in float32 adds at most (m + k + 4) 2^-23 (1 + e)^2 |X_j| |s|.
class SketchedScreen final : public Screen {
 public:
  SketchedScreen(const SketchedTable& table, Index n_actions);
  void run(const std::vector<Request>& requests) override;

 private:
  const SketchedTable& table_;
  Index k_;
  std::vector<const float*> rows_;
  std::vector<float> coefficients_;
  std::vector<float> sums_;
  std::vector<float> squares_;
};

}  // namespace nashgraph
