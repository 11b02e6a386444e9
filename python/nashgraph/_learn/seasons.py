"""Find the seasons that show in some series."""

import math
from dataclasses import dataclass

import numpy as np

from .._base import settings
from .._base.arguments import Floats
from .._base.lazy import lazy
from .._data.calendars import LAST_DAY
from .._data.grid import LONGEST_GAP
from .._data.series import ratio
from .._data.setting import Setting
from .._model.baseline import Season
from .criterion import bound
from .probe import Probe

_PADDING = 4  # Points of a spectrum, for each frequency that its length resolves.
_MOST_LINES = 4  # That the calendar does not explain.
_MOST_MARKS = 16
_LEAST_REPEATS = 2.5  # More than one in each half of the rows.

_MOST_HARMONICS = 100  # A limit on work, which leaves the hours of a week all their waves.


def given_season(length: float, cycle: str = "periods") -> Season:
    """Return any pattern of this length, which for a whole number is one level for each period."""
    return Season(cycle, length, tuple(range(1, min(round(length) // 2, _MOST_HARMONICS) + 1)))


def find_seasons(probe: Probe) -> tuple[Season, ...]:
    """Try the calendar first, and then the highest lines in the spectrum.

    The probe should have only one lag filtered out, since a longer filter would swallow a wave.
    Each season is taken out of it when it is found, so that none is found twice.
    """
    found: list[Season] = []
    if probe.span < 2 * settings.SHORT_LAGS or probe.span > LONGEST_GAP * probe.rows.shape[1]:
        return ()
    for season in _calendar(probe.setting, probe.span):
        found += _take_marks(probe, season) if season.marks else _take_waves(probe, season)
    for _ in range(_MOST_LINES):
        line = _Spectrum(probe).highest_season(found)
        if not line or not (taken := _take_waves(probe, line)):
            break
        found += map(_shortest, taken)
    parts: dict[tuple[str, float], set[int]] = {}
    for season in found:
        parts.setdefault(season[:2], set()).update(season.parts)
    return tuple(Season(*kind, tuple(sorted(own))) for kind, own in parts.items())


def find_lag(probe: Probe, longest: int) -> int | None:
    """Return the long lag at which surprises are most related to earlier ones, if any."""
    scores, first = probe.lagged(longest), settings.SHORT_LAGS + 1
    shows = probe.criterion.admits_scores(scores, longest)
    return first + int(np.argmax(shows * np.mean(scores**2, axis=0))) if shows.any() else None


def _calendar(setting: Setting, span: int) -> list[Season]:
    """Return the seasons that the rows go through at least twice. The year's fastest waves are left
    to marks on single dates, which are also how a holiday shows."""
    seasons = []
    for cycle, length in setting.calendar.items():
        daily = "week" in setting.calendar
        if span < 2 * length:
            continue
        if cycle != "month":
            seasons.append(given_season(length, cycle))
        elif daily:
            seasons.append(Season("days of the month", length, (*range(1, 31), LAST_DAY)))
        if cycle == "year" and "month" in setting.calendar:
            seasons[-1] = seasons[-1]._replace(parts=seasons[-1].parts[: settings.YEARLY_HARMONICS])
            seasons.append(Season("days of the year", length, tuple(range(366))))
    return seasons


def _take_waves(probe: Probe, season: Season) -> list[Season]:
    terms = season.terms(probe.setting)
    background = _Spectrum(probe).background(np.array(season.parts) / season.length)
    kept = probe.shows(terms, 2, background) > 0
    if not kept.any():
        return []
    probe.remove(terms[np.repeat(kept, 2)])
    return [season._replace(parts=tuple(np.array(season.parts)[kept].tolist()))]


def _take_marks(probe: Probe, season: Season) -> list[Season]:
    """Take the best mark again and again, since those of the year may overlap."""
    terms = probe.filtered(season.terms(probe.setting))
    # A mark that lasts a day of several periods competes with the noise that is as slow.
    day = probe.setting.calendar.get("day")
    background = 1 if day is None else _Spectrum(probe).background(np.array([1 / (4 * day)]))
    kept: list[int] = []
    while len(kept) < _MOST_MARKS and (power := probe.shows(terms, 1, background)).any():
        kept.append(int(power.argmax()))
        probe.remove(terms[kept])
    parts = tuple(sorted({season.parts[index] for index in kept}))
    return [season._replace(parts=parts)] if kept else []


@dataclass(frozen=True, eq=False)
class _Spectrum:
    probe: Probe

    def background(self, frequencies: Floats) -> Floats:
        """Return each series' power around some frequencies, which is 1 for white noise."""
        places = np.round(frequencies * self._size).astype(int)
        around = np.arange(-settings.BAND, settings.BAND + 1) * _PADDING
        mirrored = self._size // 2 - np.abs(
            self._size // 2 - np.abs(places[:, None] + around) % self._size
        )
        return np.median(self._power[:, mirrored], axis=2) / np.log(2)

    def highest_season(self, known: list[Season]) -> Season | None:
        """Return the whole season that holds the highest line and the most power in others, or else
        that line alone. A line beside a known season's is only that season changing."""
        from scipy.ndimage import median_filter

        span, size, criterion = self.probe.span, self._size, self.probe.criterion
        power = 2 * self._power.mean(axis=0)
        around = median_filter(power, 2 * settings.BAND * _PADDING + 1, mode="mirror")
        power = ratio(2 * power, around)
        longest = min(settings.LONGEST_SEASON, span / _LEAST_REPEATS)
        frequencies = np.arange(len(power)) / size
        untaken = frequencies >= 1 / longest
        for season in known:
            multiples = frequencies * season.length
            near = np.abs(multiples - multiples.round()) * span / season.length < _PADDING
            untaken &= ~(near & np.isin(multiples.round(), season.parts))
        peak = int(np.argmax(power * untaken))
        if power[peak] * untaken[peak] < criterion.mean_bound(2, span):
            return None
        before, at, after = np.log(np.pad(power, 1, "reflect")[peak : peak + 3] + 1e-300)
        frequency = float(peak + (after - before) / max(2 * (2 * at - before - after), 1)) / size
        excess = (power - criterion.mean_bound(2, longest)).clip(0)
        # Series move together far more at some frequencies than at others, so a line at no usual
        # length must be as clear as if they were all one series, against an estimated background.
        clear = power * np.log(2) > 2 * settings.BAND * np.expm1(bound(2, span) / 2 / settings.BAND)

        def held(length: float) -> float:
            """A usual season may lie twice as far from the line, and counts twice."""
            parts, favour = given_season(length).parts, 1 + (length in settings.USUAL_SEASONS)
            nearest = round(frequency * length)
            if nearest not in parts or abs(frequency - nearest / length) * span > favour / 8:
                return 0
            own = excess[np.round(np.array(parts) * size / length).astype(int).clip(max=size // 2)]
            return (
                favour
                * own.sum()
                * (nearest <= 7 if favour > 1 else own[0] > 0 and clear[round(size / length)])
            )

        lengths = sorted({*range(2, int(longest) + 1), *settings.USUAL_SEASONS})
        powers = np.array([0, *(held(own) for own in lengths if own <= longest)], np.float32)
        best = int(powers.argmax())
        if best:
            return given_season(lengths[best - 1])
        return Season("periods", 1 / frequency, (1,)) if clear[peak] else None

    @lazy
    def _size(self) -> int:
        from scipy import fft

        return 2 * fft.next_fast_len(_PADDING * self.probe.span // 2, real=True)

    @lazy
    def _power(self) -> Floats:
        """(series, frequencies), with the groups added up period by period."""
        from scipy import fft

        probe, setting = self.probe, self.probe.setting
        time, rows = (
            setting.time - setting.time.min(),
            np.zeros((len(probe.rows), probe.span), "f4"),
        )
        for start, end in zip(setting.starts, [*setting.starts[1:], None], strict=True):
            rows[:, time[start:end]] += probe.rows[:, start:end]
        return ratio(np.abs(fft.rfft(rows, self._size)) ** 2, probe.seen.sum(axis=1, keepdims=True))


def _shortest(season: Season) -> Season:
    """Return the same waves as the shortest whole season that holds them."""
    repeats = 1 if season.length % 1 else math.gcd(int(season.length), *season.parts)
    parts = tuple(own // repeats for own in season.parts)
    return Season("periods", season.length / repeats, parts)
