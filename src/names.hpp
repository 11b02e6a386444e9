#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "nashgraph/game.hpp"
#include "nashgraph/select.hpp"
#include "nashgraph/solve.hpp"

// Enums cross the binding by name, so that their order in C++ means nothing to Python.

namespace nashgraph::bindings {

template <class Enum>
using Name = std::pair<Enum, std::string_view>;

constexpr Name<Strategy> kStrategies[] = {{Strategy::kAutomatic, "auto"},
                                          {Strategy::kDense, "dense"},
                                          {Strategy::kSketched, "sketched"},
                                          {Strategy::kTiled, "tiled"}};

constexpr Name<Quantity> kQuantities[] = {{Quantity::kBestResponse, "best response"},
                                          {Quantity::kPayoff, "payoff"},
                                          {Quantity::kRegret, "regret"}};

constexpr Name<NoiseModel> kModels[] = {
    {NoiseModel::kAutomatic, "auto"},         {NoiseModel::kMeasurement, "measurement"},
    {NoiseModel::kShocks, "shocks"},          {NoiseModel::kShocksDraft, "draft"},
    {NoiseModel::kIfMeasured, "if measured"}, {NoiseModel::kNone, "none"}};

constexpr Name<Direction> kDirections[] = {{Direction::kOneWay, "one-way"},
                                           {Direction::kMutual, "mutual"},
                                           {Direction::kUndetermined, "undetermined"}};

constexpr Name<Selection::Status> kStatuses[] = {
    {Selection::Status::kTightRelations, "tight relations"},
    {Selection::Status::kOneLevel, "one level"},
    {Selection::Status::kImposed, "imposed"},
    {Selection::Status::kLooseRelations, "loose relations"},
    {Selection::Status::kResidualsSpread, "residuals spread"},
    {Selection::Status::kExactSources, "exact sources"},
    {Selection::Status::kMerePairs, "mere pairs"}};

template <class Enum, std::size_t Size>
Enum named(const Name<Enum> (&names)[Size], std::string_view wanted) {
  for (const auto& [value, name] : names) {
    if (name == wanted) return value;
  }
  throw std::invalid_argument("unknown name '" + std::string(wanted) + "'");
}

template <class Enum, std::size_t Size>
std::string_view name_of(const Name<Enum> (&names)[Size], Enum wanted) {
  for (const auto& [value, name] : names) {
    if (value == wanted) return name;
  }
  throw std::logic_error("an enumerator has no name");
}

}  // namespace nashgraph::bindings
