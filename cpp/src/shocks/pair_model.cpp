#include "shocks/pair_model.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <optional>

#include "linalg/cholesky.hpp"

namespace nashgraph {
namespace {

constexpr int kMostIterations = 60;
constexpr int kMostSecants = 40;

// The data say far less about the difference of two opposed weights than about their sum. *Slack*
// is the ratio of the two variances. Past the largest, the difference counts as unidentified.
constexpr double kUsualSlack = 10;
constexpr double kLargestSlack = 200;

template <int K>
class SizedPairModel final : public PairModel {
  using Block = Eigen::Matrix<double, K, K>;
  using Blocks = std::array<Block, 2>;

  /// One side, with its other sources p regressed out. Their weights are b = [I, -a, -L] slopes,
  /// for a direct weight a on the partner and a multiplier L, which is the determinant's pull on T.
  struct Side {
    Matrix slopes;  // Of the side, of its partner, and of the partner's feedback g, on p.
    Block own, cross, partner, partner_inverse;  // Covariances of the two sides given p.
    std::array<Block, 3> to_partner;             // slopes g
    std::array<Block, 3> to_self;                // slopes times the side's own feedback
  };

  struct Point {
    Blocks direct, multiplier;  // a and L
    Blocks total, residual;     // T and D
    Blocks echo;                // I + b g_own, by which the regression's weights exceed W's.
    Blocks best_direct, best_multiplier;  // Given the partner's.
    double energy = HUGE_VAL;
  };

 public:
  SizedPairModel(Index k, Team& team) : k_(k), team_(team), identity_(Block::Identity(k, k)) {}

  bool load(const std::array<MatrixView, 2>& covariances, const Matrix& feedback,
            const std::array<std::vector<Index>, 2>& sources) override {
    for (Point& point : points_) point.energy = HUGE_VAL;
    return load_side(0, covariances[0], feedback, sources[0]) &&
           load_side(1, covariances[1], feedback, sources[1]);
  }

  double solve(State state, double accuracy, double worthwhile) override {
    accuracy_ = accuracy;
    Point& point = points_[state];
    if (state == kFree) return solve_free(worthwhile);
    for (int s = 0; s < 2; ++s) {
      point.multiplier[s] = Block::Zero(k_, k_);
      point.direct[s] = sides_[s].cross * sides_[s].partner_inverse * (answers(state, s) ? 1 : 0);
    }
    if (state == kTied) {
      // Alone, a pair with correlation r is tied at r / (1 + sqrt(1 - r^2)).
      const double share = 1 / (1 + std::sqrt(1 - strength(point.direct)));
      for (Block& direct : point.direct) direct *= share;
      settle(point, state, Block::Zero(k_, k_));
    } else {
      settle(point, state, std::nullopt);
    }
    return point.energy;
  }

  [[nodiscard]] Matrix weights(State state, int side) const override {
    const Point& point = points_[state];
    const Matrix& slopes = sides_[side].slopes;
    Matrix row(k_, slopes.cols() + (answers(state, side) ? k_ : 0));
    row.leftCols(slopes.cols()) = slopes.topRows(k_) -
                                  point.direct[side].lazyProduct(slopes.middleRows(k_, k_)) -
                                  point.multiplier[side].lazyProduct(slopes.bottomRows(k_));
    if (answers(state, side)) row.rightCols(k_) = point.direct[side];
    return Block(point.echo[side].inverse()).lazyProduct(row);
  }

  [[nodiscard]] double loop(State state) const override { return strength(points_[state].total); }

  // The sum of two opposed weights is known as well as either would be alone. A tie splits that sum
  // by the sizes of the shocks, whose errors add more as the loop grows.
  [[nodiscard]] double variance_ratio(State state) const override {
    if (state < kTied) return 1;
    return (1 + (state == kFree ? slack_ : 2 * loop(state))) / 4;
  }

 private:
  [[nodiscard]] static double strength(const Blocks& responses) {
    return loop_strength(Block(responses[0] * responses[1]));
  }

