#pragma once

#include <array>
#include <vector>

#include "shocks/links.hpp"

namespace nashgraph {

/// Where a mutual link lies between its two one-way readings: 1 if only side 0 answers, 0 for a
/// tie.
struct Lean {
  double mean = 0;
  double variance = 0;
  double prior_variance = 0;
  double score = 0;  ///< What being free to lean adds to the score of a tie.

  /// The weights that interpolate kFirstAnswers, kSecondAnswers and kTied at the mean.
  [[nodiscard]] std::array<double, 3> blend() const {
    return {mean * (mean + 1) / 2, mean * (mean - 1) / 2, 1 - mean * mean};
  }
};

/// What is expected of a link before its own data are seen, learned from all the others.
///
/// A pair of players is linked with one chance, the density. A link is one-way or mutual, and each
/// of its directions has one term or more, each at some delay. The weights of a term have a moment
/// prior (Johnson and Rossell, 2010) of the panel's usual size, which unlike a normal one gives no
/// credit to weights near 0. Every share is estimated as if one case of each kind had been seen.
///
/// A *price* is minus twice the log of a prior chance, and a *score* is a price plus a misfit. A
/// link is believed when it is likelier than not, and there is no other threshold.
class Prior {
 public:
  Prior(const Observations& data, const Links& links, double n_pairs);

  /// Learns from the links' last misfits, of which the share `credit` counts. Mutual links are
  /// either `leaning` or exact ties.
  void learn(double credit, bool leaning);

  /// The least price of adding the link, or of keeping it, with the rest of its family as it is.
  [[nodiscard]] double price(const Link& link) const;

  /// The price of one more block of weights.
  [[nodiscard]] double block_price(const Link& link) const { return block_prices_[link.degrees]; }

  [[nodiscard]] PerState scores(const Link& link, const PerState& misfits) const;
  [[nodiscard]] Lean lean(const PerState& misfits) const {
    return lean(misfits, lean_variance_, credit_);
  }

  /// The variance of a link's lean, once the leans of the links beside it are unknown too.
  [[nodiscard]] double marginal_variance(const Link& link, const Lean& lean) const;

  /// Of the link's states, and of its family's patterns, given its last misfits.
  [[nodiscard]] PerState chances(const Link& link) const;
  [[nodiscard]] PerPattern chances(const Family& family) const;

 private:
  [[nodiscard]] double price(const Link& link, State state) const;
  [[nodiscard]] double price(const Family::Terms& terms) const;
  [[nodiscard]] Lean lean(const PerState& misfits, double spread, double credit) const;
  void learn_patterns();
  void learn_terms();
  void learn_leans();
  void learn_size();

  const Links& links_;
  double n_pairs_;
  double credit_ = 1;
  bool leaning_ = false;
  double lean_spread_;    // The variance of the leans, unless all mutual links are exact ties,
  double lean_variance_;  // and what is left of it if they clearly are.
  PerPattern pattern_prices_{};
  PerState shape_prices_{};
  double further_price_ = 0;           // Of a term beyond the first in its direction.
  std::vector<double> timing_prices_;  // Per delay.
  std::vector<double> block_prices_;   // Per number of weights.
};

}  // namespace nashgraph
