#pragma once

#include <memory>

#include "covariance/cosine_table.hpp"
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

/// Screens with rows of a CosineTable.
///
/// Write its columns as X + E, with |E_c| <= e |X_c| for each, and the residual as R = X V.
/// Their products give (X_j + E_j)'(R + E V), which differs from X_j' R by at most
///
///   |X_j| (e |R| + (1 + e) e |s|),   where s_a = sum_c |X_c| |V_ca|.
///
/// Rounding to the table's step adds at most step |X_j| |s| / 2. Summing in float32, where no term
/// passes through more than m additions, adds at most (m + k + 6) 2^-23 (1 + e)^2 |X_j| |s|.
class CosineScreen final : public Screen {
 public:
  /// `exact`, if there is one, takes the residuals that are too small beside their terms.
  CosineScreen(const CosineTable& table, Index n_actions, std::unique_ptr<Screen> exact);
  void run(const std::vector<Request>& requests) override;

 private:
  const CosineTable& table_;
  Index k_;
  std::unique_ptr<Screen> exact_;
  std::vector<const std::int16_t*> rows_;
  std::vector<float> coefficients_;
  std::vector<float> sums_;
  std::vector<float> squares_;
};

}  // namespace nashgraph
