#include "screening/edge_rules.hpp"

#include <algorithm>

namespace nashgraph {

double EdgeRules::factor(Player target, Player source) const {
  if (source == target) return HUGE_VAL;
  const Index entry = problem_->factors.find(target, source);
  const double given = entry < 0 ? 1 : problem_->factors.values[entry];
  const bool barred = !problem_->barred.empty() && problem_->barred[source] != 0;
  const bool unlisted = restricted() && problem_->candidates.find(target, source) < 0;
  return given > 0 && (barred || unlisted) ? HUGE_VAL : given;
}

double EdgeRules::least_factor(Player target) const {
  double least = 1;
  for (Index entry = problem_->factors.begin(target); entry < problem_->factors.end(target);
       ++entry) {
    if (problem_->factors.values[entry] > 0)
      least = std::min(least, problem_->factors.values[entry]);
  }
  return least;
}

void EdgeRules::list_known(Player target, std::vector<Player>& sources) const {
  sources.clear();
  for (Index entry = problem_->factors.begin(target); entry < problem_->factors.end(target);
       ++entry) {
    const Player source = problem_->factors.columns[entry];
    if (problem_->factors.values[entry] == 0 && source != target) sources.push_back(source);
  }
}

}  // namespace nashgraph
