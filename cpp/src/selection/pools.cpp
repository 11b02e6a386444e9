#include "selection/pools.hpp"

#include <algorithm>
#include <list>
#include <memory>

#include "selection/recruiter.hpp"

namespace nashgraph {
namespace {

/// One thread's screen and recruiter.
class Gatherer {
 public:
  Gatherer(const Observations& data, const Cache& cache, const EdgeRules& rules)
      : data_(data),
        rules_(rules),
        screen_(rules.restricted() ? nullptr : cache.make_screen()),
        recruiter_(data),
        scratch_(data.team.memory()) {}

  /// Gathers for these targets side by side, so that they share their screens.
  void gather(const Player* targets, Index count, std::vector<Pool>& pools) {
    for (Index index = 0; index < count; ++index) {
      rules_.list_known(targets[index], players_);
      players_.insert(players_.begin(), targets[index]);
      live_.push_back({recruiter_.start(players_), Shortlist(rules_)});
    }
    while (!live_.empty()) {
      data_.team.checkpoint();
      screen();
      live_.remove_if([&](Search& search) {
        if (goes_on(search)) return false;
        pools[search.recruitment.pool.players.front()] = within_limit(search.recruitment.pool);
        return true;
      });
    }
  }

 private:
  struct Search {
    Recruitment recruitment;
    Shortlist shortlist;
  };

  void screen() {
    requests_.clear();
    for (auto& [recruitment, shortlist] : live_) {
      const std::vector<Player>& pooled = recruitment.pool.players;
      shortlist.start(pooled.front());
      shortlist.exclude(pooled);
      shortlist.open(0, recruiter_.batch(recruitment));
      requests_.push_back({&recruitment.residual, &shortlist});
    }
    if (screen_) {
      screen_->run(requests_);
    } else {
      for (const Screen::Request& request : requests_) offer_candidates(request);
    }
  }

  void offer_candidates(const Screen::Request& request) {
    const SparseRows& listed = rules_.candidates();
    const Player target = request.relation->players.front();
    players_.assign(listed.columns.begin() + listed.begin(target),
                    listed.columns.begin() + listed.end(target));
    if (players_.empty()) return;
    pulls_.resize(players_.size());
    data_.covariance.gradient_norms(*request.relation, players_, pulls_.data(), scratch_);
    for (Index j = 0; j < length(players_); ++j)
      request.shortlist->offer(players_[j], pulls_[j], 0);
  }

  [[nodiscard]] Index limit() const {
    return data_.problem.max_neighbours > 0 ? data_.problem.max_neighbours : data_.n_players();
  }

  bool goes_on(Search& search) {
    players_.clear();
    for (const Shortlist::Suspect& suspect : search.shortlist.suspects)
      players_.push_back(suspect.player);
    return recruiter_.weigh(search.recruitment, players_, limit());
  }

  [[nodiscard]] Pool within_limit(Pool pool) const {
    pool.capped = pool.n_predictors >= limit() && limit() + 1 < data_.n_players();
    pool.n_predictors = std::min(pool.n_predictors, limit());
    pool.players.resize(std::min(length(pool.players), pool.n_fixed + limit()));
    return pool;
  }

  const Observations& data_;
  const EdgeRules& rules_;
  std::unique_ptr<Screen> screen_;
  Recruiter recruiter_;
  Covariance::Scratch scratch_;
  std::list<Search> live_;
  std::vector<Screen::Request> requests_;
  std::vector<Player> players_;
  std::vector<double> pulls_;
};

}  // namespace

void gather_pools(const Observations& data, const Cache& cache, const EdgeRules& rules,
                  const std::vector<Player>& targets, std::vector<Pool>& pools) {
  const Index batch_size = cache.batch_size(length(targets));
  data.team.for_each_with(divide_up(length(targets), batch_size), [&] {
    return [&, gatherer = std::make_unique<Gatherer>(data, cache, rules)](Index index) {
      const Range batch = Range::piece(index, batch_size, length(targets));
      gatherer->gather(&targets[batch.first], batch.count, pools);
      data.team.count_finished(batch.count);
    };
  });
}

}  // namespace nashgraph
