#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lasso/descent.hpp"
#include "lasso/working_set.hpp"
#include "nashgraph/solve.hpp"
#include "screening/screen.hpp"

namespace nashgraph {

/// Solves equation 1 for one player at a time, at one alpha after another.
///
/// It alternates between descent on a working set and admitting the worst violators from a
/// shortlist. It never checks all players itself. When it needs that, it returns kNeedsScreen, so
/// that its caller can screen many players at once; the caller runs request() and calls it again.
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

  /// Why a step returned.
  enum class Outcome : std::uint8_t {
    kNeedsScreen,  ///< Run request() through a screen, and then repeat the step.
    kMeasured,     ///< alpha_max() is known.
    kConverged,    ///< gap() is within the tolerance.
    kUnconverged,  ///< gap() is valid, but iterations ran out or round-off keeps it too large.
  };

  /// With `costly_screens`, long shortlists are exhausted by exact checks before each screen.
  PlayerSolver(const Problem& problem, const Settings& settings, const Covariance& covariance,
               bool costly_screens, Workspace& workspace);

  void start(Player target);

  /// The step that finds alpha_max. Only valid straight after start().
  Outcome measure();
  [[nodiscard]] double alpha_max() const { return 2 * strongest_; }

  /// Moves to the problem's warm start, if it has one.
  void load_start();
  void aim(double alpha);

  /// The step that solves at the alpha last aimed at.
  Outcome advance();
  Screen::Request request();

  /// A request for Screen::glance(), which may spare the first screen. Valid straight after
  /// start().
  Screen::Request request_glance();

  [[nodiscard]] Player target() const { return target_; }
  [[nodiscard]] double alpha() const { return 2 * set_.problem.half_alpha; }
  [[nodiscard]] double gap() const { return gap_; }
  [[nodiscard]] bool converged() const { return gap_ <= goal(); }
  [[nodiscard]] Index n_iter() const { return n_iter_; }

  /// Lists the target, its known neighbours, and then its other neighbours.
  const Relation& relation();

 private:
  /// What advance() does next.
  enum class Phase : std::uint8_t {
    kCheck,    ///< Look for violators outside the working set.
    kGrowth,   ///< Descend roughly: violators have just joined, and more are likely to.
    kDescend,  ///< Descend to the tolerance.
    kCertify,  ///< Compute the gap over all players.
  };

  /// Whose pulls have been bounded since the weights last moved.
  enum class Checked : std::uint8_t { kNobody, kShortlist, kEveryone };

  // Each phase sets the next, unless it ends the step with an outcome.
  void descend();
  std::optional<Outcome> check();
  std::optional<Outcome> certify();

  [[nodiscard]] double goal() const;
  [[nodiscard]] double threshold() const;
  [[nodiscard]] bool out_of_iterations() const { return n_iter_ >= settings_.max_iter; }
  [[nodiscard]] bool ceiling_holds() const;
  [[nodiscard]] Index batch_of_violators() const;
  void forget_checks();
  void recheck(double above);
  double strongest_listed();
  bool admit_violators();
  void admit_chosen();

  const Problem& problem_;
  const Settings& settings_;
  const Covariance& covariance_;
  const EdgeRules rules_;
  const bool exact_rounds_;  // Whether the shortlist is rechecked exactly before a new screen.
  Workspace& workspace_;
  WorkingSet set_;
  Descent descent_;
  Shortlist shortlist_;
  Relation relation_;  // Without players while it is out of date.

  Player target_ = 0;
  Phase phase_ = Phase::kCheck;
  Checked checked_ = Checked::kNobody;
  Index n_iter_ = 0;
  double gap_ = 0;
  double strongest_ = 0;
  Index capacity_ = 0;  // Of the shortlist, at the last screen.
  std::vector<Player> chosen_;
  std::vector<double> values_;
};

}  // namespace nashgraph
