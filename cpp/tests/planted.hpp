#pragma once

#include <random>
#include <vector>

#include "nashgraph/solve.hpp"

namespace nashgraph {

/// Noisy equilibria of coalitions of four consecutive players, whose actions sum to zero.
struct Planted {
  Planted(Index n_samples, Index n, Index k, double noise = 0.2, double shock = 0)
      : values(n_samples * n * k), samples(Samples::row_major(values.data(), n_samples, n, k)) {
    std::mt19937_64 engine(n_samples + n + k);
    std::normal_distribution<double> normal;
    for (double& value : values) value = normal(engine);
    for (Index t = 0; t < n_samples; ++t) {
      double* row = &values[t * n * k];
      for (Index first = 0; first + 4 <= n; first += 4) {
        for (Index a = 0; a < k; ++a) {
          double* x = row + first * k + a;
          const double mean = (x[0] + x[k] + x[2 * k] + x[3 * k]) / 4;
          for (Index j = 0; j < 4; ++j) x[j * k] -= mean;
        }
      }
      const double common = shock * normal(engine);
      for (Index c = 0; c < n * k; ++c) row[c] += common + noise * normal(engine);
    }
  }
  Planted(const Planted&) = delete;
  Planted& operator=(const Planted&) = delete;
  ~Planted() = default;

  [[nodiscard]] Problem problem(double alpha) const {
    Problem problem;
    problem.samples = samples;
    problem.alphas.assign(samples.n_players, alpha);
    return problem;
  }

  [[nodiscard]] double at(Index t, Index column) const {
    return values[t * samples.n_players * samples.n_actions + column];
  }

  std::vector<double> values;
  Samples samples;
};

}  // namespace nashgraph
