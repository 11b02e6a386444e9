#pragma once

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
  [[nodiscard]] std::vector<std::vector<Player>> predictor_sets() const;
  [[nodiscard]] double looseness(const std::vector<std::vector<Player>>& sets) const;
  [[nodiscard]] std::vector<std::vector<Player>> member_sets() const;
  [[nodiscard]] bool covers(const std::vector<std::vector<Player>>& sets, double share) const;
  [[nodiscard]] bool interlocked() const;
  [[nodiscard]] bool contained(bool trusted) const;

  const Observations& data_;
  const EdgeRules rules_;
  const std::vector<Response>& predictions_;
  Noise noise_;
  BasisSearch search_;
  const Basis& basis_;
};

}  // namespace nashgraph
