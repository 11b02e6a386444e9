#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "linalg/eigensystem.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// How the two players of a pair, its sides 0 and 1, answer each other.
enum State : std::uint8_t {
  kUnlinked,
  kFirstAnswers,   ///< Side 0 answers to side 1, but not back.
  kSecondAnswers,  ///< The reverse.
  kTied,           ///< Both answer, equally in units of their shocks: W_01 D_1 = (W_10 D_0)'.
  kFree,           ///< Both answer, with weights of their own.
  kStates,
};

constexpr bool answers(State state, int side) {
  return state >= kTied || state == (side == 0 ? kFirstAnswers : kSecondAnswers);
}

/// Roughly the largest factor by which a change returns around a loop, kept below 1.
template <class Block>
double loop_strength(const Block& loop) {
  return std::min(std::sqrt(std::abs(loop.cwiseProduct(loop.transpose()).sum())), 0.9999);
}

/// The Gaussian likelihood of x = W x + u as a function of two rows of W, with all others fixed.
///
/// Per observation, minus twice its log is sum_i log det cov(u_i) - 2 log det(I - W). Let g_l be
/// the feedback of a player to its other source l. Regressing the player on x_l - g_l x_own rather
/// than on x_l absorbs every cycle through it that avoids its partner (Drton, Fox and Wang, 2019).
/// With D the residual covariances of the two such regressions, and T_0 and T_1 the responses of
/// each side to the other along all paths, what is left is the *energy*
///
///   log det D_0 + log det D_1 - 2 log det(I - T_0 T_1).
///
/// The weights on the other sources have a closed form, so every iteration is on k x k matrices.
class PairModel {
 public:
  static std::unique_ptr<PairModel> make(Index n_actions, Team& team);

  PairModel() = default;
  PairModel(const PairModel&) = delete;
  PairModel& operator=(const PairModel&) = delete;
  virtual ~PairModel() = default;

  /// `covariances` are those of the two sides and then their other sources, as they stand in the
  /// equation of each side. `feedback` is the response
  /// of those sources to the two sides, and `sources` says which of them each side answers to.
  /// False if the covariance is not positive definite.
  virtual bool load(const std::array<MatrixView, 2>& covariances, const Matrix& feedback,
                    const std::array<std::vector<Index>, 2>& sources) = 0;

  /// Returns the least energy in a state, or infinity, to within about `accuracy`. kFree starts
  /// from the best state solved so far, and gives up if it seems unable to gain `worthwhile` on it.
  virtual double solve(State state, double accuracy, double worthwhile) = 0;

  /// In a solved state: a side's weights on its other sources and then, if it answers, its partner.
  [[nodiscard]] virtual Matrix weights(State state, int side) const = 0;

  /// The loop_strength() of the two sides' responses to each other, in a solved state.
  [[nodiscard]] virtual double loop(State state) const = 0;

  /// The variance of the pair's weights in a solved state, over what it would be if the partner's
  /// weights were known.
  [[nodiscard]] virtual double variance_ratio(State state) const = 0;
};

}  // namespace nashgraph
