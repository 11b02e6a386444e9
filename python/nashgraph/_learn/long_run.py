"""Add up a system's responses into the game, with what is known of each of its edges."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._data.series import ratio
from .._game.blocks import BlockMatrix
from .._model.model import Errors
from .method import Estimate
from .responses import Responses
from .sources import Terms

# What is known of a total's response to its parts.
_IDENTITY = {"std_error": 0, "p_value": 0, "delay": 0, "direction": "one-way", "stability": 1}
_IDENTITY |= {"evidence": np.inf, "errors": 0, "with_inertia": 0}


class Pairs(NamedTuple):
    """Groups terms into the edges of the game."""

    order: Ints  # Of the terms: by their edge, and then from the best-supported down.
    first: Ints  # The place of each edge in that order.
    of_term: Ints  # The edge of each term.

    @classmethod
    def of(cls, terms: Terms, n_players: int) -> Pairs:
        codes = terms.pairs(n_players)
        order = np.lexsort((-terms.evidence, codes))
        edges, first = np.unique(codes[order], return_index=True)
        return cls(order, first, np.searchsorted(edges, codes))

    @property
    def best(self) -> Ints:
        """The best-supported term of each edge."""
        return self.order[self.first]

    def summed(self, per_term: Any) -> Any:
        return np.add.reduceat(per_term[self.order], self.first) if len(per_term) else per_term

    def long_run(self, responses: Responses) -> BlockMatrix:
        """With A a player's inertia, its response is (I − A)⁻¹ times the sum over delays."""
        best, total = responses.terms.keep(self.best), self.summed(responses.terms.weights)
        weights = _gains(responses)[best.targets] @ total
        return BlockMatrix.of_edges(best.sources, best.targets, weights, len(responses.inertia))


class LongRun(NamedTuple):
    """Everything is in the game's units, and the arrays with an entry per edge follow `blocks`."""

    blocks: BlockMatrix
    columns: dict[str, Any]
    inertia_errors: Floats

    @classmethod
    def of(cls, responses: Responses, estimate: Estimate, units: Floats, varies: Mask) -> LongRun:
        """`units` are the sizes of the (n, k) surprises, and `varies` marks those that have any."""
        from scipy.special import chdtrc

        pairs, ranks = Pairs.of(responses.terms, len(units)), varies.sum(axis=1)
        best = responses.terms.keep(pairs.best)
        degrees = ranks[best.targets] * ranks[best.sources]
        std_error, errors, with_inertia = _errors(responses, pairs, estimate, units)
        strength = np.linalg.norm(best.weights, axis=(1, 2))
        columns = {
            "std_error": std_error,
            "p_value": chdtrc(degrees, best.evidence),
            "delay": best.delays,
            "direction": _directions(responses, pairs) if estimate.delays else best.directions,
            "evidence": np.where(
                np.isnan(best.evidence), strength, np.sqrt(best.evidence / degrees)
            ),
            "errors": errors,
            "with_inertia": with_inertia,
        }
        blocks = pairs.long_run(responses).rescaled(units)
        return cls(blocks, columns, responses.inertia_errors.ravel())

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


def _gains(responses: Responses) -> Floats:
    kept = np.eye(responses.inertia.shape[1]) - responses.inertia
    return np.asarray(np.linalg.inv(kept), float)


def _errors(
    responses: Responses, pairs: Pairs, estimate: Estimate, units: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the standard error of each edge's effect, and the two parts of those of its weights.

    The search's own errors stand for responses within a period, whose feedback it followed.
    """
    terms, best, k = responses.terms, responses.terms.keep(pairs.best), units.shape[1]
    searched = pairs.summed(
        terms.covariances * ((terms.delays == 0) | ~terms.refitted)[:, None, None]
    )
    extra, tilt = responses.extra[pairs.best], responses.with_inertia[pairs.best]
    ratios, gains = best.ratios(units), np.einsum("iaa->ia", _gains(responses))[best.targets]
    shares = np.einsum("eaa->ea", ratios) / k  # The effect is the mean of the block's diagonal.
    variance = np.abs(np.einsum("ea,eab,eb->e", shares * gains, searched, shares * gains))
    variance += np.einsum("ea,eaa->e", shares**2, gains[..., None] ** 2 * extra + tilt**2)

    # A weight's variance is that of its target's noise times a factor that belongs to its source.
    known = estimate.noise_variances
    noise = (np.ones(units.shape) if known is None else known.reshape(units.shape))[best.targets]
    variances = noise[:, :, None] * ratio(np.abs(np.einsum("eaa->ea", searched)), noise)[:, None]
    return np.sqrt(variance), np.sqrt(variances + extra) * ratios * gains[..., None], tilt * ratios


def _directions(responses: Responses, pairs: Pairs) -> Any:
    """A delay shows its direction, so only a response within the period can leave one in doubt."""
    terms, n = responses.terms, len(responses.inertia)
    best = terms.keep(pairs.best)
    doubts = pairs.summed(1 * ((terms.delays == 0) & (terms.directions == "undetermined")))
    returned = np.isin(best.sources * np.int64(n) + best.targets, best.pairs(n))
    return np.where(doubts > 0, "undetermined", np.where(returned, "mutual", "one-way")).astype(
        object
    )
