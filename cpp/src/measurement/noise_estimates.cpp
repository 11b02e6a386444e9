#include "measurement/noise_estimates.hpp"

#include <algorithm>
#include <cmath>

#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr Index kMostPooled = 4;  // Relations per player: those in which it weighs the most.
constexpr int kMostUpdates = 100;
constexpr double kAtRest = 1e-3;  // The relative change in an update.

double unit_of(const Observations& data, Index column) {
  return data.problem.units.empty() ? 1 : data.problem.units[column];
}

/// One equation per action of a player: the variance of a combination of residuals that leans on
/// that action is the sum of squared coefficients times noise variances.
struct Equations {
  std::vector<Player> players;
  Matrix squares;  // (k, players k)
  Eigen::VectorXd variances;
  double count = 0;
  double implied = 0;  // The sums of squares and of products behind PooledNoise::sharing.
  double found = 0;
};

Equations equations_of(Player player, std::vector<const Circuit*> circuits, const Noise& earlier,
                       Index k, CircuitFitter& fitter) {
  Equations equations;
  circuits.resize(std::min(length(circuits), kMostPooled));
  std::vector<Player>& players = equations.players = {player};
  for (const Circuit* circuit : circuits) {
    for (const Player member : circuit->players) {
      if (std::count(players.begin(), players.end(), member) == 0) players.push_back(member);
    }
  }
  std::vector<Matrix> rows;  // Each circuit's directions, on the columns of all those players.
  for (const Circuit* circuit : circuits) {
    Matrix& row = rows.emplace_back(Matrix::Zero(circuit->directions.rows(), length(players) * k));
    for (Index j = 0; j < length(players); ++j) {
      const Index place = circuit->place_of(players[j]);
      if (place < length(circuit->players))
        row.middleCols(j * k, k) = circuit->directions.middleCols(place * k, k);
    }
    equations.count += circuit->count / static_cast<double>(circuits.size());
  }
  Eigen::VectorXd noise(length(players) * k);
  for (Index c = 0; c < noise.size(); ++c) noise[c] = earlier.variances[players[c / k] * k + c % k];

  Matrix combined = Matrix::Zero(k, noise.size());
  equations.variances.setZero(k);
  for (Index r = 0; r < length(rows); ++r) {
    const Matrix own = rows[r].leftCols(k).transpose();
    combined += own * rows[r];
    equations.variances += own.cwiseAbs2() * circuits[r]->variances.matrix();
    for (Index s = 0; s < r; ++s) {
      const Matrix cross = fitter.covariance(*circuits[r], *circuits[s]);
      equations.variances +=
          2 * Matrix(own * cross).cwiseProduct(rows[s].leftCols(k).transpose()).rowwise().sum();
      const Matrix implied = Matrix(rows[r] * noise.asDiagonal()) * rows[s].transpose();
      equations.implied += equations.count * implied.squaredNorm();
      // As correlations, so that it does not matter if the noise was guessed too high throughout.
      const double size = std::sqrt(circuits[r]->variances.mean() * circuits[s]->variances.mean());
      if (size > 0) equations.found += equations.count * implied.cwiseProduct(cross).sum() / size;
    }
  }
  equations.squares = combined.cwiseAbs2();
  return equations;
}

}  // namespace

Noise guess_noise(const Observations& data, const std::vector<Response>& predictions) {
  const Index k = data.k();
  const Index size = data.reader.n_columns();
  Noise noise{std::vector<double>(size, 1), std::vector<double>(size, kGuessedNoise), {}};
  const auto left = [&](Player player, Index a) {
    const double least = Noise::kLeast * data.variance(player * k + a);
    return player < length(predictions) ? std::max(predictions[player].residual(a, a), least) : 0;
  };
  for (Player player = 0; player < length(predictions); ++player) {
    for (Index a = 0; a < k; ++a) {
      const double least = Noise::kLeast * data.variance(player * k + a);
      if (least == 0) continue;
      double total = left(player, a);
      for (const Edge& edge : predictions[player].edges) {
        for (Index b = 0; b < k; ++b)
          total += edge.weights(a, b) * edge.weights(a, b) * left(edge.source, b);
      }
      noise.variances[player * k + a] = std::clamp(left(player, a) * left(player, a) / total, least,
                                                   kMostGuessed * data.variance(player * k + a));
    }
  }
  return noise;
}

Noise noise_at_level(const Observations& data, double level, double doubt) {
  const Index size = data.reader.n_columns();
  Noise noise{std::vector<double>(size, 1), std::vector<double>(size, doubt), level};
  for (Index c = 0; c < size; ++c) {
    if (data.variance(c) == 0) continue;
    const double unit = unit_of(data, c);
    noise.variances[c] = std::max(level / (unit * unit), Noise::kLeast * data.variance(c));
  }
  return noise;
}

