#pragma once

#include <optional>
#include <vector>

#include "measurement/circuit.hpp"
#include "selection/subset_search.hpp"

namespace nashgraph {

/// Looks in a pool for the fewest players who explain its first one up to measurement noise.
///
/// Take each column in units of its noise. If B x = 0 is exact, the residual is made of its own
/// members' noise, so its covariance with the whole pool is B itself: B (H - I) = 0. Every other
/// player is thereby an instrument. The criterion is the misfit of those moments,
///
///   T tr((B B')^-1 B K B'),   K = (H - I) (H + L)^-1 (H - I),
///
/// plus a price per neighbour. H / T is their sampling covariance, and the diagonal L / T is what
/// the doubt about the noise adds to it, so an error in the noise is never taken for a missing
/// player.
class CircuitSearch final : public Criterion {
 public:
  CircuitSearch(const Observations& data, const Noise& noise);

  /// Searches from the best prefix of the pool, or else from its first `n_start` candidates.
  std::optional<Circuit> find(const std::vector<Player>& pool, Index n_start = 0);

  /// Whether a circuit's residuals are unrelated to the rest of a pool, as noise is. A shock would
  /// reach those who answer to the members. This test does not depend on the noise assumed.
  /// A `trusted` circuit is rejected only beyond doubt, and any other as soon as it is unusual.
  bool contained(const Circuit& circuit, const std::vector<Player>& pool, bool trusted);

  double score(const Regression::Fit& fit) override;
  bool suffices(const Regression::Fit& fit) override;

 private:
  Matrix noisy_covariance(const std::vector<Player>& players);
  [[nodiscard]] double from_gaps(Index column) const;
  void load(const std::vector<Player>& pool);
  double misfit(const Regression::Fit& fit);
  Circuit pruned(Circuit circuit, SubsetSearch::Blocks blocks);
  [[nodiscard]] double doubt_of(const Circuit& circuit) const;
  [[nodiscard]] bool at_noise(const Circuit& circuit) const;

  const Observations& data_;
  const Noise& noise_;
  Moments moments_;
  CircuitFitter fitter_;
  Regression regression_;
  Buffer<double> work_;
  Matrix spread_;
  Matrix residual_;
  double count_ = 0;
  double rank_ = 0;
  double price_ = 0;
};

}  // namespace nashgraph
