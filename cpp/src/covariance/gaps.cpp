#include "covariance/gaps.hpp"

#include <algorithm>
#include <bitset>

namespace nashgraph {
namespace {

double ones(std::uint64_t word) { return static_cast<double>(std::bitset<64>(word).count()); }

}  // namespace

Gaps::Gaps(const Samples& samples, const std::uint8_t* seen, Team& team)
    : k_(samples.n_actions), weighted_(divide_up(samples.n_samples, 64)) {
  for (Index t = 0; t < samples.n_samples; ++t) {
    if (samples.weights != nullptr && samples.weights[t] == 0) continue;
    weighted_[t / 64] |= std::uint64_t{1} << (t % 64);
    ++n_weighted_;
  }
  if (seen == nullptr) return;
  const Index n_columns = samples.n_players * k_;
  team.memory().charge(n_columns * bytes_of<std::uint64_t>(length(weighted_)));
  columns_.assign(n_columns, Bits(weighted_.size()));
  shares_.resize(n_columns);
  team.for_each(n_columns, [&](Index column) {
    Bits& rows = columns_[column];
    for (Index t = 0; t < samples.n_samples; ++t) {
      rows[t / 64] |= std::uint64_t{seen[column * samples.n_samples + t] != 0} << (t % 64);
    }
    for (Index word = 0; word < length(rows); ++word) rows[word] &= weighted_[word];
    if (share_of(rows) == 0) rows = weighted_;
    shares_[column] = share_of(rows);
  });
  if (*std::min_element(shares_.begin(), shares_.end()) == 1) columns_.clear();
}

double Gaps::share_of(const Bits& rows) const {
  double count = 0;
  for (const std::uint64_t word : rows) count += ones(word);
  return count / n_weighted_;
}

double Gaps::share(Index first, Index second) const {
  if (share(first) == 1 || share(second) == 1) return share(first) * share(second);
  double count = 0;
  for (Index word = 0; word < length(weighted_); ++word) {
    count += ones(columns_[first][word] & columns_[second][word]);
  }
  return count / n_weighted_;
}

double Gaps::complete_rows(const std::vector<Player>& players, Bits& rows) const {
  rows = weighted_;
  if (!any()) return 1;
  for (const Player player : players) {
    for (Index column = player * k_; column < (player + 1) * k_; ++column) {
      for (Index word = 0; word < length(rows); ++word) rows[word] &= columns_[column][word];
    }
  }
  return share_of(rows);
}

}  // namespace nashgraph
