"""Panels with the troubles that real tables have, each around the same simple truth.

    python benchmarks/python/troubles.py

Players 2i and 2i + 1 move together, and no others do. Each trouble takes a `Maker` and returns the
arguments of `GameLearner.fit`. This scores the defaults on all of them, at several sizes.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import nashgraph as ng
import numpy as np
import pandas as pd
from measuring import print_row
from scipy.signal import butter, filtfilt, lfilter
from workloads import Array

Arguments = dict[str, Any]
SIZES = [(30, 1), (30, 3), (10, 1), (300, 1)]
SEEDS = range(23_000, 23_010)
MONTHS = pd.date_range("2001-01-01", periods=300, freq="MS")
TIME = np.arange(300.0)[:, None, None]


@dataclass
class Maker:
    """Draws arrays for n players with k actions."""

    rng: np.random.Generator
    n: int
    k: int

    def normal(self, count: int) -> Array:
        return self.rng.standard_normal((count, self.n, self.k))

    def uniform(self, low: float, high: float) -> Array:
        return self.rng.uniform(low, high, (self.n, self.k))

    def pairs(self, count: int = 300, persistence: float = 0.0) -> Array:
        shocks = self.normal(count + 100)
        shocks[:, 1::2] = 0.6 * shocks[:, ::2] + 0.8 * shocks[:, 1::2]
        return lfilter([1], [1, -persistence], shocks, axis=0)[100:]

    def table(self, x: Array, index: Any) -> pd.DataFrame:
        columns = pd.MultiIndex.from_product([range(self.n), range(self.k)])
        return pd.DataFrame(x.reshape(len(x), -1), index, columns)


TROUBLES: dict[str, Callable[[Maker], Arguments]] = {}


def trouble(make: Callable[[Maker], Arguments]) -> Callable[[Maker], Arguments]:
    TROUBLES[make.__name__] = make
    return make


@trouble
def clean(m: Maker) -> Arguments:
    return {"X": m.pairs()}


@trouble
def seasons(m: Maker) -> Arguments:
    return {"X": m.table(m.pairs(300, 0.5) + 1.5 * m.normal(12)[MONTHS.month - 1], MONTHS)}


@trouble
def seasons_without_dates(m: Maker) -> Arguments:
    return {"X": m.pairs() + 2 * np.sin(TIME * np.pi / 6 + m.uniform(0, 1))}


@trouble
def two_odd_cycles(m: Maker) -> Arguments:
    waves = [m.uniform(0, 2) * np.sin(TIME / pace + m.uniform(0, 6)) for pace in (1.17, 4.9)]
    return {"X": m.pairs(300, 0.8) + sum(waves)}


@trouble
def one_common_shock(m: Maker) -> Arguments:
    return {"X": m.pairs() + m.rng.standard_normal((300, 1, 1)) * m.uniform(0.5, 1.5)}


@trouble
def three_common_shocks(m: Maker) -> Arguments:
    return {"X": m.pairs() + np.tensordot(m.rng.standard_normal((300, 3)), m.normal(3), 1)}


@trouble
def observed_costs(m: Maker) -> Arguments:
    """Each control reaches only a few players, too few to pass for a common shock."""
    costs = m.rng.standard_normal((300, 6))
    return {"X": m.pairs() + 1.5 * costs[:, np.arange(m.n) % 6, None], "controls": costs}


@trouble
def own_costs_that_wander(m: Maker) -> Arguments:
    regional = m.rng.standard_normal((300, 5))[:, np.arange(m.n) % 5, None]
    costs = np.cumsum(regional + 0.5 * m.normal(300)[:, :, :1], axis=0)
    return {"X": m.pairs(300, 1.0) + costs * m.uniform(1, 2), "controls": costs}


@trouble
def wild_dates(m: Maker) -> Arguments:
    x = m.pairs()
    x[m.rng.choice(300, 3, replace=False)] = 10 * m.normal(3)
    return {"X": x}


@trouble
def volatile_spell(m: Maker) -> Arguments:
    x = m.pairs()
    x[100:130] *= 4
    return {"X": x}


@trouble
def volatility_that_wanders(m: Maker) -> Arguments:
    return {"X": m.pairs() * np.exp(0.25 * m.pairs(300, 0.95)[:, :1, :1])}


@trouble
def heavy_tails(m: Maker) -> Arguments:
    shocks = m.rng.standard_t(2, (300, m.n, m.k))
    shocks[:, 1::2] = 0.6 * shocks[:, ::2] + 0.8 * shocks[:, 1::2]
    return {"X": shocks}


@trouble
def stock_splits(m: Maker) -> Arguments:
    """Unrelated players jump on the same day, three at a time."""
    x = m.pairs(300, 1.0)
    for day in m.rng.choice(300, 8, replace=False):
        x[day:, m.rng.choice(m.n, 3, replace=False)] -= 30
    return {"X": x}


@trouble
def breaks(m: Maker) -> Arguments:
    return {"X": m.pairs() + 2 * m.normal(1) * (m.rng.choice([70, 150, 220], (m.n, 1)) < TIME)}


@trouble
def smooth_trends(m: Maker) -> Arguments:
    return {"X": m.pairs() + 0.003 * m.normal(300).cumsum(axis=0).cumsum(axis=0)}


@trouble
def smooth_signals(m: Maker) -> Arguments:
    return {"X": filtfilt(*butter(2, [0.05, 0.25], "bandpass"), m.pairs(500), axis=0)[100:400]}


@trouble
def missing_value_code(m: Maker) -> Arguments:
    x = m.pairs()
    x[m.rng.random(x.shape) < 0.01] = -999
    return {"X": x}


@trouble
def stacked_markets(m: Maker) -> Arguments:
    market = np.repeat(np.arange(10), 30)
    return {"X": m.pairs() + 2 * m.normal(10)[market], "groups": market}


@trouble
def filled_forward(m: Maker) -> Arguments:
    return {"X": np.repeat(m.pairs(150), 3, axis=0)}


@trouble
def interpolated(m: Maker) -> Arguments:
    x = pd.DataFrame(m.pairs(600, 1.0).reshape(600, -1))
    x.iloc[np.arange(600) % 3 > 0, : 4 * m.k] = np.nan
    return {"X": x.interpolate().to_numpy().reshape(600, m.n, m.k)}


@trouble
def quarterly_beside_monthly(m: Maker) -> Arguments:
    x = m.pairs(600, 1.0)
    x[np.arange(600) % 3 != 2, m.n // 3 * 2 :] = np.nan
    return {"X": x}


@trouble
def every_other_row_blank(m: Maker) -> Arguments:
    x = m.pairs(400, 1.0)
    x[::2] = np.nan
    return {"X": x}


@trouble
def dates_as_numbers(m: Maker) -> Arguments:
    days = pd.date_range("2019-06-01", periods=900).strftime("%Y%m%d").astype(int)
    return {
        "X": m.table(m.pairs(900) + np.arange(900)[:, None, None] * m.uniform(-0.02, 0.02), days)
    }


@trouble
def population_weights(m: Maker) -> Arguments:
    return {"X": m.pairs(), "sample_weight": m.rng.integers(1000, 100_000, 300)}


@trouble
def rare_events(m: Maker) -> Arguments:
    """Half of the players are unrelated counts that are nearly always zero."""
    return {"X": np.hstack([m.pairs(), m.rng.poisson(0.02, (300, m.n, m.k))])}


def score(name: str, n: int, k: int, seed: int) -> tuple[float, float, bool]:
    """Return false pairs per player, the share of true pairs found, and if noise was claimed."""
    model = ng.GameLearner().fit(**TROUBLES[name](Maker(np.random.default_rng(seed), n, k)))
    found = model.game_.block_norms
    linked = np.triu((found + found.T).toarray() > 0)
    true = linked[np.arange(0, n, 2), np.arange(1, n, 2)].sum()
    return (linked.sum() - true) / len(linked), 2 * true / n, model.noise_model_ == "measurement"


def main() -> bool:
    warnings.simplefilter("ignore")
    print_row(
        "False pairs per player / recall", *(f"n = {n}, k = {k}" for n, k in SIZES), header=True
    )
    missed, claims = False, []
    for name in TROUBLES:
        means = [np.mean([score(name, n, k, seed) for seed in SEEDS], axis=0) for n, k in SIZES]
        print_row(
            name.replace("_", " "), *(f"{false:.3f} / {recall:.2f}" for false, recall, _ in means)
        )
        missed |= any(false > 0.05 or recall < 0.9 for false, recall, _ in means)
        claims += [claimed for _, _, claimed in means]
    print(f"\nMeasurement noise was claimed in {np.mean(claims):.1%} of the fits.")
    return missed


if __name__ == "__main__":
    sys.exit(main())
