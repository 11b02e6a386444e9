#pragma once

#include <vector>

#include "shocks/chain.hpp"

namespace nashgraph {

/// One term of a player's response, as the whole of the sampling sees it. All but its probability
/// is given that the two players are linked.
struct Claim {
  Player source = 0;
  double probability = 0;
  Direction direction = Direction::kUndetermined;
  Matrix weights;             ///< Empty for a known edge that never had a stable fit.
  Matrix sway;                ///< The spread about them that comes of doubt about the link's state.
  double variance_ratio = 1;  ///< As in PairModel, averaged over the states.
  bool returned = false;      ///< Whether the source answers back within the period.
};

/// Adds up the chances and the weights of the links' states over a chain's sweeps.
///
/// Each sweep adds every state by its chance, and not just the one that was drawn (Rao and
/// Blackwell).
class Tally {
 public:
  explicit Tally(const Chain& chain);

  void count_sweep();

  /// The likeliest state of each link.
  [[nodiscard]] std::vector<State> modes() const;

  /// Whether the link is in this state beyond doubt, if it is there at all.
  [[nodiscard]] bool sure_of(Index index, State state) const;

  /// Gives a share of a one-way link's chance to its reverse, which has this fit.
  void reverse(Index index, double share, const Link::Fit& fit);

  /// Returns each player's claims, in every family that has some chance.
  [[nodiscard]] std::vector<std::vector<Claim>> claims() const;

 private:
  /// Sums over the sweeps, for one side of a link.
  struct Side {
    Matrix weights;
    Matrix squares;
    Matrix alone;  // The weights in the state in which only this side answers.
    Matrix bulge;  // By how much a tie exceeds the mean of the two one-way states.
    double variance_ratio = 0;
  };

  struct Sums {
    PerState visits{};
    std::array<Side, 2> sides;
    double leans = 0;  // As in Lean.
    double squared_leans = 0;

    void add(State state, double chance, const Link::Fit& fit, double lean = 0);
    [[nodiscard]] double lean_variance() const;
    [[nodiscard]] double answering(int side) const;
  };

  [[nodiscard]] Claim claim(Index index, int side, Direction direction) const;
  void add_claims(const Family& family, int way, Direction direction,
                  std::vector<std::vector<Claim>>& claims) const;

  const Chain& chain_;
  std::vector<Sums> links_;
  std::vector<PerPattern> families_;
  double sweeps_ = 0;
};

}  // namespace nashgraph
