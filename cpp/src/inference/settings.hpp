#pragma once

// Every statistical setting of the core, with its reason. Limits on work and allowances for
// round-off stand beside the code that they serve.

namespace nashgraph {

// ---- What counts as evidence

/// False relations per player in an empty game, times the root of the observations. Longer panels
/// can afford a stricter level, which makes the choice of links consistent.
constexpr double kFalseLinks = 0.15;

/// The chance that noise alone admits a part of the model that is no link: a shape of the shocks,
/// or shocks that fade among series that wander.
constexpr double kLevel = 1e-3;

/// The prices of edges are derived for large games and long panels. Smaller ones are held to the
/// standard of this many players, and of this many observations.
constexpr double kFewPlayers = 20;
constexpr double kShortPanel = 200;

/// Evidence must come from more rows than this, since so few can agree by coincidence.
constexpr double kHandful = 5;

/// A regression needs this many rows for each column to say more than its own noise.
constexpr double kRowsPerColumn = 4;

/// Where most rows are complete, leaving out the rest costs less than filling their gaps.
constexpr double kMost = 0.75;

// ---- Measurement noise

/// How tight relations must be, as the median least eigenvalue of the correlations of a player and
/// its predictors. The first is a pair with a correlation of 0.85. If most relations are pairs,
/// which mutual responses fit just as well, they must meet the second. The third is a correlation
/// of 0.4, which is too loose to tell from shocks in any case.
constexpr double kTight = 1.0 / 6;
constexpr double kTightPairs = 0.05;
constexpr double kLoosest = 0.6;

/// PooledNoise::sharing is 1 under measurement noise, and 0 if the sources are exact. Loose
/// relations must be nearer to the first. Tight ones may fall lower from a poor first guess.
constexpr double kClearSharing = 0.5;
constexpr double kLeastSharing = 0.2;

/// The share of relations that one level of noise must fit: all but those that chance rejects.
constexpr double kNearlyAll = 0.92;

/// The level of the many tests that could reject a true relation.
constexpr double kRelationLevel = 1e-4;

/// The relative standard error of a noise variance that is a first guess, that was estimated from
/// the column's own relations, and that all columns share.
constexpr double kGuessedNoise = 0.6;
constexpr double kEstimatedNoise = 0.15;
constexpr double kSharedNoise = 0.05;

/// The most of a column's variance that is taken for noise: at first, since a player that seems
/// unrelated may be all signal, and during the search, since any relation would fit pure noise.
constexpr double kMostGuessed = 0.2;
constexpr double kMostSearched = 0.5;

/// The share of a relation's noise that one member brings, if it has three.
constexpr double kTypicalShare = 1.0 / 3;

/// The share of a residual's variance that errors in the noise may leave to the signal.
constexpr double kLeak = 0.02;

/// Residuals below this share of the assumed noise say only that the data are nearly exact.
constexpr double kLeastRatio = 0.25;

// ---- Private shocks

/// Running a cycle backwards, with the inverse weights, can fit nearly as well as the truth. The
/// reading in which changes die out sooner is taken to be the likelier. At this price per action, a
/// loop must keep nine tenths of a change to cost as much as three links.
constexpr double kLoopPrice = 15;

/// Gaps bias pairwise correlations. They are shrunk by this much per action, over the root of the
/// observations, so that the bias fades as fast as sampling error does.
constexpr double kCautionPerAction = 8;

/// Misfit never shortens a panel below this many observations per action, at which a link that is
/// worth reporting pays its price.
constexpr double kTrustedLength = 400;

/// Below this many observations, a second weight for a link finds only noise.
constexpr double kLongPanel = 600;

/// The chance of any other reading up to which a link is called one-way or mutual.
constexpr double kDoubt = 0.1;

/// Before any link is seen, one is expected to explain this much of a shock, as a correlation, and
/// the two weights of a mutual link to differ from their mean by this share of it.
constexpr double kTypicalLink = 0.3;

/// The share of a link's evidence by which a slightly wrong model can favour one of its directions.
constexpr double kMissed = 0.002;

// ---- Memory and inertia

/// A player that adjusts more slowly than this shows no long run within any usual panel.
constexpr double kMostInertia = 0.95;

/// The prior standard deviation of an inertia or of a weight of memory, which lie within 1 of 0.
constexpr double kPriorSpread = 0.5;

}  // namespace nashgraph
