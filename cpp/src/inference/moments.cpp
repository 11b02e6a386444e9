#include "inference/moments.hpp"

#include <algorithm>
#include <cmath>

#include "inference/settings.hpp"
#include "linalg/dots.hpp"

namespace nashgraph {
namespace {

constexpr Index kPieceSamples = 256;

/// What pairwise() multiplies an entry of filled() by. Columns that meet less often than by chance
/// are left shrunk, or a few rows would speak for all.
double stretch(const Gaps& gaps, Index first, Index second, double caution) {
  const double by_chance = gaps.share(first) * gaps.share(second);
  return (1 - caution) / std::max(gaps.share(first, second), by_chance) +
         caution / std::sqrt(by_chance);
}

MatrixView mirrored(MatrixView lower) {
  for (Index row = 0; row < lower.rows(); ++row) {
    for (Index c = 0; c < row; ++c) lower(c, row) = lower(row, c);
  }
  return lower;
}

}  // namespace

Moments::Moments(const Observations& data)
    : data_(data),
      scratch_(data.team.memory()),
      gram_(data.team.memory()),
      piece_(data.team.memory()) {}

MatrixView Moments::square(Index size) {
  return view({gram_.reserve(size * size), size}, size, size);
}

MatrixView Moments::filled(const Players& players) {
  MatrixView gram = square(length(players) * data_.k());
  data_.covariance.blocks(players, 0, {gram.data(), gram.cols()}, scratch_);
  return mirrored(gram);
}

MatrixView Moments::pairwise(const Players& players, double caution) {
  MatrixView gram = filled(players);
  const Gaps& gaps = data_.gaps;
  const Index k = data_.k();
  for (Index row = 0; gaps.any() && row < gram.rows(); ++row) {
    const Index first = players[row / k] * k + row % k;
    for (Index c = 0; c <= row; ++c) {
      const Index second = players[c / k] * k + c % k;
      gram(c, row) = gram(row, c) *= stretch(gaps, first, second, caution);
    }
  }
  return gram;
}

double Moments::pairwise_count(Player first, Player second, double caution) const {
  const Gaps& gaps = data_.gaps;
  if (!gaps.any()) return std::min(data_.count(first), data_.count(second));
  const Index k = data_.k();
  const auto rows = [&](Index column) { return data_.problem.counts[column] / gaps.share(column); };
  double variance = 0;
  for (Index a = first * k; a < (first + 1) * k; ++a) {
    for (Index b = second * k; b < (second + 1) * k; ++b) {
      if (data_.variance(a) == 0 || data_.variance(b) == 0) continue;
      const double shared = std::max(gaps.share(a, b), gaps.share(a) * gaps.share(b));
      variance += std::pow(stretch(gaps, a, b, caution), 2) * shared / std::min(rows(a), rows(b));
    }
  }
  return static_cast<double>(data_.rank(first) * data_.rank(second)) / variance;
}

MatrixView Moments::complete(const Players& players) {
  share_ = data_.gaps.any() ? data_.gaps.complete_rows(players, rows_) : 1;
  const Index size = length(players) * data_.k();
  double own = 0;
  for (Index a = 0; a < data_.k(); ++a) own += data_.gaps.share(players.front() * data_.k() + a);
  const double kept = share_ * static_cast<double>(data_.k()) / own;
  const double per_column = kept * data_.count(players.front()) / static_cast<double>(size);
  diluted_ = kept < kMost && per_column < (kRowsPerColumn + 1);
  count_ = data_.count(players.front()) * (diluted_ ? 1 : kept);
  if (diluted_) share_ = 1;
  if (share_ == 1) return filled(players);

  MatrixView gram = square(size);
  gram.setZero();
  std::vector<const double*> series(size);
  for_each_piece(players, [&](const MatrixView& piece) {
    for (Index row = 0; row < size; ++row) series[row] = piece.row(row).data();
    add_lower_dots(series, 0, piece.cols(), {gram.data(), size}, data_.team);
  });
  return mirrored(gram);
}

void Moments::for_each_piece(const Players& players,
                             const std::function<void(const MatrixView&)>& visit, Index step) {
  const Index k = data_.k();
  const Index size = length(players) * k;
  const Index stride = odd_stride(kPieceSamples);
  const Strided<double> piece{piece_.reserve(size * stride), stride};
  for (Index index = 0; index * kPieceSamples < data_.reader.n_samples(); index += step) {
    if (index / step % 64 == 63) data_.team.checkpoint();
    const Range samples = Range::piece(index, kPieceSamples, data_.reader.n_samples());
    for (Index j = 0; j < length(players); ++j) {
      data_.reader.read_transposed(samples, {players[j] * k, k}, piece.from(j * k, 0));
    }
    view(piece.from(0, samples.count), size, padded(samples.count) - samples.count).setZero();
    MatrixView rows = view(piece, size, samples.count);
    if (share_ < 1) {
      Eigen::Array<double, 1, kPieceSamples> scales;
      const double scale = 1 / std::sqrt(share_);
      for (Index t = 0; t < samples.count; ++t) {
        scales[t] = scale * static_cast<double>(Gaps::has(rows_, samples.first + t));
      }
      rows.array().rowwise() *= scales.head(samples.count);
    }
    visit(rows);
  }
}

void regularise(Eigen::Ref<Matrix> covariance, double ridge) {
  for (Index c = 0; c < covariance.rows(); ++c) {
    covariance(c, c) = covariance(c, c) > 0 ? covariance(c, c) * (1 + ridge) : 1;
  }
}

}  // namespace nashgraph
