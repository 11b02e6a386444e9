#pragma once

#include "covariance/covariance.hpp"
#include "covariance/sample_reader.hpp"
#include "linalg/symmetric_table.hpp"

namespace nashgraph {

/// All of H, accumulated in one pass over pieces of X.
class DenseCovariance final : public Covariance {
 public:
  using Table = SymmetricTable<double, double>;

  static double bytes_for(const SampleReader& reader);
  DenseCovariance(const SampleReader& reader, Team& team);

  [[nodiscard]] Strided<const double> rows() const { return table_.rows(); }

  void blocks(const std::vector<Player>& players, Index first, Strided<double> out,
              Scratch& scratch) const override;
  void gradient_norms(const Relation& relation, const std::vector<Player>& players, double* out,
                      Scratch& scratch) const override;

 private:
  Index k_;
  Table table_;
};

}  // namespace nashgraph
