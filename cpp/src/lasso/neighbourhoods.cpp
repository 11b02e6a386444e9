#include "lasso/neighbourhoods.hpp"

#include <algorithm>

namespace nashgraph {

void Neighbourhoods::add(const Relation& relation) {
  const Index area = k_ * k_;
  const auto& players = relation.players;
  // Each block is held here, with room to grow, and again in the assembled game.
  budget_.charge(3 * bytes_of<double>((length(players) - 1) * (area + 1)));
  SparseRows& own = rows_[players.front()];
  if (!own.given()) own.starts.push_back(0);
  const Index first = length(own.columns);
  // The columns hold positions in the relation until they are in order.
  for (Player term = 1; term < length(players); ++term) {
    const double* block = &relation.coefficients[term * area];
    if (std::any_of(block, block + area, [](double w) { return w != 0; }))
      own.columns.push_back(term);
  }
  std::sort(own.columns.begin() + first, own.columns.end(),
            [&](Player a, Player b) { return players[a] < players[b]; });
  own.values.resize(own.columns.size() * area);
  for (Index entry = first; entry < length(own.columns); ++entry) {
    const double* block = &relation.coefficients[own.columns[entry] * area];
    for (Index a = 0; a < k_; ++a) {
      for (Index b = 0; b < k_; ++b) own.values[entry * area + a * k_ + b] = -block[b * k_ + a];
    }
    own.columns[entry] = players[own.columns[entry]];
  }
  own.starts.push_back(length(own.columns));
}

SparseRows Neighbourhoods::game(Index index) const {
  const Index area = k_ * k_;
  SparseRows game;
  game.starts.push_back(0);
  for (const SparseRows& own : rows_) {
    const Index count = index < own.n_rows() ? own.end(index) - own.begin(index) : 0;
    game.starts.push_back(game.starts.back() + count);
  }
  game.columns.reserve(game.starts.back());
  game.values.reserve(game.starts.back() * area);
  for (const SparseRows& own : rows_) {
    if (index >= own.n_rows()) continue;
    game.columns.insert(game.columns.end(), own.columns.begin() + own.begin(index),
                        own.columns.begin() + own.end(index));
    game.values.insert(game.values.end(), own.values.begin() + own.begin(index) * area,
                       own.values.begin() + own.end(index) * area);
  }
  return game;
}

}  // namespace nashgraph
