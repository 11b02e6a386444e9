"""The methods that choose neighbourhoods without an alpha, and refit them without shrinkage."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base import cluster, settings
from .._base.arguments import Ints
from .._base.extras import progress_bar
from .._base.native import Limits, core
from .columns import Columns
from .method import Estimate, Method
from .responses import Responses
from .scope import Scope
from .sources import Sources

_NAMES = {"measurement": "noise floor", "shocks": "shocks", "none": "ebic"}


@dataclass(frozen=True, eq=False)
class Selection(Method):
    """The core's selection, under a noise model or, with "none", by prediction alone."""

    noise_model: str  # "auto", "measurement", "shocks", "draft", "if measured" or "none"
    delays: tuple[int, ...] = ()
    controls: Columns | None = None  # Each player's own, which move its followers through it.
    most_links: int = 0  # At which a draft is given up; 0 for never.

    def estimate(self, columns: Columns, progress: bool = False) -> Estimate:
        return self.among(columns, progress=progress)

    def among(
        self, now: Columns, targets: Ints | None = None, history: Any = None, progress: bool = False
    ) -> Estimate:
        """Return the edges from every source, each delay apart."""
        sources = Sources.of(now, self.controls, self.delays)
        columns, scope = sources.columns, sources.widen(self.scope)
        n, k = sources.n_players, columns.n_actions
        columns = columns.compacted()
        job: Any = {
            "x": columns.values,
            "sample_weight": columns.weight,
            "seen": columns.seen,
            "factors": scope.factors,
            "candidates": scope.candidates,
            "counts": columns.counts,
            "units": columns.units,
            "max_neighbours": scope.max_neighbours,
            "model": self.noise_model,
            "n_outside": columns.n_players - n,
            "origins": sources.origins,
            "history": None,
            "most_links": self.most_links,
            "targets": np.zeros(0, int) if targets is None else targets,
        }
        pools = _gathered(job, n, scope) if scope.client is not None and targets is None else {}
        with progress_bar(progress, n, "player") as report:
            limits = (
                scope.limits._replace(report=lambda done: report(min(done, n)))
                if report
                else scope.limits
            )
            found = core.select(job | {"history": history}, pools, limits)
        terms = sources.terms(found)
        if self.noise_model != "draft":  # A player's own past only covers for its whitening.
            terms = terms.keep(terms.sources != terms.targets)
        believed = terms.probabilities >= 1 / 2
        responses = Responses(
            terms.keep(believed),
            terms.keep(~believed & (terms.probabilities >= settings.REPORTED)),
            found["inertia"].reshape(-1, k, k)[:n],
            found["inertia_errors"].reshape(-1, k)[:n],
            (found["wanders"][:n, None] > 0).repeat(k, axis=1),
        )
        return Estimate(
            responses,
            replace(self, noise_model=found["model"]),
            _NAMES[found["model"]],
            None if found["model"] == "none" else found["model"],
            found["status"],
            found["noise"],
            found["noise_variances"][: n * k],
            delays=self.delays,
            capped=tuple(found["capped"].tolist()),
        )


def _gathered(job: Any, n_players: int, scope: Scope) -> dict[int, Any]:
    """Gather each player's candidates on the cluster."""
    n_shards = min(cluster.slots(scope.client), n_players)
    shards = [(shard, n_shards) for shard in range(n_shards)]
    found = cluster.spread(scope.client, _gather_shard, job, shards, scope.limits)
    return {player: pool for pools in found for player, pool in pools.items()}


def _gather_shard(job: Any, shard: tuple[int, int], limits: Limits) -> dict[int, Any]:
    return core.gather(job, *shard, limits)
