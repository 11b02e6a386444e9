"""Apply a fitted model to new rows: what it expects of them, and how far off they are."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.lazy import lazy
from .._data.new_rows import Context, NewRows
from .._data.results import shaped_like
from .._data.samples import sample_weights
from .._prepare.common_shocks import CommonShocks
from .._prepare.series import Series, ratio
from .._prepare.standardise import Standardise
from .._prepare.totals import Totals
from .calibration import Calibration
from .model import Model

_MISPLACED = 1.0  # The median size of a history's residuals, which should be 0.67.
_LEAST_CELLS = 30
_ROUND_OFF = 1e-10  # Of its size: a series that moves less is constant.


class Monitor:
    def __init__(self, model: Model) -> None:
        self.model, self.preparation, self.dynamics = model, model.preparation, model.dynamics
        self.totals = self.preparation.step(Totals)
        self.idle = self.preparation.constant.ravel().copy()
        if self.totals is not None:
            self.idle |= self.totals.marks(model.game.n_players)

    def predict(self, X: Any, context: Context) -> Any:
        rows = self._read(X, context)
        return self._like(X, rows.by_row(self._predictions(rows)[0]))

    def score(self, X: Any, context: Context, sample_weight: Any) -> float:
        rows = self._read(X, context)
        predicted, judged = self._predictions(rows)
        actual, judged = rows.by_row(_cells(rows)), rows.by_row(judged & ~np.isnan(predicted))
        given = sample_weights(sample_weight, len(actual))
        weights = judged * (1 if given is None else given[:, None, None])
        actual, predicted = (np.where(judged, x, 0) for x in (actual, rows.by_row(predicted)))
        errors = np.sum(weights * (actual - predicted) ** 2, axis=0)
        means = ratio(np.sum(weights * actual, axis=0), weights.sum(axis=0))
        totals = np.sum(weights * (actual - means) ** 2, axis=0)
        least = _ROUND_OFF * np.maximum(np.abs(means), np.abs(predicted).max(axis=0))
        varies = totals > least**2 * weights.sum(axis=0)
        return float(np.mean(1 - errors[varies] / totals[varies])) if varies.any() else np.nan

    def residuals(self, X: Any, context: Context) -> Any:
        rows = self._read(X, context)
        self.preparation.require_groups(rows.setting.groups)
        sources = self.dynamics.sources(self._prepared(rows))
        cells = np.where(sources.seen, sources.values, np.nan)
        residuals = cells[: self.dynamics.size] - self.dynamics.weights @ cells
        residuals /= self._calibration.at(rows.setting.time)
        self._require_history(rows, residuals)
        return self._like(X, rows.by_row(residuals))

    @lazy
    def _calibration(self) -> Calibration:
        return Calibration.of(self.model)

    @property
    def _timed(self) -> bool:
        controls = self.dynamics.controls
        return self.preparation.timed or self.dynamics.lags > 0 or bool(controls and controls.timed)

    def _read(self, X: Any, context: Context) -> NewRows:
        game = self.model.game
        return NewRows.of(X, context, self.model.clock, game.players, game.actions, self._timed)

    def _like(self, X: Any, values: Floats) -> Any:
        return shaped_like(X, values, self.model.game.players, self.model.game.actions)

    def _prepared(self, rows: NewRows, undoable: bool = False) -> Series:
        series = self.preparation.series(rows.panel, rows.setting, undoable)
        series.seen[self.idle] = False
        return series

    def _predictions(self, rows: NewRows) -> tuple[Floats, Mask]:
        """Return the predictions, (n k, rows), and which cells they can be judged on."""
        series = self._prepared(rows, undoable=True)
        responses = self.dynamics.weights @ self.dynamics.sources(series).values
        if self._own_pull is not None:
            misses = ((series.values - responses) * series.seen).reshape(
                *self._own_pull.shape[:2], -1
            )
            responses -= (self._own_pull @ misses).reshape(responses.shape) * series.seen
        predicted = self.preparation.undone(series, responses)
        if self.totals is not None:
            cells = _cells(rows)
            self.totals.add_up(np.where(np.isnan(cells), predicted, cells), predicted)
        return predicted, series.seen

    @lazy
    def _own_pull(self) -> Floats | None:
        """Return G⁻¹ − I per player, where G is the slope of its residual in its own action.

        Common shocks are estimated from all actions, so a player's own would flatter its
        prediction. The action at which its residual vanishes does not depend on it.
        """
        shocks, last = self.preparation.step(CommonShocks), self.preparation.step(Standardise)
        if shocks is None or last is None:
            return None
        n, k = self.model.game.offset.shape
        loadings = ratio(shocks.loadings @ shocks.shrink, last.scale[:, None])
        felt = (loadings - self.dynamics.at_once @ loadings).reshape(n, k, -1)
        scores = (shocks.scores * last.scale).T.reshape(n, k, -1)
        return np.linalg.pinv(np.eye(k) - felt @ scores.swapaxes(1, 2)) - np.eye(k)

    def _require_history(self, rows: NewRows, residuals: Floats) -> None:
        new = rows.setting.rows >= 0
        if (
            self._timed
            and np.isnan(residuals[:, new]).all()
            and not np.isnan(_cells(rows)[~self.idle][:, new]).all()
        ):
            raise ValueError(
                "these rows' residuals need the rows just before them: pass those as history=, "
                "and have any controls= cover them too"
            )
        past = np.abs(residuals[:, ~new])
        past = past[~np.isnan(past)]
        if (
            rows.assumed
            and self.preparation.dated
            and len(past) > _LEAST_CELLS
            and np.median(past) > _MISPLACED + 2 / np.sqrt(len(past))
        ):
            raise ValueError(
                "the history does not continue the fitted trend or cycle from the last fitted row. "
                "Give the rows their dates, or start history= within the fitted rows"
            )


def _cells(rows: NewRows) -> Floats:
    return rows.panel.values.reshape(len(rows.panel), -1).T
