#include "screening/edge_rules.hpp"

#include <algorithm>

namespace nashgraph {

double EdgeRules::factor(Player target, Player source) const {
  if (source == target) return HUGE_VAL;
  const Index entry = factors_->find(target, source);
  const double given = entry < 0 ? 1 : factors_->values[entry];
  return given > 0 && restricted() && candidates_->find(target, source) < 0 ? HUGE_VAL : given;
}

double EdgeRules::least_factor(Player target) const {
  double least = 1;
  for (Index entry = factors_->begin(target); entry < factors_->end(target); ++entry) {
    if (factors_->values[entry] > 0) least = std::min(least, factors_->values[entry]);
  }
  return least;
}

void EdgeRules::list_known(Player target, std::vector<Player>& sources) const {
  sources.clear();
  for (Index entry = factors_->begin(target); entry < factors_->end(target); ++entry) {
    const Player source = factors_->columns[entry];
    if (factors_->values[entry] == 0 && source != target) sources.push_back(source);
  }
}

}  // namespace nashgraph
