"""Decide whether tight relations are measurement noise, or only strong responses to shocks."""

from dataclasses import replace

import numpy as np

from .._base import settings
from .._base.arguments import Ints, Mask
from .columns import Columns
from .description import length_of_relations
from .drafts import drafts
from .method import Estimate
from .scope import Scope
from .selection import Selection
from .shock_count import Suspects, find_shocks, link_prices
from .sources import Terms

_EXACT = 1e-6  # Of a series' variance: less noise is round-off.
_MOST_PLAYERS = 64  # On whom the two models are compared.


def find_relations(columns: Columns, scope: Scope) -> Estimate:
    """Return the measured relations or, with no `noise_model`, why there are none."""
    return contested(Selection(scope, "if measured").estimate(columns), columns, scope)


def relations_instead(
    suspects: Suspects, columns: Columns, scope: Scope, shocks_compete: bool = True
) -> Estimate | None:
    """Return any relations that stand in the place of clear common shocks.

    Under measurement noise, players' true actions look like hidden shocks, and the reverse. The
    relations stand if they are nearly exact, or if removing the shocks would not shorten them.
    """
    if (shocks := suspects.clear) is None or suspects.probes is None:
        return None
    # A few shocks that explain some of nearly every series, and all of few, are no sparse game.
    low, middle = np.quantile(shocks.shares[shocks.shares > 0], [settings.SLIGHT, 1 / 2])
    few = columns.n_players > settings.FEW * len(shocks.scores)
    if few and low > settings.SLIGHT and middle < 1 - settings.SLIGHT:
        return None
    found = Selection(scope, "if measured").estimate(columns)
    found = contested(found, columns, scope, few) if shocks_compete else found
    if found.noise_model is None or found.noise_variances is None:
        return None
    sources = np.bincount(found.terms.targets, minlength=columns.n_players)[suspects.probes].mean()
    exact = np.quantile(found.noise_variances, settings.MANY) < settings.NEARLY_EXACT
    return found if sources < suspects.neighbours or exact else None


def contested(found: Estimate, columns: Columns, scope: Scope, suspect: bool = False) -> Estimate:
    """Relations stand if they describe some of the players more briefly than shocks do. That is
    taken for granted if they fit, unless they are `suspect`."""
    if found.noise_model != "measurement" or found.noise_variances is None:
        return found
    if np.median(found.noise_variances) < _EXACT:
        return found
    players, complete = _related(found.terms, columns)
    some, noise = columns.of_players(players), found.noise_variances.reshape(columns.n_players, -1)
    some = some if complete.all() else some.subset(np.flatnonzero(complete))
    length, fits = length_of_relations(some, found.terms.among(players), noise[players].ravel())
    if fits and not suspect:
        return found
    # The search may have got a relation or two wrong, which is no fault of the model.
    length -= len(players) / 2 * link_prices(np.median(some.counts), len(players), some.n_actions)
    scope = Scope(limits=scope.limits)
    if length < drafts(some, scope, find_shocks(some, scope).possible, ())[0].description.length:
        return found
    return replace(found, noise_model=None, status="shocks fit better")


def _related(terms: Terms, columns: Columns) -> tuple[Ints, Mask]:
    """Gather whole relations, the best-supported first, each beside those before it if one is.

    Gaps blur tight relations, so also mark the rows that have all of those players. The gathering
    ends while there are still some of those rows for each series.
    """
    (n, k), seen = (columns.n_players, columns.n_actions), columns.series.seen
    seen = (seen | ~seen.any(axis=1, keepdims=True)).reshape(n, k, -1)
    chosen, complete = np.zeros(n, bool), np.ones(seen.shape[2], bool)
    left = terms.keep(np.argsort(-terms.evidence, kind="stable"))
    while len(left.targets) and chosen.sum() * (k + 1) < 2 * _MOST_PLAYERS:
        target = left.targets[np.argmax(chosen[left.sources] | chosen[left.targets])]
        members = np.append(left.sources[left.targets == target], target)
        fewer = complete & seen[members].all(axis=(0, 1))
        if (
            chosen.any()
            and settings.MANY * min(fewer.sum(), columns.counts.max()) < chosen.sum() * k
        ):
            break
        chosen[members], complete, left = True, fewer, left.keep(left.targets != target)
    return np.flatnonzero(chosen), complete
