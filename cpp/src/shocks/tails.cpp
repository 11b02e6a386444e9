#include "shocks/tails.hpp"

#include <algorithm>
#include <cmath>

#include "inference/levels.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr Index kMostRows = 8192;  // Enough to tell the direction of any edge that matters.

// With K(u) = (1 - u^2 / 16)^8, or 0 beyond 4: its mean for a normal u, and the inverses of twice
// the variances of u K and K, less their projections on 1, u and u^2.
constexpr double kNormalKernel = 0.69852356;
constexpr double kOddWeight = 6.9394213;
constexpr double kEvenWeight = 30.595580;

using S = Simd<float>;

template <class T>
T kernel_of(const T& u) {
  using namespace Eigen::internal;
  T value = pmax(pmadd(pmul(u, u), pset1<T>(-1.0F / 16), pset1<T>(1)), pset1<T>(0));
  for (int squarings = 0; squarings < 3; ++squarings) value = pmul(value, value);
  return value;
}

/// The sum of term(t) over vectors of samples, of which there is an even number.
template <class Term>
float sum_over(Index count, const Term& term) {
  S::Vector even = S::zero();
  S::Vector odd = S::zero();
  for (Index t = 0; t < count; t += 2 * S::kLanes) {
    even = S::add(even, term(t));
    odd = S::add(odd, term(t + S::kLanes));
  }
  return S::total(S::add(even, odd));
}

}  // namespace

Tails::Tails(const Observations& data) : data_(data), values_(data.team.memory()) {
  const Samples& samples = data.problem.samples;
  const Index n_columns = data.reader.n_columns();
  std::vector<Index> weighted;
  for (Index t = 0; t < samples.n_samples; ++t) {
    if (samples.weights == nullptr || samples.weights[t] > 0) weighted.push_back(t);
  }
  const Index room = data.team.memory().max_memory() / 8 + MemoryBudget::kScratchPerThread / 4;
  const Index count = std::min({length(weighted), kMostRows, room / bytes_of<float>(n_columns)});
  for (Index i = 0; i < count; ++i) rows_.push_back(weighted[i * length(weighted) / count]);
  stride_ = round_up(count, 2 * S::kLanes);
  float* values = values_.zeros(stride_ * n_columns);
  data.team.for_each(n_columns, [&](Index column) {
    constexpr Index kRun = 512;
    double run[kRun];
    for (Index i = 0; i < count;) {
      const Index first = rows_[i];
      const Index last = *(std::lower_bound(rows_.begin() + i, rows_.end(), first + kRun) - 1);
      data.reader.read_transposed({first, last - first + 1}, {column, 1}, {run, kRun});
      for (; i < count && rows_[i] <= last; ++i) {
        values[column * stride_ + i] = static_cast<float>(run[rows_[i] - first]);
      }
    }
  });
}

std::vector<char> Tails::shaped(const Network& network) const {
  const Index n = data_.problem.n_inside();
  std::vector<double> gains(n);
  data_.team.for_each_with(n, [&] {
    return [&, reader = Reader(*this)](Index index) mutable {
      const auto player = static_cast<Player>(index);
      const Network::Row row = network.row(player);
      std::vector<Player> players = row.sources;
      players.push_back(player);
      reader.select_rows(players);
      gains[player] = reader.gain(player, row);
    };
  });
  const auto degrees = [&](Player player) { return 2 * static_cast<double>(data_.rank(player)); };
  double unusual = 0;
  for (Player player = 0; player < n; ++player)
    unusual += gains[player] > chi_squared_bound(degrees(player), kLevel) ? 1 : 0;
  const bool common = unusual > kDoubt * static_cast<double>(n) + 1;
  std::vector<char> marks(n);
  for (Player player = 0; player < n; ++player) {
    const double level = kLevel / static_cast<double>(n);
    marks[player] = common || gains[player] > chi_squared_bound(degrees(player), level) ? 1 : 0;
  }
  return marks;
}

Tails::Reader::Reader(const Tails& tails)
    : tails_(tails),
      used_(Series::Zero(tails.stride_)),
      count_(static_cast<float>(tails.rows_.size())),
      residual_(tails.data_.k(), tails.stride_) {
  used_.head(length(tails.rows_)) = 1;
}

