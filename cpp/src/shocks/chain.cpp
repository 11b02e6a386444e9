#include "shocks/chain.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "inference/levels.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr int kMostSettlingPasses = 30;
constexpr double kNoticeable = 0.5;  // Standard errors, of a change in a weight.
constexpr double kSettled = 0.1;     // The same, for the final weights.
constexpr double kHopeless = 10;     // In score: a chance of under one in a hundred.
constexpr Index kRecall = 4;       // Sweeps, between looks at a couple that is far from promising.
constexpr Index kLeastShared = 6;  // Moves, that repay waking the other threads.

/// A number in [0, 1) that depends only on its arguments: Steele, Lea and Flood's SplitMix64.
double uniform(Index link, Index sweep) {
  auto bits = static_cast<std::uint64_t>(link * 4096 + sweep + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-53;
}

/// How much of a squared change in one of a row's weights reaches the others. Their sources are
/// correlated through the player, by up to about twice a typical weight.
double sensitivity(const Network::Row& row) {
  if (row.sources.empty()) return 1;
  return std::min(1.0, 4 * row.weights.squaredNorm() / static_cast<double>(row.weights.cols()));
}

}  // namespace

Chain::Chain(const Observations& given, const EdgeRules& rules, const std::vector<Pool>& pools,
             Index number)
    : data(given),
      network(data.n_players(), data.k()),
      judges(data.team, [this] { return std::make_unique<PairJudge>(data, network); }),
      links(data, rules, pools, judges),
      tails(data),
      shaped_(data.n_players()),
      moved_at_(data.n_players()),
      drifts_(data.n_players()),
      sweeps_(number * 512) {
  for (const Link& link : links.all) count = std::max(count, link.count);
}

bool Chain::up_to_date(const Link& link) const {
  return link.judged_at >= std::max(moved_at_[link.sides[0]], moved_at_[link.sides[1]]);
}

void Chain::disturb_all() {
  for (Link& link : links.all) {
    if (link.linked()) link.judged_at = -1;
  }
}

bool Chain::promising(const Link& link) const {
  return heat * link.leftover > kPromising * link.link_price &&
         heat * link.leftover * link.inflation > link.link_price - discount_ - kHopeless;
}

bool Chain::due(Index index) const {
  const Link& link = links.all[index];
  if (!link.passed_over || link.linked() || link.judged_at < 0)
    return !up_to_date(link) || drawn(index) != link.state;
  if (promising(link)) return true;
  const bool remote = counting || 2 * heat * link.leftover < kPromising * link.link_price;
  return !up_to_date(link) && (!remote || (index + sweeps_) % kRecall == 0);
}

PerState Chain::judge(const Link& link, std::array<bool, kStates> wanted) {
  wanted[kFree] = wanted[kFree] && free_allowed;
  if (ties_only && wanted[kTied])
    wanted[kFirstAnswers] = wanted[kSecondAnswers] = wanted[kFree] = false;
  const bool shaped = link.inside && (shaped_[link.sides[0]] != 0 || shaped_[link.sides[1]] != 0);
  return judges.own().judge(link, wanted, shaped ? &tails : nullptr);
}

PerState Chain::scores(const Link& link, const PerState& misfits) const {
  PerState all;
  for (int state = 0; state < kStates; ++state) {
    all[state] = heat * misfits[state] + (state == kFree ? link.free_price : 0);
    if (state != kUnlinked)
      all[state] += link.link_price - discount_ + (link.inside ? state_prices_[state] : 0);
  }
  return all;
}

