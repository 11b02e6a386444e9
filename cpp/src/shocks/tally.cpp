#include "shocks/tally.hpp"

#include <algorithm>
#include <cmath>

#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr State alone(int side) { return side == 0 ? kFirstAnswers : kSecondAnswers; }

double linked(const PerPattern& visits) {
  return visits[kForward] + visits[kBackward] + visits[kBoth];
}

}  // namespace

Tally::Tally(const Chain& chain) : chain_(chain), families_(chain.links().families().size()) {
  const Matrix zeros = Matrix::Zero(chain.data().k(), chain.data().k());
  const Side none{zeros, zeros, zeros, zeros};
  links_.assign(chain.links().size(), {{}, {none, none}});
}

void Tally::Sums::add(State state, double chance, const Link::Fit& fit, double lean) {
  visits[state] += chance;
  if (state != kTied) lean = (answers(state, 0) ? 1 : 0) - (answers(state, 1) ? 1 : 0);
  leans += chance * lean;
  squared_leans += chance * lean * lean;
  for (int side = 0; side < 2; ++side) {
    if (!answers(state, side)) continue;
    sides[side].weights += chance * fit.weights[side];
    sides[side].squares += chance * fit.weights[side].cwiseAbs2();
    sides[side].variance_ratio += chance * fit.variance_ratio;
    if (state == alone(side)) sides[side].alone += chance * fit.weights[side];
  }
}

double Tally::Sums::lean_variance() const {
  const double total = visits[kFirstAnswers] + visits[kSecondAnswers] + visits[kTied];
  return total > 0 ? squared_leans / total - std::pow(leans / total, 2) : 0;
}

double Tally::Sums::answering(int side) const {
  return visits[alone(side)] + visits[kTied] + visits[kFree];
}

void Tally::count_sweep() {
  const Links& links = chain_.links();
  const Prior& prior = chain_.prior();
  ++sweeps_;
  for (Index index = 0; index < links.size(); ++index) {
    const Link& link = links[index];
    const PerState chances = prior.chances(link);
    const Lean lean = prior.lean(link.misfits);
    const double variance = prior.marginal_variance(link, lean);
    for (int side = 0; side < 2 && lean.variance > 0; ++side) {
      const Matrix bulge =
          link.fits[kTied].weights[side] - link.fits[alone(side)].weights[side] / 2;
      links_[index].sides[side].bulge += (1 - chances[kUnlinked] - chances[kFree]) * bulge;
    }
    for (int number = 0; number < kStates; ++number) {
      const auto state = static_cast<State>(number);
      if (chances[state] == 0) continue;
      Link::Fit fit = link.fits[state];
      for (int side = 0; side < 2; ++side) {
        Matrix& weights = fit.weights[side];
        if (std::isinf(link.misfits[state])) weights = link.weights[side];
        if (weights.size() == 0) weights.setZero(chain_.data().k(), chain_.data().k());
        if (state != kTied || lean.variance == 0) continue;
        const Matrix& first = link.fits[kFirstAnswers].weights[side];
        const Matrix& second = link.fits[kSecondAnswers].weights[side];
        const auto [to_first, to_second, to_tie] = lean.blend();
        links_[index].sides[side].squares +=
            chances[state] * variance * ((first - second) / 2).cwiseAbs2();
        weights = to_first * first + to_second * second + to_tie * weights;
      }
      links_[index].add(state, chances[state], fit, lean.mean);
    }
  }
  for (Index number = 0; number < length(families_); ++number) {
    const PerPattern chances = prior.chances(links.families()[number]);
    for (int pattern = 0; pattern < kPatterns; ++pattern)
      families_[number][pattern] += chances[pattern];
  }
}

std::vector<State> Tally::modes() const {
  std::vector<State> states;
  states.reserve(links_.size());
  for (const Sums& sums : links_) {
    const PerState& visits = sums.visits;
    const auto most = std::max_element(visits.begin() + 1, visits.end()) - visits.begin();
    states.push_back(2 * visits[kUnlinked] > sweeps_ ? kUnlinked : static_cast<State>(most));
  }
  return states;
}

bool Tally::sure_of(Index index, State state) const {
  const PerState& visits = links_[index].visits;
  return visits[state] >= (1 - kDoubt) * (sweeps_ - visits[kUnlinked]);
}

