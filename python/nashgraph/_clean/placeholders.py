"""Cells that hold a number but no observation: codes for "missing", and copies of other cells."""

from dataclasses import dataclass

import numpy as np

from .._base import settings
from .._base.arguments import Floats, Ints, Mask
from .._base.value import Value
from .._data.series import Series

_SAMPLE = 256  # Cells of each series that a first look takes.


@dataclass(frozen=True, eq=False)
class MissingCodes(Value):
    """Blanks a value that recurs exactly, if far outside its series or a usual code like −999."""

    codes: Floats
    affected: Mask  # (codes, series)

    @classmethod
    def fit(cls, series: Series) -> MissingCodes | None:
        suspects: dict[float, list[tuple[int, int]]] = {}
        for part, piece in series.pieces():
            if (whole := piece.seen.all()) and not _may_stand_apart(piece):
                continue
            gapped = piece.values if whole else np.where(piece.seen, piece.values, np.nan)
            for sign in (1, -1):
                cells = sign * gapped
                edge = np.fmax.reduce(cells, axis=1)
                at_edge = cells == edge[:, None]
                np.copyto(cells, np.nan, where=at_edge)
                next_value = np.fmax.reduce(cells, axis=1)
                reach = next_value - np.fmin.reduce(cells, axis=1)
                apart = np.flatnonzero((reach > 0) & (edge - next_value > reach / 2))
                for index in apart:
                    if _continuous(cells[index, ~np.isnan(cells[index])]):
                        place = (part.start + index, int(at_edge[index].sum()))
                        suspects.setdefault(sign * edge[index] + 0.0, []).append(place)
        # A value that fills much of a series is one of its states, such as no trade at all.
        found = {
            code: [index for index, count in places if 3 * count < series.seen[index].sum() or code]
            for code, places in suspects.items()
            if sum(count for _, count in places) >= settings.RECURS
        }
        for code, holders in _usual_codes(series).items():
            found[code] = found.get(code, []) + holders
        affected = np.array([np.isin(np.arange(len(series.values)), own) for own in found.values()])
        return cls(np.array(list(found)), affected) if affected.any() else None

    def apply(self, series: Series) -> None:
        for code, affected in zip(self.codes, self.affected, strict=True):
            series.seen &= ~((series.values == code) & affected[:, None])
        series.clear_gaps()


@dataclass(frozen=True, eq=False)
class RepeatedRows(Value):
    """Blanks each row that copies an earlier one, where rows could not match by chance."""

    rows: Ints

    @classmethod
    def fit(cls, series: Series) -> RepeatedRows | None:
        """A series' usual value, such as no sales, is no sign of a copy: many share it at once."""
        copies = _copies(series)
        if not copies.any():
            return None
        # If the series were independent, each row would match a given other with this probability.
        chances = np.zeros(copies.sum())
        for values, seen in zip(
            series.values[: settings.SAMPLED_SERIES],
            series.seen[: settings.SAMPLED_SERIES],
            strict=True,
        ):
            others = np.sort(values[seen & ~copies])
            low, high = (
                np.searchsorted(others, values[copies], side) for side in ("left", "right")
            )
            shares = (high - low).clip(1) / max(len(others), 1)
            chances += np.log(shares) * (seen[copies] & (shares < 1 / 2))
        rows = np.flatnonzero(copies)[chances + 2 * np.log(len(copies)) < np.log(settings.LEVEL)]
        return cls(rows) if len(rows) else None

    def apply(self, series: Series) -> None:
        series.seen[:, self.rows] = False
        series.clear_gaps()


