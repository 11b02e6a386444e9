#include "screening/cache.hpp"

#include <utility>

#include "screening/tile_screen.hpp"

namespace nashgraph {
namespace {

double room_in(Index max_memory) { return 0.75 * static_cast<double>(max_memory); }

/// A long X is only ever read in pieces.
bool is_long(const SampleReader& reader) {
  return reader.n_samples() > std::max<Index>(4096, reader.n_columns());
}

double sketched_bytes(const SampleReader& reader) {
  return CosineTable::Table::bytes_for(reader.n_columns()) +
         std::max(Sketch::bytes_for(reader), RestrictedCovariance::bytes_for_copy(reader));
}

}  // namespace

bool Cache::dense_fits(const SampleReader& reader, Index max_memory) {
  return DenseCovariance::bytes_for(reader) <= room_in(max_memory);
}

// Costs are counted in blocks of the dense product, of which there are n^2 / 2.
Strategy Cache::plan(const SampleReader& reader, const EdgeRules& rules, Index n_targets,
                     Index n_points, Index max_memory) {
  const auto n = static_cast<double>(reader.n_players());
  const auto columns = static_cast<double>(reader.n_columns());
  const auto targets = static_cast<double>(n_targets);
  const auto points = static_cast<double>(n_points);
  const bool dense = dense_fits(reader, max_memory);
  if (dense && columns * columns * static_cast<double>(reader.n_samples()) < 2e8) {
    return Strategy::kDense;
  }
  const double exact_block = is_long(reader) ? 20 : 2;
  const double listed = static_cast<double>(rules.candidates().columns.size()) * targets / n;
  const double tiled = rules.restricted() ? exact_block * (20 * targets + (1 + points) * listed)
                                          : targets * (exact_block * 80 + 0.3 * (1 + points) * n);
  double best = dense ? n * n / 2 : HUGE_VAL;
  Strategy strategy = Strategy::kDense;
  // Further passes over X, and the chance that a trial turns to the dense strategy after all.
  const double overhead = 150 * n * n / columns;
  const double sketched = n * n / 8 + exact_block * 25 * targets + overhead;
  if (kFastPairs && !rules.restricted() && !is_long(reader) && sketched < best &&
      sketched_bytes(reader) <= room_in(max_memory)) {
    best = sketched;
    strategy = Strategy::kSketched;
  }
  return tiled < best ? Strategy::kTiled : strategy;
}

Cache::Cache(const SampleReader& reader, Strategy strategy, const EdgeRules& rules, Index n_targets,
             Team& team)
    : reader_(reader), strategy_(strategy), team_(team) {
  double room = room_in(team.memory().max_memory());
  if (strategy == Strategy::kDense) {
    dense_ = std::make_unique<DenseCovariance>(reader, team);
    room -= DenseCovariance::bytes_for(reader);
    constexpr Index kCachedColumns = 1024;  // Up to which H stays in the processor's caches.
    if (!rules.restricted() && reader.n_columns() > kCachedColumns &&
        CosineTable::Table::bytes_for(reader.n_columns()) <= room)
      table_ = std::make_unique<CosineTable>(*dense_, reader, team);
    return;
  }
  if (rules.restricted()) {
    static_cast<void>(reader.column_norms(team));  // For its check of the values.
  } else if (strategy == Strategy::kSketched) {
    table_ = std::make_unique<CosineTable>(Sketch(reader, true, team), team);
    room -= CosineTable::Table::bytes_for(reader.n_columns());
  } else {
    const bool keep = Sketch::bytes_for(reader) <= room;
    sketch_ = std::make_unique<Sketch>(reader, keep, team);
    if (keep) room -= Sketch::bytes_for(reader);
  }
  constexpr Index kReadPerTarget = 16;  // Players. A copy repays itself once each is read again.
  const bool copy = !is_long(reader) && kReadPerTarget * n_targets > reader.n_players() &&
                    RestrictedCovariance::bytes_for_copy(reader) <= room;
  restricted_ = std::make_unique<RestrictedCovariance>(reader, copy, team);
}

const Covariance& Cache::covariance() const {
  if (dense_) return *dense_;
  return *restricted_;
}

std::unique_ptr<Screen> Cache::make_screen() const {
  const Index k = reader_.n_actions();
  std::unique_ptr<Screen> exact;
  if (dense_) exact = std::make_unique<DenseScreen>(dense_->rows(), reader_.n_players(), k);
  if (table_) return std::make_unique<CosineScreen>(*table_, k, std::move(exact));
  if (sketch_) return std::make_unique<TileScreen>(*sketch_, *restricted_, k, team_);
  return exact;
}

Index Cache::batch_size(Index n_targets) const {
  if (!sketch_) return 1;
  const Index share = team_.memory().max_memory() / (Index{8} * team_.size());
  const Index per_player = bytes_of<Pair>(sketch_->depth() * reader_.n_actions()) + (256 << 10);
  const Index affordable = (share + MemoryBudget::kScratchPerThread / 2) / per_player;
  const Index wanted =
      std::min(divide_up(240, reader_.n_actions()), divide_up(n_targets, team_.size()));
  return std::max<Index>(1, std::min(wanted, affordable));
}

}  // namespace nashgraph
