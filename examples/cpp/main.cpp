#include <iostream>
#include <nashgraph/solve.hpp>

int main() {
  const std::vector<double> x{1, 2, -1, -2};  // Two samples of two players with one action.
  nashgraph::Problem problem;
  problem.samples = nashgraph::Samples::row_major(x.data(), 2, 2, 1);
  problem.alphas = {1, 1};

  const nashgraph::Solution solution = nashgraph::solve(problem).front();
  std::cout << "W_01 = " << solution.weights.values[solution.weights.find(0, 1)] << '\n';
}
