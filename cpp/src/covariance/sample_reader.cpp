#include "covariance/sample_reader.hpp"

#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>

namespace nashgraph {
namespace {

// Squared norms of blocks of H must stay well inside float64.
constexpr double kLargestMeanSquare = 1e120;

std::string name_of(Index column, Index k) {
  return "player " + std::to_string(column / k) + ", action " + std::to_string(column % k);
}

}  // namespace

SampleReader::SampleReader(const Samples& samples)
    : samples_(samples),
      contiguous_((samples.n_actions == 1 || samples.strides[2] == 1) &&
                  samples.strides[1] == samples.n_actions) {
  if (n_samples() < 1 || n_players() < 1 || n_actions() < 1 ||
      n_players() > std::numeric_limits<Player>::max() / n_actions()) {
    throw std::invalid_argument(
        "X needs at least one sample, player and action, and fewer than 2^31 columns");
  }
  offsets_.reserve(n_columns());
  for (Index player = 0; player < n_players(); ++player) {
    for (Index action = 0; action < n_actions(); ++action) {
      offsets_.push_back(player * samples.strides[1] + action * samples.strides[2]);
    }
  }
  auto total = static_cast<double>(n_samples());
  if (samples.weights != nullptr) {
    const Eigen::Map<const Eigen::ArrayXd> weights(samples.weights, n_samples());
    // Eigen's own sum would depend on where the weights lie in memory.
    total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (!(weights >= 0).all() || !std::isfinite(total) || total == 0) {
      throw std::invalid_argument("sample weights must be finite, at least 0 and not all 0");
    }
    row_scales_.resize(n_samples());
    for (Index t = 0; t < n_samples(); ++t) row_scales_[t] = std::sqrt(weights[t] / total);
  }
  scale_ = 1 / std::sqrt(total);
}

SampleReader SampleReader::unscaled(const Samples& samples) {
  SampleReader reader(samples);
  reader.scale_ = 1;
  reader.row_scales_.clear();
  return reader;
}

template <bool Transposed>
void SampleReader::copy(Range samples, Range columns, Strided<double> out) const {
  const Index step = samples_.strides[0];
  const Index* offsets = offsets_.data() + columns.first;
  const double* scales = row_scales_.empty() ? nullptr : row_scales_.data() + samples.first;
  const auto scale = [scales, equal = scale_](Index t) { return scales ? scales[t] : equal; };
  const auto cell = [out](Index t, Index c) -> double& {
    return Transposed ? out(c, t) : out(t, c);
  };
  const auto copy_from = [&](const auto* data) {
    data += samples.first * step;
    if (contiguous_ && !Transposed) {
      for (Index t = 0; t < samples.count; ++t) {
        const auto* row = data + t * step + columns.first;
        const double factor = scale(t);
        for (Index c = 0; c < columns.count; ++c) cell(t, c) = factor * static_cast<double>(row[c]);
      }
      return;
    }
    // Short runs of samples keep the strided side of the copy within the first-level cache.
    const Index run = Transposed && step == 1 ? samples.count : 32;
    for (Index first = 0; first < samples.count; first += run) {
      const Index last = std::min(first + run, samples.count);
      for (Index c = 0; c < columns.count; ++c) {
        const auto* column = data + offsets[c];
        for (Index t = first; t < last; ++t) {
          cell(t, c) = scale(t) * static_cast<double>(column[t * step]);
        }
      }
    }
  };
  std::visit(copy_from, samples_.data);
}

void SampleReader::read(Range samples, Range columns, Strided<double> out) const {
  copy<false>(samples, columns, out);
}

void SampleReader::read_transposed(Range samples, Range columns, Strided<double> out) const {
  copy<true>(samples, columns, out);
}

std::vector<double> SampleReader::column_norms(Team& team) const {
  constexpr Index kWidth = 256;
  constexpr Index kHeight = 16;
  std::vector<double> norms(n_columns());
  team.for_each(divide_up(n_columns(), kWidth), [&](Index strip) {
    const Range columns = Range::piece(strip, kWidth, n_columns());
    alignas(64) double piece[kHeight][kWidth];
    alignas(64) double sums[kWidth] = {};
    for (Index index = 0; index * kHeight < n_samples(); ++index) {
      if (index % 1024 == 1023) team.checkpoint();
      const Range samples = Range::piece(index, kHeight, n_samples());
      read(samples, columns, {piece[0], kWidth});
      for (Index t = 0; t < samples.count; ++t) {
        for (Index c = 0; c < columns.count; ++c) sums[c] += piece[t][c] * piece[t][c];
      }
    }
    std::copy_n(sums, columns.count, &norms[columns.first]);
  });
  for (Index column = 0; column < n_columns(); ++column) {
    require_usable(column, norms[column]);
    norms[column] = std::sqrt(norms[column]);
  }
  return norms;
}

void SampleReader::require_usable(Index column, double mean_square) const {
  if (mean_square <= kLargestMeanSquare && mean_square >= 1 / kLargestMeanSquare) return;
  const auto underflowed = [&](const auto* data) {
    for (Index t = 0; t < n_samples(); ++t) {
      const auto value = static_cast<double>(data[t * samples_.strides[0] + offsets_[column]]);
      if (value != 0 && std::abs(value) < 1 / kLargestMeanSquare) return true;
    }
    return false;
  };
  if (mean_square == 0 && !std::visit(underflowed, samples_.data)) return;
  require_finite(column);
  throw std::invalid_argument("the values of " + name_of(column, n_actions()) +
                              " lie outside the supported scale, 1e-60 to 1e60; rescale X");
}

void SampleReader::require_finite(Index column) const {
  const auto search = [&](const auto* data) {
    for (Index t = 0; t < n_samples(); ++t) {
      const auto value = static_cast<double>(data[t * samples_.strides[0] + offsets_[column]]);
      if (!std::isfinite(value)) {
        throw std::invalid_argument(
            std::string("found ") +
            (std::isnan(value) ? "NaN (a blank or masked cell)" : "infinity") + " at sample " +
            std::to_string(t) + ", " + name_of(column, n_actions()));
      }
    }
  };
  std::visit(search, samples_.data);
}

}  // namespace nashgraph
