#include "measurement/relation_search.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>

#include "inference/settings.hpp"
#include "measurement/circuit_search.hpp"

namespace nashgraph {
namespace {

using Status = Selection::Status;

constexpr double kCoincidence = 2 * kHandful - 1;  // Rows that can match exactly by chance.
constexpr double kRestless = 0.01;  // Of the circuits, that may still change, per round so far.
constexpr int kMostRounds = 6;

/// Enough of the sets to show a median, evenly spaced by how well their first player is predicted.
std::vector<std::vector<Player>> sample_of(std::vector<std::vector<Player>> sets,
                                           const Observations& data,
                                           const std::vector<Response>& predictions) {
  constexpr Index kEnough = 200;
  if (length(sets) <= kEnough) return sets;
  std::vector<double> unexplained(data.n_players());
  for (const auto& set : sets) {
    for (Index a = 0; a < data.k(); ++a) {
      const double variance = data.variance(set.front() * data.k() + a);
      if (variance > 0)
        unexplained[set.front()] += predictions[set.front()].residual(a, a) / variance;
    }
  }
  std::stable_sort(sets.begin(), sets.end(), [&](const auto& a, const auto& b) {
    return unexplained[a.front()] < unexplained[b.front()];
  });
  std::vector<std::vector<Player>> sample(kEnough);
  for (Index i = 0; i < kEnough; ++i) sample[i] = sets[(2 * i + 1) * length(sets) / (2 * kEnough)];
  return sample;
}

}  // namespace

RelationSearch::RelationSearch(const Observations& data, const Cache& cache,
                               const std::vector<Pool>& pools,
                               const std::vector<Response>& predictions)
    : data_(data),
      rules_(data.problem),
      predictions_(predictions),
      search_(data, cache, rules_, pools, noise_),
      basis_(search_.basis()) {}

std::vector<std::vector<Player>> RelationSearch::predictor_sets() const {
  std::vector<std::vector<Player>> sets;
  for (Player player = 0; player < length(predictions_); ++player) {
    std::vector<Player> set{player};
    double carriers = 0;
    for (const Edge& edge : predictions_[player].edges) {
      if (edge.source >= data_.problem.n_inside()) continue;
      set.push_back(edge.source);
      carriers = std::max(carriers, edge.carriers);
    }
    if (carriers > kCoincidence && data_.count(player) > 2 * kCoincidence) sets.push_back(set);
  }
  return sets;
}

double RelationSearch::looseness(const std::vector<std::vector<Player>>& sets) const {
  if (sets.empty()) return 1;
  std::vector<double> variances(data_.reader.n_columns());
  for (Index c = 0; c < length(variances); ++c) variances[c] = data_.variance(c);
  std::vector<double> least(sets.size());
  data_.team.for_each_with(length(sets), [&] {
    return [&, fitter = CircuitFitter(data_)](Index index) mutable {
      least[index] = fitter.least_variance(sets[index], variances);
    };
  });
  std::nth_element(least.begin(), least.begin() + length(least) / 2, least.end());
  return least[length(least) / 2];
}

std::vector<std::vector<Player>> RelationSearch::member_sets() const {
  std::vector<std::vector<Player>> sets;
  sets.reserve(basis_.circuits.size());
  for (const Circuit& circuit : basis_.circuits) sets.push_back(circuit.members());
  std::sort(sets.begin(), sets.end());
  return sets;
}

bool RelationSearch::covers(const std::vector<std::vector<Player>>& sets, double share) const {
  const auto memberships = basis_.memberships();
  const auto covered = std::count_if(
      sets.begin(), sets.end(), [&](const auto& set) { return !memberships[set.front()].empty(); });
  return static_cast<double>(covered) >= share * static_cast<double>(sets.size());
}

// Only shared noise tells a loose relation from shocks, and only if it is not a link between two
// pairs, which is all that a chance edge makes. So most circuits must be larger, and must overlap.
bool RelationSearch::interlocked() const {
  const auto memberships = basis_.memberships();
  const auto tested =
      std::count_if(basis_.circuits.begin(), basis_.circuits.end(), [&](const Circuit& circuit) {
        const auto shared = [&](Player player) { return memberships[player].size() > 1; };
        return length(circuit.players) > 2 &&
               std::any_of(circuit.players.begin(), circuit.players.end(), shared);
      });
  return 2 * tested > length(basis_.circuits);
}

bool RelationSearch::contained(bool trusted) const {
  std::vector<char> passed(basis_.circuits.size());
  data_.team.for_each_with(length(passed), [&] {
    return [&, searcher = std::make_unique<CircuitSearch>(data_, noise_)](Index index) {
      passed[index] = searcher->contained(basis_.circuits[index],
                                          search_.pool(basis_.pivots[index]).players, trusted)
                          ? 1
                          : 0;
    };
  });
  return static_cast<double>(std::count(passed.begin(), passed.end(), 1)) >=
         kMost * static_cast<double>(passed.size());
}

Status RelationSearch::run(bool imposed) {
  const std::vector<std::vector<Player>> related = predictor_sets();
  const std::vector<std::vector<Player>> typical = sample_of(related, data_, predictions_);
  const double loose = looseness(typical);
  if (!imposed && loose > kLoosest) return Status::kLooseRelations;

  // Predictors that hold several relations, or miss a member, give only a rough level.
  const std::optional<double> rough = Levels(data_, typical).common(2 * kEstimatedNoise, 0.5);
  const bool tight = imposed || loose <= kTight;
  if (!tight && !rough) return Status::kLooseRelations;
  Noise guess =
      rough ? noise_at_level(data_, *rough, kEstimatedNoise) : guess_noise(data_, predictions_);
  noise_ = guess;
  search_.find();
  Levels levels(data_, member_sets());
  const auto level_of_basis = [&] { return levels.common(kSharedNoise / 2, kNearlyAll); };
  const auto search_again = [&] {
    search_.find();
    levels = Levels(data_, member_sets());
  };
  if (rough && tight && !(covers(related, kNearlyAll) && level_of_basis())) {
    search_.forget();
    noise_ = guess = guess_noise(data_, predictions_);
    search_again();
  }

  std::vector<std::vector<Player>> before;
  bool steady = false;     // Relations that are not really there keep changing with the noise.
  bool converged = false;  // Real ones stop changing within a round or two.
  for (int round = 0; round < kMostRounds; ++round) {
    if (round > 0) search_again();
    if (!imposed && round == 0 && !covers(related, kMost))
      return tight ? Status::kResidualsSpread : Status::kLooseRelations;
    const std::vector<std::vector<Player>> sets = member_sets();
    const std::optional<double> level = level_of_basis();
    std::vector<std::vector<Player>> same;
    std::set_intersection(sets.begin(), sets.end(), before.begin(), before.end(),
                          std::back_inserter(same));
    steady = static_cast<double>(same.size()) >=
             (interlocked() ? 0.5 : kMost) * static_cast<double>(sets.size());
    // A first level that every single circuit and player bears out needs no second search.
    const bool borne_out = guess.level && level && covers(related, 1) && levels.common(0, 0.99) &&
                           std::abs(*level - *guess.level) <= kSharedNoise * *level;
    steady = steady || borne_out;
    const bool unchanged =
        round > 0 &&
        static_cast<double>(same.size()) >=
            (1 - kRestless * round) * static_cast<double>(std::max(sets.size(), before.size()));
    if (!imposed && round >= 2 && loose > Noise::kLeast && 2 * same.size() < sets.size())
      return Status::kResidualsSpread;
    converged = borne_out || (unchanged && round <= 2);
    const bool settled = borne_out || unchanged || round + 1 == kMostRounds;
    const PooledNoise pooled = pool_noise(data_, basis_, noise_, guess, settled);
    if (!imposed && round == 0 && loose > Noise::kLeast) {
      const double margin = kRelationBound * pooled.sharing_error;
      if (!tight && (pooled.sharing < std::max(margin, kClearSharing) || !interlocked()))
        return Status::kLooseRelations;
      if (interlocked() && pooled.sharing < kLeastSharing && pooled.sharing + margin < 1)
        return Status::kExactSources;
    }
    noise_ = level ? noise_at_level(data_, *level, kSharedNoise) : pooled.noise;
    search_.refit();
    if (settled) break;
    before = sets;
  }
  if (imposed) return Status::kImposed;
  if ((!steady && loose > Noise::kLeast) || !covers(related, kMost) || !contained(converged))
    return Status::kResidualsSpread;
  const auto pairs =
      std::count_if(basis_.circuits.begin(), basis_.circuits.end(),
                    [](const Circuit& circuit) { return length(circuit.players) == 2; });
  if (2 * pairs > length(basis_.circuits) && loose > kTightPairs) return Status::kLooseRelations;
  if (tight) return Status::kTightRelations;
  return noise_.level ? Status::kOneLevel : Status::kLooseRelations;
}

std::vector<Response> RelationSearch::responses() const {
  std::vector<Response> all = predictions_;
  auto memberships = basis_.memberships();
  // The noise of a member of just one relation can be traded for that of the others.
  Noise noise = noise_;
  for (Index column = 0; !noise.level && column < length(noise.doubts); ++column) {
    if (memberships[column / data_.k()].size() < 2) noise.doubts[column] = kGuessedNoise;
  }
  for (Index index = 0; index < length(basis_.pivots); ++index)
    memberships[basis_.pivots[index]] = {&basis_.circuits[index]};
  data_.team.for_each_with(length(all), [&] {
    return [&, fitter = CircuitFitter(data_), known = std::vector<Player>()](Index index) mutable {
      const auto player = static_cast<Player>(index);
      for (const Circuit* circuit : memberships[player]) {
        if (!basis_.may_own(player, *circuit)) continue;
        rules_.list_known(player, known);
        all[player] = fitter.solve_for(player, *circuit, noise, known, predictions_[player]);
        return;
      }
    };
  });
  for (Player player = 0; player < length(all); ++player) {
    for (Edge& edge : all[player].edges) {
      if (edge.source >= length(all)) continue;
      const std::vector<Edge>& back = all[edge.source].edges;
      const bool returned =
          std::any_of(back.begin(), back.end(), [&](const Edge& e) { return e.source == player; });
      if (!returned) edge.direction = Direction::kOneWay;
    }
  }
  return all;
}

}  // namespace nashgraph
