#include "shocks/tails.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

constexpr Index kMostRows = 8192;          // Enough to tell the direction of any edge that matters.
constexpr double kOddWeight = 7.412889;    // 36 / (8 sqrt(3) - 9)
constexpr double kEvenWeight = 33.669423;  // 24 / (16 sqrt(3) - 27)
constexpr double kNormalKernel = 0.70710678;  // The mean of exp(-u^2 / 2) for a normal u.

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
  float* values = values_.reserve(count * n_columns);
  data.team.for_each(n_columns, [&](Index column) {
    constexpr Index kRun = 512;
    double run[kRun];
    for (Index i = 0; i < count;) {
      const Index first = rows_[i];
      const Index last = *(std::lower_bound(rows_.begin() + i, rows_.end(), first + kRun) - 1);
      data.reader.read_transposed({first, last - first + 1}, {column, 1}, {run, kRun});
      for (; i < count && rows_[i] <= last; ++i) {
        values[column * count + i] = static_cast<float>(run[rows_[i] - first]);
      }
    }
  });
}

void Tails::Reader::select_rows(const std::vector<Player>& players) {
  used_.setOnes(length(tails_.rows_));
  if (!tails_.data_.gaps.any()) return;
  tails_.data_.gaps.complete_rows(players, rows_);
  for (Index i = 0; i < used_.size(); ++i) used_[i] = Gaps::has(rows_, tails_.rows_[i]) ? 1 : 0;
}

double Tails::Reader::gain(Player target, const Network::Row& row) {
  const Index k = tails_.data_.k();
  const float count = used_.sum();
  if (count < 2) return 0;
  residual_.setZero(k, used_.size());
  double negentropy = 0;
  for (Index a = 0; a < k; ++a) {
    auto u = residual_.row(a);
    u = tails_.column(target * k + a);
    const float variance = u.square().sum();
    for (Index c = 0; c < row.weights.cols(); ++c) {
      u -= static_cast<float>(row.weights(a, c)) * tails_.column(row.sources[c / k] * k + c % k);
    }
    u = (u - (u * used_).sum() / count) * used_;
    for (Index b = 0; b < a; ++b) u -= (u * residual_.row(b)).sum() / count * residual_.row(b);
    const float squares = u.square().sum();
    const bool varies = squares > 1e-10F * variance;
    u *= varies ? std::sqrt(count / squares) : 0;
    if (!varies) continue;
    kernel_ = (-0.5F * u.square()).exp() * used_;
    const double odd = (u * kernel_).sum() / count;
    const double even = kernel_.sum() / count - kNormalKernel;
    negentropy += kOddWeight * odd * odd + kEvenWeight * even * even;
  }
  return 2 * count * negentropy / tails_.data_.persistence(target);
}

double Tails::Reader::size_correlation(const std::array<Player, 2>& players,
                                       const std::array<Network::Row, 2>& rows) {
  std::vector<Player> all(players.begin(), players.end());
  for (const Network::Row& row : rows)
    all.insert(all.end(), row.sources.begin(), row.sources.end());
  select_rows(all);
  if (used_.sum() < 2) return 0;
  std::array<Series, 2> sizes;
  for (int side = 0; side < 2; ++side) {
    gain(players[side], rows[side]);
    sizes[side] = (-0.5F * residual_.square()).exp().colwise().sum() * used_;
    sizes[side] = (sizes[side] - sizes[side].sum() / used_.sum()) * used_;
  }
  const float scale = std::sqrt(sizes[0].square().sum() * sizes[1].square().sum());
  return scale > 0 ? (sizes[0] * sizes[1]).sum() / scale : 0;
}

}  // namespace nashgraph
