#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "covariance/covariance.hpp"
#include "screening/shortlist.hpp"

namespace nashgraph {

/// The optimality check over all n players: it offers to a shortlist every player whose gradient
/// block might exceed the cutoff, with a proven margin. Each thread has a screen of its own.
class Screen {
 public:
  struct Request {
    const Relation* relation;
    Shortlist* shortlist;
  };

  Screen() = default;
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  virtual ~Screen() = default;

  virtual void run(const std::vector<Request>& requests) = 0;

  /// Fills the shortlists with likely players, if that costs far less than run(). It proves
  /// nothing.
  virtual void glance(const std::vector<Request>& /*requests*/) {}
};

/// Offers `count` players from `first`. Player j's squared norm is the sum of square(c) over its
/// columns, and its margin is margin(j); both are counted from `first`.
template <class Square, class Margin>
void offer_players(Shortlist& shortlist, Index first, Index count, Index n_actions,
                   const Square& square, const Margin& margin) {
  with_fixed_size(n_actions, [&](auto k) {
    // Nearly every run is rejected whole, by a loop without branches or roots.
    constexpr Index kRun = 32;
    double squares[kRun];
    Index flags[kRun];
    for (Index start = 0; start < count; start += kRun) {
      const Index size = std::min(kRun, count - start);
      const auto suspicious = [&](Index j, double cutoff) {
        const double room = cutoff - margin(start + j);
        return squares[j] > room * std::abs(room);
      };
      const double cutoff = shortlist.cutoff();
      Index found = 0;
      for (Index j = 0; j < size; ++j) {
        double sum = 0;
        for (Index a = 0; a < k; ++a) sum += square((start + j) * k + a);
        squares[j] = sum;
        flags[j] = suspicious(j, cutoff) ? 1 : 0;
        found += flags[j];
      }
      if (found == 0) continue;
      // Who is suspicious cannot be foreseen, so they are listed without a branch.
      std::uint8_t listed[kRun];
      found = 0;
      for (Index j = 0; j < size; ++j) {
        listed[found] = static_cast<std::uint8_t>(j);
        found += flags[j];
      }
      for (Index item = 0; item < found; ++item) {
        const Index j = listed[item];
        if (!suspicious(j, shortlist.cutoff())) continue;
        shortlist.offer(static_cast<Player>(first + start + j), std::sqrt(squares[j]),
                        margin(start + j));
      }
    }
  });
}

}  // namespace nashgraph
