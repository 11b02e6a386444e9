#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "nashgraph/resources.hpp"
#include "nashgraph/samples.hpp"
#include "nashgraph/sparse_rows.hpp"

namespace nashgraph {

/// Centred, standardised samples whose neighbourhoods are to be chosen without an alpha.
struct SelectionProblem {
  Samples samples;
  SparseRows factors;     ///< As in Problem.
  SparseRows candidates;  ///< As in Problem.

  /// Per column: how many independent observations it is worth.
  std::vector<double> counts;

  /// Per column: the factor that restores the units in which noise could be common to all.
  /// Leave it empty to choose by extended BIC alone.
  std::vector<double> units;

  Index max_neighbours = 64;
};

struct Selection {
  /// Whether a noise floor was found, or why not. Without one, the best predictors are chosen.
  enum class Status : std::uint8_t {
    kNoiseFloor,
    kNotSought,         ///< The problem has no units.
    kNoTightRelations,  ///< The best predictors leave most of each player unexplained.
    kLevelsDisagree,    ///< No one variance fits most of the players.
  };

  SparseRows weights;           ///< Refitted without shrinkage, in the units of the samples.
  std::optional<double> noise;  ///< The common noise floor, if there is one, in restored units.

  /// Per player, with a noise floor: the standard error of its row of W in restored units, or NaN
  /// if no neighbourhood brings it down to the floor.
  std::vector<double> row_error;

  Status status = Status::kNotSought;
};

/// Takes candidates from each player's lasso path and chooses among them; see docs/method.md.
Selection select(const SelectionProblem& problem, const Resources& resources = {});

}  // namespace nashgraph
