#include "shocks/chain.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <set>
#include <utility>

#include "inference/draws.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr int kSettlingPasses = 2;
constexpr double kNoticeable = 0.5;  // Standard errors, of a change in a weight.
constexpr double kPromising = 0.3;   // Of the price: a link that gains less is not worked out.
constexpr double kHopeless = 10;     // In score: a chance of under one in a hundred.
constexpr Index kRecall = 4;       // Sweeps, between looks at a couple that is far from promising.
constexpr Index kLeastShared = 6;  // Moves, that repay waking the other threads.

/// How much of a squared change in one of a row's weights reaches the others. Their sources are
/// correlated through the player, by up to about twice a typical weight.
double sensitivity(const Network::Row& row) {
  if (row.sources.empty()) return 1;
  return std::min(1.0, 4 * row.weights.squaredNorm() / static_cast<double>(row.weights.cols()));
}

double pairs_among(const Observations& data, const EdgeRules& rules, const Links& links) {
  const auto n = static_cast<double>(data.problem.origins.empty() ? data.n_players()
                                                                  : data.problem.n_inside());
  return rules.restricted() ? static_cast<double>(links.families().size()) : n * (n - 1) / 2;
}

}  // namespace

Chain::Chain(const Observations& data, const EdgeRules& rules, const std::vector<Pool>& pools,
             Index number)
    : data_(data),
      network_(data.n_players(), data.k()),
      judges_(data.team, [this] { return std::make_unique<PairJudge>(data_, network_); }),
      links_(data, rules, pools, judges_.own()),
      prior_(data, links_, pairs_among(data, rules, links_)),
      tails_(data),
      shaped_(data.n_players()),
      moved_at_(data.n_players()),
      drifts_(data.n_players()),
      sweeps_(number << 16) {}

void Chain::restart() {
  network_ = Network(data_.n_players(), data_.k());
  for (Index index = 0; index < links_.size(); ++index) {
    links_.set_state(index, kUnlinked);
    Link& link = links_[index];
    link.misfits.fill(HUGE_VAL);
    link.judged_at = -1;
    link.weights = {};
    link.inflation = HUGE_VAL;
  }
  allows_free_ = false;
}

void Chain::restart(const std::vector<Network::Row>& rows) {
  restart();
  for (Player player = 0; player < length(rows); ++player) {
    Network::Row row = rows[player];
    for (const Player source : rows[player].sources) {
      const Index index = links_.between(player, source);
      const State state =
          index >= 0 && links_[index].sides[0] == player ? kFirstAnswers : kSecondAnswers;
      if (index >= 0 && links_[index].allowed[state] && !links_[index].linked()) {
        links_.set_state(index, state);
      } else {
        row.drop(source);
      }
    }
    network_.set_row(player, row);
  }
}

void Chain::credit(double share) {
  credit_ = share;
  allows_free_ = allows_free_ || share * links_.count() > kLongPanel;
  for (Index index = 0; index < links_.size(); ++index) {
    if (links_[index].linked() || phase_ == Phase::kSampling) links_[index].judged_at = -1;
  }
}

bool Chain::up_to_date(const Link& link) const {
  return link.judged_at >= std::max(moved_at_[link.sides[0]], moved_at_[link.sides[1]]);
}

bool Chain::worth_judging(const Link& link, double leftover) const {
  return credit_ * leftover > kPromising * prior_.price(link);
}

bool Chain::promising(const Link& link) const {
  return worth_judging(link, link.leftover) &&
         credit_ * link.leftover * link.inflation > prior_.price(link) - kHopeless;
}

bool Chain::due(Index index) const {
  const Link& link = links_[index];
  if (!link.passed_over || link.linked() || link.judged_at < 0)
    return !up_to_date(link) || drawn(index) != link.state;
  if (!worth_judging(link, 2 * link.leftover))
    return !up_to_date(link) && (index + sweeps_) % kRecall == 0;
  return promising(link) || !up_to_date(link);
}

PerState Chain::judge(Index index, States wanted) {
  const Link& link = links_[index];
  wanted[kFree] = wanted[kFree] && allows_free_;
  if (wanted[kTied] && phase_ == Phase::kTies)
    wanted[kFirstAnswers] = wanted[kSecondAnswers] = wanted[kFree] = false;
  if (wanted[kTied] && phase_ == Phase::kSampling)
    wanted[kFirstAnswers] = wanted[kSecondAnswers] = true;
  wanted[kUnlinked] = wanted[kUnlinked] || phase_ == Phase::kSampling;
  const bool shaped = link.inside && (shaped_[link.sides[0]] != 0 || shaped_[link.sides[1]] != 0);
  return judges_.own().judge(
      link, wanted,
      {equations(), shaped ? &tails_ : nullptr, kPromising * prior_.price(link),
       prior_.block_price(link) / 2, phase_ == Phase::kSampling});
}

double Chain::current_score(Index index) {
  const Link& link = links_[index];
  PerState now;
  now.fill(judges_.own().current(link, link.state));
  return prior_.scores(link, now)[link.state];
}

