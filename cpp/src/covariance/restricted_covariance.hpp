#pragma once

#include "covariance/covariance.hpp"
#include "covariance/sample_reader.hpp"

namespace nashgraph {

/// Computes from X only the blocks that are asked for. Working sets keep what they receive.
class RestrictedCovariance final : public Covariance {
 public:
  static double bytes_for_copy(const SampleReader& reader);

  /// With `copy`, keeps X column by column; without, gathers columns from X in pieces.
  RestrictedCovariance(const SampleReader& reader, bool copy, Team& team);

  void blocks(const std::vector<Player>& players, Index first, Strided<double> out,
              Scratch& scratch) const override;
  void gradient_norms(const Relation& relation, const std::vector<Player>& players, double* out,
                      Scratch& scratch) const override;

  /// The residual's k series, padded with zeros, valid until `scratch` is next used.
  Strided<double> series(const Relation& relation, Scratch& scratch) const;

 private:
  /// Calls visit(samples) for each piece, with scratch.left pointing at the players' columns.
  template <class Visit>
  void for_each_piece(const Player* players, Index count, Scratch& scratch,
                      const Visit& visit) const;

  const SampleReader& reader_;
  Team& team_;
  Index k_;
  Buffer<double> buffer_;
  Strided<double> columns_;  // No data without a copy.
};

}  // namespace nashgraph
