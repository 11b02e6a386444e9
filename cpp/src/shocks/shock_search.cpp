#include "shocks/shock_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/levels.hpp"
#include "shocks/directions.hpp"
#include "shocks/kicks.hpp"
#include "shocks/overdispersion.hpp"

namespace nashgraph {
namespace {

constexpr int kSweepsPerLength = 4;
constexpr int kCountedSweeps = 24;

// Lengths of the panel. At the first, in prices of a link, a link pays if it explains an eighth of
// an action's variance. Misfit never shortens the panel below the second, in observations per
// action. Below the third, free links and kicks find only noise.
constexpr double kFirstLength = 8;
constexpr double kTrustedLength = 200;
constexpr double kLongPanel = 600;

void anneal(Chain& chain) {
  const auto k = static_cast<double>(chain.data.k());
  const double price = link_bound(k * k, static_cast<double>(chain.data.n_players()), chain.count);
  const double doublings = std::ceil(std::log2(chain.count * k / (kFirstLength * price)));
  const double trusted = kTrustedLength * k / chain.count;
  chain.heat = std::exp2(-std::max(doublings, 0.0));
  chain.test_tails();
  while (true) {
    chain.free_allowed = chain.heat * chain.count > kLongPanel;
    chain.disturb_all();
    for (int count = 0; count < kSweepsPerLength; ++count) chain.sweep();
    chain.test_tails();
    if (chain.heat == 1) return;
    double next = std::min(1.0, 2 * chain.heat);
    if (next > trusted)
      next = std::min(next, std::max(trusted, 1 / overdispersion(chain, trusted)));
    if (next < std::min(1.0, 1.2 * chain.heat)) return;
    chain.heat = next;
  }
}

void count_visits(Chain& chain) {
  chain.free_allowed = true;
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
  const Network::Row row = chain.network.row(target);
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

/// Unlinks each couple that is not known and has no sound edge, and returns their players.
std::vector<Player> drop_unsound(Chain& chain, const std::vector<Response>& responses) {
  const Refitter refitter(chain.data);
  std::vector<char> sound(chain.links.all.size());
  for (Player target = 0; target < length(responses); ++target) {
    for (const Edge& edge : responses[target].edges) {
      if (refitter.sound(target, edge)) sound[chain.links.between(target, edge.source)] = 1;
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
  Chain chain(data, rules, pools);
  anneal(chain);
  if (chain.free_allowed) kick_out_of_local_optima(chain);
  count_visits(chain);
  decide_directions(chain);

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
    due = drop_unsound(chain, responses);
  }
  return responses;
}

}  // namespace nashgraph