Levels::Levels(const Observations& data, const std::vector<std::vector<Player>>& circuits)
    : levels_(circuits.size()), errors_(circuits.size()) {
  const Index k = data.k();
  std::vector<double> unit_noise(data.reader.n_columns());
  for (Index c = 0; c < length(unit_noise); ++c) unit_noise[c] = std::pow(unit_of(data, c), -2);
  data.team.for_each_with(length(circuits), [&] {
    return [&, fitter = CircuitFitter(data)](Index index) mutable {
      const Circuit circuit = fitter.fit(circuits[index], unit_noise);
      double round_off = 0;
      for (Index c = 0; c < circuit.directions.cols(); ++c) {
        round_off += Noise::kLeast * circuit.directions.col(c).squaredNorm() *
                     data.variance(circuit.players[c / k] * k + c % k);
      }
      levels_[index] = circuit.variances.sum() > round_off ? circuit.variances.mean() : 0;
      errors_[index] =
          std::sqrt(2 / (static_cast<double>(circuit.variances.size()) * circuit.count));
    };
  });
}

std::optional<double> Levels::common(double slack, double share) const {
  if (levels_.empty()) return std::nullopt;
  std::vector<double> sorted = levels_;
  std::nth_element(sorted.begin(), sorted.begin() + length(sorted) / 2, sorted.end());
  const double median = sorted[length(sorted) / 2];
  double agreeing = 0;
  double total = 0;
  for (Index index = 0; index < length(levels_); ++index) {
    if (levels_[index] != median &&
        !(std::abs(std::log(levels_[index] / median)) < 3 * errors_[index] + slack))
      continue;
    ++agreeing;
    total += levels_[index];
  }
  if (agreeing < share * static_cast<double>(levels_.size())) return std::nullopt;
  return total / agreeing;
}

// Each update multiplies a variance by the ratio of found to implied in its own equation, averaged
// with the prior's by their precisions. That keeps it positive, and treats all columns alike.
PooledNoise pool_noise(const Observations& data, const Basis& basis, const Noise& earlier,
                       const Noise& prior, bool settled) {
  const Index k = data.k();
  const auto memberships = basis.memberships();
  std::vector<Equations> all(memberships.size());
  data.team.for_each_with(length(all), [&] {
    return [&, fitter = CircuitFitter(data)](Index player) mutable {
      if (memberships[player].empty()) return;
      all[player] =
          equations_of(static_cast<Player>(player), memberships[player], earlier, k, fitter);
    };
  });

  PooledNoise pooled{{prior.variances, prior.doubts, {}}};
  std::vector<double>& variances = pooled.noise.variances;
  for (Index column = 0; column < length(variances); ++column) {
    if (memberships[column / k].empty()) variances[column] = earlier.variances[column];
  }
  std::vector<double> next = variances;
  double change = HUGE_VAL;
  for (int update = 0; update < kMostUpdates && change > kAtRest; ++update) {
    data.team.checkpoint();
    change = 0;
    for (const Equations& equations : all) {
      for (Index a = 0; a < equations.squares.rows(); ++a) {
        const Index column = equations.players.front() * k + a;
        if (equations.squares(a, a) == 0) continue;
        double implied = 0;
        for (Index j = 0; j < length(equations.players); ++j) {
          for (Index b = 0; b < k; ++b)
            implied += equations.squares(a, j * k + b) * variances[equations.players[j] * k + b];
        }
        const double share = equations.squares(a, a) * variances[column] / implied;
        const double precision =
            (settled ? equations.count : std::min(equations.count, kShortPanel)) * share / 2;
        const double pull = 1 / (kGuessedNoise * kGuessedNoise);
        const double wanted =
            precision * variances[column] * std::max(equations.variances[a], 0.0) / implied +
            pull * prior.variances[column];
        next[column] =
            std::clamp(wanted / (precision + pull), Noise::kLeast * data.variance(column),
                       (settled ? 1 : kMostSearched) * data.variance(column));
        change = std::max(change, std::abs(next[column] / variances[column] - 1));
        pooled.noise.doubts[column] = kEstimatedNoise;
      }
    }
    variances = next;
  }

  double implied = 0;
  for (const Equations& equations : all) {
    implied += equations.implied;
    pooled.sharing += equations.found;
  }
  pooled.sharing = implied > 0 ? pooled.sharing / implied : 0;
  pooled.sharing_error = 1 / std::sqrt(implied);
  return pooled;
}

}  // namespace nashgraph
