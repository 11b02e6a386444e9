#include "shocks/prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr double kNegligible = 40;  // In score: a chance of 2e-9.
constexpr int kBisections = 20;

double price_of(double chance) { return -2 * std::log(chance); }

/// The gain in chi-squared at which a block of weights has the Bayes factor exp(price / 2).
///
/// The prior is proportional to |w|^4 N(w; 0, g I) in standard errors, and `strength` is its mean
/// |w|^2. With x = gain g / (1 + g), twice the log of the factor is as below.
double gain_that_pays(double price, double degrees, double strength) {
  const double g = strength / (degrees + 4);
  const double needed = std::max(price + (degrees + 4) * std::log1p(g), 0.0);
  double low = 0;
  double high = needed;
  for (int count = 0; count < kBisections; ++count) {
    const double x = (low + high) / 2;
    const double moment =
        (std::pow(degrees + x, 2) + 2 * degrees + 4 * x) / (degrees * (degrees + 2));
    (x + 2 * std::log(moment) < needed ? low : high) = x;
  }
  return high * (1 + g) / g;
}

}  // namespace

Prior::Prior(const Observations& data, const Links& links, double n_pairs)
    : links_(links),
      n_pairs_(n_pairs),
      lean_spread_(kTypicalLink * kTypicalLink),
      lean_variance_(lean_spread_),
      timing_prices_(links.longest_delay() + 1),
      block_prices_(data.k() * data.k() + 1) {}

void Prior::learn(double credit, bool leaning) {
  credit_ = credit;
  leaning_ = leaning;
  learn_patterns();
  learn_terms();
  if (leaning) learn_leans();
  learn_size();
}

// Doubtful links hardly count towards the density. Where the observations are overcounted, each
// would otherwise make the next one cheaper.
void Prior::learn_patterns() {
  double linked = 1;
  double one_way = 1;
  double mutual = 1;
  for (const Family& family : links_.families()) {
    if (!family.between_players) continue;
    const PerPattern own = chances(family);
    linked += std::pow(1 - own[kNeither], 3);
    if (!family.either_way) continue;
    one_way += own[kForward] + own[kBackward];
    mutual += own[kBoth];
  }
  // A link is never expected, so that a small game is not taken to be complete.
  const double odds = linked / std::max(n_pairs_ + kFewPlayers - linked, linked);
  pattern_prices_[kForward] = pattern_prices_[kBackward] =
      price_of(odds * one_way / (one_way + mutual) / 2);
  pattern_prices_[kBoth] = price_of(odds * mutual / (one_way + mutual));
}

void Prior::learn_terms() {
  double tied = 1;
  double free = 1;
  std::vector<double> timings(timing_prices_.size(), 1);
  for (const Link& link : links_.all()) {
    if (!link.linked()) continue;
    if (links_.family_of(link).between_players) timings[link.delay] += link.state >= kTied ? 2 : 1;
    if (!link.allowed[kTied]) continue;
    const PerState own = chances(link);
    tied += own[kTied];
    free += own[kFree];
  }
  shape_prices_[kTied] = price_of(tied / (tied + free));
  shape_prices_[kFree] = price_of(free / (tied + free));

  double first = 1;
  double further = 1;
  for (const Family& family : links_.families()) {
    for (const int terms : family.terms) {
      first += family.between_players && terms > 0 ? 1 : 0;
      further += family.between_players && terms > 0 ? terms - 1 : 0;
    }
  }
  further_price_ = price_of(further / (first + further));
  double total = 0;
  for (const Index delay : links_.delays()) total += timings[delay];
  for (const Index delay : links_.delays())
    timing_prices_[delay] = price_of(timings[delay] / total);
}

// The spread is by MacKay's update: the squared leans, over how many of them the data have decided.
// It is learned without the blur, which would make every panel look tied.
void Prior::learn_leans() {
  double squares = kTypicalLink * kTypicalLink;
  double decided = 1;
  double against = 0;
  for (const Link& link : links_.all()) {
    const Lean own = lean(link.misfits, lean_spread_, credit_ * blur_of(link.misfits));
    if (!link.linked() || !link.allowed[kTied] || own.variance == 0) continue;
    const double chance = chances(link)[kTied];
    squares += chance * own.mean * own.mean;
    decided += chance * (1 - marginal_variance(link, own) / lean_spread_);
    against += chance * own.score;
  }
  lean_spread_ = squares / decided;
  // Exact ties are taken for granted only once they are beyond doubt.
  const bool tied = std::exp(-against / 2) < kDoubt;
  lean_variance_ = lean_spread_ * (tied ? std::exp(-std::min(against, kNegligible) / 2) : 1);
}

