"""The fitted responses among prepared series, with each delay and each player's controls apart."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._base.arguments import Floats, Ints
from .._base.lazy import lazy
from .._base.value import Value
from .._data.setting import Setting
from .._game.blocks import BlockMatrix
from .._prepare.columns import Columns
from .._prepare.pipeline import Pipeline
from .._prepare.preparation import Preparation
from .._prepare.series import Series
from .method import Estimate
from .sources import controls_as_players, stacked, with_past

_MOST_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Dynamics(Value):
    """z_i = Σ_s B_is z_s + u_i, over the sources that `Sources` lists.

    It keeps some of the prepared rows, so that whatever only some callers want, such as the scores
    of all pairs or the size of the residuals, is worked out when it is asked for.
    """

    blocks: BlockMatrix  # B, with a row for each source.
    lags: int
    controls: Preparation | None  # Of each player's own, if they are sources.
    strides: Ints  # Of the players' series and then of the controls'.
    rows: NDArray[np.float32]  # (sources k, kept rows), with NaN in the gaps.
    weight: Floats  # Of the kept rows,
    calm: Floats  # and the part of it that their size decided.
    counts: Floats  # The independent observations of each of the players' series.
    share: float  # Of all rows, that were kept.

    @classmethod
    def of(cls, columns: Columns, controls: Pipeline | None, estimate: Estimate) -> Dynamics:
        used = np.flatnonzero(columns.weight)
        kept: Any = used[:: -(-len(used) // _MOST_ROWS)]
        share, weight = len(kept) / len(used), columns.weight[kept]
        kept = slice(None) if len(kept) == len(columns.weight) else kept
        now = stacked([columns.series] if controls is None else [columns.series, controls.series])
        strides = now.strides()
        rows = np.empty((estimate.lags + 1, len(now.values), len(weight)), np.float32)
        for out, series in zip(rows, with_past(now, strides, estimate.lags), strict=True):
            out[:] = series.values[:, kept]
            if not series.seen.all():
                out[~series.seen[:, kept]] = np.nan
        return cls(
            estimate.edges.blocks if estimate.by_source is None else estimate.by_source,
            estimate.lags,
            None if controls is None else controls.preparation(),
            strides,
            rows.reshape(-1, len(weight)),
            weight,
            weight / now.setting.weight[kept],
            columns.counts,
            share,
        )

    @property
    def size(self) -> int:
        """The number of the players' series."""
        return len(self.counts)

    @lazy
    def weights(self) -> sparse.csr_array:
        """B, of shape (n k, sources k). It has no zeros, so a NaN reaches only what needs it."""
        weights = self.blocks.to_sparse().tocsr()[: self.size]
        weights.eliminate_zeros()
        return weights

    @property
    def at_once(self) -> sparse.csr_array:
        """The players' responses to each other within a period."""
        return self.weights[:, : self.size]

    def sources(self, series: Series) -> Series:
        """Return the players' prepared series, followed by all of their other sources."""
        if self.controls is not None:
            setting: Setting = series.setting
            panel = controls_as_players(setting, self.blocks.n_actions)
            series = stacked([series, self.controls.series(panel, replace(setting, controls=None))])
        return stacked(list(with_past(series, self.strides, self.lags)))

    def kept_residuals(self, filled: bool = False) -> Floats:
        """Return u in the kept rows: NaN where a cell is missing, unless gaps are `filled`."""
        rows = np.nan_to_num(self.rows) if filled else self.rows
        return rows[: self.size] - self.weights @ rows
