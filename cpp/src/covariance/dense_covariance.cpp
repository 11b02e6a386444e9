#include "covariance/dense_covariance.hpp"

#include <cmath>

namespace nashgraph {
namespace {

constexpr Index kPieceSamples = 512;

}  // namespace

double DenseCovariance::bytes_for(const SampleReader& reader) {
  const Index piece = std::min(kPieceSamples, reader.n_samples()) * reader.n_columns();
  return Table::bytes_for(reader.n_columns()) + static_cast<double>(bytes_of<double>(piece));
}

DenseCovariance::DenseCovariance(const SampleReader& reader, Team& team)
    : k_(reader.n_actions()), table_(reader.n_columns(), team) {
  constexpr Index kWidth = Table::kWidth;
  const Index n_pieces = divide_up(reader.n_samples(), kPieceSamples);
  const Index depth = divide_up(reader.n_samples(), n_pieces);
  Buffer<double> buffer(team.memory());
  const Strided<double> panels{buffer.reserve(table_.n_panels() * depth * kWidth), depth * kWidth};
  std::fill_n(panels(table_.n_panels() - 1), panels.stride, 0.0);  // The last one is not full.

  for (Index piece = 0; piece * depth < reader.n_samples(); ++piece) {
    const Range samples = Range::piece(piece, depth, reader.n_samples());
    team.for_each(table_.n_panels(), [&](Index panel) {
      reader.read(samples, Range::piece(panel, kWidth, reader.n_columns()),
                  {panels(panel), kWidth});
    });
    const bool last = samples.first + samples.count == reader.n_samples();
    table_.fill(team, depth, last, [&](Index row, Index column, Strided<double> tile) {
      if (piece == 0) {
        Panel<double>::multiply(panels(row), panels(column), samples.count, store_in(tile));
      } else {
        Panel<double>::multiply(panels(row), panels(column), samples.count, add_to(tile));
      }
    });
  }
  for (Index column = 0; column < reader.n_columns(); ++column) {
    reader.require_usable(column, rows()(column, column));
  }
}

void DenseCovariance::blocks(const std::vector<Player>& players, Index first, Strided<double> out,
                             Scratch& /*scratch*/) const {
  with_fixed_size(k_, [&](auto k) {
    for (Index row = first; row < length(players); ++row) {
      for (Index a = 0; a < k; ++a) {
        const double* from = rows()(players[row] * k + a);
        double* to = out((row - first) * k + a);
        // Each block is a miss in the cache, so the next player's are asked for early.
        const double* next = rows()(players[std::min(row + 1, length(players) - 1)] * k + a);
        for (Index column = 0; column <= row; ++column) {
          Eigen::internal::prefetch(next + players[column] * k);
          for (Index b = 0; b < k; ++b) to[column * k + b] = from[players[column] * k + b];
        }
      }
    }
  });
}

void DenseCovariance::gradient_norms(const Relation& relation, const std::vector<Player>& players,
                                     double* out, Scratch& scratch) const {
  const Index width = length(players) * k_;
  const Strided<double> gradient{scratch.products.zeros(k_ * width), width};
  double* gathered = scratch.gathered.reserve(width);
  for (Index term = 0; term < length(relation.players) * k_; ++term) {
    const double* row = rows()(relation.column(term, k_));
    with_fixed_size(k_, [&](auto k) {
      for (Index j = 0; j < length(players); ++j) {
        for (Index b = 0; b < k; ++b) gathered[j * k + b] = row[players[j] * k + b];
      }
    });
    for (Index a = 0; a < k_; ++a) {
      const double coefficient = relation.coefficients[term * k_ + a];
      for (Index c = 0; c < width; ++c) gradient(a, c) += coefficient * gathered[c];
    }
  }
  for (Index j = 0; j < length(players); ++j) {
    out[j] = std::sqrt(squared_norm(gradient.from(0, j * k_), k_));
  }
}

}  // namespace nashgraph