void Tally::reverse(Index index, double share, const Link::Fit& fit) {
  Sums& sums = links_[index];
  const int side = sums.visits[kFirstAnswers] > sums.visits[kSecondAnswers] ? 0 : 1;
  const double moved = share * sums.visits[alone(side)];
  Link::Fit own;
  own.weights[side] = sums.sides[side].alone / sums.visits[alone(side)];
  sums.add(alone(side), -moved, own);
  sums.add(alone(1 - side), moved, fit);

  const Link& link = chain_.links()[index];
  PerPattern& patterns = families_[link.family];
  const Pattern from = pattern_of(chain_.links().terms_with(link, alone(side)));
  const Pattern to = pattern_of(chain_.links().terms_with(link, alone(1 - side)));
  const double shifted = share * patterns[from];
  patterns[from] -= shifted;
  patterns[to] += shifted;
}

// A link that is called one-way has the weights of that reading. Any other has those at its
// mean lean, since the mean of two weights that each fit does not fit itself.
Claim Tally::claim(Index index, int side, Direction direction) const {
  const Link& link = chain_.links()[index];
  const PerPattern& patterns = families_[link.family];
  const double there = linked(patterns);
  const Side& sums = links_[index].sides[side];
  Claim claim{link.sides[1 - side], std::min(there / sweeps_, 1.0), direction, {}, {}};
  if (sums.weights.isZero(0)) return claim;
  const Matrix mean = sums.weights / std::max(there, links_[index].answering(side));
  claim.weights = mean + links_[index].lean_variance() * sums.bulge / there;
  if (direction == Direction::kOneWay && !sums.alone.isZero(0))
    claim.weights = sums.alone / std::max(patterns[kForward + (link.way ^ side)],
                                          links_[index].visits[alone(side)]);
  const Matrix variances =
      sums.squares / there - mean.cwiseAbs2() + (mean - claim.weights).cwiseAbs2();
  claim.sway = with_signs(variances.cwiseMax(0).cwiseSqrt(), claim.weights);
  claim.variance_ratio = sums.variance_ratio / links_[index].answering(side);
  claim.returned = link.inside && direction != Direction::kOneWay;
  return claim;
}

// A direction has its likeliest term, and every other that is not beyond doubt absent.
void Tally::add_claims(const Family& family, int way, Direction direction,
                       std::vector<std::vector<Claim>>& claims) const {
  const auto chance = [&](Index index) {
    return links_[index].answering(chain_.links()[index].way ^ way);
  };
  const Index best = *std::max_element(family.members.begin(), family.members.end(),
                                       [&](Index a, Index b) { return chance(a) < chance(b); });
  for (const Index index : family.members) {
    const Link& link = chain_.links()[index];
    const double least = index == best ? 0 : kDoubt * linked(families_[link.family]);
    if (chance(index) > least)
      claims[link.sides[link.way ^ way]].push_back(claim(index, link.way ^ way, direction));
  }
}

std::vector<std::vector<Claim>> Tally::claims() const {
  std::vector<std::vector<Claim>> claims(chain_.data().problem.n_inside());
  for (Index number = 0; number < length(families_); ++number) {
    const PerPattern& visits = families_[number];
    if (linked(visits) < Chain::kShortlisted * sweeps_) continue;
    const auto sure = [&](int pattern) { return visits[pattern] >= (1 - kDoubt) * linked(visits); };
    Direction direction = sure(kBoth) ? Direction::kMutual : Direction::kUndetermined;
    if (sure(kForward) || sure(kBackward)) direction = Direction::kOneWay;
    for (int way = 0; way < 2; ++way) {
      if (!sure(kBackward - way))
        add_claims(chain_.links().families()[number], way, direction, claims);
    }
  }
  for (const Link& link : chain_.links().all()) {
    if (link.allowed[kUnlinked] || link.linked()) continue;
    for (int side = 0; side < 2; ++side) {
      if (!link.allowed[alone(1 - side)])
        claims[link.sides[side]].push_back(
            {link.sides[1 - side], 1, Direction::kUndetermined, {}, {}});
    }
  }
  return claims;
}

}  // namespace nashgraph
