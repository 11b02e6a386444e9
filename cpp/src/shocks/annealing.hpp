#pragma once

#include <memory>
#include <vector>

#include "shocks/chain.hpp"

namespace nashgraph {

/// Searches the whitened series for a good network, and returns the chain that stands at it.
///
/// A chain starts as if the panel were short, which lets directions settle among the strong links
/// before weak links can cover for wrong ones. The panel's length is then doubled until it is
/// whole, or as long as the model's misfit allows.
std::unique_ptr<Chain> best_chain(const Observations& data, const EdgeRules& rules,
                                  const std::vector<Pool>& pools);

}  // namespace nashgraph
