#pragma once

#include "shocks/chain.hpp"

namespace nashgraph {

/// Frees the chain from local optima, which on long panels no single move can leave.
///
/// A wrong direction is covered for by extra links, which close triangles or sit among links of
/// another kind. A *kick* forces such a link into another state, or takes the weaker side out of
/// each triangle on it, lets the links around it answer greedily, and is undone unless the whole
/// score has fallen.
void kick_out_of_local_optima(Chain& chain);

}  // namespace nashgraph
