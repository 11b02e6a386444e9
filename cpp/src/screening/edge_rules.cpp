#include "screening/edge_rules.hpp"

#include <algorithm>
#include <stdexcept>

namespace nashgraph {

EdgeRules EdgeRules::without(const std::vector<bool>& barred) const {
  EdgeRules rules = *this;
  rules.barred_ = &barred;
  return rules;
}

void EdgeRules::validate(Index n_players) const {
  if (factors_->given()) factors_->validate("factors", n_players, n_players, 1);
  if (candidates_->given()) candidates_->validate("candidates", n_players, n_players, 0);
  const auto usable = [](double factor) { return factor >= 0; };
  if (!std::all_of(factors_->values.begin(), factors_->values.end(), usable))
    throw std::invalid_argument("penalty factors must be at least 0");
}

double EdgeRules::factor(Player target, Player source) const {
  if (source == target) return HUGE_VAL;
  const Index entry = factors_->find(target, source);
  const double given = entry < 0 ? 1 : factors_->values[entry];
  const bool barred = barred_ != nullptr && (*barred_)[source];
  const bool unlisted = restricted() && candidates_->find(target, source) < 0;
  return given > 0 && (barred || unlisted) ? HUGE_VAL : given;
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
