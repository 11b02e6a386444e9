#include "shocks/overdispersion.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace nashgraph {
namespace {

constexpr Index kEnoughLinks = 200;
constexpr Index kMostPerLink = 8;  // So that the followers of one hub are not the whole sample.

/// The median of the couple's chi-squared statistic under chance, after Wilson and Hilferty.
double typical(const Couple& couple) {
  const auto degrees = static_cast<double>(couple.degrees);
  return degrees * std::pow(1 - 2 / (9 * degrees), 3);
}

/// Links evenly spaced from the strongest to the weakest.
std::vector<const Link*> sample_of_links(const Chain& chain) {
  std::vector<const Link*> all;
  for (const Link& link : chain.links().all()) {
    if (link.linked() && link.inside) all.push_back(&link);
  }
  std::vector<const Link*> sample(std::min(length(all), kEnoughLinks));
  for (Index i = 0; i < length(sample); ++i) sample[i] = all[i * length(all) / length(sample)];
  return sample;
}

std::vector<Couple> two_links_apart(Chain& chain, const std::vector<const Link*>& sample) {
  std::vector<std::vector<Player>> around(chain.data().problem.n_inside());
  for (const Link& link : chain.links().all()) {
    for (int side = 0; side < 2 && link.linked() && link.inside; ++side)
      around[link.sides[side]].push_back(link.sides[1 - side]);
  }
  std::vector<Couple> couples;
  std::set<std::pair<Player, Player>> listed;
  for (const Link* link : sample) {
    for (const Player first : link->sides) {
      const std::vector<Player>& beyond = around[link->other_than(first)];
      for (Index j = 0; j < std::min(length(beyond), kMostPerLink); ++j) {
        const Player second = beyond[j];
        if (second == first || std::count(around[first].begin(), around[first].end(), second) > 0)
          continue;
        if (listed.insert(std::minmax(first, second)).second)
          couples.push_back(chain.couple(first, second));
      }
    }
  }
  return couples;
}

/// One standard error below the median, so that a few values do not show misfit by chance.
double cautious_median(std::vector<double>& values, double least) {
  const auto size = static_cast<double>(values.size());
  const auto place = static_cast<Index>((size - std::sqrt(size)) / 2);
  if (place < 1) return least;
  std::nth_element(values.begin(), values.begin() + place, values.end());
  return std::max(least, values[place]);
}

}  // namespace

double overdispersion(Chain& chain) {
  const std::vector<const Link*> sample = sample_of_links(chain);
  const std::vector<Couple> couples = two_links_apart(chain, sample);
  std::vector<double> ratios(couples.size());
  chain.data().team.for_each(length(couples), [&](Index index) {
    const double ratio = chain.leftover(couples[index]) / typical(couples[index]);
    ratios[index] = std::isfinite(ratio) ? ratio : 1;
  });
  return cautious_median(ratios, 1);
}

double dependence(const Chain& chain) {
  const std::vector<const Link*> sample = sample_of_links(chain);
  std::vector<double> correlations(sample.size());
  chain.data().team.for_each_with(length(sample), [&] {
    return [&, reader = Tails::Reader(chain.tails())](Index index) mutable {
      const auto [first, second] = sample[index]->sides;
      correlations[index] = reader.size_correlation(
          {first, second}, {chain.network().row(first), chain.network().row(second)});
    };
  });
  return cautious_median(correlations, 0);
}

}  // namespace nashgraph
