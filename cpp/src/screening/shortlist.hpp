#pragma once

#include <vector>

#include "runtime/sizes.hpp"
#include "screening/edge_rules.hpp"

namespace nashgraph {

/// The players outside a working set that come closest to violating the optimality condition
/// |X_j' R / T|_F <= f_j alpha / 2, and a ceiling over all the rest. A player's *pull* is that norm
/// divided by its factor f_j.
class Shortlist {
 public:
  struct Suspect {
    Player player;
    double factor;
    double low;  ///< Bounds on the pull; equal once it is known exactly.
    double high;
  };

  explicit Shortlist(const EdgeRules& rules) : rules_(rules) {}

  void start(Player target);

  /// Lists a player for good, without bounds, unless it is barred or in the working set.
  void add(Player source);

  /// Takes players off this list and future ones, because they are now in the working set.
  void exclude(const std::vector<Player>& sources);

  /// Starts a screen, which keeps the `capacity` greatest pulls above `floor`.
  void open(double floor, Index capacity);

  /// Norms at or below this need not be offered.
  [[nodiscard]] double cutoff() const { return ceiling_ * least_factor_; }

  /// Tells that the source's norm lies within `margin` of `norm`.
  void offer(Player source, double norm, double margin);

  /// No player that is not listed pulls harder than this, as of the last screen.
  [[nodiscard]] double ceiling() const { return ceiling_; }

  std::vector<Suspect> suspects;

 private:
  [[nodiscard]] bool excluded(Player source) const;

  EdgeRules rules_;
  Player target_ = 0;
  double least_factor_ = 1;
  std::vector<bool> excluded_;  // Per player, up to the last who is.
  Index capacity_ = 0;
  double ceiling_ = 0;
};

}  // namespace nashgraph
