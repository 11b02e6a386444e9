#include "shocks/annealing.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "inference/levels.hpp"
#include "inference/settings.hpp"
#include "shocks/kicks.hpp"
#include "shocks/ordering.hpp"
#include "shocks/overdispersion.hpp"

namespace nashgraph {
namespace {

constexpr int kSweepsPerLength = 4;

// The length that a search starts from, in prices of a link. There, a link pays if it explains an
// eighth of an action's variance.
constexpr double kFirstLength = 8;

// On the way up, misfit may still be the search's own, so it is forgiven this many times over.
constexpr double kForgiven = 10;

// Shares of the links. Past the first, ties alone are tried; below the second, they are given up.
constexpr double kMostlyTied = 0.5;
constexpr double kTiesStay = 0.75;

void sweep_at(Chain& chain, double credit) {
  chain.credit(credit);
  for (int count = 0; count < kSweepsPerLength; ++count) chain.sweep();
}

/// The share of its length that a panel is credited with, if its misfit is forgiven so many times.
double due_credit(Chain& chain, double forgiven) {
  const double trusted =
      kTrustedLength * static_cast<double>(chain.data().k()) / chain.links().count();
  if (forgiven * trusted >= 1) return 1;
  return std::max(forgiven * trusted, forgiven / overdispersion(chain));
}

bool overgrown(const Chain& chain) {
  const std::vector<Family>& families = chain.links().families();
  const auto linked = [](const Family& own) {
    return own.between_players && pattern_of(own.terms) != kNeither;
  };
  const Index most = chain.data().problem.most_links;
  return most > 0 && std::count_if(families.begin(), families.end(), linked) > most;
}

/// Starts afresh, and doubles the panel's length until it is whole or misfit shows. It stops, with
/// false, as soon as more than `most_tied` of the links are tied.
bool climb(Chain& chain, double most_tied = 1) {
  const auto k = static_cast<double>(chain.data().k());
  const double price =
      link_bound(k * k, static_cast<double>(chain.data().n_players()), chain.links().count());
  const double doublings = std::ceil(std::log2(chain.links().count() * k / (kFirstLength * price)));
  chain.restart();
  for (auto left = static_cast<int>(std::max(doublings, 0.0)); left >= 0; --left) {
    const double credit = std::ldexp(1.0, -left);
    chain.test_tails();
    sweep_at(chain, credit);
    if (overgrown(chain)) break;
    if (chain.share_tied() > most_tied) return false;
    if (left > 0 && due_credit(chain, kForgiven) < 1.5 * credit) break;
  }
  return true;
}

/// Climbs with ties alone, and tells whether they mostly stay once they are free to go. A cluster
/// of ties fits nearly as well with a direction on each link, and no local move undoes that.
bool climb_tied(Chain& chain) {
  chain.enter(Chain::Phase::kTies);
  climb(chain);
  chain.enter(Chain::Phase::kSearch);
  sweep_at(chain, chain.credit());
  return chain.share_tied() > kTiesStay;
}

/// Kicks the chain out of local optima, and lowers its credit as far as its misfit asks.
void polish(Chain& chain) {
  chain.test_tails();
  if (chain.allows_free()) kick_out_of_local_optima(chain);
  while (true) {
    const double credit = due_credit(chain, 1);
    if (credit >= 0.7 * chain.credit()) return;
    sweep_at(chain, std::max(credit, chain.credit() / 2));
  }
}

/// Adds to each pool the players most correlated with its own, among those that it may answer to.
std::vector<Pool> widened(std::vector<Pool> pools, const Links& links) {
  constexpr Index kMostCandidates = 32;
  for (Player player = 0; player < length(pools); ++player) {
    for (const Index index : links.of(player)) {
      const Link& link = links[index];
      const bool open = link.allowed[kTied] ||
                        link.allowed[link.sides[0] == player ? kFirstAnswers : kSecondAnswers];
      if (open && length(pools[player].players) < kMostCandidates)
        pools[player].block_of(link.other_than(player));
    }
  }
  return pools;
}

/// Minus twice the whole Gaussian log likelihood, at this credit, plus the links' prices.
double total_score(const Chain& chain, double credit) {
  const Prior& prior = chain.prior();
  const Index k = chain.data().k();
  const Index inside = chain.data().problem.n_inside() * k;
  std::vector<Player> everyone(chain.data().n_players());
  std::iota(everyone.begin(), everyone.end(), 0);
  Matrix covariance = Moments(chain.data()).filled(everyone);
  regularise(covariance, 1e-8);
  Matrix system = Matrix::Identity(inside, covariance.cols());
  for (Player target = 0; target * k < inside; ++target) {
    for (const Network::Link link : chain.network().sources(target)) {
      system.block(target * k, link.other * k, k, k) =
          -Eigen::Map<const Matrix>(chain.network().block(link), k, k);
    }
  }
  const Matrix shocks = Matrix(system * covariance) * system.transpose();
  double energy =
      -log_determinant(Matrix(system.leftCols(inside) * system.leftCols(inside).transpose()));
  for (Index first = 0; first < inside; first += k)
    energy += log_determinant(shocks.block(first, first, k, k));
  double score = credit * chain.links().count() * energy;
  for (Player target = 0; target * k < inside; ++target)
    score += credit * cancelling_price(chain.network().row(target));
  const Matrix multiplier = system.leftCols(inside).inverse();
  const auto response = [&](Player target, Player source) -> Matrix {
    const Matrix own = multiplier.block(source * k, source * k, k, k);
    return multiplier.block(target * k, source * k, k, k).lazyProduct(Matrix(own.inverse()));
  };
  for (const Link& link : chain.links().all()) {
    const auto [first, second] = link.sides;
    if (link.linked() && link.inside) {
      const Matrix loop = response(first, second).lazyProduct(response(second, first));
      score += credit * loop_price(link.state, loop_strength(loop), k);
    }
    if (link.linked())
      score += prior.price(link) + (link.state == kFree ? prior.block_price(link) : 0);
  }
  return score;
}

}  // namespace

// In a small game a whole cycle can settle backwards, which no local move undoes. There, further
// chains are affordable, until one comes to the best score a second time. The second starts from
// ties alone if the first has some, and else from a network without cycles. If that wins, so do the
// rest.
std::unique_ptr<Chain> best_chain(const Observations& data, const EdgeRules& rules,
                                  const std::vector<Pool>& pools) {
  constexpr Index kActionsInAll = 540;
  constexpr double kSameScore = 10;  // About what one doubtful link makes of it.
  const Index most = data.problem.model == NoiseModel::kShocksDraft ? 2 : 8;
  const Index chains = std::min(kActionsInAll / data.reader.n_columns(), most);
  auto best = std::make_unique<Chain>(data, rules, pools, 0);
  if (!climb(*best, kMostlyTied) && !climb_tied(*best)) climb(*best);
  if (overgrown(*best)) return best;
  polish(*best);
  if (best->share_tied() > kTiesStay) return best;
  bool ordered = false;  // Whether the best one started from an order of the players.
  for (Index number = 1; number < chains && best->allows_free(); ++number) {
    auto chain = std::make_unique<Chain>(data, rules, pools, number);
    const bool tying = number == 1 && best->share_tied() > 1 - kTiesStay;
    const bool ordering = ordered || (number == 1 && !tying);
    if (ordering) {
      chain->restart(acyclic_rows(data, widened(pools, chain->links()), number - 1));
      sweep_at(*chain, best->credit());
      chain->test_tails();
      sweep_at(*chain, due_credit(*chain, 1));
    } else if (tying) {
      climb_tied(*chain);
    } else {
      climb(*chain);
    }
    polish(*chain);
    const double credit = std::min(best->credit(), chain->credit());
    const double gain = total_score(*best, credit) - total_score(*chain, credit);
    if (gain > 0) {
      best = std::move(chain);
      ordered = ordering;
    }
    if (std::abs(gain) < kSameScore) break;
  }
  return best;
}

}  // namespace nashgraph
