#include "nashgraph/game.hpp"

#include <cmath>
#include <stdexcept>

#include "covariance/sample_reader.hpp"

namespace nashgraph {
namespace {

constexpr Index kBatch = 8;  // Samples side by side in a vector.
using Batch = Eigen::Array<double, kBatch, 1>;

/// Evaluates a game on one batch of samples at a time.
class Evaluator {
 public:
  Evaluator(const Game& game, const SampleReader& reader, double slack)
      : game_(game),
        reader_(reader),
        limit_(game.budget * (1 + slack)),
        actions_(reader.n_columns(), Batch::Zero()),
        wanted_(reader.n_actions()) {}

  void run(Range samples, Quantity quantity, double* out) {
    reader_.read_transposed(samples, {0, reader_.n_columns()}, {actions_.front().data(), kBatch});
    const Index n = reader_.n_players();
    with_fixed_size(reader_.n_actions(), [&](auto k) {
      for (Index player = 0; player < n; ++player) {
        Batch own = Batch::Zero();
        Batch wanted = Batch::Zero();
        Batch miss = Batch::Zero();
        for (Index a = 0; a < k; ++a) {
          wanted_[a] = wanted_action(player, a, k);
          own += actions_[player * k + a].square();
          wanted += wanted_[a].square();
          miss += (actions_[player * k + a] - wanted_[a]).square();
        }
        if (!std::isfinite(own.sum())) {
          for (Index a = 0; a < k; ++a) reader_.require_finite(player * k + a);
        }
        if (quantity == Quantity::kBestResponse) {
          const Batch shrink = (game_.budget / wanted.sqrt()).min(1.0);
          for (Index t = 0; t < samples.count; ++t) {
            for (Index a = 0; a < k; ++a) out[(t * n + player) * k + a] = shrink[t] * wanted_[a][t];
          }
        } else {
          const Batch value =
              quantity == Quantity::kPayoff ? -miss.sqrt() : regret(own, wanted, miss);
          for (Index t = 0; t < samples.count; ++t) out[t * n + player] = value[t];
        }
      }
    });
  }

 private:
  template <class Size>
  [[nodiscard]] Batch wanted_action(Index player, Index action, Size k) const {
    Batch sum = Batch::Constant(game_.offset[player * k + action]);
    for (Index e = game_.weights.begin(player); e < game_.weights.end(player); ++e) {
      const double* row = &game_.weights.values[(e * k + action) * k];
      const Batch* source = &actions_[game_.weights.columns[e] * k];
      for (Index b = 0; b < k; ++b) sum += row[b] * source[b];
    }
    return sum;
  }

  /// From the squared norms of x_i, m_i and their difference.
  [[nodiscard]] Batch regret(const Batch& own, const Batch& wanted, const Batch& miss) const {
    if (std::isinf(game_.budget)) return miss.sqrt();
    const Batch unavoidable = (wanted.sqrt() - game_.budget).max(0.0);
    return (own > limit_ * limit_).select(HUGE_VAL, (miss.sqrt() - unavoidable).max(0.0));
  }

  const Game& game_;
  const SampleReader& reader_;
  double limit_;
  std::vector<Batch> actions_;
  std::vector<Batch> wanted_;
};

}  // namespace

void evaluate(const Game& game, const Samples& samples, Quantity quantity, double* out,
              const Resources& resources) {
  const SampleReader reader = SampleReader::unscaled(samples);
  const Index n = samples.n_players;
  const Index k = samples.n_actions;
  game.weights.validate("weights", n, n, k * k);
  if (length(game.offset) != n * k || !(game.budget > 0)) {
    throw std::invalid_argument("a game needs one offset per action and a positive budget");
  }
  // An action on the boundary stays inside it when it is rounded to its own type.
  const double slack = std::holds_alternative<const float*>(samples.data) ? 1e-6 : 1e-12;
  const Index width = quantity == Quantity::kBestResponse ? n * k : n;
  const double work = 20 * static_cast<double>(samples.n_samples) *
                      static_cast<double>(n * k + length(game.weights.values));
  Team::run(resources, work, [&](Team& team) {
    team.for_each_with(divide_up(samples.n_samples, kBatch), [&] {
      return [&, evaluator = Evaluator(game, reader, slack)](Index index) mutable {
        const Range batch = Range::piece(index, kBatch, samples.n_samples);
        evaluator.run(batch, quantity, out + batch.first * width);
      };
    });
  });
}

}  // namespace nashgraph
