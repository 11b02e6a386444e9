"""Choose between common shocks and links by how briefly each describes the surprises.

A shock and a cluster of links explain the same correlations. So a network is drafted with the
shocks taken out, and another with them left in. The loadings are then fitted to what the better
network leaves, since those fitted to the actions absorb real links.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._base import settings
from .columns import Columns
from .common_shocks import CommonShocks
from .delays import find_delays
from .description import Description, described_by_shocks
from .responses import Responses
from .scope import Scope
from .selection import Selection
from .shock_count import link_prices
from .sources import Terms, couples_of

_MOST_REDRAFTS = 3


class Draft(NamedTuple):
    terms: Terms
    description: Description

    @property
    def n_common(self) -> int:
        return 0 if self.description.shocks is None else len(self.description.shocks.scores)

    @property
    def allowance(self) -> int:
        """Its links, and as many more as would have the weights of its loadings."""
        terms, shocks = self.terms, self.description.shocks
        n_linked = len(np.unique(terms.couples[terms.sources != terms.targets]))
        return n_linked + (
            0 if shocks is None else shocks.loadings.size // terms.weights.shape[1] ** 2
        )

    def chance(self, best: Draft) -> float:
        """Return the chance that this draft is right about a link on which the best one differs.

        Both may be wrong in part, so each such link has only its part of the difference in length.
        """
        from scipy.special import expit

        disputed = max(len(np.setxor1d(self.terms.couples, best.terms.couples)), 1)
        return min(expit((_length(best) - _length(self)) / (2 * disputed)), np.nextafter(1 / 2, 0))


def drafts(
    columns: Columns, scope: Scope, suspects: Sequence[CommonShocks], delays: tuple[int, ...] | None
) -> list[Draft]:
    """Return some, the best first. Unless `delays` are given, they are sought."""
    most = max((len(shocks.scores) for shocks in suspects), default=0)
    found = [_draft(columns, scope, own, most, delays) for own in suspects]
    limit = min((draft.allowance for draft in found if draft.n_common), default=0)
    found = _ranked([*found, _draft(columns, scope, None, most, delays, limit)])
    price = link_prices(np.median(columns.counts), columns.n_players, columns.n_actions)
    for _ in range(_MOST_REDRAFTS):
        if (best := found[0]).description.shocks is None:
            break
        found = _ranked([*found, _draft(columns, scope, best.description.shocks, most, delays)])
        if _length(best) - _length(found[0]) < columns.n_players / settings.FEW * price:
            break
    return found


def _ranked(found: list[Draft]) -> list[Draft]:
    """Enough links imitate any shock, and mend whatever else the model lacks. So links may stand in
    for a shock only if they take no more weights than it does."""

    def plain(draft: Draft) -> bool:
        return all(
            draft.allowance <= other.allowance for other in found if other.n_common > draft.n_common
        )

    return sorted(filter(plain, found), key=_length)


def _draft(
    columns: Columns,
    scope: Scope,
    shocks: CommonShocks | None,
    most: int,
    delays: tuple[int, ...] | None,
    most_links: int = 0,
) -> Draft:
    """Search with some shocks taken out, and then fit up to `most` of them afresh."""
    whole, freed, echoes = columns, columns, None if shocks is None else shocks.echoes
    if shocks is not None:
        whole, freed = (columns.of_players(np.arange(columns.n_players)) for _ in range(2))
        shocks.remove(freed.series)
    own = find_delays(freed, None, scope) if delays is None else delays
    terms = Selection(scope, "draft", own, most_links=most_links).estimate(freed).terms
    if echoes is None:
        return Draft(terms, described_by_shocks(whole, freed, terms, most))
    echoes.remove(whole.series)
    length, refitted = described_by_shocks(whole, freed, terms, most)
    length += 2 * echoes.slopes.size  # Akaike's price, since they mostly repeat the loadings.
    return Draft(
        terms, Description(length, replace(refitted, echoes=echoes) if refitted else shocks)
    )


def _length(draft: Draft) -> float:
    return draft.description.length


def with_the_rival(responses: Responses, best: Draft, rival: Draft, scope: Scope) -> Responses:
    """Make the links that a rival lacks less sure, and add those that only it has as doubtful."""
    terms, doubtful, chance = responses.terms, responses.doubtful, rival.chance(best)
    if chance < settings.REPORTED:
        return responses
    lacked = ~np.isin(terms.couples, rival.terms.couples)
    if scope.factors is not None:
        known = scope.factors.keep(scope.factors.values == 0)
        lacked &= ~np.isin(terms.couples, couples_of(known.columns, known.targets))
    lowered = np.maximum(terms.probabilities * (1 - chance * lacked), 1 / 2)
    added = rival.terms.keep(
        ~np.isin(rival.terms.couples, terms.couples) & (rival.terms.sources != rival.terms.targets)
    )
    added = added._replace(probabilities=np.full(len(added.targets), chance))
    likelier = doubtful.couples[doubtful.probabilities > chance]
    added = added.keep(~np.isin(added.couples, likelier))
    doubtful = doubtful.keep(~np.isin(doubtful.couples, added.couples)).joined(added)
    return responses._replace(terms=terms._replace(probabilities=lowered), doubtful=doubtful)
