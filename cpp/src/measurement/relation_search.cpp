#include "measurement/relation_search.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "inference/levels.hpp"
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

Index shared_count(const std::vector<std::vector<Player>>& sets,
                   const std::vector<std::vector<Player>>& sorted) {
  return std::count_if(sets.begin(), sets.end(), [&](const auto& set) {
    return std::binary_search(sorted.begin(), sorted.end(), set);
  });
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
  imposed_ = imposed;
  Outcome outcome = guess_the_noise();
  if (!outcome) outcome = alternate();
  return outcome ? *outcome : judge();
}

bool RelationSearch::tight() const { return imposed_ || looseness_ <= kTight; }

void RelationSearch::search() {
  search_.find();
  levels_.emplace(data_, member_sets());
}

std::optional<double> RelationSearch::common_level() const {
  return levels_ ? levels_->common(kSharedNoise / 2, kNearlyAll) : std::nullopt;
}

// Predictors that hold several relations, or miss a member, give only a rough level. If the first
// basis does not bear that out, the search starts again with noise of each series' own size.
RelationSearch::Outcome RelationSearch::guess_the_noise() {
  related_ = predictor_sets();
  const Sets typical = sample_of(related_, data_, predictions_);
  looseness_ = looseness(typical);
  if (!imposed_ && looseness_ > kLoosest) return Status::kLooseRelations;
  const std::optional<double> rough = Levels(data_, typical).common(2 * kEstimatedNoise, 0.5);
  if (!tight() && !rough) return Status::kLooseRelations;
  noise_ = guess_ =
      rough ? noise_at_level(data_, *rough, kEstimatedNoise) : guess_noise(data_, predictions_);
  search();
  if (rough && tight() && !(covers(related_, kNearlyAll) && common_level())) {
    search_.forget();
    noise_ = guess_ = guess_noise(data_, predictions_);
    search();
  }
  if (imposed_ || covers(related_, kMost)) return std::nullopt;
  return tight() ? Status::kResidualsSpread : Status::kLooseRelations;
}

// A first level that every single circuit and player bears out needs no second search.
bool RelationSearch::borne_out(std::optional<double> level) const {
  return guess_.level && level && levels_ && covers(related_, 1) && levels_->common(0, 0.99) &&
         std::abs(*level - *guess_.level) <= kSharedNoise * *level;
}

// Under measurement noise, relations that have a member in common share its noise.
RelationSearch::Outcome RelationSearch::objection(const PooledNoise& pooled) const {
  if (imposed_ || exact()) return std::nullopt;
  const double margin = normal_bound(kRelationLevel) * pooled.sharing_error;
  if (!tight() && (pooled.sharing < std::max(margin, kClearSharing) || !interlocked()))
    return Status::kLooseRelations;
  if (interlocked() && pooled.sharing < kLeastSharing && pooled.sharing + margin < 1)
    return Status::kExactSources;
  return std::nullopt;
}

RelationSearch::Outcome RelationSearch::alternate() {
  Sets before;
  for (int round = 0;; ++round) {
    const Sets sets = member_sets();
    const std::optional<double> level = common_level();
    const auto same = static_cast<double>(shared_count(sets, before));
    const auto size = static_cast<double>(sets.size());
    if (!imposed_ && !exact() && round >= 2 && 2 * same < size) return Status::kResidualsSpread;

    const bool confirmed = borne_out(level);
    const bool unchanged =
        round > 0 &&
        same >= (1 - kRestless * round) * std::max(size, static_cast<double>(before.size()));
    const bool last = confirmed || unchanged || round + 1 == kMostRounds;
    steady_ = confirmed || same >= (interlocked() ? 0.5 : kMost) * size;
    converged_ = confirmed || (unchanged && round <= 2);
    const PooledNoise pooled = pool_noise(data_, basis_, noise_, guess_, last);
    if (const Outcome outcome = round == 0 ? objection(pooled) : std::nullopt) return outcome;
    noise_ = level ? noise_at_level(data_, *level, kSharedNoise) : pooled.noise;
    search_.refit();
    if (last) return std::nullopt;
    before = sets;
    search();
  }
}

Status RelationSearch::judge() const {
  if (imposed_) return Status::kImposed;
  if ((!steady_ && !exact()) || !covers(related_, kMost) || !contained(converged_))
    return Status::kResidualsSpread;
  const auto pairs =
      std::count_if(basis_.circuits.begin(), basis_.circuits.end(),
                    [](const Circuit& circuit) { return length(circuit.players) == 2; });
  if (2 * pairs > length(basis_.circuits) && looseness_ > kTightPairs)
    return tight() ? Status::kMerePairs : Status::kLooseRelations;
  if (tight()) return Status::kTightRelations;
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
