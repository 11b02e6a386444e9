#pragma once

#include <vector>

#include "pools.hpp"
#include "regression.hpp"

namespace nashgraph {

/// Chooses a subset S of one pool at a time. The accessors describe the last choice.
class SubsetSearch {
 public:
  using Blocks = std::vector<Index>;

  SubsetSearch(const SelectionProblem& problem, const Covariance& covariance, Team& team);

  /// The best predictors by extended BIC.
  void by_prediction(const Pool& pool);

  /// The simplest set, searching from each start, that explains the player up to noise of this
  /// variance; false if none does.
  ///
  /// If S suffices, regressing with H - variance I leaves residuals whose covariance is
  /// variance (I + B'B). Followers would lower the residual too, but are not needed to reach that.
  bool by_noise_floor(const Pool& pool, double variance, const std::vector<Blocks>& starts);

  const Residual& residual();
  [[nodiscard]] Index n_chosen() { return regression_.fit().n_blocks; }

  /// Whether the player and at least one of its neighbours vary.
  [[nodiscard]] bool relates() { return rank_ > 0 && regression_.fit().width > 0; }

  /// The mean variance of the player's actions.
  [[nodiscard]] double own_variance() const;

  /// Bounds on the noise variance, from the least eigenvalues of H on the player and S. Those run
  /// low, by as much as the Marchenko-Pastur edge if S holds many relations of its own.
  struct Interval {
    double low;
    double high;
  };
  [[nodiscard]] Interval noise_variance();

  /// At a floor: the noise variance that the residuals suggest, over the one assumed; the standard
  /// error of that ratio; and the standard error of the coefficients in Frobenius norm.
  [[nodiscard]] double noise_ratio() { return noise_ratio(regression_.fit()); }
  [[nodiscard]] double ratio_error() { return ratio_error(regression_.fit()); }
  [[nodiscard]] double coefficient_error();

 private:
  using Fit = Regression::Fit;

  void load(const Pool& pool, double variance);
  bool restart();
  [[nodiscard]] Blocks members() const;
  [[nodiscard]] double samples_left(const Fit& fit) const;
  double misfit(const Fit& fit);
  double score(const Fit* fit);
  bool try_adding(Index block);
  void improve();
  double noise_ratio(const Fit& fit);
  [[nodiscard]] double ratio_error(const Fit& fit) const;
  double complexity(const Fit* fit);
  double simplify();

  const SelectionProblem& problem_;
  Regression regression_;
  Residual residual_;
  Index n_fixed_ = 1;
  double variance_ = 0;  // 0 while choosing by prediction.
  double count_ = 0;     // The mean of the player's counts,
  double rank_ = 0;      // over this many actions that it varies.
  double weight_price_ = 0;
  double neighbour_price_;
  double gap_share_;
  Matrix work_;
  Matrix solved_;
};

}  // namespace nashgraph
