#include "covariance/restricted_covariance.hpp"

#include <cmath>

#include "linalg/dots.hpp"

namespace nashgraph {
namespace {

constexpr Index kPieceColumnLength = 512;

void read_padded(const SampleReader& reader, Range samples, Range columns, Strided<double> out) {
  reader.read_transposed(samples, columns, out);
  for (Index c = 0; c < columns.count; ++c) {
    std::fill(out(c) + samples.count, out(c) + padded(samples.count), 0.0);
  }
}

}  // namespace

double RestrictedCovariance::bytes_for_copy(const SampleReader& reader) {
  return static_cast<double>(reader.n_columns()) *
         static_cast<double>(bytes_of<double>(odd_stride(reader.n_samples())));
}

RestrictedCovariance::RestrictedCovariance(const SampleReader& reader, bool copy, Team& team)
    : reader_(reader), team_(team), k_(reader.n_actions()), buffer_(team.memory()) {
  if (!copy) return;
  constexpr Index kStrip = 256;
  const Index stride = odd_stride(reader.n_samples());
  columns_ = {buffer_.reserve(reader.n_columns() * stride), stride};
  team.for_each(divide_up(reader.n_columns(), kStrip), [&](Index strip) {
    const Range columns = Range::piece(strip, kStrip, reader.n_columns());
    read_padded(reader, {0, reader.n_samples()}, columns, columns_.from(columns.first, 0));
  });
}

template <class Visit>
void RestrictedCovariance::for_each_piece(const Player* players, Index count, Scratch& scratch,
                                          const Visit& visit) const {
  scratch.left.resize(count * k_);
  for (Index piece = 0; piece * kPieceColumnLength < reader_.n_samples(); ++piece) {
    if (piece > 0 || count > 32) team_.checkpoint();
    const Range samples = Range::piece(piece, kPieceColumnLength, reader_.n_samples());
    for (Index j = 0; j < count; ++j) {
      Strided<double> own;
      if (columns_.data != nullptr) {
        own = columns_.from(players[j] * k_, samples.first);
      } else {
        const Index stride = odd_stride(samples.count);
        own = {scratch.gathered.reserve(count * k_ * stride) + j * k_ * stride, stride};
        read_padded(reader_, samples, {players[j] * k_, k_}, own);
      }
      for (Index a = 0; a < k_; ++a) scratch.left[j * k_ + a] = own(a);
    }
    visit(samples);
  }
}

void RestrictedCovariance::blocks(const std::vector<Player>& players, Index first,
                                  Strided<double> out, Scratch& scratch) const {
  const Index size = length(players) * k_;
  const Index top = first * k_;
  for (Index row = top; row < size; ++row) std::fill_n(out(row - top), size, 0.0);
  for_each_piece(players.data(), length(players), scratch, [&](Range samples) {
    add_lower_dots(scratch.left, top, samples.count, out, team_);
  });
  for (Index row = top; row < size; row += k_) {
    const Strided<double> diagonal = out.from(row - top, row);
    for (Index a = 0; a < k_; ++a) {
      for (Index b = 0; b < a; ++b) diagonal(b, a) = diagonal(a, b);
    }
  }
  scratch.blocks_computed += (length(players) - first) * (length(players) + first + 1) / 2;
}

Strided<double> RestrictedCovariance::series(const Relation& relation, Scratch& scratch) const {
  const Index stride = odd_stride(reader_.n_samples());
  const Strided<double> out{scratch.series.reserve(k_ * stride), stride};
  for_each_piece(relation.players.data(), length(relation.players), scratch, [&](Range samples) {
    multiply(
        k_, samples.count, length(scratch.left),
        Strided<const double>{relation.coefficients.data(), k_},
        [columns = scratch.left.data()](Index term) { return columns[term]; },
        store_in(out.from(0, samples.first)));
  });
  return out;
}

void RestrictedCovariance::gradient_norms(const Relation& relation,
                                          const std::vector<Player>& players, double* out,
                                          Scratch& scratch) const {
  const Index group_size = divide_up(96, k_);
  const Strided<double> residuals = series(relation, scratch);
  scratch.right.resize(k_);
  for (Index index = 0; index * group_size < length(players); ++index) {
    const Range group = Range::piece(index, group_size, length(players));
    const Index size = group.count * k_;
    const Strided<double> gradient{scratch.products.zeros(size * k_), k_};
    for_each_piece(&players[group.first], group.count, scratch, [&](Range samples) {
      for (Index a = 0; a < k_; ++a) scratch.right[a] = residuals(a) + samples.first;
      add_dots(scratch.left.data(), size, scratch.right.data(), k_, samples.count, gradient);
    });
    for (Index j = 0; j < group.count; ++j) {
      out[group.first + j] = std::sqrt(squared_norm(gradient.from(j * k_, 0), k_));
    }
  }
  scratch.blocks_computed += length(players) + length(relation.players);
}

}  // namespace nashgraph
