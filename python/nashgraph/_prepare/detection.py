"""Find the trends, cycles and drifts in centred series."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arguments import Floats
from .regression import Regression
from .series import Series, dot, ratio, spread_over, weighted_sum
from .terms import Cycle, Drift, Line

_TRENDING = 25  # T r² for a correlation with time of five standard errors.
_LEVEL = 1e-3  # The chance that pure noise is found to have a cycle, or a drift.
_MOST_CELLS = 2**17  # That the search for cycles reads.
_MOST_LINES = 12  # Cycles of different periods.
_LEAST_REPEATS = 4  # Slower waves are left to the time filter and the drift.
_BAND = 32  # Frequencies, whose median power is the background against which a line stands out.
_ROWS_PER_COSINE = 12  # So that a drift never uses up more than this share of the observations.
_MOST_COSINES = 48


def find_line(series: Series) -> Line | None:
    """Return a line if at least two series trend, since one alone can fake no link."""
    line = Line(max(float(np.ptp(series.setting.time)), 1))
    [time] = line.rows(series.setting)
    count = series.total(np.ones_like(time))
    spread = series.total(time**2) - ratio(series.total(time) ** 2, count)
    moment = weighted_sum(series.values, time)
    evidence = count * ratio(moment**2, spread * dot(series.values, series.values))
    return (
        line
        if np.sum(evidence > min(_TRENDING, 0.7 * len(time))) >= min(2, len(evidence))
        else None
    )


def find_drift(series: Series) -> Drift | None:
    """Return the slow cosines along which at least two filtered series move beyond chance."""
    from scipy.special import chdtri

    setting = series.setting
    span = float(np.ptp(setting.time))
    most = min(
        (len(np.unique(setting.time)) if setting.groups else len(setting.time)) // _ROWS_PER_COSINE,
        _MOST_COSINES,
    )
    if most < 1 or len(series.values) < 2:
        return None
    # Sums over short runs of rows are enough to see slow waves, and far fewer.
    runs = np.flatnonzero(np.diff(setting.clock * (4 * most) // (span + 1), prepend=-1))
    middles: Any = np.add.reduceat(setting.time, runs) / np.diff(runs, append=len(setting.time))
    waves = Drift(span, most).rows(replace(setting, time=middles))
    mean, variance = replace(series, weight=np.ones(len(series.weight))).moments()
    seen: Any = series.seen[:1] if series.seen.all() else series.seen
    counts = np.add.reduceat(seen, runs, axis=1, dtype=float)
    sums = np.add.reduceat(series.values, runs, axis=1) - mean[:, None] * counts
    power = ratio(2 * (sums @ waves.T) ** 2, (variance * counts.sum(axis=1))[:, None])
    count = 0
    for first, last in zip(2 ** np.arange(6) - 1, 2 ** np.arange(1, 7) - 1, strict=True):
        octave = power[:, first:last]
        bound = chdtri(max(octave.shape[1], 1), np.sqrt(_LEVEL) / (6 * len(power)))
        if np.sum(octave.sum(axis=1) > bound) >= 2:
            count = min(int(last), most)
    return Drift(span, count) if count else None


def find_cycles(series: Series) -> list[Cycle]:
    """Return the cycles whose lines stand out of the series' spectra, strongest first.

    The periods that the dates suggest are tried first, and need less evidence than a search.
    """
    length = int(np.ptp(series.setting.time)) + 1
    if length < 6 * _LEAST_REPEATS or length > 4 * len(series.weight):
        return []
    strides = series.strides()
    usual = np.flatnonzero(
        series.values.any(axis=1) & (strides == np.sort(strides)[len(strides) // 2])
    )
    if len(usual) < 2:
        return []
    most = int(
        np.clip(
            16 * _MOST_CELLS // len(series.weight), 2, max(_MOST_CELLS // len(series.weight), 16)
        )
    )
    cells = series.excerpt().values
    peaks = ratio(np.maximum(cells.max(axis=1), -cells.min(axis=1)), np.sqrt(dot(cells, cells)))
    sample = series.take(usual[spread_over(peaks[usual], most)])
    cycles: list[Cycle] = []
    while len(cycles) < _MOST_LINES and (
        cycle := _strongest(sample, length, int(strides[usual[0]]), cycles)
    ):
        cycles.append(cycle)
        Regression.fit(sample, list(cycles)).apply(sample)
    return cycles


def _strongest(sample: Series, length: int, stride: int, found: list[Cycle]) -> Cycle | None:
    spectrum = _Spectrum(sample, length, stride)
    periods = {cycle.period for cycle in found}
    for period in sample.setting.calendar:
        untried = period not in periods and period >= 2 * stride and length >= 3 * period
        if untried and spectrum.shows(
            np.arange(1, min(period // (2 * stride), 6) + 1) / period, _LEVEL
        ):
            return Cycle.whole(period)
    frequency = spectrum.peak()
    if frequency is None or any(abs(frequency - 1 / period) * length < 0.25 for period in periods):
        return None
    # A line that a whole number of periods explains as well may be one harmonic of a season.
    for period in range(2, min(length // _LEAST_REPEATS, 200) + 1):
        harmonic = round(frequency * period)
        if harmonic and abs(frequency - harmonic / period) * length < 0.1 and period not in periods:
            others = np.setdiff1d(np.arange(1, period // (2 * stride) + 1), [harmonic]) / period
            if spectrum.shows(others[:12], _LEVEL):
                return Cycle.whole(period)
            if harmonic == 1 and abs(frequency - 1 / period) * length < 0.02:
                return Cycle(float(period))
    return Cycle(1 / frequency)


class _Spectrum:
    """Each series' power over its background, which for noise is exponential with mean 1."""

    def __init__(self, sample: Series, length: int, stride: int) -> None:
        from scipy import fft

        # A first filter keeps the power of persistent series from leaking into every frequency.
        before = sample.earlier(np.full(len(sample.values), stride))
        rho = ratio(dot(sample.values, before.values), dot(sample.values, sample.values))
        white = (sample.values - rho[:, None] * before.values) * (sample.seen & before.seen)
        bound = 4 * np.sqrt(np.mean(white**2, axis=1, keepdims=True))
        white, time = np.clip(white, -bound, bound), sample.setting.time - sample.setting.time.min()
        if sample.setting.groups or length != len(time):
            white = np.array([np.bincount(time, own, length) for own in white])
        self.white, self.length, self.stride = ratio(white, bound), length, stride
        self.size = fft.next_fast_len(2 * length, real=True)
        power = np.abs(fft.rfft(self.white.astype(np.float32), self.size)) ** 2
        bands = max(power.shape[1] // (2 * _BAND), 1)
        edges, width = np.arange(bands) * power.shape[1] // bands, power.shape[1] // bands
        medians = np.median(power[:, edges[:, None] + np.arange(0, width, 2)], axis=2)
        medians = np.maximum(medians, 1e-6 * power.mean(axis=1, keepdims=True))
        self.background = np.repeat(
            medians / np.log(2), np.diff(edges, append=power.shape[1]), axis=1
        )
        self.pooled = ratio(power, self.background).mean(axis=0)
        # Related series rise and fall together, which the spread of the pooled power reveals.
        low, middle, high = np.quantile(self.pooled, [0.25, 0.5, 0.75])
        self.shape = float(np.clip((1.35 * middle / max(high - low, 1e-9)) ** 2, 1, len(power)))
        self.centre = middle / (1 - 1 / (3 * self.shape))

    def shows(self, frequencies: Floats, level: float) -> bool:
        """Tell whether there is more power at these frequencies together than noise would give."""
        if len(frequencies) == 0:
            return False
        return bool(self._power(frequencies).mean() > self._bound(len(frequencies), level))

    def peak(self) -> float | None:
        """Return the frequency of the highest line, if it is a line at all."""
        from scipy.optimize import minimize_scalar

        first = int(np.ceil(_LEAST_REPEATS * self.size / self.length))
        place = (
            first + int(np.argmax(self.pooled[first : self.size // (2 * self.stride) + 1], axis=0))
            if first <= self.size // (2 * self.stride)
            else 0
        )
        # A broad hump is no line: its neighbours, a few steps of resolution away, are high too.
        around = np.pad(self.pooled, 12, mode="reflect")[place + np.r_[0:8, 17:25]]
        if place == 0 or self.pooled[place] < self._bound(1, _LEVEL / self.size) * max(
            np.median(around) / self.centre, 1
        ):
            return None
        near = ((place - 1) / self.size, min((place + 1) / self.size, 0.5))
        options = {"xatol": 1e-3 / self.length}
        best = minimize_scalar(
            lambda f: -self._power(np.array([f]), place).mean(), bounds=near, options=options
        ).x
        return 0.5 if (0.5 - best) * self.length < 0.5 else float(best)

    def _power(self, frequencies: Floats, place: int | None = None) -> Floats:
        angles = 2 * np.pi * np.outer(np.arange(self.length), frequencies)
        power = (self.white @ np.cos(angles)) ** 2 + (self.white @ np.sin(angles)) ** 2
        places = np.round(frequencies * self.size).astype(int) if place is None else [place]
        return ratio(power, self.background[:, np.minimum(places, self.background.shape[1] - 1)])

    def _bound(self, count: int, level: float) -> float:
        from scipy.special import chdtri

        # Half of the degrees of freedom allow for the error in the background and in the shape.
        degrees = max(self.shape, 2) * count
        return self.centre * chdtri(degrees, level) / degrees
