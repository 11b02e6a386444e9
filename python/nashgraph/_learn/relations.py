"""Decide whether tight relations are measurement noise, or only strong responses to shocks."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._base.arguments import Ints
from .columns import Columns
from .description import length_of_relations, length_of_shocks
from .method import Estimate
from .scope import Scope
from .selection import Selection
from .sources import Terms

_MOST_PLAYERS = 64  # On whom the two models are compared.


def find_relations(columns: Columns, scope: Scope) -> Estimate:
    """Return the relations under measurement noise or, with no `noise_model`, why there are none."""
    return contested(Selection(scope, "if measured").estimate(columns), columns, scope)


def contested(found: Estimate, columns: Columns, scope: Scope) -> Estimate:
    """Relations stand if they fit, or at least describe some of the players better than shocks."""
    if found.noise_model != "measurement" or found.noise_variances is None:
        return found
    players = _related(found.terms, columns.n_players, _MOST_PLAYERS * 2 // (columns.n_actions + 1))
    some, noise = columns.of_players(players), found.noise_variances.reshape(columns.n_players, -1)
    length, fits = length_of_relations(some, found.terms.among(players), noise[players].ravel())
    if fits:
        return found
    links = Selection(Scope(limits=scope.limits), "shocks").estimate(some).terms
    if length < length_of_shocks(some, links):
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
