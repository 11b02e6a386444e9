#pragma once

#include <vector>

#include "descent.hpp"
#include "nashgraph/solve.hpp"
#include "screen.hpp"
#include "working_set.hpp"

namespace nashgraph {

/// Solves one player at a time, at one alpha after another.
///
/// It alternates between descent on a working set and admitting the worst violators from a
/// shortlist. Whenever it needs the check over all players, it returns false, so that its caller
/// can screen many players at once; the caller runs request() and then calls it again.
class PlayerSolver {
 public:
  /// What the solvers of one thread share.
  struct Workspace {
    Workspace(const Samples& samples, Team& threads)
        : team(threads), sets(samples.n_players, samples.n_actions, team.memory()), newton(team) {}
    Team& team;
    WorkingSet::Scratch sets;
    Newton newton;
  };

  /// With `costly_screens`, long shortlists are exhausted by exact checks before each screen.
  PlayerSolver(const Problem& problem, const Settings& settings, const Covariance& covariance,
               bool costly_screens, Workspace& workspace);

  void start(Player target);

  /// Finds alpha_max. Only valid straight after start().
  bool measure();
  [[nodiscard]] double alpha_max() const { return 2 * strongest_; }

  void load_start();
  void aim(double alpha);

  /// For a path that only looks for candidates: later aims for this player stay at or above
  /// `least_alpha`, and skip the screen that would merely certify them.
  void explore(double least_alpha) { least_alpha_ = least_alpha; }
  bool advance();
  Screen::Request request();

  [[nodiscard]] Player target() const { return target_; }
  [[nodiscard]] double alpha() const { return 2 * set_.problem.half_alpha; }
  [[nodiscard]] double gap() const { return gap_; }
  [[nodiscard]] bool converged() const { return gap_ <= goal(); }
  [[nodiscard]] Index n_iter() const { return n_iter_; }
  [[nodiscard]] Index n_known() const { return set_.n_leading() - 1; }

  /// Lists the target, its known neighbours, and then its other neighbours.
  const Residual& residual();

 private:
  [[nodiscard]] double goal() const { return settings_.tol * set_.null_objective(); }
  [[nodiscard]] Index batch_of_violators() const;
  void moved();
  void certify(double outside);
  void recheck(double above);
  double strongest_listed();
  bool admit_violators(double threshold);
  void admit_chosen();

  const Problem& problem_;
  const Settings& settings_;
  const Covariance& covariance_;
  bool exact_rounds_;
  Workspace& workspace_;
  WorkingSet set_;
  Descent descent_;
  Shortlist shortlist_;
  Residual residual_;

  Player target_ = 0;
  Index n_iter_ = 0;
  double gap_ = 0;
  double strongest_ = 0;
  double least_alpha_ = 0;
  Index capacity_ = 0;
  bool described_ = false;  // residual_ is that of the current weights.
  bool bounded_ = false;    // So are the suspects' bounds.
  bool screened_ = false;   // So is the shortlist's ceiling.
  bool pending_ = false;    // The working set is not solved yet.
  bool rough_ = false;      // It has just grown, and is likely to grow again.
  std::vector<Player> chosen_;
  std::vector<double> values_;
};

}  // namespace nashgraph
