#include "screening/tile_screen.hpp"

#include <numeric>

namespace nashgraph {
namespace {

constexpr Index kSeriesPerTile = Panel<Pair>::kHeight;

}  // namespace

TileScreen::TileScreen(const Sketch& sketch, const RestrictedCovariance& covariance,
                       Index n_actions, Team& team)
    : sketch_(sketch),
      covariance_(covariance),
      k_(n_actions),
      team_(team),
      scratch_(team.memory()),
      residuals_(team.memory()),
      panel_(team.memory()),
      squares_(team.memory()) {}

void TileScreen::round_residuals(const std::vector<Request>& requests) {
  const Index n_series = round_up(length(requests) * k_, kSeriesPerTile);
  const Strided<Pair> tiles{residuals_.zeros(n_series * sketch_.depth()),
                            kSeriesPerTile * sketch_.depth()};
  series_norms_.clear();
  margins_.clear();
  for (const Request& request : requests) {
    const Strided<double> series = covariance_.series(*request.relation, scratch_);
    double squares = 0;
    for (Index a = 0; a < k_; ++a) {
      const Index index = length(series_norms_);
      Pair* out = &tiles(index / kSeriesPerTile, index % kSeriesPerTile);
      series_norms_.push_back(sketch_.round_series(series(a), out, kSeriesPerTile));
      squares += series_norms_.back() * series_norms_.back();
    }
    margins_.push_back((2 + sketch_.error()) * sketch_.error() * std::sqrt(squares));
  }
}

void TileScreen::add_squares(Index panel, Index n_requests, Index depth, Strided<double> squares) {
  const Strided<const Pair> columns{sketch_.panel(panel, panel_), Sketch::kWidth};
  alignas(64) std::int32_t sums[kSeriesPerTile][Sketch::kWidth];
  for (Index first = 0; first < n_requests * k_; first += kSeriesPerTile) {
    const Strided<const Pair> series{residuals_.data() + first * sketch_.depth(), kSeriesPerTile};
    multiply_tile<Pair, kSeriesPerTile, 3>(
        0, 0, depth, series, columns, store_in(Strided<std::int32_t>{sums[0], Sketch::kWidth}));
    for (Index i = 0; i < std::min(kSeriesPerTile, n_requests * k_ - first); ++i) {
      const double scale = series_norms_[first + i] / (Sketch::kNorm * Sketch::kNorm);
      double* out = squares((first + i) / k_);
      for (Index c = 0; c < Sketch::kWidth; ++c) {
        const double product = scale * sums[i][c];
        out[c] += product * product;
      }
    }
  }
}

void TileScreen::run(const std::vector<Request>& requests) { offer(requests, sketch_.depth()); }

// In 200 samples, a correlation of 0.3 stands out among tens of thousands of chance ones.
void TileScreen::glance(const std::vector<Request>& requests) {
  constexpr Index kLeastDepth = 100;
  const Index depth = std::max(sketch_.depth() / 5, kLeastDepth);
  if (2 * depth <= sketch_.depth()) offer(requests, depth);
}

void TileScreen::offer(const std::vector<Request>& requests, Index depth) {
  round_residuals(requests);
  const Index width = std::lcm(2 * Sketch::kWidth, k_);  // Whole panels of whole players.
  const Index n_columns = length(sketch_.column_norms());
  for (Index strip = 0; strip * width < n_columns; ++strip) {
    const Range columns = Range::piece(strip, width, n_columns);
    const Strided<double> squares{squares_.zeros(length(requests) * width), width};
    for (Index c = 0; c < columns.count; c += Sketch::kWidth) {
      team_.checkpoint();
      add_squares((columns.first + c) / Sketch::kWidth, length(requests), depth,
                  squares.from(0, c));
    }
    const double* norms = &sketch_.column_norms()[columns.first];
    const double* sizes = &sketch_.player_norms()[columns.first / k_];
    for (Index index = 0; index < length(requests); ++index) {
      offer_players(
          *requests[index].shortlist, columns.first / k_, columns.count / k_, k_,
          [norms, own = squares(index)](Index c) { return own[c] * norms[c] * norms[c]; },
          [sizes, margin = margins_[index]](Index j) { return margin * sizes[j]; });
    }
  }
}

}  // namespace nashgraph
