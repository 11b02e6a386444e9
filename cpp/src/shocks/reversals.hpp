#pragma once

#include "shocks/tally.hpp"

namespace nashgraph {

/// Takes back the certainty of arrows that can be reversed together at little cost.
///
/// Reversing one link can make its neighbour's reversal free in turn, as along a chain of players,
/// and a ring fits as well backwards. A sampler that moves one link at a time never walks so far.
void allow_for_reversals(Chain& chain, Tally& tally);

}  // namespace nashgraph
