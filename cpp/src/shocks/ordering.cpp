#include "shocks/ordering.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "inference/draws.hpp"
#include "inference/moments.hpp"
#include "selection/prediction.hpp"

namespace nashgraph {
namespace {

constexpr int kMostPasses = 10;
constexpr double kWorthMoving = 0.01;  // In chi-squared: orders that are equivalent differ by less.

/// One player's best predictors among those who come before it.
class Follower {
 public:
  Follower(const Observations& data, const Pool& pool)
      : pool_(pool),
        regression_(data.k(), data.team),
        criterion_(data),
        search_(regression_, pool.n_fixed, criterion_) {
    regression_.load(Moments(data).filled(pool.players));
    criterion_.turn_to(pool.players.front());
    search_.restart();
    search_.add_and_drop();
    score_ = search_.score();
  }

  [[nodiscard]] double score() const { return score_; }

  /// Lets a source predict it or not, and returns the change in its score.
  double allow(Player source, bool allowed) {
    const Index block =
        std::find(pool_.players.begin(), pool_.players.end(), source) - pool_.players.begin();
    if (block < pool_.n_fixed || block == length(pool_.players)) return 0;
    if (search_.allow(block, allowed)) search_.add_and_drop();
    const double before = std::exchange(score_, search_.score());
    return std::isfinite(score_ - before) ? score_ - before : 0;
  }

  [[nodiscard]] Network::Row row(Index k) const {
    Network::Row row{{}, Matrix(k, 0)};
    for (Index block = 1; block < regression_.n_blocks(); ++block) {
      if (!regression_.contains(block)) continue;
      row.sources.push_back(pool_.players[block]);
      row.weights.conservativeResize(k, row.weights.cols() + k);
      row.weights.rightCols(k) = regression_.slopes(block);
    }
    return row;
  }

 private:
  const Pool& pool_;
  Regression regression_;
  PredictionScore criterion_;
  SubsetSearch search_;
  double score_;
};

class Order {
 public:
  Order(const Observations& data, const std::vector<Pool>& pools, Index start)
      : players_(pools.size()) {
    for (const Pool& pool : pools) followers_.emplace_back(data, pool);
    std::iota(players_.begin(), players_.end(), 0);
    std::stable_sort(players_.begin(), players_.end(), [&](Player a, Player b) {
      return followers_[a].score() < followers_[b].score();
    });
    for (Index place = 1; start > 0 && place < length(players_); ++place)
      std::swap(players_[place], players_[static_cast<Index>(uniform_draw(start, place) *
                                                             static_cast<double>(place + 1))]);
    for (auto place = players_.begin(); place != players_.end(); ++place) {
      for (auto later = players_.end() - 1; later != place; --later)
        followers_[*place].allow(*later, false);
    }
  }

  [[nodiscard]] const std::vector<Player>& players() const { return players_; }
  [[nodiscard]] const Follower& follower(Player player) const { return followers_[player]; }

  /// Tries a player in every place, leaves it in the best, and tells whether that is another.
  bool move(Player player) {
    const Index start = std::find(players_.begin(), players_.end(), player) - players_.begin();
    Index best = start;
    double least = -kWorthMoving;
    for (const Index end : {Index{0}, length(players_) - 1}) {
      double change = 0;
      for (Index place = start; place != end;) {
        change += step(place, end);
        if (change >= least) continue;
        least = change - kWorthMoving;
        best = place;
      }
      for (Index place = end; place != start;) step(place, start);
    }
    for (Index place = start; place != best;) step(place, best);
    return best != start;
  }

 private:
  /// Moves the player at a place one step towards another, and returns the change in the score.
  double step(Index& place, Index towards) {
    const Index first = place < towards ? place++ : --place;
    std::swap(players_[first], players_[first + 1]);
    return followers_[players_[first]].allow(players_[first + 1], false) +
           followers_[players_[first + 1]].allow(players_[first], true);
  }

  std::vector<Player> players_;
  std::deque<Follower> followers_;
};

}  // namespace

std::vector<Network::Row> acyclic_rows(const Observations& data, const std::vector<Pool>& pools,
                                       Index start) {
  Order order(data, pools, start);
  bool moved = true;
  for (int pass = 0; moved && pass < kMostPasses; ++pass) {
    moved = false;
    for (const Player player : std::vector(order.players())) {
      data.team.checkpoint();
      moved = order.move(player) || moved;
    }
  }
  std::vector<Network::Row> rows;
  rows.reserve(pools.size());
  for (Player player = 0; player < length(pools); ++player)
    rows.push_back(order.follower(player).row(data.k()));
  return rows;
}

}  // namespace nashgraph
