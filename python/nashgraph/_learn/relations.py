"""Decide whether tight relations are measurement noise, or only strong responses to shocks."""

from dataclasses import replace

import numpy as np

from .._base import settings
from .._base.arguments import Ints
from .columns import Columns
from .description import length_of_relations
from .drafts import drafts
from .method import Estimate
from .scope import Scope
from .selection import Selection
from .shock_count import Suspects, find_shocks
from .sources import Terms

_MOST_PLAYERS = 64  # On whom the two models are compared.


def find_relations(columns: Columns, scope: Scope) -> Estimate:
    """Return the relations under measurement noise or, with no `noise_model`, why there are none."""
    return contested(Selection(scope, "if measured").estimate(columns), columns, scope)


def relations_instead(suspects: Suspects, columns: Columns, scope: Scope) -> Estimate | None:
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
    found = contested(Selection(scope, "if measured").estimate(columns), columns, scope, few)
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
    players = _related(found.terms, columns.n_players, _MOST_PLAYERS * 2 // (columns.n_actions + 1))
    some, noise = columns.of_players(players), found.noise_variances.reshape(columns.n_players, -1)
    length, fits = length_of_relations(some, found.terms.among(players), noise[players].ravel())
    if fits and not suspect:
        return found
    scope = Scope(limits=scope.limits)
    if length < drafts(some, scope, find_shocks(some, scope).possible, ())[0].description.length:
        return found
    return replace(found, noise_model=None, status="shocks fit better")


def _related(terms: Terms, n_players: int, most: int) -> Ints:
    """Gather whole relations, the best-supported first, each beside those before it if one is."""
    chosen, left = np.zeros(n_players, bool), terms.keep(np.argsort(-terms.evidence, kind="stable"))
    while len(left.targets) and chosen.sum() < most:
        target = left.targets[np.argmax(chosen[left.sources] | chosen[left.targets])]
        chosen[np.append(left.sources[left.targets == target], target)] = True
        left = left.keep(left.targets != target)
    return np.flatnonzero(chosen)
