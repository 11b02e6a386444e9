"""Evidence for every pair of players, whether or not they were linked."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, require_room
from .._game.blocks import BlockMatrix
from .._prepare.columns import Columns
from .method import Estimate

_MOST_ROWS = 2000
_MOST_PAIRS = 4 * 10**8
_REVERSED = 0.7
_PIECE = 2**22


@dataclass(frozen=True, eq=False)
class PairScorer:
    """Keeps some of the prepared rows, so that the n² scores are worked out only if asked for."""

    rows: NDArray[Any]  # (delays, n k, rows), in single precision.
    within_period: BlockMatrix
    count: float

    @classmethod
    def of(cls, columns: Columns, estimate: Estimate) -> PairScorer:
        used = np.flatnonzero(columns.weight)
        kept = used[:: -(-len(used) // _MOST_ROWS)]
        kept_rows: Any = slice(None) if len(kept) == len(columns.weight) else kept
        series, root = columns.series, np.sqrt(columns.weight[kept_rows]).astype(np.float32)
        rows = np.empty((estimate.lags + 1, len(series.values), len(kept)), np.float32)
        for lag in range(len(rows)):
            series = series.earlier(series.strides()) if lag else series
            np.multiply(series.values[:, kept_rows], root, out=rows[lag], casting="same_kind")
        edges = estimate.edges
        count = float(np.median(columns.counts)) * len(kept) / len(used)
        return cls(rows, edges.blocks.keep(edges.delay == 0), count)

    def scores(self, evidence: Any) -> Floats:
        """Return each pair's evidence in standard errors; `evidence` is that of the chosen edges.

        A pair that was left out has the mean of two readings: its correlation, which chains of
        edges inflate, and what the chosen edges leave of it, which their errors disturb.
        """
        blocks, k = self.within_period, self.within_period.n_actions
        n = blocks.n_rows
        require_room("the scores", n, n, most=_MOST_PAIRS)
        now = _whitened(self.rows[0], k)
        left = _whitened(self.rows[0] - blocks.to_sparse().tocsr() @ self.rows[0], k)
        pasts = [_whitened(rows, k) for rows in self.rows[1:]]
        scores = np.empty((n, n))
        height = max(_PIECE // (n * k * k), 1)
        for first in range(0, n, height):
            part = slice(first * k, (first + height) * k)
            own = (_sizes(now[part], now, k) + _sizes(left[part], left, k)) / 2
            for past in pasts:
                own = np.maximum(own, _sizes(left[part], past, k))
            scores[first : first + height] = own * np.sqrt(self.count)
        chosen = evidence.tocoo()
        ends = chosen.row, chosen.col
        scores[ends] += np.minimum(chosen.data, 1e6)
        np.fill_diagonal(scores, 0)
        # A link's direction is less sure than the link, so its reverse is no ordinary pair.
        return np.maximum(scores, _REVERSED * scores.T)


def _whitened(rows: NDArray[Any], k: int) -> NDArray[Any]:
    """Give each player's series unit length and no correlation with each other."""
    own = rows.reshape(-1, k, rows.shape[1]).astype(float, copy=False)
    values, vectors = np.linalg.eigh(own @ own.swapaxes(1, 2))
    usable = values > np.maximum(1e-5 * values[:, -1:], 1e-30)
    whitener = vectors / np.sqrt(np.where(usable, values, np.inf))[:, None]
    return (whitener.swapaxes(1, 2) @ own).reshape(rows.shape).astype(np.float32)


def _sizes(targets: NDArray[Any], sources: NDArray[Any], k: int) -> Floats:
    """Return the root mean square of each block of correlations."""
    squares = np.square(targets @ sources.T).reshape(len(targets) // k, k, -1, k)
    return np.sqrt(squares.sum(axis=1).sum(axis=2)) / k