void Tails::Reader::select_rows(const std::vector<Player>& players) {
  if (!tails_.data_.gaps.any()) return;
  tails_.data_.gaps.complete_rows(players, rows_);
  for (Index i = 0; i < length(tails_.rows_); ++i)
    used_[i] = Gaps::has(rows_, tails_.rows_[i]) ? 1 : 0;
  count_ = used_.sum();
}

void Tails::Reader::find_residual(Player target, const Network::Row& row) {
  const Index k = tails_.data_.k();
  columns_.clear();
  for (const Player source : row.sources) {
    for (Index b = 0; b < k; ++b) columns_.push_back(tails_.column(source * k + b));
  }
  weights_ = row.weights.cast<float>();
  multiply<float>(
      k, tails_.stride_, length(columns_),
      [this](Index term, Index a) { return weights_(a, term); },
      [columns = columns_.data()](Index term) { return columns[term]; },
      [own = Strided<const float>{tails_.column(target * k), tails_.stride_}, used = used_.data(),
       out = Strided<float>{residual_.data(), tails_.stride_}](Index a, Index t, S::Vector fitted) {
        S::store(&out(a, t), S::times(S::subtract(S::load(&own(a, t)), fitted), S::load(used + t)));
      });
}

// Makes an action's residual uncorrelated with a constant and the earlier ones, with variance 1.
// False, leaving 0, if nothing is left of it.
bool Tails::Reader::standardise(Player target, Index action) {
  const Index size = tails_.stride_;
  float* u = &residual_(action, 0);
  const auto dot = [&](const float* other) {
    return sum_over(size, [=](Index t) { return S::times(S::load(u + t), S::load(other + t)); });
  };
  for (Index b = -1; b < action; ++b) {
    const float* other = b < 0 ? used_.data() : &residual_(b, 0);
    residual_.row(action) -= dot(other) / count_ * Series::Map(other, size);
  }
  const float squares = dot(u);
  const double variance = tails_.data_.variance(target * tails_.data_.k() + action);
  const bool varies =
      squares > 1e-10 * variance * count_ / static_cast<double>(tails_.data_.reader.n_samples());
  residual_.row(action) *= varies ? std::sqrt(count_ / squares) : 0;
  return varies;
}

double Tails::Reader::gain(Player target, const Network::Row& row) {
  if (count_ < 2) return 0;
  find_residual(target, row);
  double negentropy = 0;
  for (Index a = 0; a < tails_.data_.k(); ++a) {
    if (!standardise(target, a)) continue;
    S::Vector odd = S::zero();
    S::Vector even = S::zero();
    for (Index t = 0; t < tails_.stride_; t += S::kLanes) {
      const S::Vector u = S::load(&residual_(a, t));
      const S::Vector kernel = kernel_of(u);
      odd = S::add_product(odd, u, kernel);
      even = S::add_product(even, S::load(&used_[t]), kernel);
    }
    negentropy += kOddWeight * std::pow(S::total(odd) / count_, 2) +
                  kEvenWeight * std::pow(S::total(even) / count_ - kNormalKernel, 2);
  }
  return 2 * count_ * negentropy / tails_.data_.persistence(target);
}

double Tails::Reader::size_correlation(const std::array<Player, 2>& players,
                                       const std::array<Network::Row, 2>& rows) {
  std::vector<Player> all(players.begin(), players.end());
  for (const Network::Row& row : rows)
    all.insert(all.end(), row.sources.begin(), row.sources.end());
  select_rows(all);
  if (count_ < 2) return 0;
  std::array<Series, 2> sizes;
  for (int side = 0; side < 2; ++side) {
    gain(players[side], rows[side]);
    sizes[side] = (-0.5F * residual_.square()).exp().colwise().sum() * used_;
    sizes[side] = (sizes[side] - sizes[side].sum() / count_) * used_;
  }
  const float scale = std::sqrt(sizes[0].square().sum() * sizes[1].square().sum());
  return scale > 0 ? (sizes[0] * sizes[1]).sum() / scale : 0;
}

}  // namespace nashgraph
