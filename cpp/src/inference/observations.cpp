#include "inference/observations.hpp"

#include <algorithm>

namespace nashgraph {
namespace {

/// Kish's effective number of rows.
double effective_rows(const Samples& samples) {
  if (samples.weights == nullptr) return static_cast<double>(samples.n_samples);
  const double largest = *std::max_element(samples.weights, samples.weights + samples.n_samples);
  double sum = 0;
  double squares = 0;
  for (Index t = 0; t < samples.n_samples; ++t) {
    const double weight = samples.weights[t] / largest;
    sum += weight;
    squares += weight * weight;
  }
  return sum * sum / squares;
}

}  // namespace

Observations::Observations(const SelectionProblem& given, const Covariance& blocks, Team& threads)
    : problem(given),
      reader(given.samples),
      covariance(blocks),
      gaps(given.samples, given.seen, threads),
      team(threads),
      variances_(reader.n_columns()),
      ranks_(n_players()),
      counts_(n_players(), 1),
      persistence_(n_players(), 1) {
  const double rows = effective_rows(problem.samples);
  Covariance::Scratch scratch(team.memory());
  std::vector<double> block(k() * k());
  for (Player player = 0; player < n_players(); ++player) {
    team.checkpoint();
    covariance.blocks({player}, 0, {block.data(), k()}, scratch);
    double count = 0;
    double observed = 0;
    for (Index a = 0; a < k(); ++a) {
      const Index column = player * k() + a;
      variances_[column] = block[a * k() + a] / gaps.share(column);
      if (variances_[column] == 0) continue;
      ++ranks_[player];
      count += problem.counts[column];
      observed += rows * gaps.share(column);
    }
    if (ranks_[player] == 0) continue;
    counts_[player] = count / static_cast<double>(ranks_[player]);
    persistence_[player] = std::max(observed / count, 1.0);
  }
}

}  // namespace nashgraph
