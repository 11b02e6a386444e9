#include "screening/shortlist.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {

void Shortlist::start(Player target) {
  target_ = target;
  least_factor_ = rules_.least_factor(target);
  excluded_.assign(target + 1, false);
  excluded_[target] = true;
  open(0, 0);
}

bool Shortlist::excluded(Player source) const {
  return source < length(excluded_) && excluded_[source];
}

void Shortlist::add(Player source) {
  const double factor = rules_.factor(target_, source);
  if (std::isfinite(factor) && !excluded(source)) suspects.push_back({source, factor, 0, HUGE_VAL});
}

void Shortlist::exclude(const std::vector<Player>& sources) {
  for (const Player source : sources) {
    if (source >= length(excluded_)) excluded_.resize(source + 1);
    excluded_[source] = true;
  }
  const auto gone = [this](const Suspect& suspect) { return excluded(suspect.player); };
  suspects.erase(std::remove_if(suspects.begin(), suspects.end(), gone), suspects.end());
}

void Shortlist::open(double floor, Index capacity) {
  suspects.clear();
  capacity_ = capacity;
  ceiling_ = floor;
}

void Shortlist::offer(Player source, double norm, double margin) {
  if (excluded(source)) return;
  const double factor = rules_.factor(target_, source);
  const Suspect suspect{source, factor, (norm - margin) / factor, (norm + margin) / factor};
  if (suspect.high <= ceiling_) return;

  // The list is kept in falling order. Once it is full, its last entry is the bar to beat.
  if (length(suspects) < capacity_) suspects.push_back(suspect);
  Index place = length(suspects) - 1;
  for (; place > 0 && suspects[place - 1].high < suspect.high; --place) {
    suspects[place] = suspects[place - 1];
  }
  suspects[place] = suspect;
  if (length(suspects) == capacity_) ceiling_ = suspects.back().high;
}

}  // namespace nashgraph
