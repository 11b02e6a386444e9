"""Fit the list of steps that turns a raw panel into standardised series."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.value import Value
from .._data.panel import Panel
from .._game.blocks import BlockMatrix
from .baseline import Baseline
from .columns import Columns
from .common_shocks import CommonShocks
from .rescale import Logs, Ranks
from .series import Series, Step
from .standardise import Standardise
from .time_filter import TimeFilter

_Step = TypeVar("_Step", bound=Step)


@dataclass(frozen=True, eq=False)
class Preparation(Value):
    """What `GameLearner.fit` did to the data. The arrays have shape (n, k).

    Attributes
    ----------
    steps : the fitted steps, in the order in which they apply
    mean : each series' mean, after any transform
    scale : its standard deviation after filtering; 1 for a constant series
    rho : the coefficient of its filter x_t − ρ x_{t−1}
    constant : whether it never varies, or is never observed, and so was left out
    detrended : whether a straight line in time was removed from every series
    missing : the share of cells that were blank
    """

    steps: tuple[Step, ...]
    mean: Floats
    scale: Floats
    rho: Floats
    constant: Mask
    detrended: bool
    missing: float

    def apply(self, panel: Panel) -> Floats:
        """Return any rows as the learner sees them: (T, n, k), with NaN in the gaps."""
        return _as_panel(_through(self.steps, panel), panel)

    def undo(self, prepared: Floats, panel: Panel) -> Floats:
        """Return prepared values on the scale of `panel`, putting back what was removed from it."""
        stages = [_through(self.steps[:count], panel) for count in range(len(self.steps))]
        values = prepared.reshape(len(panel), -1).T
        for step, before in zip(reversed(self.steps), reversed(stages), strict=True):
            values = step.undo(values, before)
        return values.T.reshape(panel.shape)

    def rescaled(self, panel: Panel) -> Floats:
        """Return any rows in the units of the game: as they are, in logs, or in normal scores."""
        steps = tuple(step for step in self.steps if isinstance(step, Logs | Ranks))
        return _as_panel(_through(steps, panel), panel) if steps else np.asarray(panel, float)

    def restore(self, standardised: BlockMatrix) -> tuple[BlockMatrix, Floats]:
        """Return weights and offsets in the data's units, from weights on standardised series."""
        targets, sources = standardised.targets, standardised.columns
        blocks = standardised.values * self.scale[targets, :, None] / self.scale[sources, None, :]
        offset, size = self.mean.copy(), np.abs(self.mean) + self.scale
        pushes = blocks * self.mean[sources, None, :]
        np.subtract.at(offset, targets, pushes.sum(axis=2))
        np.add.at(size, targets, np.abs(pushes).sum(axis=2))
        # Round-off in the offsets of an exact game would leave it with no equilibrium at all.
        negligible = np.abs(offset) < 1e-6 * self.scale + 1e-11 * size
        if (negligible | self.constant).all():
            offset[~self.constant] = 0
        return standardised._replace(values=blocks), offset


def prepare(
    panel: Panel, weights: Floats | None, rescale: str | None, time_filter: bool, n_shocks: int
) -> tuple[Columns, Preparation]:
    series = Series.of(panel, None if weights is None else _as_counts(weights))
    missing = 1 - series.total(series.weight).mean() / series.weight.sum()
    steps: list[Step] = []

    def take(step: _Step) -> _Step:
        step.apply(series)
        steps.append(step)
        return step

    if rescale == "log":
        Logs.check(panel)
    if rescale:
        take(Logs() if rescale == "log" else Ranks.fit(series))
    magnitude = np.maximum(series.values.max(axis=1), -series.values.min(axis=1))
    baseline = take(Baseline.fit(series, time_filter))
    rho, inflation = np.zeros_like(magnitude), np.ones_like(magnitude)
    if time_filter:
        filtered = take(TimeFilter.fit(series, baseline.detrends))
        rho, inflation = filtered.rho, filtered.inflation
    scale = take(Standardise.fit(series, magnitude)).scale
    if n_shocks:
        scale = scale * take(CommonShocks.fit(series, n_shocks)).left

    constant, shape = scale == 0, panel.shape[1:]
    counts = np.maximum((series.total(series.weight) - 1 - baseline.detrends) / inflation, 1)
    preparation = Preparation(
        tuple(steps),
        baseline.mean.reshape(shape),
        np.where(constant, 1, scale).reshape(shape),
        np.where(constant, 0, rho).reshape(shape),
        constant.reshape(shape),
        baseline.detrends,
        max(float(missing), 0.0),
    )
    return Columns.of(series, len(panel.actions), counts, missing < 1e-12), preparation


def _through(steps: tuple[Step, ...], panel: Panel) -> Series:
    series = Series.of(panel)
    for step in steps:
        if isinstance(step, Logs):
            step.check(panel)
        step.apply(series)
    return series


def _as_panel(series: Series, like: Panel) -> Floats:
    return np.where(series.seen, series.values, np.nan).T.reshape(like.shape)


def _as_counts(weights: Floats) -> Floats:
    """Take whole numbers as repeats of rows, and scale others to Kish's effective sample size."""
    if (weights == np.round(weights)).all():
        return weights
    relative = weights / weights.max()
    return relative * relative.sum() / np.sum(relative**2)
