#include "shocks/shock_search.hpp"

#include <algorithm>
#include <cmath>

#include "inference/settings.hpp"
#include "shocks/annealing.hpp"
#include "shocks/overdispersion.hpp"
#include "shocks/reversals.hpp"

namespace nashgraph {
namespace {

constexpr int kRoundsOfReadings = 2;
constexpr int kSweepsPerReading = 4;
constexpr int kCountedSweeps = 24;

Response regression_on(Refitter& refitter, Player target, const std::vector<Player>& sources,
                       const Matrix& feedback) {
  std::vector<Player> players{target};
  players.insert(players.end(), sources.begin(), sources.end());
  return refitter.refit(players, feedback);
}

/// Discounts the links that owe their evidence to what the model leaves out: to rows that are more
/// scattered than others, to a handful of rows, or to the bends of stronger links beside them.
void distrust_fragile_links(Chain& chain) {
  const Links& links = chain.links();
  const Index n = chain.data().problem.n_inside();
  std::vector<Edge> edges(links.size());
  chain.data().team.for_each_with(n, [&] {
    return [&, refitter = Refitter(chain.data())](Index player) mutable {
      const auto target = static_cast<Player>(player);
      std::vector<Index> own;
      std::vector<Player> sources;
      for (const Index index : links.of(target)) {
        const Link& link = links[index];
        const int side = link.sides[0] == target ? 0 : 1;
        if (!answers(link.state, side) && (side == 1 || link.linked())) continue;
        own.push_back(side == 0 || link.one_way() ? index : -1);
        sources.push_back(link.other_than(target));
      }
      const Response response = regression_on(refitter, target, sources, {});
      for (Index j = 0; j < length(own); ++j) {
        if (own[j] >= 0) edges[own[j]] = response.edges[j];
      }
    };
  });
  std::vector<double> best(chain.data().n_players());
  for (Index index = 0; index < links.size(); ++index) {
    for (const Player end : links[index].sides) {
      if (links[index].inside) best[end] = std::max(best[end], edges[index].evidence);
    }
  }
  const double leak = chain.credit() * dependence(chain);
  for (Index index = 0; index < links.size(); ++index) {
    const Link& link = links[index];
    const Edge& edge = edges[index];
    if (!link.allowed[kUnlinked]) continue;
    // Under normal shocks, the jackknife's variance has a relative variance of 8 / count.
    const double share = 1 / std::max(edge.inflation - std::sqrt(8 / link.count), 1.0);
    const double beside = std::min(best[link.sides[0]], best[link.sides[1]]);
    const double leaked = edge.evidence < beside ? leak * beside : 0;
    const bool coincidence =
        edge.carriers <= kHandful && edge.evidence * edge.inflation > 2 * kHandful;
    chain.distrust(index, share,
                   coincidence ? HUGE_VAL : std::max(leaked - chain.prior().price(link), 0.0));
  }
}

Tally sample(Chain& chain) {
  chain.use_history();
  for (int round = 0; round < kRoundsOfReadings; ++round) {
    chain.choose_readings(true);
    chain.credit(chain.credit());
    for (int count = 0; count < kSweepsPerReading; ++count) chain.sweep();
  }
  Tally tally(chain);
  chain.credit(chain.credit());
  for (int count = 0; count < kCountedSweeps; ++count) {
    chain.sweep();
    tally.count_sweep();
  }
  allow_for_reversals(chain, tally);
  return tally;
}

/// The chain's network as it stands.
std::vector<Response> draft(const Chain& chain) {
  const Index k = chain.data().k();
  std::vector<Response> responses(chain.data().problem.n_inside());
  for (const Link& link : chain.links().all()) {
    for (int side = 0; side < 2; ++side) {
      if (!answers(link.state, side)) continue;
      Edge& edge = responses[link.sides[side]].edges.emplace_back();
      edge.source = link.sides[1 - side];
      edge.weights = chain.network().row(link.sides[side]).on(edge.source);
      edge.evidence = std::isfinite(link.gain()) ? std::max(link.gain(), 0.0) : 0;
      edge.covariance = Matrix::Identity(k, k) / link.count;
      edge.direction = link.one_way()        ? Direction::kOneWay
                       : link.state == kFree ? Direction::kMutual
                                             : Direction::kUndetermined;
      edge.probability = 1;
    }
  }
  return responses;
}

bool believed(const Claim& claim) { return 2 * claim.probability >= 1 && claim.weights.size() > 0; }

Network::Row believed_row(const std::vector<Claim>& claims, Index k) {
  Network::Row row{{}, Matrix(k, k * std::count_if(claims.begin(), claims.end(), believed))};
  for (const Claim& claim : claims) {
    if (!believed(claim)) break;
    row.weights.middleCols(length(row.sources) * k, k) = claim.weights;
    row.sources.push_back(claim.source);
  }
  return row;
}

/// Gives the claims their errors, from a regression that does not trust the rows to be alike.
Response respond(Chain& chain, Refitter& refitter, Player target,
                 const std::vector<Claim>& claims) {
  const Index k = chain.data().k();
  const Network::Row row = believed_row(claims, k);
  std::vector<Player> sources;
  sources.reserve(claims.size());
  for (const Claim& claim : claims) sources.push_back(claim.source);
  const Matrix feedback = chain.feedback_to(target, sources);
  Response response = regression_on(refitter, target, sources, feedback);

  // The regression's weights and residual exceed W's by the factor (I - W feedback)^-1.
  Matrix gain = Matrix::Identity(k, k);
  if (feedback.size() > 0) gain -= row.weights * feedback.topRows(row.weights.cols());
  response.residual = Matrix(gain * response.residual) * gain.transpose();
  std::optional<Response> plain;
  for (Index j = 0; j < length(claims); ++j) {
    const Claim& claim = claims[j];
    Edge& edge = response.edges[j];
    if (claim.weights.size() > 0) edge.weights = claim.weights;
    edge.covariance *=
        claim.variance_ratio * gain.squaredNorm() / static_cast<double>(k) / chain.credit();
    edge.direction = claim.direction;
    edge.probability = claim.probability;
    edge.sway = claim.sway;
    if (!claim.returned) continue;
    // The two edges of such a link stand or fall together, with the plain association of the
    // players.
    if (!plain) plain = regression_on(refitter, target, sources, {});
    edge.evidence = plain->edges[j].evidence;
  }
  if (const Equations* equations = chain.equations()) equations->complete(target, row, response);
  return response;
}

}  // namespace

std::vector<Response> learn_shocks(const Observations& data, const EdgeRules& rules,
                                   const std::vector<Pool>& pools) {
  const std::unique_ptr<Chain> chain = best_chain(data, rules, pools);
  if (data.problem.model == NoiseModel::kShocksDraft) return draft(*chain);
  // What is left of common shocks also shows there, so no more than half of a panel is given up.
  chain->credit(std::min(chain->credit(), std::max(1 / overcounting(*chain), 0.5)));
  chain->shortlist();
  distrust_fragile_links(*chain);
  std::vector<std::vector<Claim>> claims = sample(*chain).claims();

  std::vector<Network::Row> rows;
  rows.reserve(claims.size());
  for (std::vector<Claim>& own : claims) {
    std::stable_partition(own.begin(), own.end(), believed);
    rows.push_back(believed_row(own, data.k()));
  }
  chain->finish(rows);
  std::vector<Response> responses(claims.size());
  data.team.for_each_with(length(claims), [&] {
    return [&, refitter = Refitter(data)](Index player) mutable {
      responses[player] = respond(*chain, refitter, static_cast<Player>(player), claims[player]);
    };
  });
  return responses;
}

}  // namespace nashgraph
