#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "nashgraph/lags.hpp"
#include "nashgraph/resources.hpp"
#include "nashgraph/samples.hpp"
#include "nashgraph/sparse_rows.hpp"

namespace nashgraph {

/// Where the noise is taken to come from; see docs/method.md.
enum class NoiseModel : std::uint8_t {
  kAutomatic,    ///< Measurement if the data bear it out, and otherwise shocks.
  kMeasurement,  ///< x = W x holds exactly, and each series is seen with noise of its own.
  kShocks,       ///< x = W x + u, with shocks u that are independent across players.
  kShocksDraft,  ///< The one network that the search under shocks ends at, without its doubts.
  kIfMeasured,   ///< Measurement if the data bear it out, and otherwise as kNone.
  kNone,         ///< No model: each player's best predictors.
};

/// The players from whom one player's neighbours are chosen.
struct Candidates {
  std::vector<Player>
      players;             ///< Itself, its known neighbours, its best predictors, and the rest.
  Index n_fixed = 1;       ///< Itself and its known neighbours.
  Index n_predictors = 0;  ///< Besides those.
  bool capped = false;     ///< Whether the limit on candidates kept out some that it needed.
};

/// What a source stands for: a player's actions or one of its own controls, now or earlier.
struct Origin {
  Player owner = 0;
  Index block = 0;  ///< Its k series in the History. For a player's actions, this is the player.
  Index delay = 0;

  [[nodiscard]] bool is_action() const { return block == owner; }
};

/// The series from which the samples were whitened, in the same units. With them, each player's
/// inertia and the memory of its shocks are estimated together with the links.
struct History {
  /// Blocks of k series without gaps: the players, their own controls, and then shared controls.
  TimeSeries series;
  Index n_shared = 0;  ///< The blocks of shared controls.

  /// The terms of a memory: no lag, one lag, and then any whose weights add up to 0.
  SparseRows filters;

  const double* weights = nullptr;     ///< Per period.
  const double* covariates = nullptr;  ///< Row-major (covariates, periods): held fixed throughout.

  /// Per covariate: the variance that it lacks, if it is only the best guess at a hidden series.
  std::vector<double> doubts;

  std::vector<std::uint8_t> wanders;  ///< Per player: whether all of its levels do.
  std::vector<std::uint8_t> sparse;   ///< Per player: whether it is observed only now and then.

  /// The players' series after whitening, with NaN where `series` holds only a guess, and the
  /// memory that whitened each. Null if there were no gaps.
  const double* surprises = nullptr;
  SparseRows memory;
};

/// Centred, standardised samples whose neighbourhoods are to be chosen without an alpha.
struct SelectionProblem {
  Samples samples;
  SparseRows factors;     ///< As in Problem, with known and forbidden edges only.
  SparseRows candidates;  ///< As in Problem.

  /// Per column: how many independent observations it is worth.
  std::vector<double> counts;

  /// Per column: the factor that restores the units in which noise could be common to all.
  /// If it is empty, those are the samples' own units.
  std::vector<double> units;

  Index max_neighbours = 0;  ///< The most candidates for one player. 0 means as many as it needs.
  NoiseModel model = NoiseModel::kAutomatic;

  /// This many players, at the end, are only ever sources, as earlier actions and controls are.
  Index n_outside = 0;

  /// With NoiseModel::kNone, the players to choose for, in rising order. Empty means everyone.
  std::vector<Player> targets;

  /// Row-major (columns, samples): 0 marks a gap, where the sample must be 0. Null without gaps.
  const std::uint8_t* seen = nullptr;

  /// If given, per player: what gather_candidates() found for this problem, in all of its shards.
  std::vector<Candidates> gathered = {};

  /// Per outside player. If it is empty, each of them stands for itself.
  std::vector<Origin> origins = {};
  std::optional<History> history = {};

  /// With NoiseModel::kShocksDraft: the search gives up once it has more links. 0 means no limit.
  Index most_links = 0;

  [[nodiscard]] Index n_inside() const { return samples.n_players - n_outside; }
  [[nodiscard]] Origin origin(Player source) const {
    return source < n_inside() || origins.empty() ? Origin{source, source, 0}
                                                  : origins[source - n_inside()];
  }
};

enum class Direction : std::uint8_t { kOneWay, kMutual, kUndetermined };

struct Selection {
  /// Why measurement noise was claimed, or why not.
  enum class Status : std::uint8_t {
    kTightRelations,   ///< Claimed: relations are tight, and their residuals behave as noise.
    kOneLevel,         ///< Claimed: relations are loose, but shared noise of one level fits them.
    kImposed,          ///< The problem named the model.
    kLooseRelations,   ///< The best predictors leave too much of each player unexplained.
    kResidualsSpread,  ///< Residuals reach other players, as shocks do and noise does not.
    kExactSources,     ///< The players that several relations share carry no noise.
    kMerePairs,  ///< The relations fit, but are mostly pairs, which mutual responses fit as well.
  };

  SparseRows weights;  ///< Refitted without shrinkage, in the units of the samples.
  NoiseModel model = NoiseModel::kNone;
  Status status = Status::kImposed;

  /// Per column: the variance of its measurement noise, its shock or its residual.
  std::vector<double> noise_variances;
  std::optional<double> noise;  ///< The size of measurement noise, if one fits all, in `units`.

  /// Per edge: a robust Wald statistic, which is chi-squared for a block of zeros; the k x k
  /// covariance of the estimates on the block's diagonal; and what is known of its direction.
  std::vector<double> evidence;
  std::vector<double> covariances;
  std::vector<Direction> directions;

  /// Per edge: the chance that its players are linked at all. Those below a
  /// half are no part of the game, and their weights are what they would be if they were.
  std::vector<double> probabilities;

  /// Per edge, k x k each. The first is the spread that doubt about the link's direction and timing
  /// adds to the weights. The second is how far the long run moves with one error of inertia.
  std::vector<double> sways;
  std::vector<double> with_inertia;

  /// Per player, given a History: the k x k response to its own last actions, the k standard errors
  /// of that block's diagonal, and whether its shocks never fade.
  std::vector<double> inertia;
  std::vector<double> inertia_errors;
  std::vector<std::uint8_t> wanders;

  std::vector<Player> capped;  ///< Those who needed more candidates than `max_neighbours`.
};

/// Gathers candidates for each player and chooses among them; see docs/method.md.
Selection select(const SelectionProblem& problem, const Resources& resources = {});

/// The first step of select(), for one of `n_shards` equal runs of the players. The rest get none.
std::vector<Candidates> gather_candidates(const SelectionProblem& problem, Index shard,
                                          Index n_shards, const Resources& resources = {});

}  // namespace nashgraph
