"""Add up a system's responses into the game, with what is known of each of its edges."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._data.series import ratio
from .._game.blocks import BlockMatrix
from .._game.spectrum import damping
from .._model.lag_matrix import LagMatrix
from .._model.model import Errors
from .._model.shocks import block_diagonal
from .method import Estimate
from .responses import Responses

# What is known of a total's response to its parts.
_IDENTITY = {"std_error": 0, "p_value": 0, "delay": 0, "direction": "one-way", "stability": 1}
_IDENTITY |= {"evidence": np.inf, "errors": 0, "with_inertia": 0}


class LongRun(NamedTuple):
    """Everything is in the game's units, and the arrays with an entry per edge follow `blocks`."""

    links: LagMatrix
    blocks: BlockMatrix
    columns: dict[str, Any]
    inertia_errors: Floats
    shrunk: bool

    @classmethod
    def of(cls, responses: Responses, estimate: Estimate, scale: Floats, varies: Mask) -> LongRun:
        """With A a player's inertia, its long-run response is (I − A)⁻¹ times the sum over delays.

        `scale` is the size of the (n, k) surprises, and `varies` marks those that have any.
        """
        n, k = scale.shape
        terms = responses.terms
        order = np.lexsort((-terms.evidence, terms.pairs(n)))
        first = np.flatnonzero(np.diff(terms.pairs(n)[order], prepend=-1))
        best, pair = (
            terms.keep(order[first]),
            np.searchsorted(terms.pairs(n)[order[first]], terms.pairs(n)),
        )

        def summed(per_term: Floats) -> Floats:
            return np.add.reduceat(per_term[order], first) if len(first) else per_term

        gain = np.linalg.inv(np.eye(k) - responses.inertia)[best.targets]
        blocks = BlockMatrix.of_edges(best.sources, best.targets, gain @ summed(terms.weights), n)
        factors = damping(blocks) if estimate.noise_model == "shocks" else np.ones(len(first))
        blocks = blocks._replace(values=blocks.values * factors[:, None, None]).rescaled(scale)
        units = scale[terms.targets, :, None] / scale[terms.sources, None, :]
        links = terms._replace(weights=terms.weights * units * factors[pair, None, None]).links(n)
        links = links.plus(
            {1: block_diagonal(responses.inertia * scale[:, :, None] / scale[:, None])}
        )

        # The search's own errors stand for responses within a period, whose feedback it followed.
        searched = summed(
            terms.covariances * ((terms.delays == 0) | ~terms.refitted)[:, None, None]
        )
        extra, tilt = responses.extra[order[first]], responses.with_inertia[order[first]]
        units, gain = units[order[first]], np.einsum("eaa->ea", gain)
        own = np.einsum("eaa->ea", units) / k
        variance = np.abs(np.einsum("ea,eab,eb->e", own * gain, searched, own * gain))
        variance += np.einsum("ea,eaa->e", own**2, gain[..., None] ** 2 * extra + tilt**2)
        noise = np.ones((n, k)) if estimate.noise_variances is None else estimate.noise_variances
        errors = np.sqrt(_per_weight(searched, noise.reshape(n, k)[best.targets]) + extra)

        undetermined = (terms.delays == 0) & (terms.directions == "undetermined")
        direction = np.where(
            np.isin(best.sources * n + best.targets, best.pairs(n)), "mutual", "one-way"
        )
        direction = np.where(summed(undetermined * 1) > 0, "undetermined", direction).astype(object)
        degrees = varies.sum(axis=1)[best.targets] * varies.sum(axis=1)[best.sources]
        columns = {
            "std_error": np.sqrt(variance),
            "p_value": _p_values(best.evidence, degrees),
            "delay": best.delays,
            "direction": direction if estimate.delays else best.directions,
            "evidence": np.where(
                np.isnan(best.evidence),
                np.linalg.norm(best.weights, axis=(1, 2)),
                np.sqrt(best.evidence / degrees),
            ),
            "errors": errors * units * np.abs(gain[..., None]),
            "with_inertia": tilt * units,
        }
        return cls(
            links, blocks, columns, responses.inertia_errors.ravel(), bool((factors < 1).any())
        )

    def with_totals(self, totals: BlockMatrix | None) -> LongRun:
        if totals is None:
            return self
        blocks, order = self.blocks, np.argsort(np.append(self.blocks.codes, totals.codes))
        columns = {}
        for name, own in self.columns.items():
            exact = np.full((len(totals.columns), *own.shape[1:]), _IDENTITY[name], own.dtype)
            columns[name] = np.concatenate([own, exact])[order]
        ends = np.append(blocks.columns, totals.columns), np.append(blocks.targets, totals.targets)
        values = np.concatenate([blocks.values, totals.values])
        return self._replace(
            blocks=BlockMatrix.of_edges(*ends, values, blocks.n_rows), columns=columns
        )

    def split(self) -> tuple[dict[str, Any], Floats, Errors]:
        """Return the `table`, the `evidence` and the `errors` of a model."""
        table = dict(self.columns)
        errors = Errors(table.pop("errors"), table.pop("with_inertia"), self.inertia_errors)
        return table, table.pop("evidence"), errors


def offsets(blocks: BlockMatrix, mean: Floats, scale: Floats, constant: Mask) -> Floats:
    """Return the (n, k) offsets that make the data's mean an equilibrium of these weights."""
    offset, size = mean.copy(), np.abs(mean) + scale
    pushes = blocks.values * mean[blocks.columns, None, :]
    np.subtract.at(offset, blocks.targets, pushes.sum(axis=2))
    np.add.at(size, blocks.targets, np.abs(pushes).sum(axis=2))
    # Round-off in the offsets of an exact game would leave it with no equilibrium at all.
    negligible = np.abs(offset) < 1e-6 * scale + 1e-11 * size
    if (negligible | constant).all():
        offset[~constant] = 0
    return offset


def _per_weight(covariances: Floats, noise: Floats) -> Floats:
    """A weight's variance is that of its target's noise times a factor that belongs to its source."""
    return noise[:, :, None] * ratio(np.abs(np.einsum("eaa->ea", covariances)), noise)[:, None]


def _p_values(evidence: Floats, degrees: Ints) -> Floats:
    from scipy.special import chdtrc

    return chdtrc(degrees, evidence)
