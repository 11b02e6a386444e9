"""What a fit found in the data and did about it, in words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._base.arguments import Ints, Mask
from .._base.labels import abridged, counted, plain_date
from .._clean.cleaning import Cleaned
from .._clean.rescale import Logs, Ranks
from .._data.controls import column_of
from .._data.panel import Panel
from .._learn.fitting import Fit
from .._learn.whitening import Whitened
from .._model.model import Model
from .._model.system import System

_Note = tuple[str, str]  # The name of a step, and a sentence about it.
_CYCLES = {
    "day": "the time of day",
    "week": "the day of the week",
    "days of the month": "the day of the month",
    "days of the year": "certain dates",
    "year": "the time of year",
}


def with_notes(fit: Fit, panel: Panel) -> Model:
    model = fit.model
    notes = [
        *_cleaning(fit.cleaned, panel),
        *_baseline(model.preparation.alone, panel),
        *_seasons(model.preparation.alone, fit.seasonal_lags, fit.whitened.series.setting.calendar),
        *_memory(model, panel),
        *_rows(fit.whitened, panel),
        *_other_reading(fit),
    ]
    steps, sentences = tuple(dict(notes)), tuple(sentence for _, sentence in notes)
    return replace(model, preparation=replace(model.preparation, steps=steps, notes=sentences))


def _owners(panel: Panel, series: Ints | Mask) -> str:
    """Name the players to whom some series belong."""
    places = np.unique(np.arange(panel.values[0].size)[series] // len(panel.actions))
    return abridged([panel.players[place] for place in places.tolist()], 4)


def _whose(panel: Panel, series: Mask, among: Mask) -> str:
    return "" if series[among].all() else f", in the players {_owners(panel, series)}"


def _cleaning(cleaned: Cleaned, panel: Panel) -> Iterator[_Note]:
    cleaning = cleaned.cleaning
    if cleaned.missing > 1e-9:
        yield "gaps", f"{cleaned.missing:.1%} of cells were blank"
    if codes := cleaning.codes:
        for code, own in zip(codes.codes, codes.affected, strict=True):
            yield (
                "codes",
                f"took {code:g} for a missing value, in the players {_owners(panel, own)}",
            )
    if cleaned.repeats:
        count = counted(len(cleaned.repeats.rows), "row")
        yield "repeats", f"left out {count} that repeat an earlier one"
    if filled := cleaning.filled:
        for how, own in (
            ("carried forward", filled.carried),
            ("interpolated", filled.interpolated),
        ):
            if len(own):
                whose = _owners(panel, own)
                yield "repeats", f"left out values that were {how}, in the players {whose}"
    if isinstance(cleaning.rescale, Logs):
        yield "rescale", "took logs"
    if isinstance(ranks := cleaning.rescale, Ranks):
        but = f", but not for {_owners(panel, ~ranks.ranked)}, who keep rising or falling"
        yield "rescale", "took normal scores of ranks" + but * (not ranks.ranked.all())
    if totals := cleaning.totals:
        for total in np.unique(totals.totals).tolist():
            parts = [
                panel.players[part]
                for part in np.sort(totals.parts[totals.totals == total]).tolist()
            ]
            whole = f"{panel.players[total]!r} is a total of {abridged(parts, 3)}"
            yield "totals", f"{whole}, so it follows them and is no one's source"


def _baseline(alone: System, panel: Panel) -> Iterator[_Note]:
    baseline = alone.baseline
    if baseline.groups:
        yield "groups", f"gave each of {counted(len(baseline.groups), 'group')} its own level"
    if columns := list(dict.fromkeys(map(column_of, baseline.names))):
        unnamed = all(isinstance(column, int) for column in columns)
        names = (
            counted(len(columns), "control") if unnamed else f"the controls {abridged(columns, 4)}"
        )
        yield "controls", f"allowed for {names}"
    if (drifts := baseline.slopes != 0).any():
        yield (
            "trends",
            "allowed for a steady drift" + _whose(panel, drifts, np.diff(alone.memory.starts) > 0),
        )


def _seasons(alone: System, lags: tuple[int, ...], calendar: dict[str, float]) -> Iterator[_Note]:
    """Name each season once: by the calendar if it can, and else by the longest cycle in it."""
    seasons = alone.baseline.seasons
    cycles = {round(length): cycle for cycle, length in calendar.items() if cycle in _CYCLES}
    found = {own.cycle for own in seasons} | {cycles.get(lag) for lag in lags}
    dated = [words for cycle, words in _CYCLES.items() if cycle in found]
    lengths = {own.length for own in seasons if own.cycle not in _CYCLES}
    lengths |= set(lags) - set(cycles) - {round(own.length) for own in seasons}
    longest = [
        own for own in lengths if not any(other > own and other % own == 0 for other in lengths)
    ]
    kinds = [f"that follows {' and '.join(dated)}"] * bool(dated)
    kinds += [f"of {max(longest):.3g} periods"] if longest else []
    if kinds:
        evolves = ", which changes over time" * bool(lags)
        yield "season", f"allowed for a season {', and one '.join(kinds)}{evolves}"


def _memory(model: Model, panel: Panel) -> Iterator[_Note]:
    memory, live = model.preparation.alone.memory, ~model.idle
    wanders = memory.wanders & live
    fades = (np.diff(memory.starts) > 0) & ~wanders & live
    if wanders.any():
        yield "filter", f"time filter for levels that wander{_whose(panel, wanders, live)}"
    if fades.any():
        rho = f"typically with rho = {np.median(memory.persistence[fades]):.2f}"
        yield "filter", f"time filter for shocks that fade, {rho}{_whose(panel, fades, live)}"


def _rows(whitened: Whitened, panel: Panel) -> Iterator[_Note]:
    if weights := whitened.row_weights:
        if weights.volatile:
            yield "weights", "weighed each row by its volatility"
        if len(weights.lightest):
            rows = [plain_date(panel.observations[row]) for row in weights.lightest.tolist()]
            yield (
                "weights",
                f"weighed down {counted(len(rows), 'wild observation')}: {abridged(rows, 5)}",
            )
        if weights.blanked:
            cells = counted(weights.blanked, "cell")
            yield "weights", f"left out {cells} that lay far beyond all others"
    if common := whitened.common:
        most = _owners(panel, np.argsort(-common.shares, kind="stable")[:3])
        share = f"{np.median(common.shares):.0%} of the median series' variance"
        shocks = counted(len(common.scores), "common shock")
        yield "common shocks", f"removed {shocks}, with {share} and the most in the players {most}"


def _other_reading(fit: Fit) -> Iterator[_Note]:
    if (count := fit.other_reading) is not None:
        links = "fewer" if count > fit.whitened.loadings.shape[1] else "more"
        shocks = counted(count, "common shock") if count else "no common shock"
        yield (
            "common shocks",
            f"{shocks} and {links} links would fit nearly as well, so those links are in doubt",
        )