Link::Fit Chain::fit(State state) {
  const PairJudge& last = judges_.own();
  Link::Fit fit{{}, last.variance_ratio(state)};
  for (int side = 0; side < 2; ++side) {
    fit.weights[side].setZero(data_.k(), data_.k());
    if (answers(state, side))
      fit.weights[side] = last.row(state, side).weights.rightCols(data_.k());
  }
  return fit;
}

State Chain::drawn(Index index) const {
  const PerState shares = prior_.chances(links_[index]);
  double chance = uniform_draw(index, sweeps_);
  int last = 0;
  for (int state = 0; state < kStates && chance >= 0; ++state) {
    if (shares[state] > 0) last = state;
    chance -= shares[state];
  }
  return static_cast<State>(last);
}

Chain::Move Chain::move_to(Index index, State state, const PerState& misfits) {
  const PairJudge& last = judges_.own();
  Rows rows{last.row(state, 0), last.row(state, 1)};
  const Lean lean = state == kTied ? prior_.lean(misfits) : Lean{};
  for (int side = 0; side < 2 && lean.mean != 0; ++side) {
    const auto [first, second, tied] = lean.blend();
    rows[side].weights *= tied;
    for (const auto& [end, share] :
         {std::pair(kFirstAnswers, first), std::pair(kSecondAnswers, second)}) {
      const Matrix own = last.row(end, side).weights;
      rows[side].weights.leftCols(own.cols()) += share * own;
    }
  }
  return {index, state, std::move(rows)};
}

Chain::Move Chain::propose(Index index) {
  Link& link = links_[index];
  const bool screened = phase_ != Phase::kSampling && !link.linked() && link.allowed[kUnlinked];
  if (screened && !up_to_date(link)) link.leftover = leftover(link);
  link.passed_over = screened && !promising(link);
  if (link.passed_over) return {index, kUnlinked, {}};

  link.misfits = judge(index, link.allowed);
  for (int state = 1; state < length(link.fits); ++state) {
    if (std::isfinite(link.misfits[state])) link.fits[state] = fit(static_cast<State>(state));
  }
  const State state = drawn(index);
  const double gain = link.misfits[kUnlinked] - link.misfits[best_linked(link.misfits)];
  link.inflation = screened && state == kUnlinked && gain > 0 && std::isfinite(link.leftover)
                       ? gain / link.leftover
                       : HUGE_VAL;
  if (std::isinf(link.misfits[state]) || (state == kUnlinked && !link.linked()))
    return {index, link.state, {}};
  return move_to(index, state, link.misfits);
}

// A move refits whole rows, which loosens the other ties of its players, and their moves do the
// same to it. So rows never come to rest, but the weights that each link is given in its own turn
// do.
void Chain::apply(const Move& move) {
  Link& link = links_[move.index];
  link.judged_at = ++clock_;
  links_.set_state(move.index, move.state);
  if (link.linked()) link.leftover = HUGE_VAL;
  const double noticeable =
      kNoticeable * kNoticeable * static_cast<double>(data_.k()) / (credit_ * link.count);
  for (int side = 0; move.rows && side < 2; ++side) {
    const Network::Row& row = (*move.rows)[side];
    const Matrix before = std::exchange(link.weights[side], row.on(link.sides[1 - side]));
    const Matrix& after = link.weights[side];
    network_.set_row(link.sides[side], row);
    const double shift = before.size() == after.size() ? (before - after).squaredNorm()
                                                       : before.squaredNorm() + after.squaredNorm();
    double& drift = drifts_[link.sides[side]];
    drift += shift * sensitivity(row);
    if (drift <= noticeable) continue;
    drift = 0;
    moved_at_[link.sides[side]] = clock_;
  }
}

template <class Wanted, class Propose>
void Chain::pass(const Wanted& wanted, const Propose& propose) {
  std::vector<Index> chosen;
  std::vector<Move> moves;
  for (const std::vector<Index>& batch : links_.batches()) {
    chosen.clear();
    std::copy_if(batch.begin(), batch.end(), std::back_inserter(chosen), wanted);
    moves.assign(chosen.size(), {});
    const Index run = length(chosen) < kLeastShared ? kLeastShared : 1;
    data_.team.for_each(divide_up(length(chosen), run), [&](Index piece) {
      const Range items = Range::piece(piece, run, length(chosen));
      for (Index item = items.first; item < items.first + items.count; ++item)
        moves[item] = propose(chosen[item]);
    });
    for (const Move& move : moves) apply(move);
  }
  follow_moves();
}

void Chain::follow_moves() {
  if (!equations_) return;
  std::vector<Player> moved;
  for (Player player = 0; player < data_.problem.n_inside(); ++player) {
    if (moved_at_[player] > followed_at_) moved.push_back(player);
  }
  equations_->follow(network_, moved);
  followed_at_ = clock_;
}

