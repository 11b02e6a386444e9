#pragma once

#include <functional>

#include "covariance/dense_covariance.hpp"
#include "inference/observations.hpp"

namespace nashgraph {

inline SelectionProblem problem_for(const Samples& samples) {
  SelectionProblem problem;
  problem.samples = samples;
  problem.counts.assign(samples.n_players * samples.n_actions,
                        static_cast<double>(samples.n_samples));
  return problem;
}

inline void with_data(const Samples& samples,
                      const std::function<void(const Observations&)>& body) {
  const SampleReader reader(samples);
  const SelectionProblem problem = problem_for(samples);
  Team::run({}, 0,
            [&](Team& team) { body(Observations(problem, DenseCovariance(reader, team), team)); });
}

}  // namespace nashgraph