  bool load_side(int s, const MatrixView& covariance, const Matrix& feedback,
                 const std::vector<Index>& sources) {
    const auto at = [&](Index row, Index column) -> Block {
      return covariance.template block<K, K>(row * k_, column * k_, k_, k_);
    };
    const auto response = [&](Index source, Index to) -> Block {
      return feedback.template block<K, K>(source * k_, to * k_, k_, k_);
    };
    const Index width = length(sources) * k_;
    const Index stride = odd_stride(width);
    work_.assign((width + 7 * k_) * stride, 0.0);
    const Strided<double> factor{work_.data(), stride};
    MatrixView inner = view(factor, width, width);
    MatrixView right = view(factor.from(width, 0), 4 * k_, width);
    MatrixView halfway = view(factor.from(width + 4 * k_, 0), k_, width);
    for (Index l = 0; l < length(sources); ++l) {
      const Block own = response(sources[l], s);
      const Block with_self = at(2 + sources[l], s) - own * at(s, s);
      const std::array<Block, 4> parts{with_self, at(2 + sources[l], 1 - s) - own * at(s, 1 - s),
                                       response(sources[l], 1 - s), own};
      for (Index part = 0; part < 4; ++part)
        right.template block<K, K>(part * k_, l * k_, k_, k_) = parts[part].transpose();
      halfway.template block<K, K>(0, l * k_, k_, k_) =
          (with_self + own * at(s, s) / 2).transpose();
      for (Index m = l; m < length(sources); ++m) {
        inner.template block<K, K>(l * k_, m * k_, k_, k_) =
            covariance.template block<K, K>((2 + sources[l]) * k_, (2 + sources[m]) * k_, k_, k_);
      }
    }
    // Without the side's own feedback g, the sources' covariance loses g h' + h g'.
    const Strided<double> sides = factor.from(width + 3 * k_, 0);  // g', and then h'.
    for (Index row = 0; row < width; row += 4) {
      const Index first = row / Simd<double>::kLanes * Simd<double>::kLanes;
      multiply(
          std::min<Index>(4, width - row), width - first, 2 * k_, sides.from(0, row),
          [&](Index term) { return &sides(term < k_ ? term + k_ : term - k_, first); },
          subtract_from(factor.from(row, first)));
    }
    if (!factorise(factor, width, team_)) return false;
    const Strided<double> slopes = factor.from(width + 4 * k_, 0);
    std::copy_n(right.data(), 3 * k_ * stride, slopes.data);
    solve_rows(factor, width, slopes, 3 * k_);
    Side& side = sides_[s];
    side.slopes = view(slopes, 3 * k_, width);
    products_.noalias() = side.slopes.lazyProduct(right.transpose());
    const auto product = [&](Index row, Index column) -> Block {
      return products_.template block<K, K>(row * k_, column * k_, k_, k_);
    };
    side.own = at(s, s) - product(0, 0);
    side.cross = at(s, 1 - s) - product(0, 1);
    side.partner = at(1 - s, 1 - s) - product(1, 1);
    side.partner_inverse = side.partner.inverse();
    for (Index part = 0; part < 3; ++part) {
      side.to_partner[part] = product(part, 2);
      side.to_self[part] = product(part, 3);
    }
    const Block left = side.own - side.cross * side.partner_inverse * side.cross.transpose();
    return side.partner.determinant() > 0 && left.determinant() > 0;
  }

  /// Fills in what follows from a point's weights. False if its loop would not settle.
  bool derive(Point& point) const {
    for (int s = 0; s < 2; ++s) {
      const Side& side = sides_[s];
      const Block& a = point.direct[s];
      const Block& pull = point.multiplier[s];
      const Block explained = a * side.cross.transpose();
      point.total[s] = a + side.to_partner[0] - a * side.to_partner[1] - pull * side.to_partner[2];
      point.echo[s] = identity_ + side.to_self[0] - a * side.to_self[1] - pull * side.to_self[2];
      point.residual[s] = side.own - explained - explained.transpose() +
                          a * side.partner * a.transpose() +
                          pull * side.to_partner[2] * pull.transpose();
    }
    const Block loop = point.total[0] * point.total[1];
    const double open = (identity_ - loop).determinant();
    point.energy = std::log(point.residual[0].determinant() / open) +
                   std::log(point.residual[1].determinant() / open);
    // An echo below a half is a loop through the other sources that swings ever wider.
    const auto steady = [&](const Block& echo) {
      return echo.determinant() > 0 && 2 * echo.trace() > static_cast<double>(k_);
    };
    if (!(open > 0 && (identity_ + loop).determinant() > 0 && std::isfinite(point.energy) &&
          steady(point.echo[0]) && steady(point.echo[1]))) {
      point.energy = HUGE_VAL;
      return false;
    }
    const Block around = (identity_ - loop).inverse();
    const Blocks returns{point.total[1] * around, around * point.total[0]};
    for (int s = 0; s < 2; ++s) {
      const Side& side = sides_[s];
      point.best_multiplier[s] = point.residual[s] * returns[s].transpose();
      point.best_direct[s] =
          (side.cross - point.best_multiplier[s] * (identity_ - side.to_partner[1]).transpose()) *
          side.partner_inverse;
    }
    return true;
  }

  /// The two shocks' covariances, and the asymmetry W_01 D_1 - (W_10 D_0)' that they measure.
  struct Shocks {
    explicit Shocks(const Point& point) {
      for (int s = 0; s < 2; ++s) {
        gain[s] = point.echo[s].inverse();
        covariance[s] = gain[s] * point.residual[s] * gain[s].transpose();
        precision[s] = covariance[s].inverse();
      }
    }
    [[nodiscard]] Block asymmetry(const Blocks& direct) const {
      return gain[0] * direct[0] * covariance[1] -
             (gain[1] * direct[1] * covariance[0]).transpose();
    }
    [[nodiscard]] double dot(const Block& first, const Block& second) const {
      return (precision[0] * first * precision[1] * second.transpose()).trace();
    }
    Blocks gain, covariance, precision;
  };