void Chain::sweep() {
  ++sweeps_;
  prior_.learn(credit_, phase_ == Phase::kSampling);
  pass([&](Index index) { return due(index); }, [&](Index index) { return propose(index); });
}

void Chain::settle(const std::vector<State>& states) {
  const auto unsettled = [&](Index index) {
    const Link& link = links_[index];
    return link.state != states[index] || (link.linked() && !up_to_date(link));
  };
  const auto refit = [&](Index index) -> Move {
    const PerState misfits = judge(index, only(states[index]));
    if (std::isinf(misfits[states[index]])) return {index, links_[index].state, {}};
    return move_to(index, states[index], misfits);
  };
  for (int count = 0; count < kSettlingPasses; ++count) pass(unsettled, refit);
}

void Chain::test_tails() {
  const std::vector<char> shaped = tails_.shaped(network_);
  for (Player player = 0; player < length(shaped); ++player) {
    if (shaped[player] != 0 && std::exchange(shaped_[player], 1) == 0) disturb(player);
  }
}

// A player's own past only covered for its whitening, which its equation in time does without.
void Chain::shortlist() {
  for (Index index = 0; index < links_.size(); ++index) {
    if (!up_to_date(links_[index])) links_[index].judged_at = -1;
  }
  allows_free_ = true;
  sweep();
  std::vector<char> kept(links_.size());
  for (Index index = 0; index < links_.size(); ++index) {
    const Link& link = links_[index];
    const auto [target, source] = link.sides;
    if (data_.problem.history && data_.problem.origin(source).block == target) {
      Network::Row row = network_.row(target);
      row.drop(source);
      network_.set_row(target, row);
    } else if (link.linked() || !link.allowed[kUnlinked] ||
               1 - prior_.chances(link)[kUnlinked] > kShortlisted) {
      kept[index] = 1;
    }
  }
  links_.narrow(kept, judges_.own());
  phase_ = Phase::kSampling;
  for (Index index = 0; index < links_.size(); ++index) {
    links_[index].fits.resize(kStates);
    links_[index].passed_over = false;
    links_[index].judged_at = -1;
  }
}

void Chain::distrust(Index index, double share, double surcharge) {
  links_[index].count *= share;
  links_[index].surcharge = surcharge;
}

void Chain::use_history() {
  if (!data_.problem.history) return;
  std::vector<std::vector<Player>> sources(data_.problem.n_inside());
  for (Player player = 0; player < length(sources); ++player) {
    for (const Index index : links_.of(player))
      sources[player].push_back(links_[index].other_than(player));
  }
  equations_.emplace(data_, network_, sources, credit_);
}

void Chain::choose_readings(bool simplify) {
  if (!equations_) return;
  equations_->choose_readings([&](Player player) {
    Equations::Start start{network_.row(player), {}, {}};
    start.feedback = feedback_to(player, start.row.sources);
    if (start.feedback.size() == 0) start.feedback.setZero(start.row.weights.cols(), data_.k());
    for (const Player source : start.row.sources) {
      const Link& link = links_[links_.between(player, source)];
      start.prices.push_back(
          simplify && !link.inside && link.allowed[kUnlinked] ? prior_.price(link) : 0);
    }
    return start;
  });
  followed_at_ = clock_;
}

void Chain::finish(const std::vector<Network::Row>& rows) {
  for (Player player = 0; player < length(rows); ++player) network_.set_row(player, rows[player]);
  choose_readings(false);
  for (Player player = 0; player < length(rows); ++player) disturb(player);
  follow_moves();
}

void Chain::try_state(Index index, State state) {
  const Link& link = links_[index];
  trials_.push_back(
      {index, link.state, Rows{network_.row(link.sides[0]), network_.row(link.sides[1])}});
  links_.set_state(index, state);
  for (int side = 0; side < 2; ++side)
    network_.set_row(link.sides[side], judges_.own().row(state, side));
}

bool Chain::trials_differ() const {
  std::set<Index> seen;
  return std::any_of(trials_.begin(), trials_.end(), [&](const Move& before) {
    return seen.insert(before.index).second && links_[before.index].state != before.state;
  });
}

void Chain::undo_trials(Index kept) {
  for (; n_trials() > kept; trials_.pop_back()) {
    const auto& [index, state, rows] = trials_.back();
    links_.set_state(index, state);
    for (int side = 0; rows && side < 2; ++side)
      network_.set_row(links_[index].sides[side], (*rows)[side]);
  }
}

std::vector<Player> Chain::keep_trials() {
  std::vector<Player> moved;
  for (const Move& trial : std::exchange(trials_, {})) {
    for (const Player player : links_[trial.index].sides) {
      disturb(player);
      moved.push_back(player);
    }
  }
  return moved;
}

double Chain::share_tied() const {
  double tied = 0;
  double linked = 0;
  for (const Link& link : links_.all()) {
    tied += link.state == kTied ? 1 : 0;
    linked += link.linked() && link.allowed[kTied] ? 1 : 0;
  }
  return tied / std::max(linked, 1.0);
}

}  // namespace nashgraph
