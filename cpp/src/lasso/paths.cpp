#include "lasso/paths.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <stdexcept>

#include "screening/targets.hpp"

namespace nashgraph {
namespace {

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

template <class Test>
bool all(const std::vector<double>& values, const Test& test) {
  return std::all_of(values.begin(), values.end(), test);
}

void validate(const Problem& problem, const Settings& settings) {
  const Index n = problem.samples.n_players;
  const Index k = problem.samples.n_actions;
  require(!problem.alphas.empty() && length(problem.alphas) % n == 0,
          "alphas must hold one or more rows of one value per player");
  require(all(problem.alphas, [](double alpha) { return alpha >= 0 && std::isfinite(alpha); }),
          "alpha must be finite and at least 0");
  require(settings.tol > 0 && std::isfinite(settings.tol), "tol must be a positive number");
  require(settings.max_iter > 0, "max_iter must be at least 1");
  EdgeRules(problem).validate(n);
  if (problem.start.given()) problem.start.validate("start", n, n, k * k);
  require(all(problem.start.values, [](double weight) { return std::isfinite(weight); }),
          "the weights to start from must be finite");
}

}  // namespace

/// One thread's solvers and screen.
class Paths::Worker {
 public:
  explicit Worker(const Paths& paths)
      : paths_(paths),
        problem_(paths.problem_),
        workspace_(problem_.samples, paths.team_),
        screen_(paths.cache_->make_screen()) {}

  [[nodiscard]] Index blocks_computed() const { return workspace_.sets.covariance.blocks_computed; }

  void follow(const Player* targets, Index count, const Visitor& visitor) {
    live_.clear();
    for (Index index = 0; index < count; ++index) {
      if (solvers_.size() == live_.size()) {
        solvers_.emplace_back(problem_, paths_.settings_, paths_.cache_->covariance(),
                              paths_.cache_->strategy() == Strategy::kTiled, workspace_);
      }
      live_.push_back(&solvers_[index]);
      live_.back()->start(targets[index]);
    }
    if (problem_.relative) {
      finish(&PlayerSolver::measure);
    } else if (screen_ && !problem_.candidates.given() && !problem_.start.given()) {
      requests_.clear();
      for (PlayerSolver* solver : live_) requests_.push_back(solver->request_glance());
      screen_->glance(requests_);
    }
    for (PlayerSolver* solver : live_) solver->load_start();
    const auto aim = [&](PlayerSolver& solver, Index point) {
      const double given = problem_.alphas[point * problem_.samples.n_players + solver.target()];
      solver.aim(problem_.relative ? given * solver.alpha_max() : given);
    };
    for (PlayerSolver* solver : live_) aim(*solver, 0);
    for (Index point = 0; !live_.empty(); ++point) {
      finish(&PlayerSolver::advance);
      drop(live_, [&](PlayerSolver* solver) {
        if (!visitor(point, *solver) || point + 1 == problem_.n_points()) return true;
        aim(*solver, point + 1);
        return false;
      });
    }
  }

 private:
  template <class Test>
  static void drop(std::vector<PlayerSolver*>& solvers, const Test& test) {
    solvers.erase(std::remove_if(solvers.begin(), solvers.end(), test), solvers.end());
  }

  /// Repeats `step` on every live solver, screening in between, until all are done.
  void finish(PlayerSolver::Outcome (PlayerSolver::*step)()) {
    waiting_ = live_;
    while (true) {
      drop(waiting_, [step](PlayerSolver* solver) {
        return (solver->*step)() != PlayerSolver::Outcome::kNeedsScreen;
      });
      if (waiting_.empty()) return;
      paths_.team_.checkpoint();
      requests_.clear();
      for (PlayerSolver* solver : waiting_) requests_.push_back(solver->request());
      screen_->run(requests_);
    }
  }

  const Paths& paths_;
  const Problem& problem_;
  PlayerSolver::Workspace workspace_;
  std::unique_ptr<Screen> screen_;
  std::deque<PlayerSolver> solvers_;
  std::vector<PlayerSolver*> live_;
  std::vector<PlayerSolver*> waiting_;
  std::vector<Screen::Request> requests_;
};

void Paths::run(const Problem& problem, const Settings& settings, const Resources& resources,
                const std::function<void(Paths&, Team&)>& job) {
  const SampleReader reader(problem.samples);
  validate(problem, settings);
  const auto columns = static_cast<double>(reader.n_columns());
  const auto samples = static_cast<double>(reader.n_samples());
  const double work =
      columns * columns * samples + 4e5 * static_cast<double>(problem.alphas.size());
  Team::run(resources, work, [&](Team& team) {
    Paths paths(problem, settings, reader, team);
    job(paths, team);
  });
}

Paths::Paths(const Problem& problem, const Settings& settings, const SampleReader& reader,
             Team& team)
    : problem_(problem),
      settings_(settings),
      team_(team),
      targets_(targets_of(problem.targets, reader.n_players())) {
  const Index max_memory = team.memory().max_memory();
  const bool automatic = settings.strategy == Strategy::kAutomatic;
  const EdgeRules rules(problem);
  const Strategy strategy =
      automatic ? Cache::plan(reader, rules, length(targets_), problem.n_points(), max_memory)
                : settings.strategy;
  cache_ = std::make_unique<Cache>(reader, strategy, rules, length(targets_), team);
  if (automatic && strategy == Strategy::kSketched && Cache::dense_fits(reader, max_memory) &&
      exact_blocks_cost_too_much()) {
    cache_.reset();
    cache_ = std::make_unique<Cache>(reader, Strategy::kDense, rules, length(targets_), team);
  }
}

// Sizes cannot tell how many neighbours players will have, so a few are solved as a trial. An exact
// block costs about twice what it does within the dense product.
bool Paths::exact_blocks_cost_too_much() {
  const Index n = problem_.samples.n_players;
  const Index trials = std::min<Index>(6, length(targets_));
  const Index allowed = trials * (n * n / 4 / length(targets_));
  Worker worker(*this);
  const auto affordable = [&] { return worker.blocks_computed() <= allowed; };
  for (Index trial = 0; trial < trials && affordable(); ++trial) {
    worker.follow(&targets_[trial * length(targets_) / trials], 1,
                  [&](Index /*point*/, PlayerSolver& /*solver*/) { return affordable(); });
  }
  return !affordable();
}

void Paths::follow(const Visitor& visitor) {
  const std::vector<Player> targets = shard_of(targets_, settings_.shard, settings_.n_shards);
  const Index batch_size = cache_->batch_size(length(targets));
  team_.for_each_with(divide_up(length(targets), batch_size), [&] {
    return [&, worker = std::make_unique<Worker>(*this)](Index index) {
      const Range batch = Range::piece(index, batch_size, length(targets));
      worker->follow(&targets[batch.first], batch.count, visitor);
      team_.count_finished(batch.count);
    };
  });
}

}  // namespace nashgraph
