"""Processes through time whose game is known."""

from collections.abc import Callable
from typing import Any

import nashgraph as ng
import numpy as np
from families import MEASURED, SHOCKS
from scipy.signal import lfilter
from workloads import Array

N, LENGTH = 24, 1800


def shocked(length: int = LENGTH, k: int = 1, seed: int = 0, **options: Any) -> Array:
    game = ng.random_game(N, k, 2, random_state=seed, spectral_radius=0.6)
    return game.sample(length, shocks=1, random_state=seed, **options)


def persistent(x: Array, rho: float, lag: int = 1) -> Array:
    return lfilter([1], np.r_[1, np.zeros(lag - 1), -rho], x, axis=0)


def seasonal(x: Array) -> Array:
    pattern = 3 * np.random.default_rng(1).standard_normal((12, *x.shape[1:]))
    return x + pattern[np.arange(len(x)) % 12]


def blanked(x: Array) -> Array:
    return np.where(np.random.default_rng(1).random(x.shape) < 0.05, np.nan, x)


def with_common_shock(x: Array) -> Array:
    rng = np.random.default_rng(1)
    return x + 2 * rng.standard_normal((len(x), 1, 1)) * rng.uniform(0.5, 1.5, x.shape[1:])


def played(weights: Array, pushes: Array, inertia: Array) -> Array:
    """Each player closes a share of the gap to its best response to the period before."""
    step, x = np.diag(inertia) + (1 - inertia)[:, None] * weights, pushes.copy()
    for t in range(1, len(x)):
        x[t] += step @ x[t - 1]
    return x


def sparse_var(rng: np.random.Generator, n: int, length: int) -> tuple[Array, Array, Array]:
    """Return (T, n) actions, the long-run weights on two sources each, and the inertias."""
    weights, inertia = np.zeros((n, n)), rng.uniform(0, 0.8, n)
    for player in range(n):
        sources = rng.choice(np.delete(np.arange(n), player), 2, replace=False)
        weights[player, sources] = rng.uniform(0.3, 0.45, 2) * rng.choice([-1, 1], 2)
    return played(weights, rng.standard_normal((length + 100, n)), inertia)[100:], weights, inertia


PROCESSES: dict[str, Callable[[], Array]] = {
    "plain": shocked,
    "three actions": lambda: shocked(k=3),
    "walks": lambda: shocked().cumsum(axis=0),
    "drifting walks": lambda: (shocked() + 0.3).cumsum(axis=0),
    "trends": lambda: persistent(shocked(), 0.6) + 0.02 * np.arange(LENGTH)[:, None, None],
    "seasons": lambda: seasonal(persistent(shocked(), 0.5)),
    "seasonal lag": lambda: persistent(shocked(), 0.7, 12),
    "gaps in walks": lambda: blanked(shocked().cumsum(axis=0)),
    "common shock": lambda: with_common_shock(shocked()),
    "heavy tails": lambda: shocked(distribution=lambda rng, shape: rng.standard_t(3, shape)),
    "calmer now": lambda: shocked() * np.where(np.arange(LENGTH) < 200, 4, 1)[:, None, None],
    "delays": lambda: SHOCKS["delayed"](N, 1, LENGTH, 0).x,
    "inertia": lambda: sparse_var(np.random.default_rng(0), N, LENGTH)[0][:, :, None],
    "measured": lambda: MEASURED["5% gaps"](40, 2, LENGTH, 0).x,
}
