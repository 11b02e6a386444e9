"""Remove levels, trends, cycles and controls from each series, by least squares."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._base.arguments import Floats, Ints
from .._base.labels import Labels
from .._data.panel import Panel
from .._data.setting import Setting
from .series import Removal, Remover, Series, ratio
from .terms import Term

_RIDGE = 1e-11  # Settles the coefficients of terms that repeat each other.


@dataclass(frozen=True, eq=False)
class Regression(Removal):
    """A level for each group, plus a combination of the terms.

    All series are regressed on the same shared terms, which keeps every linear relation among them.
    """

    terms: tuple[Term, ...]
    groups: Labels
    levels: Floats  # (series, groups)
    shared: Floats  # (series, shared regressors)
    own: Floats  # (series, each player's own regressors)
    news: tuple[
        str, ...
    ]  # What to report, since a later regression repeats an earlier one's terms.

    @classmethod
    def fit(cls, series: Series, terms: list[Term], known: int = 0) -> Regression:
        """`known` counts the terms, from the first, that an earlier step has already reported."""
        setting = series.setting
        design, private = _design(terms, setting, len(series.values))
        known_rows, design = ~np.isnan(design).any(axis=0), np.nan_to_num(design)
        levels = np.zeros((len(series.values), len(setting.starts)))
        shared, own = (np.zeros((len(levels), len(rows))) for rows in (design, private))
        if not terms and not setting.groups:
            return cls((), (), series.mean(series.values)[:, None], shared, own, ())
        for part, piece in series.pieces():
            mine = private[:, _players(part, private, len(levels))]
            seen = piece.seen & known_rows
            seen &= ~np.isnan(mine).any(axis=0) if len(mine) else True
            piece = replace(piece, seen=seen)
            fits = [_project(piece, design, x) for x in (piece.values, *np.nan_to_num(mine))]
            if len(
                mine
            ):  # Frisch and Waugh: the own terms' slopes come from what the shared leave.
                rest = np.array([fit[2]() for fit in fits]) * np.sqrt(piece.weight * seen)
                own[part] = _solve(
                    np.einsum("pct,qct->cpq", rest[1:], rest[1:]),
                    np.einsum("pct,ct->cp", rest[1:], rest[0]),
                )
            signs = np.column_stack([np.ones(len(seen)), -own[part]])
            levels[part], shared[part] = (
                np.einsum("cf,fcp->cp", signs, np.array([fit[i] for fit in fits])) for i in (0, 1)
            )
        news = [term.describe() for term in terms[known:]]
        return cls(tuple(terms), setting.groups, levels, shared, own, tuple(news))

    @property
    def n_parameters(self) -> int:
        return self.levels.shape[1] + self.shared.shape[1] + self.own.shape[1]

    def remover(self, series: Series) -> Remover:
        setting = series.setting
        design, private = _design(self.terms, setting, len(series.values))
        # A group that was not fitted gets the mean of the levels.
        levels = np.column_stack([self.levels, self.levels.mean(axis=1)])
        place = {group: index for index, group in enumerate(self.groups)}
        fitted = np.array([place.get(name, -1) for name in setting.groups] or [-1])
        group = fitted[setting.group] if setting.groups else fitted

        def removed(part: slice, piece: Series) -> Floats:
            total = levels[part][:, group]
            if len(design):
                total = total + self.shared[part] @ design
            if len(private):
                mine = private[:, _players(part, private, len(self.levels))]
                total = total + np.einsum("cp,pct->ct", self.own[part], mine)
            return total

        return removed

    def describe(self, panel: Panel) -> list[str]:
        return [f"removed {text}" for text in self.news]


def _design(terms: Sequence[Term], setting: Setting, n_series: int) -> tuple[Floats, Floats]:
    """Return the shared regressors, (p, T), and each player's own, (q, n, T)."""
    rows, count = [term.rows(setting) for term in terms], len(setting.time)
    shared = np.vstack([np.empty((0, count)), *(r for r in rows if r.ndim == 2)])
    own = [r for r in rows if r.ndim == 3]
    return shared, np.concatenate(own) if own else np.empty((0, n_series, count))


def _players(part: slice, private: Floats, n_series: int) -> Ints:
    return np.arange(n_series)[part] // (n_series // private.shape[1])


def _project(
    piece: Series, design: Floats, values: Floats
) -> tuple[Floats, Floats, Callable[[], Floats]]:
    """Return the levels and slopes over each series' observed cells, and a way to the rest."""
    setting = piece.setting
    # Series without gaps share one row of weights, and with it one system of equations.
    same = (piece.seen == piece.seen[0]).all()
    weight = (piece.seen[:1] if same else piece.seen) * piece.weight
    starts = setting.starts
    totals = np.add.reduceat(weight, starts, axis=1)
    weighted = values * weight
    levels = ratio(np.add.reduceat(weighted, starts, axis=1), totals)
    slopes = np.zeros((len(values), len(design)))
    if len(design):
        # The terms are centred first, so that a large offset in one of them costs no digits.
        centre = design.mean(axis=1)
        centred = design - centre[:, None]
        sums = np.array([np.add.reduceat(weight * term, starts, axis=1) for term in centred])
        means = ratio(sums, totals)
        gram = np.array([(centred * own) @ centred.T for own in weight])
        noise = np.einsum("cpp->cp", gram) * 1e-13
        gram -= np.einsum("pcg,qcg->cpq", sums, means)
        varies = np.einsum("cpp->cp", gram) > noise
        right = ((values - levels[:, setting.group]) * weight) @ centred.T
        slopes = _solve(gram * varies[:, None] * varies[:, :, None], right * varies)
        levels -= np.einsum(
            "cp,pcg->cg",
            slopes,
            np.broadcast_to(means + centre[:, None, None], (len(design), *levels.shape)),
        )
    return levels, slopes, lambda: values - levels[:, setting.group] - slopes @ design


def _solve(gram: Floats, right: Floats) -> Floats:
    """Solve each series' normal equations; one matrix may serve them all."""
    scale = ratio(np.ones(1), np.sqrt(np.abs(np.einsum("cpp->cp", gram))))
    scaled = gram * scale[:, None] * scale[:, :, None] + _RIDGE * np.eye(gram.shape[1])
    if len(gram) == 1:
        return np.linalg.solve(scaled[0], (right * scale).T).T * scale
    return np.linalg.solve(scaled, (right * scale)[..., None])[..., 0] * scale