@dataclass(frozen=True, eq=False)
class FilledCells(Value):
    """Blanks the cells of some series that were carried forward or interpolated along a line."""

    carried: Ints
    interpolated: Ints

    @classmethod
    def fit(cls, series: Series) -> FilledCells | None:
        found: list[list[int]] = [[], []]
        for part, piece in series.pieces():
            for order in (1, 2):
                filled = _filled(piece, order)
                for index in np.flatnonzero(
                    filled.sum(axis=1) > settings.SLIGHT * piece.seen.sum(axis=1)
                ):
                    kept = piece.values[index, piece.seen[index] & ~filled[index]]
                    if part.start + index not in found[0] and _continuous(
                        np.diff(kept), 1 - settings.SLIGHT
                    ):
                        found[order - 1].append(part.start + index)
        return cls(*(np.array(own, dtype=int) for own in found)) if any(found) else None

    def apply(self, series: Series) -> None:
        for order, chosen in ((1, self.carried), (2, self.interpolated)):
            series.seen[chosen] &= ~_filled(series.take(chosen), order)
        series.clear_gaps()


def _usual_codes(series: Series) -> dict[float, list[int]]:
    """Return the usual codes that recur as their neighbouring values do not, and their series."""
    holders: dict[float, list[int]] = {code: [] for code in settings.USUAL_CODES}
    excess = dict.fromkeys(settings.USUAL_CODES, 0)
    for part, piece in series.pieces():
        lowest = piece.values.min()
        for code in (code for code in settings.USUAL_CODES if code >= lowest):
            equal = piece.values == code
            for index in np.flatnonzero(equal.any(axis=1)):
                rest = piece.values[index, piece.seen[index] & ~equal[index]]
                if _continuous(rest):
                    holders[code].append(part.start + index)
                    excess[code] += equal[index].sum() - settings.FEW * np.sum(
                        np.abs(rest - code) <= 1
                    )
    return {code: own for code, own in holders.items() if excess[code] >= settings.RECURS}


def _may_stand_apart(piece: Series) -> bool:
    """Tell from the first few cells whether an extreme value could be far from the rest."""
    (low, high), first = piece.extremes(), piece.values[:, :_SAMPLE].T
    top = np.where(first < high, first, low).max(axis=0)
    bottom = np.where(first > low, first, high).min(axis=0)
    return bool(np.any((2 * (high - top) > top - low) | (2 * (bottom - low) > high - bottom)))


def _continuous(values: Floats, share: float = 1 / 2) -> bool:
    """Tell whether at least this share of the values are distinct."""
    sample = values[:_SAMPLE]
    distinct = len(np.unique((sample / (np.abs(sample).max(initial=0) or 1)).astype(np.float32)))
    return distinct >= max(settings.FEW, share * min(len(values), _SAMPLE))


def _copies(series: Series) -> Mask:
    mixture = np.random.default_rng(0).uniform(1, 2, len(series.values))
    size = np.maximum(np.abs(series.values[:, :_SAMPLE]).max(axis=1), 1e-300)
    prints = np.einsum("c,ct->t", mixture / size, series.values)
    if np.diff(np.sort(prints)).all():
        return np.zeros(len(prints), dtype=bool)
    _, first, which = np.unique(prints, return_index=True, return_inverse=True)
    suspects = np.flatnonzero((first[which] != np.arange(len(prints))) & series.seen.any(axis=0))
    copies = np.zeros(len(prints), dtype=bool)
    same = series.values[:, suspects] == series.values[:, first[which[suspects]]]
    copies[suspects] = same.all(axis=0)
    return copies


def _filled(piece: Series, order: int) -> Mask:
    """Mark cells equal to the one before or, with order 2, halfway between their neighbours."""
    values, seen = piece.values, piece.seen
    filled = np.zeros_like(seen)
    if order == 1:
        filled[:, 1:] = (values[:, 1:] == values[:, :-1]) & seen[:, 1:] & seen[:, :-1]
    else:
        steps = np.diff(values)
        straight = np.abs(np.diff(steps)) < 1e-7 * np.abs(steps[:, 1:])
        filled[:, 1:-1] = straight & seen[:, :-2] & seen[:, 1:-1] & seen[:, 2:]
    return filled
