"""Where dates fall in the day, the week, the month and the year."""

from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints

DAYS_IN = {"day": 1, "week": 7, "month": 365.2425 / 12, "year": 365.2425}
LAST_DAY = 0  # Of a month, whatever its number.


def cycle_lengths(dates: Any, span: int) -> dict[str, float]:
    """Return the periods in each cycle of the calendar that holds at least two of them."""
    if dates is None or span == 0 or (days := np.ptp(dates) / np.timedelta64(1, "D")) == 0:
        return {}
    lengths = {cycle: float(length * span / days) for cycle, length in DAYS_IN.items()}
    return {cycle: length for cycle, length in lengths.items() if round(length) >= 2}


def phases(dates: Any, cycle: str, length: float) -> Floats:
    """Return how far through a cycle of so many periods each local date is, from 0 to 1."""
    if cycle == "year" and round(length) <= 12:  # Months count as equally long.
        return dates.astype("datetime64[M]").view(np.int64) % 12 / 12
    seconds = dates.astype("datetime64[s]").view(np.int64)
    whole = round(86_400 * DAYS_IN[cycle])
    return seconds % whole / whole


def on_days_of_the_month(dates: Any, numbers: Ints) -> Floats:
    """Return (numbers, dates), with 1 where the date is that day of its month."""
    days = dates.astype("datetime64[D]")
    both = days, days + np.timedelta64(1, "D")
    today, tomorrow = ((d - d.astype("datetime64[M]")).view(np.int64) + 1 for d in both)
    wanted = numbers[:, None]
    return np.where(wanted == LAST_DAY, tomorrow == 1, today == wanted).astype(float)


def on_days_of_the_year(dates: Any, firsts: Ints, length: float) -> Floats:
    """Return (firsts, dates), with 1 for one period from that day on, in a `length`-period year.

    Days count from 0, as in a leap year, so that a holiday has the same number in every year.
    """
    days, months = (dates.astype(f"datetime64[{unit}]") for unit in "DM")
    in_a_leap_year = np.datetime64("2000-01") + (months.view(np.int64) % 12).view("timedelta64[M]")
    numbers = in_a_leap_year + (days - months) - np.datetime64("2000-01-01")
    width = max(int(366 / length + 1 / 4), 1)
    return ((numbers.view(np.int64) - firsts[:, None]) % 366 < width).astype(float)
