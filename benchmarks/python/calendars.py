"""Dated tables with seasons, growth and long delays, each around a known graph of 30 players.

    python benchmarks/python/calendars.py

Each should give at most 0.1 false pairs per player, a recall of at least 0.9, and 0.3% to 3% of
alarms on its last tenth.
"""

import sys
from collections.abc import Callable

import nashgraph as ng
import numpy as np
import pandas as pd
from families import Graph
from measuring import print_row
from processes import persistent
from workloads import Array

SEEDS = range(31_000, 31_010)
Rng = np.random.Generator
Case = tuple[pd.DataFrame, Graph]
N = 30
NAMES = [f"p{i:02}" for i in range(N)]


def weights(rng: Rng) -> Array:
    w, (rows, columns) = np.zeros((N, N)), np.tril_indices(N, -1)
    chosen, order = rng.choice(len(rows), N, replace=False), rng.permutation(N)
    w[rows[chosen], columns[chosen]] = rng.uniform(0.35, 0.55, N) * rng.choice([1, 1, 1, -1], N)
    return w[np.ix_(order, order)]


def panel(rng: Rng, index: pd.Index, rho: float = 0.5) -> Case:
    w = weights(rng)
    x = np.linalg.solve(np.eye(N) - w, rng.standard_normal((N, len(index) + 50))).T
    return pd.DataFrame(persistent(x, rho)[50:], index, NAMES), w != 0


def days(count: int) -> pd.DatetimeIndex:
    return pd.date_range("2021-01-04", periods=count)


def months(count: int) -> pd.DatetimeIndex:
    return pd.date_range("1995-01-01", periods=count, freq="MS")


def clean(rng: Rng) -> Case:
    return panel(rng, days(500))


def daylight_saving(rng: Rng) -> Case:
    """Habits follow the wall clock, which moves twice."""
    x, truth = panel(rng, pd.date_range("2023-03-01", "2023-11-20", freq="h", tz="Europe/Paris"))
    return x + rng.normal(0, 2, (24, N))[x.index.hour], truth


def billing_days(rng: Rng) -> Case:
    x, truth = panel(rng, days(730))
    marks = np.column_stack(
        [x.index.day == 1, x.index.day == 15, x.index.day == 25, x.index.is_month_end]
    )
    return x + marks[:, rng.integers(4, size=N)] * rng.uniform(3, 6, N), truth


def weeks_of_the_year(rng: Rng) -> Case:
    """A year is not 52 weeks, and Christmas falls in one of them."""
    x, truth = panel(rng, pd.date_range("2010-01-03", periods=522, freq="7D"))
    day = x.index.day_of_year.to_numpy()[:, None]
    winter = rng.uniform(2, 6, N) * np.cos(2 * np.pi * day / 365.25 - rng.normal(0.3, 0.5, N))
    return x + winter - ((day > 352) & (day < 360)) * rng.uniform(0, 6, N), truth


def evolving_seasons(rng: Rng) -> Case:
    x, truth = panel(rng, months(300))
    pattern = rng.normal(0, 3, (12, N)) + rng.normal(0, 0.5, (25, 12, N)).cumsum(axis=0)
    return x + pattern.reshape(-1, N), truth


def growing_seasons(rng: Rng) -> Case:
    """Sales that grow by percentages, and their seasons and shocks with them."""
    x, truth = panel(rng, months(300))
    growth = np.arange(300)[:, None] / 12 * rng.uniform(0.03, 0.07, N) + rng.uniform(3, 6, N)
    return np.exp(0.02 * x + rng.normal(0, 0.1, (12, N))[x.index.month - 1] + growth), truth


def wandering_growth(rng: Rng) -> Case:
    x, truth = panel(rng, months(660), 1)
    wander = persistent(0.3 * rng.standard_normal(x.shape), 0.95) * (np.arange(N) < 5)
    return x + (rng.uniform(0.2, 0.6, N) + wander).cumsum(axis=0), truth


def week_long_delay(rng: Rng) -> Case:
    w, x = weights(rng), rng.standard_normal((780, N))
    for t in range(7, len(x)):
        x[t] += 0.3 * x[t - 1] + w @ x[t - 7]
    return pd.DataFrame(x[50:], days(730), NAMES), w != 0


CASES: list[Callable[[Rng], Case]] = [
    clean, daylight_saving, billing_days, weeks_of_the_year, evolving_seasons, growing_seasons,
    wandering_growth, week_long_delay,
]  # fmt: skip


def score(make: Callable[[Rng], Case], seed: int) -> tuple[float, float, float]:
    """Return false pairs per player, recall, and the share of alarms on the last tenth."""
    x, truth = make(np.random.default_rng(seed))
    found = ng.GameLearner().fit(x).game_.block_norms.toarray() > 0
    found, truth = found | found.T, truth | truth.T
    past, new = x.iloc[: len(x) * 9 // 10], x.iloc[len(x) * 9 // 10 :]
    residuals = ng.GameLearner().fit(past).residuals(new, history=past).to_numpy()
    alarms = float(np.mean(np.abs(residuals) > 2.576))
    return (found & ~truth).sum() / 2 / N, (found & truth).sum() / truth.sum(), alarms


def main() -> bool:
    print_row("Table", "False pairs per player", "Recall", "Alarms", header=True)
    missed = False
    for make in CASES:
        false, recall, alarms = np.mean([score(make, seed) for seed in SEEDS], axis=0)
        print_row(make.__name__.replace("_", " "), f"{false:.3f}", f"{recall:.2f}", f"{alarms:.1%}")
        missed |= false > 0.1 or recall < 0.9 or not 0.003 <= alarms <= 0.03
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
