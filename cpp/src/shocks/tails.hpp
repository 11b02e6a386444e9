#pragma once

#include <array>
#include <vector>

#include "dynamics/network.hpp"
#include "inference/observations.hpp"

namespace nashgraph {

/// What the shape of the shocks adds to their Gaussian likelihood.
///
/// A mixture of independent shocks is nearer to normal than they are, so residuals are farthest
/// from normal in the true direction. Per observation, the log likelihood gains the residual's
/// negentropy, here in Hyvarinen's (1998) approximation by one odd and one even moment of a
/// bell-shaped kernel. It serves heavy tails, light tails and skewness alike, and is zero for
/// normal shocks.
class Tails {
 public:
  using Series = Eigen::Array<float, 1, Eigen::Dynamic>;

  /// Keeps evenly spaced rows in single precision, as many as memory allows.
  explicit Tails(const Observations& data);

  /// Marks the players whose shocks under this network are clearly not normal. If they are more
  /// than a few exceptions, it marks everyone.
  [[nodiscard]] std::vector<char> shaped(const Network& network) const;

  /// One thread's use of them.
  class Reader {
   public:
    explicit Reader(const Tails& tails);

    /// Turns to the rows in which all of these players were observed.
    void select_rows(const std::vector<Player>& players);

    /// Twice the log likelihood that the shape of a player's residual adds over those rows. For
    /// normal shocks it is chi-squared, with two degrees of freedom per action.
    double gain(Player target, const Network::Row& row);

    /// The correlation between the sizes of two players' residuals, over the rows that have both.
    double size_correlation(const std::array<Player, 2>& players,
                            const std::array<Network::Row, 2>& rows);

   private:
    void find_residual(Player target, const Network::Row& row);
    bool standardise(Player target, Index action);

    const Tails& tails_;
    Gaps::Bits rows_;
    Series used_;
    float count_;  // Of the rows used.
    std::vector<const float*> columns_;
    Eigen::MatrixXf weights_;
    Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> residual_;
  };

 private:
  [[nodiscard]] const float* column(Index index) const { return values_.data() + index * stride_; }

  const Observations& data_;
  std::vector<Index> rows_;
  Index stride_ = 0;  // Of a column, which is padded with zeros.
  Buffer<float> values_;
};

}  // namespace nashgraph
