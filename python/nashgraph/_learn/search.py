"""Search the surprises of a panel for its edges."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._base import settings
from .columns import Columns
from .delays import find_delays
from .description import MOST_SERIES
from .drafts import drafts, with_the_rival
from .history import history
from .lasso import Lasso, cross_validated
from .method import Estimate
from .options import Options
from .relations import contested, find_relations, relations_instead
from .selection import Selection
from .shock_count import Suspects, find_shocks, fixed_shocks
from .whitening import Whitened


class Found(NamedTuple):
    """Edges, and the surprises that they were found in."""

    whitened: Whitened
    estimate: Estimate
    other_reading: int | None = None  # Its number of common shocks, if it has some chance.


@dataclass(frozen=True)
class Search:
    options: Options
    whiten: Callable[[bool], Whitened]  # Under one filter for all series, or under each one's own.

    def run(self) -> Found:
        options = self.options
        whitened = self.whiten(options.noise_model == "measurement")
        if options.alpha != "auto" or options.noise_model == "measurement":
            return self._without_shocks_model(self._freed(whitened)[0])
        if options.noise_model == "shocks":
            return self._shocks(whitened, "imposed")
        filters = whitened.dynamics.system.memory.dense()[whitened.scale > 0]
        if (filters == filters[:1]).all():
            return self._shocks(whitened, None)
        # Only one filter for all series keeps exact relations, so they are sought under that.
        shared, relations = self._freed(self.whiten(True))
        relations = relations or find_relations(shared.columns, options.scope)
        if relations.noise_model:
            return Found(shared, relations)
        return self._shocks(whitened, relations.status)

    @property
    def _progress(self) -> bool:
        return self.options.progress and not self.options.n_resamples

    def _suspects(self, columns: Columns) -> Suspects:
        if (count := self.options.common_shocks) is None:
            return find_shocks(columns, self.options.scope)
        return Suspects(fixed_shocks(columns, count))

    def _freed(self, whitened: Whitened) -> tuple[Whitened, Estimate | None]:
        """Take out any clear common shocks, or else return the relations that rule them out."""
        suspects = self._suspects(whitened.columns)
        automatic = self.options.alpha == self.options.noise_model == "auto"
        relations = relations_instead(suspects, whitened.columns, self.options.scope, automatic)
        return whitened.without(None if relations else suspects.clear), relations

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

    def _shocks(self, whitened: Whitened, status: str | None) -> Found:
        """Find links under private shocks. Without a `status`, measurement noise may still win."""
        columns, scope = whitened.columns, self.options.scope
        suspects = self._suspects(columns)
        if status is None and (relations := relations_instead(suspects, columns, scope)):
            return Found(whitened, relations)
        if self.options.in_time_order:
            suspects = suspects.with_echoes(columns)
        if not suspects.possible or len(whitened.scale) > MOST_SERIES:
            return self._links(whitened.without(suspects.clear), status)
        if status is None:
            freed = whitened.copy().without(suspects.clear)
            if (relations := find_relations(freed.columns, scope)).noise_model:
                return Found(freed, relations)
            status = relations.status
        best, *others = drafts(columns, scope, suspects.possible, self.options.delays)
        found = self._links(whitened.without(best.description.shocks), status)
        rival = next((own for own in others if own.n_common != best.n_common), None)
        if rival is None:
            return found
        responses = found.estimate.responses
        ratios = whitened.units / found.whitened.units
        rival = rival._replace(
            terms=rival.terms._replace(weights=rival.terms.weights * rival.terms.ratios(ratios))
        )
        estimate = replace(found.estimate, responses=with_the_rival(responses, best, rival, scope))
        return Found(
            found.whitened,
            estimate,
            rival.n_common if rival.chance(best) >= settings.REPORTED else None,
        )

    def _links(self, whitened: Whitened, status: str | None) -> Found:
        scope, delays, controls = self.options.scope, self.options.delays, None
        if delays is None and not whitened.has_own_controls:
            delays = find_delays(whitened.columns, None, scope)
        # Relations hold within a period, but noise on persistent series can pass for a delay.
        if status is None and (delays or whitened.has_own_controls):
            if (relations := find_relations(whitened.columns, scope)).noise_model:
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
