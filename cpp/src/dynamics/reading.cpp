#include "dynamics/reading.hpp"

#include <cmath>

#include "inference/moments.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr int kMostSteps = 8;
constexpr double kConverged = 0.1;  // In chi-squared.
constexpr double kRoundOff = 1e-12;

}  // namespace

double prior_ridge(const Matrix& residual, double count) {
  return residual.diagonal().mean() / (count * kPriorSpread * kPriorSpread);
}

Matrix ReadingFit::to_shock() const {
  Matrix map = Matrix::Identity(slopes.rows(), slopes.rows() + slopes.cols());
  map.rightCols(slopes.cols()) = -slopes;
  return map;
}

void ReadingFit::improve(const LagTable& table, const Reading& reading, const Matrix& feedback,
                         double count) {
  const bool linear = table.n_terms() == reading.first_free() || slopes.size() == 0;
  energy = HUGE_VAL;
  for (int step = 0; step < (linear ? 1 : kMostSteps); ++step) {
    const double before = energy;
    refit_filter(table, reading, count);
    refit_slopes(table, reading, feedback, count);
    if (std::isinf(energy) || count * std::abs(before - energy) < kConverged) return;
  }
}

// A player's actions share one filter. How they differ from it is left to refit_slopes().
void ReadingFit::refit_filter(const LagTable& table, const Reading& reading, double count) {
  const Index k = slopes.rows();
  const Index size = table.n_terms();
  const Index free = size - reading.first_free();
  const Matrix shocks = table.combined(to_shock()).products();
  Matrix pooled(size, size);
  for (Index f = 0; f < size; ++f) {
    for (Index g = 0; g < size; ++g)
      pooled(f, g) = shocks.block(f * k, g * k, k, k).diagonal().mean();
  }
  filter = Eigen::VectorXd::Unit(size, 0);
  if (reading.unit_root) filter[1] = -1;
  const Eigen::VectorXd cross = pooled.bottomRows(free).lazyProduct(filter);
  // The prior is in units of the residual, so that is found first without it.
  for (const bool with_prior : {false, true}) {
    Matrix inner = pooled.bottomRightCorner(free, free);
    regularise(inner, kRoundOff);
    if (with_prior) inner.diagonal().array() += prior_ridge(residual, count);
    if (free > 0) filter.tail(free) = -inverse_of(inner).lazyProduct(cross);
    const double variance = filter.dot(pooled.lazyProduct(filter));
    residual = Matrix::Identity(k, k) * std::max(variance, kRoundOff * pooled(0, 0));
  }
}

void ReadingFit::refit_slopes(const LagTable& table, const Reading& reading, const Matrix& feedback,
                              double count) {
  const Index k = slopes.rows();
  const Index echoing = feedback.rows();
  Matrix gram = table.linearised(filter, to_shock(), reading.first_free());
  gram.middleRows(k, echoing) -= Matrix(feedback.lazyProduct(gram.topRows(k)));
  gram.middleCols(k, echoing) -= Matrix(gram.leftCols(k).lazyProduct(feedback.transpose()));
  regularise(gram, kRoundOff);

  const Index width = gram.cols() - k;
  const Index in_time = width - slopes.cols() + (reading.inertia ? k : 0);
  const double ridge = prior_ridge(residual, count);
  gram.diagonal().tail(in_time).array() += ridge;
  const Matrix inverse = inverse_of(gram.bottomRightCorner(width, width));
  const Matrix found = gram.topRightCorner(k, width).lazyProduct(inverse);
  residual = gram.topLeftCorner(k, k) - found.lazyProduct(gram.bottomLeftCorner(width, k));
  precision = inverse.topLeftCorner(slopes.cols(), slopes.cols());

  // The regression's slopes and residual exceed the equation's by the factor `echo`.
  const Matrix echo = Matrix::Identity(k, k) + found.leftCols(echoing).lazyProduct(feedback);
  const Matrix squared = echo.transpose().lazyProduct(echo);
  const Matrix undo = inverse_of(squared).lazyProduct(echo.transpose());
  slopes = undo.lazyProduct(found.leftCols(slopes.cols()));
  energy = slopes.allFinite() && echo.trace() > 0 ? log_determinant(residual) : HUGE_VAL;
  residual = Matrix(undo.lazyProduct(residual)).lazyProduct(undo.transpose());

  const double weights = filter.tail(table.n_terms() - reading.first_free()).squaredNorm();
  const double narrowing = -log_determinant(inverse.bottomRightCorner(in_time, in_time) * ridge);
  price = static_cast<double>(k) * (narrowing + weights / (kPriorSpread * kPriorSpread));
  if (!std::isfinite(energy + price)) energy = HUGE_VAL;
}

}  // namespace nashgraph
