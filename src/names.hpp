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

constexpr Name<Selection::Status> kStatuses[] = {
    {Selection::Status::kNoiseFloor, "noise floor"},
    {Selection::Status::kNotSought, "not sought"},
    {Selection::Status::kNoTightRelations, "no tight relations"},
    {Selection::Status::kLevelsDisagree, "levels disagree"}};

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
