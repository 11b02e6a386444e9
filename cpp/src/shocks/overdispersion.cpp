#include "shocks/overdispersion.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "inference/levels.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr Index kEnoughLinks = 200;
constexpr Index kEnoughStrangers = 600;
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

/// Couples that are not linked, spread evenly over the players in the order of their links.
std::vector<Couple> strangers(Chain& chain) {
  std::vector<Player> players;
  std::set<Player> listed;
  for (const Link& link : chain.links().all()) {
    for (const Player player : link.sides) {
      if (link.inside && listed.insert(player).second) players.push_back(player);
    }
  }
  std::vector<Couple> couples;
  const Index n = length(players);
  const Index step = std::max<Index>(n / kEnoughStrangers, 1);
  for (Index apart = (n - 1) / 2; apart > 0 && length(couples) < kEnoughStrangers; --apart) {
    for (Index place = 0; place < n; place += step) {
      const Player other = players[(place + apart) % n];
      const Index index = chain.links().between(players[place], other);
      if (index < 0 || !chain.links()[index].linked())
        couples.push_back(chain.couple(players[place], other));
    }
  }
  return couples;
}

std::vector<double> excesses(Chain& chain, const std::vector<Couple>& couples) {
  std::vector<double> ratios(couples.size());
  chain.data().team.for_each(length(couples), [&](Index index) {
    const double ratio = chain.leftover(couples[index]) / typical(couples[index]);
    ratios[index] = std::isfinite(ratio) ? ratio : 1;
  });
  return ratios;
}

}  // namespace

double overdispersion(Chain& chain) {
  std::vector<double> ratios = excesses(chain, two_links_apart(chain, sample_of_links(chain)));
  return cautious_median(ratios, 1);
}

double overcounting(Chain& chain) {
  const std::vector<Couple> couples = strangers(chain);
  const std::vector<double> ratios = excesses(chain, couples);
  // The mean is known better than the median. It is drawn to 1 as if by a few couples without
  // excess.
  double statistics = kFewPlayers;
  double degrees = kFewPlayers;
  for (Index index = 0; index < length(couples); ++index) {
    const auto own = static_cast<double>(couples[index].degrees);
    statistics += std::min(ratios[index] * typical(couples[index]), chi_squared_bound(own, kLevel));
    degrees += own;
  }
  return std::max(statistics / degrees, 1.0);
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
