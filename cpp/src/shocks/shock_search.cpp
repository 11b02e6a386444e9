#include "shocks/shock_search.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "inference/levels.hpp"
#include "inference/settings.hpp"
#include "shocks/directions.hpp"
#include "shocks/kicks.hpp"
#include "shocks/overdispersion.hpp"

namespace nashgraph {
namespace {

constexpr int kSweepsPerLength = 4;
constexpr int kCountedSweeps = 24;

// The length that a search starts from, in prices of a link. There, a link pays if it explains an
// eighth of an action's variance.
constexpr double kFirstLength = 8;

// On the way up, misfit may still be the search's own, so it is forgiven this many times over.
constexpr double kForgiven = 10;

// Shares of the links. Past the first, ties alone are tried; below the second, they are given up.
constexpr double kMostlyTied = 0.5;
constexpr double kTiesStay = 0.75;

void sweep_at(Chain& chain, double heat) {
  chain.heat = heat;
  chain.free_allowed = chain.free_allowed || heat * chain.count > kLongPanel;
  chain.disturb_all();
  for (int count = 0; count < kSweepsPerLength; ++count) chain.sweep();
}

/// The share of its length that a panel is credited with, if its misfit is forgiven so many times.
double credit(Chain& chain, double forgiven) {
  const double trusted = kTrustedLength * static_cast<double>(chain.data.k()) / chain.count;
  if (forgiven * trusted >= 1) return 1;
  return std::max(forgiven * trusted, forgiven / overdispersion(chain));
}

/// Starts afresh, and doubles the panel's length until it is whole or misfit shows. It stops, with
/// false, as soon as more than `most_tied` of the links are tied.
bool climb(Chain& chain, double most_tied = 1) {
  const auto k = static_cast<double>(chain.data.k());
  const double price = link_bound(k * k, static_cast<double>(chain.data.n_players()), chain.count);
  const double doublings = std::ceil(std::log2(chain.count * k / (kFirstLength * price)));
  chain.restart();
  for (auto left = static_cast<int>(std::max(doublings, 0.0)); left >= 0; --left) {
    const double heat = std::ldexp(1.0, -left);
    chain.test_tails();
    sweep_at(chain, heat);
    if (chain.share_tied() > most_tied) return false;
    if (left > 0 && credit(chain, kForgiven) < 1.5 * heat) break;
  }
  return true;
}

/// Climbs with ties alone, and tells whether they mostly stay once they are free to go. A cluster
/// of ties fits nearly as well with a direction on each link, and no local move undoes that.
bool climb_tied(Chain& chain) {
  chain.ties_only = true;
  climb(chain);
  chain.ties_only = false;
  sweep_at(chain, chain.heat);
  return chain.share_tied() > kTiesStay;
}

void anneal(Chain& chain, bool try_ties) {
  if (!climb(chain, try_ties ? kMostlyTied : 1) && !climb_tied(chain)) climb(chain);
  chain.test_tails();
  if (chain.free_allowed) kick_out_of_local_optima(chain);
  while (true) {
    const double heat = credit(chain, 1);
    if (heat >= 0.7 * chain.heat) return;
    sweep_at(chain, std::max(heat, chain.heat / 2));
  }
}

/// Minus twice the whole Gaussian log likelihood, at this heat, plus the links' prices.
double total_score(const Chain& chain, double heat) {
  const Index k = chain.data.k();
  const Index inside = chain.data.problem.n_inside() * k;
  std::vector<Player> everyone(chain.data.n_players());
  std::iota(everyone.begin(), everyone.end(), 0);
  Matrix covariance = Moments(chain.data).filled(everyone);
  regularise(covariance, 1e-8);
  Matrix system = Matrix::Identity(inside, covariance.cols());
  for (Player target = 0; target * k < inside; ++target) {
    for (const Network::Link link : chain.network.sources(target)) {
      system.block(target * k, link.other * k, k, k) =
          -Eigen::Map<const Matrix>(chain.network.block(link), k, k);
    }
  }
  const Matrix shocks = Matrix(system * covariance) * system.transpose();
  double energy =
      -log_determinant(Matrix(system.leftCols(inside) * system.leftCols(inside).transpose()));
  for (Index first = 0; first < inside; first += k)
    energy += log_determinant(shocks.block(first, first, k, k));
  double score = heat * chain.count * energy;
  for (const Link& link : chain.links.all)
    score += (link.linked() ? link.link_price : 0) + (link.state == kFree ? link.free_price : 0);
  return score;
}

// In a small game a whole cycle can settle backwards, which no local move undoes. There, further
// chains are affordable, until one comes to the best score a second time.
std::unique_ptr<Chain> best_chain(const Observations& data, const EdgeRules& rules,
                                  const std::vector<Pool>& pools) {
  constexpr Index kActionsInAll = 540;
  constexpr Index kMostChains = 8;
  constexpr double kSameScore = 10;  // About what one doubtful link makes of it.
  const Index chains = std::min(kActionsInAll / data.reader.n_columns(), kMostChains);
  auto best = std::make_unique<Chain>(data, rules, pools, 0);
  anneal(*best, true);
  if (best->share_tied() > kTiesStay) return best;
  for (Index number = 1; number < chains && best->free_allowed; ++number) {
    auto chain = std::make_unique<Chain>(data, rules, pools, number);
    anneal(*chain, false);
    const double heat = std::min(best->heat, chain->heat);
    const double gain = total_score(*best, heat) - total_score(*chain, heat);
    if (gain > 0) best = std::move(chain);
    if (std::abs(gain) < kSameScore) break;
  }
  return best;
}

void count_visits(Chain& chain) {
  chain.free_allowed = chain.counting = true;
  chain.disturb_all();
  for (int count = 0; count < kCountedSweeps; ++count) {
    chain.sweep();
    for (Link& link : chain.links.all) {
      const PerState shares = chain.probabilities(link);
      for (int state = 0; state < kStates; ++state)
        link.visits[state] += shares[state] / kCountedSweeps;
    }
  }
}

Response refit(Chain& chain, Player target, Refitter& refitter) {
  const Index k = chain.data.k();
  Network::Row row = chain.network.row(target);
  for (Index j = 0; j < length(row.sources); ++j) {
    const Link& link = chain.links.all[chain.links.between(target, row.sources[j])];
    const Matrix& own = link.weights[link.sides[0] == target ? 0 : 1];
    if (link.state == kTied && own.size() > 0) row.weights.middleCols(j * k, k) = own;
  }
  const Matrix feedback = chain.judges.own().feedback_to(target, row.sources);
  std::vector<Player> players{target};
  players.insert(players.end(), row.sources.begin(), row.sources.end());
  Response response = refitter.refit(players, feedback);

  // The regression's weights and residual exceed W's by the factor (I - W feedback)^-1.
  Matrix gain = Matrix::Identity(k, k);
  if (feedback.size() > 0) gain -= row.weights * feedback;
  response.residual = Matrix(gain * response.residual) * gain.transpose();
  std::optional<Response> plain;
  for (Index j = 0; j < length(row.sources); ++j) {
    const Link& link = chain.links.all[chain.links.between(target, row.sources[j])];
    Edge& edge = response.edges[j];
    edge.weights = row.weights.middleCols(j * k, k);
    edge.covariance *= link.variance_ratio * gain.squaredNorm() / static_cast<double>(k);
    edge.direction = link.direction;
    if (link.state != kTied) continue;
    // The two edges of a tie stand or fall together, with the plain association of the players.
    if (!plain) plain = refitter.refit(players);
    edge.evidence = plain->edges[j].evidence;
    edge.carriers = plain->edges[j].carriers;
  }
  return response;
}

/// Unlinks each couple that is not known and has no sound edge, and returns their players. An edge
/// is not sound if both players have others beside which it is less than the share `leak`.
std::vector<Player> drop_unsound(Chain& chain, const std::vector<Response>& responses,
                                 double leak) {
  const Refitter refitter(chain.data);
  std::vector<double> best(chain.data.n_players());
  for (Player target = 0; target < length(responses); ++target) {
    for (const Edge& edge : responses[target].edges) {
      if (edge.source >= length(responses)) continue;
      for (const Player end : {target, edge.source}) best[end] = std::max(best[end], edge.evidence);
    }
  }
  std::vector<char> sound(chain.links.all.size());
  for (Player target = 0; target < length(responses); ++target) {
    for (const Edge& edge : responses[target].edges) {
      const bool leaked = edge.evidence < leak * std::min(best[target], best[edge.source]);
      if (!leaked && refitter.sound(target, edge))
        sound[chain.links.between(target, edge.source)] = 1;
    }
  }
  std::vector<Player> players;
  for (Index index = 0; index < length(sound); ++index) {
    Link& link = chain.links.all[index];
    if (!link.linked() || sound[index] != 0 || !link.allowed[kUnlinked]) continue;
    link.state = kUnlinked;
    link.judged_at = -1;
    players.insert(players.end(), link.sides.begin(), link.sides.end() - (link.inside ? 0 : 1));
  }
  std::sort(players.begin(), players.end());
  players.erase(std::unique(players.begin(), players.end()), players.end());
  return players;
}

}  // namespace

std::vector<Response> learn_shocks(const Observations& data, const EdgeRules& rules,
                                   const std::vector<Pool>& pools) {
  const std::unique_ptr<Chain> best = best_chain(data, rules, pools);
  Chain& chain = *best;
  count_visits(chain);
  decide_directions(chain);

  const double leak = dependence(chain);

  std::vector<Response> responses(data.problem.n_inside());
  std::vector<Player> due(responses.size());
  std::iota(due.begin(), due.end(), 0);
  while (!due.empty()) {
    chain.settle();
    data.team.for_each_with(length(due), [&] {
      return [&, refitter = Refitter(data)](Index item) mutable {
        responses[due[item]] = refit(chain, due[item], refitter);
      };
    });
    due = drop_unsound(chain, responses, leak);
  }
  return responses;
}

}  // namespace nashgraph
