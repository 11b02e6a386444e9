#include "lasso/paths.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <stdexcept>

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
  require(settings.shard >= 0 && settings.shard < settings.n_shards,
          "shard must be below n_shards");
  const auto& targets = problem.targets;
  require(targets.empty() || (targets.front() >= 0 && targets.back() < n &&
                              std::adjacent_find(targets.begin(), targets.end(),
                                                 std::greater_equal<>()) == targets.end()),
          "targets must be distinct players in rising order");
  require(problem.barred.empty() || length(problem.barred) == n, "barred must mark each player");
  if (problem.factors.given()) problem.factors.validate("factors", n, n, 1);
  if (problem.candidates.given()) problem.candidates.validate("candidates", n, n, 0);
  if (problem.start.given()) problem.start.validate("start", n, n, k * k);
  require(all(problem.factors.values, [](double factor) { return factor >= 0; }),
          "penalty factors must be at least 0");
  require(all(problem.start.values, [](double weight) { return std::isfinite(weight); }),
          "the weights to start from must be finite");
}

std::vector<Player> targets_of(const Problem& problem) {
  if (!problem.targets.empty()) return problem.targets;
  std::vector<Player> everyone(problem.samples.n_players);
  std::iota(everyone.begin(), everyone.end(), 0);
  return everyone;
}

}  // namespace

/// One thread's solvers and screen.
class Paths::Worker {
 public:
  Worker(const Paths& paths, const Problem& problem)
      : paths_(paths),
        problem_(problem),
        workspace_(problem.samples, paths.team_),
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
    if (problem_.relative) finish(&PlayerSolver::measure);
    for (PlayerSolver* solver : live_) solver->load_start();
    const auto aim = [&](PlayerSolver& solver, Index point, const Next& next) {
      const double given = problem_.alphas[point * problem_.samples.n_players + solver.target()];
      const double alpha = problem_.relative ? given * solver.alpha_max() : given;
      solver.aim(std::max(alpha, next.least_alpha), next.purpose);
    };
    for (PlayerSolver* solver : live_) aim(*solver, 0, {});
    for (Index point = 0; !live_.empty(); ++point) {
      finish(&PlayerSolver::advance);
      drop(live_, [&](PlayerSolver* solver) {
        const std::optional<Next> next = visitor(point, *solver);
        if (!next || point + 1 == problem_.n_points()) return true;
        aim(*solver, point + 1, *next);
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
    : settings_(settings), team_(team) {
  const Index max_memory = team.memory().max_memory();
  const bool automatic = settings.strategy == Strategy::kAutomatic;
  const Strategy strategy =
      automatic ? Cache::plan(problem, reader, max_memory) : settings.strategy;
  const bool screens = !problem.candidates.given();
  cache_ = std::make_unique<Cache>(reader, strategy, screens, team);
  if (automatic && strategy == Strategy::kSketched && Cache::dense_fits(reader, max_memory) &&
      exact_blocks_cost_too_much(problem)) {
    cache_.reset();
    cache_ = std::make_unique<Cache>(reader, Strategy::kDense, screens, team);
  }
}

// Sizes cannot tell how many neighbours players will have, so a few are solved as a trial. An exact
// block costs about twice what it does within the dense product.
bool Paths::exact_blocks_cost_too_much(const Problem& problem) {
  const std::vector<Player> targets = targets_of(problem);
  const Index n = problem.samples.n_players;
  const Index trials = std::min<Index>(6, length(targets));
  const Index allowed = trials * (n * n / 4 / length(targets));
  Worker worker(*this, problem);
  const auto affordable = [&] { return worker.blocks_computed() <= allowed; };
  for (Index trial = 0; trial < trials && affordable(); ++trial) {
    worker.follow(&targets[trial * length(targets) / trials], 1,
                  [&](Index /*point*/, PlayerSolver& /*solver*/) {
                    return affordable() ? std::optional(Next{}) : std::nullopt;
                  });
  }
  return !affordable();
}

void Paths::follow(const Problem& problem, const std::function<Visitor()>& make_visitor) {
  const std::vector<Player> targets = targets_of(problem);
  const Index first = settings_.shard * length(targets) / settings_.n_shards;
  const Index count = (settings_.shard + 1) * length(targets) / settings_.n_shards - first;
  const Index batch_size = cache_->batch_size(count);
  team_.for_each_with(divide_up(count, batch_size), [&] {
    return [&, worker = std::make_unique<Worker>(*this, problem),
            visitor = make_visitor()](Index index) {
      const Range batch = Range::piece(index, batch_size, count);
      worker->follow(&targets[first + batch.first], batch.count, visitor);
      team_.count_finished(batch.count);
    };
  });
}

}  // namespace nashgraph
