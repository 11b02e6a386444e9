#include "nashgraph/solve.hpp"

#include <limits>

#include "lasso/neighbourhoods.hpp"
#include "lasso/paths.hpp"

namespace nashgraph {

std::vector<Solution> solve(const Problem& problem, const Settings& settings,
                            const Resources& resources) {
  std::vector<Solution> solutions;
  Paths::run(problem, settings, resources, [&](Paths& paths, Team& team) {
    const Index n = problem.samples.n_players;
    team.memory().charge(bytes_of<double>(6 * n * problem.n_points()));
    const std::vector<double> unsolved(n, std::numeric_limits<double>::quiet_NaN());
    solutions.assign(problem.n_points(), {{},
                                          unsolved,
                                          unsolved,
                                          std::vector<std::uint8_t>(n),
                                          std::vector<Index>(n),
                                          paths.strategy()});
    Neighbourhoods rows(n, problem.samples.n_actions, team.memory());
    paths.follow([&](Index point, PlayerSolver& solver) {
      Solution& solution = solutions[point];
      const Player player = solver.target();
      solution.alpha[player] = solver.alpha();
      solution.dual_gap[player] = solver.gap();
      solution.converged[player] = solver.converged() ? 1 : 0;
      solution.n_iter[player] = solver.n_iter();
      rows.add(solver.relation());
      return true;
    });
    team.for_each(problem.n_points(),
                  [&](Index point) { solutions[point].weights = rows.game(point); });
  });
  return solutions;
}

}  // namespace nashgraph
