"""How large a model's residuals are on rows that it has not seen."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats, Ints
from .._prepare.common_shocks import CommonShocks
from .._prepare.regression import Regression
from .._prepare.series import ratio
from .._prepare.terms import Line
from .model import Model

_LEVEL = 0.01  # Of the alarm that the scale is set for,
_THRESHOLD = 2.5758293  # and its threshold for normal residuals.
_INCIDENTS = 0.02  # Up to this share of rows, wild ones are incidents and no part of the process.
_NEW_ERA = 2.5  # The ratio of variances, from which only the later half of the rows counts.
_LEAST_ROWS = 10  # With all of their cells, that a series' scale needs.
_ROUND_OFF = 1e-6  # Of the kept rows, in standard deviations.


class Calibration(NamedTuple):
    scale: Floats  # Per series, in prepared units.
    slope_doubt: Floats  # The variance of a trend's rise over the fitted span, over the residual's.
    span: float

    @classmethod
    def of(cls, model: Model) -> Calibration:
        from scipy.special import stdtrit

        dynamics, preparation = model.dynamics, model.preparation
        usual = _usual_rows(dynamics.calm, preparation.in_time_order and not preparation.groups)
        residuals = dynamics.kept_residuals()[:, usual]
        if (few := np.sum(~np.isnan(residuals), axis=1) < _LEAST_ROWS).any():
            filled = dynamics.kept_residuals(filled=True) + 0 * dynamics.rows[: dynamics.size]
            residuals[few] = filled[few][:, usual]
        rows = np.sum(~np.isnan(residuals), axis=1)
        scale = np.maximum(np.sqrt(ratio(np.nansum(residuals**2, axis=1), rows)), _ROUND_OFF)
        varied = scale > _ROUND_OFF
        scale *= _tail_factor(np.abs(residuals[varied] / scale[varied, None]))

        # Each fitted parameter shrinks the fitted residuals by 1 / T, and swells new ones as much.
        regression, shocks = preparation.step(Regression), preparation.step(CommonShocks)
        assert regression is not None
        used = np.diff(dynamics.weights.indptr) + regression.n_parameters
        used += 0 if shocks is None else len(shocks.scores)
        total = rows * len(dynamics.calm) / len(usual) / dynamics.share
        freedom = np.maximum(total - used, 2)
        scale *= np.sqrt((total + used) / freedom) * stdtrit(freedom, 1 - _LEVEL / 2) / _THRESHOLD
        spans = [term.span for term in regression.terms if isinstance(term, Line)]
        reverts = bool(spans) & (
            preparation.rho.ravel() != 1
        )  # Differences forget a trend's error.
        return cls(scale, reverts * 12 / np.maximum(total, 1), max(spans, default=1))

    def at(self, time: Ints) -> Floats:
        """Return the scale, (n k, T) or (n k, 1), which grows as a fitted trend is carried on."""
        if not self.slope_doubt.any():
            return self.scale[:, None]
        beyond = np.maximum((time / self.span - 1 / 2) ** 2 - 1 / 4, 0)
        return self.scale[:, None] * np.sqrt(1 + self.slope_doubt[:, None] * beyond)


def _usual_rows(calm: Floats, in_time_order: bool) -> Ints:
    """Return the kept rows that new ones should be like: the latest era, less any incidents."""
    rows, variance = np.arange(len(calm)), np.minimum(np.median(calm) / calm, _NEW_ERA**2)
    while in_time_order and len(rows) >= 4 * _LEAST_ROWS:
        earlier, later = np.array_split(rows, 2)
        if 1 / _NEW_ERA < variance[earlier].mean() / variance[later].mean() < _NEW_ERA:
            break
        rows = later
    wild = calm[rows] < np.median(calm[rows]) / 3
    return rows[~wild] if wild.mean() <= _INCIDENTS else rows


def _tail_factor(sizes: Floats) -> float:
    """Return what moves the threshold to the residuals' own, if their tails are not normal."""
    sizes = sizes[~np.isnan(sizes)]
    if len(sizes) * _LEVEL < _LEAST_ROWS:
        return 1.0
    if abs(np.mean(sizes > _THRESHOLD) - _LEVEL) < 3 * np.sqrt(_LEVEL / len(sizes)):
        return 1.0
    return float(np.quantile(sizes, 1 - _LEVEL)) / _THRESHOLD
