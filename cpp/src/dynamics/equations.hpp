#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "dynamics/equation.hpp"
#include "inference/observations.hpp"

namespace nashgraph {

/// The equations in time of a whole panel.
///
/// One player's data often cannot tell inertia from memory. So the share of each kind of reading is
/// estimated over all the players, and is the prior of each.
class Equations {
 public:
  /// What a player's readings are fitted from; see Equation::fit_readings().
  struct Start {
    Network::Row row;
    Matrix feedback;
    std::vector<double> prices;
  };

  /// `sources` are those that each player might have, and `network` fills the gaps in the problem's
  /// History. The likelihood is credited with the share `credit` of the observations.
  Equations(const Observations& data, const Network& network,
            const std::vector<std::vector<Player>>& sources, double credit);

  /// Null for a player with too few rows, and for one that has to do with a sparse series.
  [[nodiscard]] const Equation* of(Player player) const {
    if (player >= length(all_)) return nullptr;
    const std::optional<Equation>& own = all_[player];
    return own ? &*own : nullptr;
  }

  void choose_readings(const std::function<Start(Player)>& start);
  void follow(const Network& network, const std::vector<Player>& players);
  void complete(Player player, const Network::Row& row, Response& response) const;

 private:
  const Observations& data_;
  std::vector<std::optional<Equation>> all_;
  Equation::Odds prior_{};
};

}  // namespace nashgraph
