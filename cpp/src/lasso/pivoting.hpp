#pragma once

#include <vector>

#include "lasso/subproblem.hpp"
#include "linalg/growing_cholesky.hpp"

namespace nashgraph {

/// An active-set method for subproblems with one action, after the feature-sign search of Lee,
/// Battle, Raina and Ng (2007).
///
/// Given the signs s of the nonzero weights, those solve A w = c - lambda s. A step lets every
/// violator in, and drops weights whose sign comes out wrong until none does. One Cholesky factor
/// follows all of these changes, and ill-conditioning costs nothing.
class Pivoting {
 public:
  explicit Pivoting(Team& team) : team_(team), factor_(team) {}

  /// Forgets the last subproblem. Between two calls of this, one may only gain blocks.
  void start() { members_.clear(); }

  /// Moves to the optimum on a better set of signs. False, with nothing changed, if it finds none.
  bool step(Subproblem& problem);

 private:
  struct Member {
    Index block;
    double sign;
    double weight;  // Where the step has come to: never of the wrong sign.
  };

  /// Dropping all wrong signs at once is quick. Dropping the first to reach zero is sure to
  /// descend.
  enum class Drop : char { kAll, kFirst };

  bool attempt(Subproblem& problem, Drop drop);
  bool admit(const Subproblem& problem);
  bool drop_wrong_signs(Drop drop);

  Team& team_;
  GrowingCholesky factor_;
  std::vector<Member> members_;
  std::vector<char> listed_;
  std::vector<Index> kept_;
  std::vector<double> solution_;
};

}  // namespace nashgraph
