#pragma once

#include <optional>
#include <vector>

#include "measurement/basis_search.hpp"
#include "measurement/noise_estimates.hpp"

namespace nashgraph {

/// Learns x = W x from samples in which each column has independent noise of its own size.
///
/// It alternates between finding a basis of circuits at the noise believed so far, and estimating
/// the noise from that basis. Each pivot then owns its circuit, and each free player owns the one
/// that burdens it least.
class RelationSearch {
 public:
  /// `predictions` are the best predictors from those pools.
  RelationSearch(const Observations& data, const Cache& cache, const std::vector<Pool>& pools,
                 const std::vector<Response>& predictions);

  /// Says whether the data bear the model out. With `imposed` it is fitted in any case.
  Selection::Status run(bool imposed);

  /// After the model was fitted. A player in no circuit keeps its predictors.
  [[nodiscard]] std::vector<Response> responses() const;
  [[nodiscard]] const Noise& noise() const { return noise_; }

 private:
  using Sets = std::vector<std::vector<Player>>;

  /// A reason to stop, if a phase has found one.
  using Outcome = std::optional<Selection::Status>;

  // The phases of run().
  Outcome guess_the_noise();
  Outcome alternate();
  [[nodiscard]] Selection::Status judge() const;

  void search();
  [[nodiscard]] std::optional<double> common_level() const;
  [[nodiscard]] bool borne_out(std::optional<double> level) const;
  [[nodiscard]] Outcome objection(const PooledNoise& pooled) const;
  [[nodiscard]] bool tight() const;
  [[nodiscard]] bool exact() const { return looseness_ <= Noise::kLeast; }

  [[nodiscard]] Sets predictor_sets() const;
  [[nodiscard]] double looseness(const Sets& sets) const;
  [[nodiscard]] Sets member_sets() const;
  [[nodiscard]] bool covers(const Sets& sets, double share) const;
  [[nodiscard]] bool interlocked() const;
  [[nodiscard]] bool contained(bool trusted) const;

  const Observations& data_;
  const EdgeRules rules_;
  const std::vector<Response>& predictions_;
  Noise noise_;
  BasisSearch search_;
  const Basis& basis_;
  bool imposed_ = false;
  Sets related_;                  // Each player that has predictors, with them.
  double looseness_ = 1;          // Of those; see kTight.
  Noise guess_;                   // The noise that the search started from.
  std::optional<Levels> levels_;  // Of the basis.
  bool steady_ = false;     // Relations that are not really there keep changing with the noise.
  bool converged_ = false;  // Real ones stop changing within a round or two.
};

}  // namespace nashgraph
