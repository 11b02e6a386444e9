#pragma once

#include <vector>

#include "linalg/eigensystem.hpp"
#include "runtime/memory.hpp"

namespace nashgraph {

/// The weights W of a game whose graph is still changing, readable by row and by column.
class Network {
 public:
  struct Link {
    Player other;
    Index slot;
  };

  /// One player's sources, and their blocks side by side.
  struct Row {
    std::vector<Player> sources;
    Matrix weights;

    /// The block for a source, which is empty if it is not one.
    [[nodiscard]] Matrix on(Player source) const;

    /// [I, -weights], which gives the residual from the player's actions and then its sources'.
    [[nodiscard]] Matrix to_residual() const;

    /// Takes a source out, if it is there.
    void drop(Player source);
  };

  Network(Index n_players, Index n_actions)
      : k_(n_actions), sources_(n_players), users_(n_players) {}

  [[nodiscard]] Index k() const { return k_; }
  [[nodiscard]] Index n_players() const { return length(sources_); }
  [[nodiscard]] const std::vector<Link>& sources(Player target) const { return sources_[target]; }
  [[nodiscard]] const std::vector<Link>& users(Player source) const { return users_[source]; }
  [[nodiscard]] const double* block(Link link) const { return &weights_[link.slot * k_ * k_]; }
  [[nodiscard]] Row row(Player target) const;

  void set_row(Player target, const Row& row);

 private:
  Index k_;
  std::vector<std::vector<Link>> sources_;
  std::vector<std::vector<Link>> users_;
  std::vector<double> weights_;
  std::vector<Index> free_slots_;
};

/// How players respond, along every path, to the actions of a few who are held fixed.
///
/// These are columns of (I - W)^-1 with the held players' rows left out. They are found by passing
/// each change on to its users until it is too small to matter (Andersen, Chung and Lang's push
/// method), so the cost depends on how far influence carries, and not on the size of the game.
class Feedback {
 public:
  /// Changes of norm below `tolerance` are not passed on.
  Feedback(const Network& network, double tolerance, MemoryBudget& budget);

  /// Sets `out` to the responses, (asked k) x (held k). False if they run away.
  bool find(const std::vector<Player>& held, const std::vector<Player>& asked, Matrix& out);

 private:
  enum class Mark : char { kUntouched, kTouched, kWaiting, kHeld };

  template <class Size>
  double push(Size k, const double* block, double* out) const;
  template <class Size>
  bool spread(Size k, Index n_held);
  [[nodiscard]] double* passed(Player player) const { return amounts_.data() + 2 * player * area_; }
  [[nodiscard]] double* pending(Player player) const { return passed(player) + area_; }

  const Network& network_;
  double tolerance_;
  Index width_;  // Of a padded row of one player's response to two others,
  Index area_;   // and of all of it.
  Buffer<double> amounts_;
  std::vector<double> change_;
  std::vector<Mark> marks_;
  std::vector<Player> touched_;
  std::vector<Player> queue_;
};

}  // namespace nashgraph