PerState Chain::probabilities(const Link& link) const {
  const PerState all = scores(link, link.misfits);
  const double least = *std::min_element(all.begin(), all.end());
  PerState shares{};
  if (std::isinf(least)) {
    shares[link.state] = 1;
    return shares;
  }
  constexpr double kNegligible = 40;  // In score: a probability of 2e-9.
  for (int state = 0; state < kStates; ++state) {
    if (all[state] - least < kNegligible) shares[state] = std::exp((least - all[state]) / 2);
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

State Chain::drawn(Index index) const {
  const PerState shares = probabilities(links.all[index]);
  double chance = uniform(index, sweeps_);
  int last = 0;
  for (int state = 0; state < kStates && chance >= 0; ++state) {
    if (shares[state] > 0) last = state;
    chance -= shares[state];
  }
  return static_cast<State>(last);
}

// Each kind of link is priced by how rare it is among the others, as if one of each had been seen.
void Chain::learn_prices() {
  PerState counts{0, 0.5, 0.5, 1, 1};
  double weak = 0;
  for (const Link& link : links.all) {
    if (!link.linked()) continue;
    // Those that need the discount must not add to it.
    if (link.gain() > link.link_price && link.gain() < 2 * link.link_price) ++weak;
    if (!link.allowed[kTied]) continue;
    const PerState shares = probabilities(link);
    for (int state = 1; state < kStates; ++state) counts[state] += shares[state];
  }
  counts[kFirstAnswers] = counts[kSecondAnswers] =
      (counts[kFirstAnswers] + counts[kSecondAnswers]) / 2;
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (int state = 1; state < kStates; ++state)
    state_prices_[state] = -2 * std::log(counts[state] / total);
  // Larger blocks have the power to do without the discount.
  discount_ = 2 * std::log1p(kFalseDiscoveries * weak /
                             static_cast<double>(data.problem.n_inside() * data.k() * data.k()));
}

Chain::Move Chain::move_to(Link& link, State state) {
  PairJudge& last = judges.own();
  link.variance_ratio = last.variance_ratio(state);
  return {state, {{last.row(state, 0), last.row(state, 1)}}};
}

// A move refits whole rows, which loosens the other ties of its players, and their moves do the
// same to it. So rows never come to rest, but the weights that each link is given in its own turn
// do.
Index Chain::apply(Link& link, const Move& move) {
  link.judged_at = ++clock_;
  link.state = move.state;
  if (link.linked()) link.leftover = HUGE_VAL;
  Index moved = 0;
  const Index k = data.k();
  const double noticeable = std::pow(settling_ ? kSettled : kNoticeable, 2) *
                            static_cast<double>(k) / (heat * link.count);
  for (int side = 0; move.rows && side < 2; ++side) {
    const Network::Row& row = (*move.rows)[side];
    const Matrix before = std::exchange(link.weights[side], row.on(link.sides[1 - side]));
    const Matrix& after = link.weights[side];
    const bool rewired = network.set_row(link.sides[side], row) || before.size() != after.size();
    const double shift = before.size() == after.size() ? (before - after).squaredNorm()
                                                       : before.squaredNorm() + after.squaredNorm();
    double& drift = drifts_[link.sides[side]];
    drift = settling_ ? shift : drift + shift * sensitivity(row);
    if (drift <= noticeable && !(settling_ && rewired)) continue;
    drift = 0;
    moved_at_[link.sides[side]] = clock_;
    ++moved;
  }
  return moved;
}

void Chain::restart() {
  network = Network(data.n_players(), data.k());
  for (Link& link : links.all) {
    link.state = kUnlinked;
    link.judged_at = -1;
    link.weights = {};
    link.inflation = HUGE_VAL;
  }
  free_allowed = false;
}

double Chain::share_tied() const {
  double tied = 0;
  double linked = 0;
  for (const Link& link : links.all) {
    tied += link.state == kTied ? 1 : 0;
    linked += link.linked() && link.allowed[kTied] ? 1 : 0;
  }
  return tied / std::max(linked, 1.0);
}

template <class Wanted, class Propose>
Index Chain::pass(const Wanted& wanted, const Propose& propose) {
  Index moved = 0;
  std::vector<Index> chosen;
  std::vector<Move> moves;
  for (const std::vector<Index>& batch : links.batches) {
    chosen.clear();
    std::copy_if(batch.begin(), batch.end(), std::back_inserter(chosen), wanted);
    moves.assign(chosen.size(), {});
    const Index run = length(chosen) < kLeastShared ? kLeastShared : 1;
    data.team.for_each(divide_up(length(chosen), run), [&](Index piece) {
      const Range items = Range::piece(piece, run, length(chosen));
      for (Index item = items.first; item < items.first + items.count; ++item)
        moves[item] = propose(chosen[item]);
    });
    for (Index item = 0; item < length(chosen); ++item)
      moved += apply(links.all[chosen[item]], moves[item]);
  }
  return moved;
}

void Chain::sweep() {
  ++sweeps_;
  settling_ = false;
  learn_prices();
  pass([&](Index index) { return due(index); },
       [&](Index index) -> Move {
         Link& link = links.all[index];
         const bool optional = !link.linked() && link.allowed[kUnlinked];
         if (optional && !up_to_date(link)) link.leftover = judges.own().leftover(link);
         link.passed_over = optional && !promising(link);
         if (link.passed_over) {
           link.misfits = {0, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
           return {kUnlinked, {}};
         }
         link.misfits = judge(link, link.allowed);
         const State state = drawn(index);
         const double gain = link.misfits[kUnlinked] -
                             *std::min_element(link.misfits.begin() + 1, link.misfits.end());
         link.inflation = optional && state == kUnlinked && gain > 0 && std::isfinite(link.leftover)
                              ? gain / link.leftover
                              : HUGE_VAL;
         if (std::isinf(link.misfits[state]) || (state == kUnlinked && !link.linked()))
           return {link.state, {}};
         return move_to(link, state);
       });
}

void Chain::settle() {
  settling_ = true;
  const auto unsettled = [&](Index index) {
    const Link& link = links.all[index];
    return link.judged_at < 0 || (link.linked() && !up_to_date(link));
  };
  const auto refit = [&](Index index) -> Move {
    Link& link = links.all[index];
    if (std::isfinite(judges.own().judge(link, only(link.state), nullptr)[link.state]))
      return move_to(link, link.state);
    // With no stable fit to be had, the weights stay, but for those that the state rules out.
    Move move{link.state, {{network.row(link.sides[0]), network.row(link.sides[1])}}};
    for (int side = 0; side < 2; ++side) {
      if (!answers(link.state, side)) (*move.rows)[side].drop(link.sides[1 - side]);
    }
    return move;
  };
  for (int passes = 0; passes < kMostSettlingPasses && pass(unsettled, refit) > 0;) ++passes;
}

// If clearly more shocks are far from normal than chance allows, all are judged by their shape.
void Chain::test_tails() {
  const Index n = data.problem.n_inside();
  std::vector<double> gains(n);
  data.team.for_each_with(n, [&] {
    return [&, reader = Tails::Reader(tails)](Index index) mutable {
      const auto player = static_cast<Player>(index);
      const Network::Row row = network.row(player);
      std::vector<Player> players = row.sources;
      players.push_back(player);
      reader.select_rows(players);
      gains[player] = reader.gain(player, row);
    };
  });
  const auto beyond = [&](Player player, double level) {
    return gains[player] > chi_squared_bound(2 * static_cast<double>(data.rank(player)), level);
  };
  double unusual = 0;
  for (Player player = 0; player < n; ++player) unusual += beyond(player, kShapeLevel) ? 1 : 0;
  const bool common = unusual > 5 * kShapeLevel * static_cast<double>(n) + 3;
  for (Player player = 0; player < n; ++player) {
    if (shaped_[player] != 0 || !(common || beyond(player, kShapeLevel / static_cast<double>(n))))
      continue;
    shaped_[player] = 1;
    disturb(player);
  }
}

}  // namespace nashgraph
