#include "nashgraph/flow.hpp"

#include <random>
#include <stdexcept>

#include "linalg/product.hpp"
#include "runtime/team.hpp"

namespace nashgraph {
namespace {

constexpr Index kRowsAtOnce = 8;
constexpr int kMostIterations = 5000;
using Lanes = Eigen::Array<double, kRowsAtOnce, 1>;
using Vectors = std::vector<Lanes>;

Lanes row_times(const SparseRows& matrix, Index row, const Vectors& x) {
  Lanes sum = Lanes::Zero();
  for (Index e = matrix.starts[row], end = matrix.starts[row + 1]; e < end; ++e) {
    sum += matrix.values[e] * x[matrix.columns[e]];
  }
  return sum;
}

void add_row(const SparseRows& matrix, Index row, const Lanes& factor, Vectors& x) {
  const Player* columns = matrix.columns.data();
  const double* values = matrix.values.data();
  Lanes* out = x.data();
  for (Index e = matrix.starts[row], end = matrix.starts[row + 1]; e < end; ++e) {
    out[columns[e]] += values[e] * factor;
  }
}

Lanes dot(const Vectors& first, const Vectors& second) {
  Lanes sum = Lanes::Zero();
  for (Index i = 0; i < length(first); ++i) sum += first[i] * second[i];
  return sum;
}

[[noreturn]] void refuse_amplification() {
  throw std::invalid_argument(
      "the equilibrium set is too ill-conditioned to project on: the game amplifies actions too "
      "strongly along its chains of followers");
}

/// Sets a = N'x, with N = (I - L)^-1 V. Destroys x.
void pull_back(const Flow& flow, Vectors& x, Vectors& a) {
  a.assign(flow.n_sources, Lanes::Zero());
  for (Index row = length(x) - 1; row >= 0; --row) {
    const Lanes value = x[row];
    add_row(flow.links, row, value, x);
    add_row(flow.sources, row, value, a);
  }
}

/// Shrinks each source that grows greatly on its way downstream, or the others would be lost in its
/// round-off. A source's size shows in its products with random vectors.
Flow evened_out(Flow flow) {
  constexpr double kGreat = 20;
  std::minstd_rand engine;  // NOLINT(*-seed, *-msc32-c, *-msc51-cpp): the result must not vary.
  Vectors x(flow.order.size());
  for (Lanes& lanes : x) {
    for (double& value : lanes) value = static_cast<double>(engine()) * 0x1p-30 - 1;
  }
  Vectors sizes;
  pull_back(flow, x, sizes);
  for (Index e = 0; e < length(flow.sources.values); ++e) {
    const Lanes& products = sizes[flow.sources.columns[e]];
    if (!products.allFinite()) refuse_amplification();
    const double size = products.abs().maxCoeff();
    if (size > kGreat) flow.sources.values[e] /= size;
  }
  return flow;
}

/// Solves N'N a = N'x for a few rows at once.
class Projector {
 public:
  Projector(const Flow& flow, Team& team) : flow_(flow), team_(team) {}

  void project(Vectors& x, double accuracy) {
    pull_back(flow_, x, residual_);
    direction_ = residual_;
    solution_.assign(flow_.n_sources, Lanes::Zero());
    Lanes squares = dot(residual_, residual_);
    const Lanes goal = accuracy * accuracy * squares;
    if (!goal.allFinite()) refuse_amplification();
    for (int iteration = 0; !(squares <= goal).all(); ++iteration) {
      if (iteration == kMostIterations) refuse_amplification();
      team_.checkpoint();
      push_forward(direction_, x);
      pull_back(flow_, x, image_);
      // A row that is done stands still, so that it does not depend on its companions.
      const Lanes step = (squares > goal).select(squares / dot(direction_, image_), 0.0);
      Lanes next = Lanes::Zero();
      for (Index i = 0; i < flow_.n_sources; ++i) {
        solution_[i] += step * direction_[i];
        residual_[i] -= step * image_[i];
        next += residual_[i].square();
      }
      const Lanes memory = (squares > goal).select(next / squares, 0.0);
      for (Index i = 0; i < flow_.n_sources; ++i) {
        direction_[i] = residual_[i] + memory * direction_[i];
      }
      squares = next;
    }
    push_forward(solution_, x);
  }

 private:
  void push_forward(const Vectors& a, Vectors& x) const {
    for (Index row = 0; row < length(x); ++row) {
      x[row] = row_times(flow_.links, row, x) + row_times(flow_.sources, row, a);
    }
  }

  const Flow& flow_;
  Team& team_;
  Vectors solution_;
  Vectors residual_;
  Vectors direction_;
  Vectors image_;
};

void validate(const Flow& flow) {
  const Index size = length(flow.order);
  flow.links.validate("links", size, size, 1);
  flow.sources.validate("sources", size, flow.n_sources, 1);
  std::vector<bool> placed(size);
  for (Index row = 0; row < size; ++row) {
    const Player coordinate = flow.order[row];
    const Index end = flow.links.end(row);
    if (coordinate < 0 || coordinate >= size || placed[coordinate] ||
        (end > flow.links.begin(row) && flow.links.columns[end - 1] >= row)) {
      throw std::invalid_argument(
          "order must be a permutation, and links strictly lower triangular");
    }
    placed[coordinate] = true;
  }
}

/// Rewrites the rows a few at a time, through one make_transform(team) per thread.
template <class MakeTransform>
void transform_rows(const Flow& flow, Strided<double> rows, Index count, const Resources& resources,
                    const MakeTransform& make_transform) {
  const Index size = length(flow.order);
  const Index entries = size + length(flow.links.values) + length(flow.sources.values);
  Team::run(
      resources, 100 * static_cast<double>(count) * static_cast<double>(entries), [&](Team& team) {
        team.for_each_with(divide_up(count, kRowsAtOnce), [&] {
          return [&, transform = make_transform(team), x = Vectors(size)](Index index) mutable {
            const Range batch = Range::piece(index, kRowsAtOnce, count);
            for (Index i = 0; i < size; ++i) {
              x[i].setZero();
              for (Index t = 0; t < batch.count; ++t)
                x[i][t] = rows(batch.first + t, flow.order[i]);
            }
            transform(x);
            for (Index i = 0; i < size; ++i) {
              for (Index t = 0; t < batch.count; ++t)
                rows(batch.first + t, flow.order[i]) = x[i][t];
            }
          };
        });
      });
}

}  // namespace

void propagate(const Flow& flow, double* rows, Index count, const Resources& resources) {
  validate(flow);
  transform_rows(flow, {rows, length(flow.order)}, count, resources, [&](Team& /*team*/) {
    return [&](Vectors& x) {
      for (Index row = 0; row < length(x); ++row) x[row] += row_times(flow.links, row, x);
    };
  });
}

void project(const Flow& flow, double* rows, Index count, double accuracy,
             const Resources& resources) {
  validate(flow);
  const Flow even = evened_out(flow);
  transform_rows(flow, {rows, length(flow.order)}, count, resources, [&](Team& team) {
    return [accuracy, projector = Projector(even, team)](Vectors& x) mutable {
      projector.project(x, accuracy);
    };
  });
}

}  // namespace nashgraph
