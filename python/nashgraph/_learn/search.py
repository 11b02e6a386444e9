"""Search the surprises of a panel for its edges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .delays import find_delays
from .description import MOST_SERIES, length_of_shocks
from .history import history
from .lasso import Lasso, cross_validated
from .method import Estimate
from .options import Options
from .relations import contested, find_relations
from .selection import Selection
from .shock_count import find_shocks, fixed_shocks
from .whitening import Whitened


class Found(NamedTuple):
    """Edges, and the surprises that they were found in."""

    whitened: Whitened
    estimate: Estimate

    def length(self, whole: Whitened) -> float:
        """Return how briefly they describe the surprises from which no common shock was taken."""
        terms = self.estimate.terms
        terms = terms._replace(
            weights=terms.weights * terms.ratios(self.whitened.units / whole.units)
        )
        return length_of_shocks(whole.columns, terms, self.whitened.loadings.shape[1])


@dataclass(frozen=True)
class Search:
    options: Options
    whiten: Callable[[bool], Whitened]  # Under one filter for all series, or under each one's own.

    def run(self) -> Found:
        options = self.options
        whitened = self.whiten(options.noise_model == "measurement")
        if options.alpha != "auto" or options.noise_model == "measurement":
            return self._without_shocks_model(self._common(whitened)[0])
        if options.noise_model == "shocks":
            return self._shocks(whitened, "imposed")
        filters = whitened.dynamics.system.memory.dense()[whitened.scale > 0]
        if (filters == filters[:1]).all():
            return self._shocks(whitened, None)
        # Only one filter for all series keeps exact relations, so they are sought under that.
        shared, relations = self._common(self.whiten(True))
        relations = (
            contested(relations, shared.columns, options.scope)
            if relations
            else self._relations(shared)
        )
        return (
            Found(shared, relations)
            if relations.noise_model
            else self._shocks(whitened, relations.status)
        )

    @property
    def _progress(self) -> bool:
        return self.options.progress and not self.options.n_resamples

    def _common(
        self, whitened: Whitened, may_be_measured: bool = True
    ) -> tuple[Whitened, Estimate | None]:
        """Take out any common shocks. Return the relations too, if they ruled those out."""
        options, relations = self.options, None
        if options.common_shocks is None:
            shocks, relations = find_shocks(whitened.columns, options.scope, may_be_measured)
        else:
            shocks = fixed_shocks(whitened.columns, options.common_shocks)
        return whitened if shocks is None else whitened.without(shocks), relations

    def _without_shocks_model(self, whitened: Whitened) -> Found:
        options, scope, columns = self.options, self.options.scope, whitened.columns
        method: Lasso | Selection
        if options.alpha == "cv":
            method = cross_validated(scope, columns, options.cv)
        elif isinstance(options.alpha, str):
            method = Selection(scope, "none" if options.alpha == "ebic" else "measurement")
        else:
            method = Lasso(scope, np.full(columns.n_players, float(options.alpha)))
        return Found(whitened, method.estimate(columns, self._progress))

    def _relations(self, whitened: Whitened) -> Estimate:
        """Return the relations under measurement noise, or else why there are none."""
        return find_relations(whitened.columns, self.options.scope)

    def _shocks(self, whitened: Whitened, status: str | None) -> Found:
        """Find links under private shocks. Without a `status`, measurement noise may still win.

        A dense or delayed game can pass for a common shock. So where that is affordable, the search
        is run with the shocks left in too, and stands if it links no more pairs and fits better.
        """
        dense = self.options.common_shocks is None and len(whitened.scale) <= MOST_SERIES
        whole = whitened.copy() if dense and not whitened.has_own_controls else None
        whitened, relations = self._common(whitened, status is None)
        if relations is not None:
            if (
                relations := contested(relations, whitened.columns, self.options.scope)
            ).noise_model:
                return Found(whitened, relations)
            return self._shocks(whitened, relations.status)
        found = self._links(whitened, status)
        if whole is None or whitened.common is None or found.estimate.noise_model != "shocks":
            return found
        rival = self._links(whole, found.estimate.status)
        if rival.estimate.terms.n_linked > found.estimate.terms.n_linked:
            return found
        return min(found, rival, key=lambda own: own.length(whole))

    def _links(self, whitened: Whitened, status: str | None) -> Found:
        scope, delays, controls = self.options.scope, self.options.delays, None
        if delays is None and not whitened.has_own_controls:
            delays = find_delays(whitened.columns, None, scope)
        # Relations hold within a period, but noise on persistent series can pass for a delay.
        if status is None and (delays or whitened.has_own_controls):
            if (relations := self._relations(whitened)).noise_model:
                return Found(whitened, relations)
            status = relations.status
        if whitened.has_own_controls:
            whitened, controls = whitened.with_own_controls()
        columns = whitened.columns
        if delays is None:
            delays = find_delays(columns, controls, scope)
        method = Selection(scope, "auto" if status is None else "shocks", delays, controls)
        unfiltered = history(whitened, controls, delays, scope.limits)
        estimate = method.among(columns, None, unfiltered, self._progress)
        if (estimate := contested(estimate, columns, scope)).noise_model is None:
            return self._links(whitened, estimate.status)
        return Found(whitened, replace(estimate, status=status or estimate.status))
