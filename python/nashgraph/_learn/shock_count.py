"""Decide how many common shocks a panel has, if they explain it better than edges do."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints
from .._data.series import spread_over
from .columns import Columns
from .common_shocks import CommonShocks, principal_components, scaled_rows
from .scope import Scope
from .selection import Selection
from .sources import Terms

_PROBES = 32  # Players on whom the two explanations are compared.
_PROBE_NEIGHBOURS = 32
_EXACT = 1e-6  # Of the eigenvalue before it: the data have no more dimensions than this.


def fixed_shocks(columns: Columns, count: int) -> CommonShocks | None:
    series = columns.series.excerpt()
    if count >= min(series.values.shape):
        raise ValueError(f"common_shocks must be below {min(series.values.shape)}, got {count}")
    if count == 0 or not series.values.any():
        return None
    return CommonShocks.fit(
        series, columns.n_actions, principal_components(scaled_rows(series), count)[1]
    )


class Suspects(NamedTuple):
    """Common shocks that a few players' predictors point to."""

    clear: CommonShocks | None = None  # Those with which they are clearly best predicted.
    possible: tuple[CommonShocks, ...] = ()  # All that do not clearly harm.
    neighbours: float = 0  # The sources that a player is worth, with the clear ones taken out.
    probes: Ints | None = None  # Those players.

    def with_echoes(self, columns: Columns) -> Suspects:
        series, every = columns.excerpt().series, {self.clear, *self.possible} - {None}
        echoed = {own: own.with_echoes(series, columns.n_actions) for own in every if own}
        clear = self.clear and echoed[self.clear]
        return self._replace(clear=clear, possible=tuple(echoed[own] for own in self.possible))


def find_shocks(whole: Columns, scope: Scope) -> Suspects:
    """A network makes large eigenvalues too, so those only suggest numbers of shocks to try."""
    columns = whole.excerpt()
    series, k = columns.series, columns.n_actions
    live = np.flatnonzero(series.seen.reshape(columns.n_players, -1).any(axis=1))
    most = min(
        settings.MOST_SHOCKS,
        len(live) // settings.SERIES_PER_SHOCK * k,
        int(np.median(columns.counts)) // 8,
    )
    if most < 1 or len(live) < 2 * settings.SERIES_PER_SHOCK:
        return Suspects()
    values, directions = principal_components(scaled_rows(series), most + 1)
    rows = float(np.median(series.effective_rows()[series.seen.any(axis=1)]))
    narrow = scope._replace(max_neighbours=_PROBE_NEIGHBOURS)
    best, best_gain, simplest, contest = None, 0.0, 0.0, None
    possible: list[CommonShocks] = []
    for count in _counts_to_try(values):
        shares = directions[:, :count] ** 2 @ (values[:count] - values[count])
        if np.quantile(shares[shares > 0], 1 - settings.MANY) < 4 * count / rows:
            continue
        contest = contest or _Contest(
            columns, narrow, live[spread_over(shares.reshape(-1, k).sum(axis=1)[live], _PROBES)]
        )
        shocks = CommonShocks.fit(series, k, directions[:, :count])
        slight = np.quantile(shocks.shares, 1 - settings.MANY) < settings.SLIGHT
        if slight and shocks.shares.max() > 1 / 2:
            continue
        gain, neighbours = contest.gain(shocks)
        if gain > -settings.CLEAR_GAIN:
            possible.append(shocks)
        # A network seldom makes the eigenvalues drop steeply, but a hub does, with slight shares.
        doubt = 1 if slight else np.sqrt(values[count] / values[count - 1])
        if gain > max(best_gain, settings.CLEAR_GAIN * doubt):
            best, best_gain, simplest = shocks, gain, neighbours
    if contest is None or not possible:
        return Suspects()
    # Loadings cost what a neighbour's weights do, without the price of choosing the neighbour.
    worth = np.median(k**2 * np.log(contest.counts) / contest.prices)
    simplest += worth * (0 if best is None else len(best.scores)) / k
    return Suspects(best, tuple(possible), simplest, contest.probes)


def link_prices(counts: Any, n_players: int, n_actions: int) -> Any:
    """Return what extended BIC charges for a link, given so many observations, as the core does."""
    few = 2 * settings.FEW
    return n_actions**2 * np.log(np.maximum(counts, few)) + 2 * np.log(n_players + 2 * few)


def _counts_to_try(values: Floats) -> list[int]:
    """Return the numbers of shocks after which the eigenvalues drop the most, and drop last."""
    gaps = values[:-1] / np.maximum(values[1:], 1e-300)
    if len(gaps) == 0 or gaps.max() > 1 / _EXACT:
        return []
    drops = np.flatnonzero((gaps > settings.EIGENVALUE_DROP) & (values[:-1] > 1))
    return sorted({*drops[np.argsort(-gaps[drops])[:2]] + 1, *drops[-1:] + 1})


class _Contest:
    """Compares how well a few players are predicted with shocks and without, by extended BIC."""

    def __init__(self, columns: Columns, scope: Scope, probes: Ints) -> None:
        self.columns, self.scope, self.probes = columns, scope, probes
        self.k, self.root = columns.n_actions, np.sqrt(columns.weight / columns.weight.sum())
        self.counts = columns.counts.reshape(-1, self.k).mean(axis=1)
        self.prices = link_prices(self.counts, columns.n_players, self.k)
        plain = self._predictors(columns)
        self.plain = np.array([self._score(player, plain) for player in probes])

    def gain(self, shocks: CommonShocks) -> tuple[float, float]:
        """Return the mean gain in edges, limited per player, and the mean neighbours left."""
        series = self.columns.series
        freed = series.take(np.arange(len(series.values)))
        shocks.remove(freed)
        predictors = self._predictors(replace(self.columns, series=freed))
        estimates, scores = shocks.scores @ series.values, []
        for player in self.probes:
            # The shocks are estimated without the player, whose own noise would predict itself.
            own = slice(player * self.k, (player + 1) * self.k)
            others = estimates - shocks.scores[:, own] @ series.values[own]
            price = self.prices[player] + self.k * (len(others) - self.k) * np.log(
                self.counts[player]
            )
            scores.append(
                min(
                    self._score(player, predictors, others) + price, self._score(player, predictors)
                )
            )
        gains = np.clip((self.plain - scores) / self.prices[self.probes], -2, 2)
        return float(gains.mean()), len(predictors.sources) / len(self.probes)

    def _predictors(self, columns: Columns) -> Terms:
        return Selection(self.scope, "none").among(columns, self.probes).terms

    def _score(self, player: int, predictors: Terms, shocks: Floats | None = None) -> float:
        series, k = self.columns.series, self.k
        neighbours = predictors.sources[predictors.targets == player]
        cells = series.values.reshape(-1, k, len(self.root))
        design = cells[neighbours].reshape(-1, len(self.root))
        own = cells[player][cells[player].any(axis=1)]
        rows = np.vstack([design, *([] if shocks is None else [shocks]), own])
        rows *= self.root * series.seen[player * k : (player + 1) * k].any(axis=0)
        pivots = np.diag(np.linalg.cholesky(rows @ rows.T + 1e-9 * np.eye(len(rows))))
        misfit = 2 * np.log(pivots[len(rows) - len(own) :]).sum()
        return self.counts[player] * misfit + self.prices[player] * len(neighbours)
