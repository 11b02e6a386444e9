#include "inference/levels.hpp"

#include <algorithm>
#include <cmath>

#include "inference/settings.hpp"

namespace nashgraph {

// From Mills' ratio.
double normal_bound(double probability) {
  constexpr double kTwoPi = 6.283185307179586;
  const double rarity = -2 * std::log(probability);
  return std::sqrt(std::max(rarity - std::log1p(kTwoPi * rarity), 0.0));
}

// After Wilson and Hilferty.
double chi_squared_bound(double degrees, double probability) {
  const double spread = 2 / (9 * std::max(degrees, 1.0));
  const double root = 1 - spread + normal_bound(probability) * std::sqrt(spread);
  return degrees * root * root * root;
}

double link_bound(double degrees, double n_players, double count) {
  const double per_player = kFalseLinks / std::sqrt(degrees * std::max(count, kShortPanel));
  return chi_squared_bound(degrees, 2 * per_player / std::max(n_players, kFewPlayers));
}

}  // namespace nashgraph
