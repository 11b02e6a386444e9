#include "covariance/sketch.hpp"

#include <cmath>
#include <stdexcept>

namespace nashgraph {
namespace {

double scale_for(double norm) { return norm > 0 ? Sketch::kNorm / norm : 0; }

}  // namespace

std::vector<double> norms_of_players(const std::vector<double>& column_norms, Index n_actions) {
  std::vector<double> norms;
  for (Index first = 0; first < length(column_norms); first += n_actions)
    norms.push_back(Eigen::Map<const Eigen::VectorXd>(&column_norms[first], n_actions).norm());
  return norms;
}

double Sketch::bytes_for(const SampleReader& reader) {
  return static_cast<double>(round_up(reader.n_columns(), kWidth)) *
         static_cast<double>(bytes_of<Pair>(divide_up(reader.n_samples(), 2)));
}

Sketch::Sketch(const SampleReader& reader, bool keep, Team& team)
    : reader_(reader),
      column_norms_(reader.column_norms(team)),
      player_norms_(norms_of_players(column_norms_, reader.n_actions())),
      panels_(team.memory()) {
  if (reader.n_samples() > kMostSamples) {
    throw std::invalid_argument("past 700,000,000 samples, max_memory must hold all of H");
  }
  if (!keep) return;
  const Strided<Pair> panels{panels_.reserve(n_panels() * depth() * kWidth), depth() * kWidth};
  team.for_each(n_panels(), [&](Index index) { round_panel(index, panels(index)); });
}

double Sketch::error() const {
  return 0.5001 * std::sqrt(static_cast<double>(reader_.n_samples())) / kNorm;
}

const Pair* Sketch::panel(Index index, Buffer<Pair>& scratch) const {
  if (panels_.data() != nullptr) return panels_.data() + index * depth() * kWidth;
  round_panel(index, scratch.reserve(depth() * kWidth));
  return scratch.data();
}

void Sketch::round_panel(Index index, Pair* out) const {
  constexpr Index kHeight = 64;
  const Range columns = Range::piece(index, kWidth, reader_.n_columns());
  alignas(64) double scales[kWidth] = {};
  alignas(64) double piece[kHeight][kWidth] = {};
  for (Index c = 0; c < columns.count; ++c) scales[c] = scale_for(column_norms_[columns.first + c]);
  for (Index run = 0; run * kHeight < reader_.n_samples(); ++run) {
    const Range samples = Range::piece(run, kHeight, reader_.n_samples());
    reader_.read(samples, columns, {piece[0], kWidth});
    if (samples.count % 2 == 1) std::fill_n(piece[samples.count], kWidth, 0.0);
    for (Index t = 0; t < samples.count; t += 2, out += kWidth) {
      for (Index c = 0; c < kWidth; ++c) {
        out[c] =
            make_pair16(nearest(piece[t][c] * scales[c]), nearest(piece[t + 1][c] * scales[c]));
      }
    }
  }
}

double Sketch::round_series(const double* series, Pair* out, Index stride) const {
  const Index count = reader_.n_samples();
  const double norm = Eigen::Map<const Eigen::VectorXd>(series, count).norm();
  const double scale = scale_for(norm);
  for (Index t = 0; t < count; t += 2, out += stride) {
    *out =
        make_pair16(nearest(series[t] * scale), t + 1 < count ? nearest(series[t + 1] * scale) : 0);
  }
  return norm;
}

}  // namespace nashgraph
