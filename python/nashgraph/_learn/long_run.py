"""Add up a system's responses into the game, with what is known of each of its edges."""

from typing import Any, NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints, Mask
from .._data.series import ratio
from .._game.blocks import BlockMatrix
from .._model.model import Doubtful, Errors
from .method import Estimate
from .responses import Responses
from .sources import Terms
from .whitening import Whitened

_ROUND_OFF = 1e-12  # Of a weight between surprises.
_PARTS = "errors", "with_inertia", "sway"  # Those of `Errors` that have an entry for each edge.

# What is known of a total's response to its parts.
_IDENTITY = {"std_error": 0, "p_value": 0, "delay": 0, "direction": "one-way", "stability": 1}
_IDENTITY |= {"probability": 1, "evidence": np.inf} | dict.fromkeys(_PARTS, 0)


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

    def long_run(self, terms: Terms, inertia: Floats) -> BlockMatrix:
        """With A a player's inertia, its response is (I − A)⁻¹ times the sum over delays."""
        best = terms.keep(self.best)
        kept = np.eye(inertia.shape[1]) - inertia[best.targets]
        weights = np.asarray(np.linalg.solve(kept, self.summed(terms.weights)), float)
        return BlockMatrix.of_edges(best.sources, best.targets, weights, len(inertia))


class LongRun(NamedTuple):
    """Everything is in the game's units, and the arrays with an entry per edge follow `blocks`."""

    blocks: BlockMatrix
    columns: dict[str, Any]
    doubtful: Doubtful
    inertia_errors: Floats
    unseen: Floats

    @classmethod
    def of(cls, responses: Responses, estimate: Estimate, whitened: Whitened) -> LongRun:
        counts = whitened.columns.counts.reshape(whitened.units.shape)
        noise = (
            np.ones(counts.shape) if estimate.noise_variances is None else estimate.noise_variances
        )
        players = _Players(
            whitened.units,
            whitened.scale.reshape(counts.shape) > 0,
            noise.reshape(counts.shape),
            counts.max(axis=1)
            - responses.inertia.shape[1]
            * np.bincount(responses.terms.targets, minlength=len(counts)),
            responses.inertia,
        )
        blocks, columns = players.edges(responses.doubtful)
        errors = np.linalg.norm([columns.pop(name) for name in _PARTS], axis=0)
        del columns["evidence"]
        doubtful = Doubtful(blocks, columns, errors)

        # An edge that was left out has an estimate of about one error, and may lie one from that.
        open_to_links = (
            estimate.noise_model == "shocks" and estimate.method.scope.candidates is None
        )
        kept = np.maximum(1 / players.gains - responses.inertia_errors, 1 / settings.FEW)
        unseen = np.sqrt(2 * np.nan_to_num(players.noise) / counts) / kept * players.units
        # Where every link lies far beyond chance, few can have been missed.
        blocks, columns = players.edges(responses.terms)
        weak = np.sum(columns["evidence"] < settings.WILD)
        unseen *= np.sqrt(min((1 + 2 * weak) / (1 + len(blocks.columns)), 1))
        unseen *= open_to_links * players.varies
        inertia_errors = responses.inertia_errors.ravel()
        return cls(blocks, columns, doubtful, inertia_errors, unseen.ravel())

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

    def split(self) -> tuple[dict[str, Any], Floats, Errors, Doubtful]:
        """Return the `table`, the `evidence`, the `errors` and the `doubtful` edges of a model."""
        table = dict(self.columns)
        weights, with_inertia, sway = map(table.pop, _PARTS)
        errors = Errors(weights, with_inertia, sway, self.inertia_errors, self.unseen)
        return table, table.pop("evidence"), errors, self.doubtful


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


class _Players(NamedTuple):
    """What the errors of an edge depend on, besides its own terms. Arrays start with (n, k)."""

    units: Floats  # The sizes of the surprises.
    varies: Mask  # Whether there are any.
    noise: Floats  # The variance of the shocks, in those units.
    freedom: Floats  # (n,): the observations, less the weights that were fitted to them.
    inertia: Floats

    @property
    def gains(self) -> Floats:
        """By how much inertia multiplies a response in the long run."""
        return 1 / (1 - np.einsum("iaa->ia", self.inertia))

    def edges(self, terms: Terms) -> tuple[BlockMatrix, dict[str, Any]]:
        """Return the long run of some terms, and the columns that describe it."""
        pairs, ranks = Pairs.of(terms, len(self.units)), self.varies.sum(axis=1)
        best, blocks = terms.keep(pairs.best), pairs.long_run(terms, self.inertia)
        degrees = ranks[best.targets] * ranks[best.sources]
        std_error, parts = self._errors(terms, pairs)
        variances = np.maximum(sum(part**2 for part in parts), _ROUND_OFF**2)
        squares = np.sum(blocks.values**2 / variances, axis=(1, 2))
        # The weights of a block err together, which only the Wald statistic allows for.
        statistic = np.where(degrees == 1, squares, np.minimum(squares, best.evidence))
        statistic[np.isnan(best.evidence)] = np.nan
        strength = np.linalg.norm(best.weights, axis=(1, 2))
        columns = {
            "std_error": std_error,
            "p_value": _p_values(
                statistic, degrees, self.freedom[best.targets] - ranks[best.targets]
            ),
            "probability": best.probabilities,
            "delay": best.delays,
            "direction": best.directions,
            "evidence": np.where(
                np.isnan(best.evidence), strength, np.sqrt(best.evidence / degrees)
            ),
        }
        columns |= {
            name: part * best.ratios(self.units) for name, part in zip(_PARTS, parts, strict=True)
        }
        return blocks.rescaled(self.units), columns

    def _errors(self, terms: Terms, pairs: Pairs) -> tuple[Floats, list[Floats]]:
        """Return the standard error of each edge's effect, and the `_PARTS` of its weights'."""
        best, k = terms.keep(pairs.best), self.units.shape[1]
        covariances, gains = pairs.summed(terms.covariances), self.gains[best.targets]
        sways = np.sqrt(pairs.summed(terms.sways**2)) * np.sign(best.weights) * gains[..., None]
        tilts = pairs.summed(terms.with_inertia)
        shares = (
            np.einsum("eaa->ea", best.ratios(self.units)) / k
        )  # The effect is the diagonal's mean.
        variance = np.abs(np.einsum("ea,eab,eb->e", shares * gains, covariances, shares * gains))
        variance += np.einsum("ea,eaa->e", shares**2, tilts**2)
        variance += np.einsum("ea,eaa->e", shares, sways) ** 2

        # A weight's variance is that of its target's noise times a factor of its source.
        noise = self.noise[best.targets]
        own = noise[:, :, None] * ratio(np.abs(np.einsum("eaa->ea", covariances)), noise)[:, None]
        return np.sqrt(variance), [np.sqrt(own) * gains[..., None], tilts, sways]


def _p_values(statistics: Floats, degrees: Ints, freedom: Floats) -> Floats:
    """Fisher's distribution allows for variances that were estimated from so few rows."""
    from scipy.special import fdtrc

    return fdtrc(degrees, np.maximum(freedom, 1), statistics / degrees)