  /// Moves each side toward its best reply to the other. With an `asymmetry` to keep, both take
  /// half of their steps, since either step alone would do, and the steps are corrected to reach
  /// it.
  void settle(Point& point, State state, const std::optional<Block>& asymmetry) const {
    Point next = point;
    for (int halving = 0; !derive(point); ++halving) {
      if (halving == 3) return;
      for (Block& direct : point.direct) direct /= 2;
    }
    double reach = 1;
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      const double share = asymmetry ? 0.5 : 1;
      Blocks step;
      Blocks pull;
      for (int s = 0; s < 2; ++s) {
        step[s] = (point.best_direct[s] - point.direct[s]) * (answers(state, s) ? share : 0);
        pull[s] = (point.best_multiplier[s] - point.multiplier[s]) * share;
      }
      if (asymmetry) {
        // A change of the weights also moves the shocks' sizes, the more so the stronger the loop.
        const Shocks shocks(point);
        const double loop = strength(point.total);
        const Block excess =
            (shocks.asymmetry(step) +
             (shocks.asymmetry(point.direct) - *asymmetry) * ((1 - loop) / (1 + loop))) /
            2;
        step[0] -= point.echo[0] * excess * shocks.precision[1];
        step[1] += point.echo[1] * excess.transpose() * shocks.precision[0];
      }
      double size = 0;
      for (int s = 0; s < 2; ++s) {
        const Block moved = step[s] * sides_[s].partner * step[s].transpose() +
                            pull[s] * sides_[s].to_partner[2] * pull[s].transpose();
        size += (point.residual[s].inverse() * moved).trace();
        next.direct[s] = point.direct[s] + reach * step[s];
        next.multiplier[s] = point.multiplier[s] + reach * pull[s];
      }
      if (size < accuracy_) return;
      if (derive(next) && (asymmetry || next.energy <= point.energy)) {
        std::swap(point, next);
      } else {
        reach /= 2;
      }
    }
  }

  /// The asymmetry that the two sides' best replies would add, which is minus its gradient.
  [[nodiscard]] static Block drift(const Point& point) {
    return Shocks(point).asymmetry(
        {point.best_direct[0] - point.direct[0], point.best_direct[1] - point.direct[1]});
  }

  /// Searches over the asymmetry, along which the energy is nearly flat, by secant steps.
  double solve_free(double worthwhile) {
    Point& best = points_[kFree];
    best = *std::min_element(points_.begin(), points_.begin() + kFree,
                             [](const Point& a, const Point& b) { return a.energy < b.energy; });
    if (std::isinf(best.energy)) return HUGE_VAL;
    const Shocks shocks(best);
    const double start = best.energy;
    slack_ = kUsualSlack;
    for (int secant = 0; secant < kMostSecants; ++secant) {
      const Block before = drift(best);
      const double steepness = shocks.dot(before, before);
      const double promise = slack_ * steepness / 4;
      if (secant > 0 &&
          (promise < 100 * accuracy_ || start - best.energy + 2 * promise < worthwhile))
        break;
      if (secant == 0 && kLargestSlack * steepness / 4 < worthwhile) return best.energy = HUGE_VAL;
      const double reach = std::min(slack_, std::sqrt(static_cast<double>(k_) / steepness)) / 2;
      Point next = best;
      settle(next, kFree, Block(Shocks(best).asymmetry(best.direct) + reach * before));
      const double fall =
          std::isinf(next.energy) ? 4 : 1 - shocks.dot(drift(next), before) / steepness;
      slack_ = std::clamp(2 * reach / std::max(fall, 1e-9), 1.0, kLargestSlack);
      if (next.energy < best.energy) best = next;
    }
    return best.energy;
  }

  Index k_;
  Team& team_;
  Block identity_;
  std::array<Side, 2> sides_;
  std::array<Point, kStates> points_;
  double accuracy_ = 0;
  double slack_ = kUsualSlack;
  std::vector<double> work_;
  Matrix products_;
};

}  // namespace

std::unique_ptr<PairModel> PairModel::make(Index n_actions, Team& team) {
  if (n_actions == 1) return std::make_unique<SizedPairModel<1>>(1, team);
  if (n_actions == 2) return std::make_unique<SizedPairModel<2>>(2, team);
  if (n_actions == 3) return std::make_unique<SizedPairModel<3>>(3, team);
  return std::make_unique<SizedPairModel<Eigen::Dynamic>>(n_actions, team);
}

}  // namespace nashgraph
