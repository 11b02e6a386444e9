#pragma once

#include "shocks/chain.hpp"

namespace nashgraph {

/// Puts each link in its most visited state, and says what is known of its direction.
///
/// A link is one-way if the chain nearly always had it so and no cheap run of reversals turns it,
/// and mutual if both one-way readings fit clearly worse. Any other is undetermined, and is tied.
void decide_directions(Chain& chain);

}  // namespace nashgraph
