#include "screening/row_screen.hpp"

#include <limits>
#include <utility>

namespace nashgraph {
namespace {

// The processor fetches ahead along only a few rows at once, so they are summed in short bands.
constexpr Index kBand = 9;

/// Sets squares[c] to the squared norm of column c of coefficients' (the residual's rows).
template <class Stored, class T>
void square_gradient(Strided<const Stored> table, const Relation& relation, const T* coefficients,
                     Index k, std::vector<const Stored*>& rows, std::vector<T>& sums,
                     std::vector<T>& squares) {
  using S = Simd<T>;
  rows.clear();
  for (const Player player : relation.players) {
    for (Index a = 0; a < k; ++a) rows.push_back(table(player * k + a));
  }
  const Index piece = std::min(length(squares), round_up(divide_up(12'288, k), 64));  // In cache.
  const Index band = divide_up(length(rows), divide_up(length(rows), kBand));
  sums.resize(k * piece);
  const Strided<T> earlier{sums.data(), piece};
  for (Index first = 0; first < length(squares); first += piece) {
    for (Index top = 0; top < length(rows); top += band) {
      const auto add_band = [&](const auto& finish) {
        multiply<T>(
            k, std::min(piece, length(squares) - first), std::min(band, length(rows) - top),
            Strided<const T>{coefficients + top * k, k},
            [first, from = &rows[top]](Index term) { return from[term] + first; },
            [earlier, top, finish](Index action, Index column, auto sum) {
              finish(action, column,
                     top == 0 ? sum : S::add(sum, S::load(&earlier(action, column))));
            });
      };
      if (top + band < length(rows)) {
        add_band(store_in(earlier));
        continue;
      }
      add_band([out = &squares[first]](Index action, Index column, auto sum) {
        const auto before = action == 0 ? S::zero() : S::load(out + column);
        S::store(out + column, S::add_product(before, sum, sum));
      });
    }
  }
}

}  // namespace

DenseScreen::DenseScreen(Strided<const double> covariance, Index n_players, Index n_actions)
    : covariance_(covariance),
      n_players_(n_players),
      k_(n_actions),
      squares_(padded(n_players * n_actions)) {}

void DenseScreen::run(const std::vector<Request>& requests) {
  for (const auto& [relation, shortlist] : requests) {
    square_gradient(covariance_, *relation, relation->coefficients.data(), k_, rows_, sums_,
                    squares_);
    offer_players(
        *shortlist, 0, n_players_, k_, [squares = squares_.data()](Index c) { return squares[c]; },
        [](Index /*player*/) { return 0.0; });
  }
}

CosineScreen::CosineScreen(const CosineTable& table, Index n_actions, std::unique_ptr<Screen> exact)
    : table_(table),
      k_(n_actions),
      exact_(std::move(exact)),
      squares_(round_up(length(table.column_norms), Simd<float>::kLanes)) {}

void CosineScreen::run(const std::vector<Request>& requests) {
  const double* norms = table_.column_norms.data();
  for (const auto& [relation, shortlist] : requests) {
    const Index terms = length(relation->players) * k_;
    const Strided<const double> exact{relation->coefficients.data(), k_};
    const auto scaled = [&, of = relation](Index term, Index a) {
      return exact(term, a) * norms[of->column(term, k_)];
    };
    double spread = 0;  // |s|
    for (Index a = 0; a < k_; ++a) {
      double sum = 0;
      for (Index term = 0; term < terms; ++term) sum += std::abs(scaled(term, a));
      spread += sum * sum;
    }
    if (spread == 0) continue;
    spread = std::sqrt(spread);

    const double e = table_.error;
    const double rounding = static_cast<double>(kBand + divide_up(terms, kBand) + k_ + 6) *
                            std::numeric_limits<float>::epsilon();
    const double margin =
        e * relation->norm + ((1 + e) * (e + (1 + e) * rounding) + table_.step / 2) * spread;
    constexpr double kTooBlurred = 2e-3;  // Of a correlation with the residual.
    if (exact_ && margin > kTooBlurred * relation->norm) {
      exact_->run({{relation, shortlist}});
      continue;
    }

    // In units of |s| |X_c| every sum is at most about 1, whatever the scale of the data.
    const double unit = table_.step / spread;
    coefficients_.resize(terms * k_);
    for (Index term = 0; term < terms; ++term) {
      for (Index a = 0; a < k_; ++a) {
        coefficients_[term * k_ + a] = static_cast<float>(scaled(term, a) * unit);
      }
    }
    square_gradient(table_.cosines.rows(), *relation, coefficients_.data(), k_, rows_, sums_,
                    squares_);

    offer_players(
        *shortlist, 0, length(table_.player_norms), k_,
        [norms, squares = squares_.data(), scale = spread * spread](Index c) {
          return squares[c] * norms[c] * norms[c] * scale;
        },
        [margin, sizes = table_.player_norms.data()](Index j) { return margin * sizes[j]; });
  }
}

}  // namespace nashgraph