// A score is linear in the misfit, so a block's price is set where a link is as likely as not.
void Prior::learn_size() {
  double explained = kTypicalLink * kTypicalLink;
  double blocks = 1;
  for (const Link& link : links_.all()) {
    if (!link.linked() || !std::isfinite(link.gain()) || !links_.family_of(link).between_players)
      continue;
    const double own = link.state == kFree ? 2 : 1;
    const double sure = std::pow(1 - chances(link)[kUnlinked], 3);
    explained +=
        sure * std::max(link.gain() - own * static_cast<double>(link.degrees), 0.0) / link.count;
    blocks += sure * own;
  }
  const double strength = credit_ * links_.count() * explained / blocks;
  const double fresh = std::min(pattern_prices_[kForward], pattern_prices_[kBoth]);
  for (const Index degrees : links_.degrees())
    block_prices_[degrees] = gain_that_pays(fresh, static_cast<double>(degrees), strength) - fresh;
}

double Prior::price(const Family::Terms& terms) const {
  const int further = std::max(terms[0] - 1, 0) + std::max(terms[1] - 1, 0);
  return pattern_prices_[pattern_of(terms)] + further * further_price_;
}

double Prior::price(const Link& link, State state) const {
  if (state == kUnlinked) return 0;
  const double shape = price(links_.terms_with(link, state)) -
                       price(links_.terms_with(link, kUnlinked)) + shape_prices_[state];
  const double timing = timing_prices_[link.delay] * (state >= kTied ? 2 : 1);
  return shape + timing + link.surcharge + block_price(link) * (state == kFree ? 2 : 1);
}

double Prior::price(const Link& link) const {
  return std::min(price(link, kFirstAnswers), link.inside ? price(link, kTied) : HUGE_VAL);
}

// The misfit is taken to be the parabola through the two one-way states and the tie.
Lean Prior::lean(const PerState& misfits, double spread, double credit) const {
  if (!leaning_) return {};
  const double slope = credit * (misfits[kFirstAnswers] - misfits[kSecondAnswers]) / 2;
  const double bend =
      credit * ((misfits[kFirstAnswers] + misfits[kSecondAnswers]) / 2 - misfits[kTied]);
  if (!std::isfinite(slope + bend)) return {};
  const double precision = std::max(bend, 0.0) + 1 / spread;
  const double mean = std::clamp(-slope / (2 * precision), -1.0, 1.0);
  return {mean, 1 / precision, spread,
          (slope + precision * mean) * mean + std::log(precision * spread)};
}

// Two links that meet show only the sum of their leans. With m others at one end, the share
// 1 - 1 / (2 m - 1) of the information is left. Along a path, where that is 0, the prior anchors
// them.
double Prior::marginal_variance(const Link& link, const Lean& lean) const {
  Index others = 0;
  for (const Player player : link.sides) {
    const std::vector<Index>& own = links_.of(player);
    const auto beside = [&](Index index) {
      return links_[index].state >= kTied && &links_[index] != &link;
    };
    others = std::max<Index>(others, std::count_if(own.begin(), own.end(), beside));
  }
  if (others == 0 || lean.variance == 0) return lean.variance;
  const double prior = 1 / lean.prior_variance;
  const double bend = std::max(1 / lean.variance - prior, 0.0);
  return 1 / std::max(prior + bend * (1 - 1 / static_cast<double>(2 * others - 1)),
                      std::sqrt(prior * (prior + 2 * bend)));
}

PerState Prior::scores(const Link& link, const PerState& misfits) const {
  PerState all;
  for (int state = 0; state < kStates; ++state) {
    const bool open = link.allowed[state] && std::isfinite(misfits[state]);
    all[state] =
        open ? credit_ * misfits[state] + price(link, static_cast<State>(state)) : HUGE_VAL;
  }
  all[kTied] += lean(misfits).score;
  return all;
}

PerState Prior::chances(const Link& link) const {
  PerState shares{};
  if (!link.passed_over) {
    const PerState all = scores(link, link.misfits);
    const double least = *std::min_element(all.begin(), all.end());
    for (int state = 0; state < kStates; ++state) {
      if (all[state] - least < kNegligible) shares[state] = std::exp((least - all[state]) / 2);
    }
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (total == 0) shares[link.state] = 1;
  for (double& share : shares) share /= total == 0 ? 1 : total;
  return shares;
}

PerPattern Prior::chances(const Family& family) const {
  PerPattern shares{};
  for (const Index member : family.members) {
    const Link& link = links_[member];
    const PerState own = chances(link);
    for (int state = 0; state < kStates; ++state) {
      if (own[state] > 0)
        shares[pattern_of(links_.terms_with(link, static_cast<State>(state)))] +=
            own[state] / static_cast<double>(family.members.size());
    }
  }
  return shares;
}

}  // namespace nashgraph
