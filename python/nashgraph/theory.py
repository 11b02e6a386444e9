"""The assumptions and bounds of Barik and Honorio's Theorem 1, computed per player.

docs/theory.md states each formula, and how it was read where the paper is unclear.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._base.arguments import Floats, Mask, real_number, require_room, whole_number
from ._base.interrupts import interruptible
from ._base.sparse_rows import SparseRows
from ._base.value import Value
from ._data.samples import finite_samples, joint_actions
from ._game.game import Game, game_of, require_solved
from .metrics import block_difference

__all__ = ["Guarantees", "epsilon_between", "guarantees"]

_LARGEST_COVARIANCE = 10**8
_PIECE = 2**22
# Assumption 3 with one margin holds with any smaller one, and δ is least near this one. At the
# margin 1 that independent players have, the paper's δ would be infinite.
_BEST_MARGIN = 0.6


@dataclass(frozen=True, eq=False, repr=False)
class Guarantees(Value):
    """What Theorem 1 says about one game. Every attribute has one entry per player.

    Attributes
    ----------
    within_budget : Assumption 1: a budget exists, and the equilibria keep to it
    zero_payoff : Assumption 2: the equilibria have payoff zero, up to the noise
    incoherence : ‖H_{S^c S} H_SS⁻¹‖ in Lemma 2's norm; Assumption 3 needs it below 1
    c_min : the least eigenvalue of H_SS; infinite without neighbours
    alpha : the theorem's λ; infinite where Assumption 3 fails or there is no budget
    alpha_max : the λ from which equation 1 returns no neighbours
    delta : the bound on each ‖Ŵ_ij − W_ij‖_F
    epsilon : |S| δ b, for which equilibria of the estimate are ε-PSNE of the game
    sample_scale : k⁵ d³ log(d n k), with d the player's in-degree and no constant
    exact_structure : whether the assumptions hold and every ‖W_ij‖_F exceeds 2 δ
    vacuous : whether the theorem promises nothing: an assumption fails, its λ empties a
        neighbourhood, or ε exceeds the largest regret possible
    """

    within_budget: Mask
    zero_payoff: Mask
    incoherence: Floats
    c_min: Floats
    alpha: Floats
    alpha_max: Floats
    delta: Floats
    epsilon: Floats
    sample_scale: Floats
    exact_structure: Mask
    vacuous: Mask

    @property
    def incoherent(self) -> Mask:
        """Assumption 3."""
        return self.incoherence < 1

    def __repr__(self) -> str:
        def share(holds: Mask) -> str:
            return f"{holds.sum():,} of {len(holds):,} players"

        return "\n".join(
            [
                f"Assumption 1 (budget) holds for {share(self.within_budget)}",
                f"Assumption 2 (zero payoff) holds for {share(self.zero_payoff)}",
                f"Assumption 3 (incoherence) holds for {share(self.incoherent)}",
                f"Median lambda {np.median(self.alpha):.3g}, against "
                f"{np.median(self.alpha_max):.3g} that empties a neighbourhood",
                f"Exact structure is guaranteed for {share(self.exact_structure)}",
                f"The bound is vacuous for {share(self.vacuous)}",
            ]
        )


def guarantees(
    game: Any,
    X: Any = None,
    *,
    noise: float | None = None,
    n_samples: int | None = None,
    budget: float | None = None,
) -> Guarantees:
    """Check Assumptions 1 to 3 and compute Theorem 1's bounds.

    Parameters
    ----------
    game : Game, Solution or fitted GameLearner
        The true game, or an estimate that stands in for it.
    X : noisy equilibria, optional
        Given, H is XᵀX / T. Left out, H is the second moment of `game.sample` with this noise.
    noise : float
        σ. By default a learner's `noise_`.
    n_samples : int
        T. By default the length of X.
    budget : float, optional
        By default the game's, or else the largest action in X.

    Examples
    --------
    >>> pair = Game([[0, 1], [1, 0]], 1)
    >>> guarantees(pair, noise=0.1, n_samples=100, budget=3).c_min
    array([0.51, 0.51])
    """
    noise = getattr(game, "noise_", None) if noise is None else noise
    if noise is None:
        raise ValueError("pass noise=, the scale σ of the noise on each action")
    sigma = real_number("noise", noise)
    game = game_of("game", game)
    require_solved(game)
    n, k = game.offset.shape
    require_room("the covariance", n * k, n * k, most=_LARGEST_COVARIANCE)
    bound = game.budget if budget is None else real_number("budget", budget, positive=True)

    if X is None:
        if n_samples is None:
            raise ValueError("pass X, or n_samples= for the number of samples to assume")
        moment = _second_moment(game) + sigma**2 * np.eye(n * k)
        within = np.linalg.norm(game.equilibria().origin, axis=1) <= (bound or -1)
        within |= game.budget is not None and game.budget <= (bound or -1)
        at_zero = np.ones(n, dtype=bool)
    else:
        x = finite_samples(joint_actions(X, game.players, game.actions)[0])
        n_samples = len(x) if n_samples is None else n_samples
        flat = x.reshape(len(x), -1)
        moment = interruptible(_gram, flat) / len(x)
        largest = np.linalg.norm(x, axis=2).max(axis=0)
        bound = bound or float(largest.max())
        within = largest <= bound * (1 + 1e-9) + sigma * (
            k**0.5 + (2 * math.log(x.size) + 9) ** 0.5
        )
        at_zero = _payoffs_are_noise(game, x, sigma)
    count = whole_number("n_samples", n_samples, 1)
    return _bounds(game, moment, sigma, count, bound or math.inf, within, at_zero)


def epsilon_between(game: Any, other: Any, budget: float | None = None) -> float:
    """Return an ε for which each zero-payoff equilibrium of either game is an ε-PSNE of the other.

    It is max_i ‖c_i − c'_i‖ + b Σ_j ‖W_ij − W'_ij‖₂: Theorem 1's first claim, with the actual
    differences in place of δ. `budget` is b, by default the smaller of the games' own.

    Examples
    --------
    >>> epsilon_between(Game([[0, 1], [1, 0]], 1), Game([[0, 1], [0.75, 0]], 1), budget=2)
    0.5
    """
    first, second = game_of("game", game), game_of("other", other)
    if budget is None:
        budget = min((g.budget for g in (first, second) if g.budget is not None), default=None)
    if budget is None:
        raise ValueError("neither game has a budget, and without one no ε exists; pass budget=")
    rows = block_difference(first, second)
    norms = np.linalg.svd(rows.values, compute_uv=False)[:, 0]
    drift = np.bincount(rows.targets, norms, first.n_players)
    shift = np.linalg.norm(first.offset - second.offset, axis=1)
    return float(np.max(shift + real_number("budget", budget, positive=True) * drift))


def _gram(rows: Floats) -> Floats:
    return rows.T @ rows


def _second_moment(game: Game) -> Floats:
    equilibria = game.equilibria()
    if game.budget is not None and equilibria.dim > 0:  # No closed form inside a budget.
        flat = game.sample(4096, random_state=0).reshape(4096, -1)
        return interruptible(_gram, flat) / len(flat)
    factor = np.column_stack([equilibria.basis, equilibria.origin.ravel()])
    return interruptible(_gram, factor.T)


def _payoffs_are_noise(game: Game, x: Floats, sigma: float) -> Mask:
    """Compare mean squared payoffs with the σ² (k + Σ_j ‖W_ij‖²) that noise alone gives."""
    squares = np.bincount(game.blocks.targets, game.block_norms.data**2, game.n_players)
    expected = sigma**2 * (game.n_actions + squares) + 1e-18 * np.mean(x**2)
    return np.mean(game.payoffs(x) ** 2, axis=0) <= expected * (1.05 + 5 * (2 / len(x)) ** 0.5)


def _incoherence(rows: SparseRows, moment: Floats, k: int) -> tuple[Floats, Floats]:
    """Return Lemma 2's norm and C_min, taking players of one in-degree together."""
    degrees = np.diff(rows.starts)
    n = len(degrees)
    norms, c_min = np.zeros(n), np.full(n, np.inf)
    for degree in np.unique(degrees[degrees > 0]):
        group = np.flatnonzero(degrees == degree)
        for players in np.array_split(
            group, min(len(group), 1 + len(group) * degree * k * k * n // _PIECE)
        ):
            neighbours = rows.columns[rows.starts[players, None] + np.arange(degree)]
            own = (neighbours[:, :, None] * k + np.arange(k)).reshape(len(players), -1)
            inner = moment[own[:, :, None], own[:, None, :]]
            values = np.linalg.eigvalsh(inner)
            regular = values[:, 0] > 1e-13 * values[:, -1]
            inner[~regular] = np.eye(degree * k)
            sums = (
                np.abs(np.linalg.inv(inner) @ moment[own]).sum(axis=1).reshape(-1, n, k).sum(axis=2)
            )
            np.put_along_axis(sums, np.column_stack([players, neighbours]), 0, axis=1)
            norms[players] = np.where(regular, sums.max(axis=1), np.inf)
            c_min[players] = np.where(regular, values[:, 0], 0)
    return norms, c_min


def _theorem_alpha(
    k: int,
    s: Floats,
    rest: Floats,
    margin: Floats,
    w_max: Floats,
    w_min: Floats,
    sigma: float,
    b: float,
    count: int,
) -> Floats:
    """Return the largest of Theorem 1's eleven terms, with s = |S| and rest = |S^c|."""

    def root(size: Any, inside: Floats) -> Floats:
        return np.sqrt(size * np.log(np.maximum(inside, 1)) / count)

    near, far = (1 - margin) / margin, 1 / margin
    terms = [
        24 * 2**0.5 * near * sigma * b * w_max * root(k * s, 2 * k**2 * s),
        192 * near * sigma**2 * w_max * root(k, k**2 * s),
        192 * near * sigma**2 * k**0.5 * w_max * root(w_max * s / w_min, s * k),
        192 * near * k**0.25 * sigma * root(1, 2 * k**2 * s),
        24 * 2**0.5 * far * k * sigma * b * w_max * root(rest, 2 * k**2 * rest),
        192 * far * sigma**2 * k * w_max * root(1, k**2 * rest),
        192 * far * sigma**2 * k * w_max * root(w_max * rest**0.5, rest * k),
        24 * 2**0.5 * far * k * sigma * b * root(1, 2 * k**2 * rest),
        192 * far * sigma * root(k, 2 * k**2 * rest),
        24 * near * sigma**2 * k**0.5 * w_max,
        24 * far * sigma**2 * k * w_max,
    ]
    return np.max(terms, axis=0)


def _bounds(
    game: Game, moment: Floats, sigma: float, count: int, b: float, within: Mask, at_zero: Mask
) -> Guarantees:
    n, k = game.offset.shape
    rows = game.blocks
    s = np.diff(rows.starts).astype(float)
    incoherence, c_min = _incoherence(rows, moment, k)
    cross = np.sqrt(np.einsum("iajb,iajb->ij", *[moment.reshape(n, k, n, k)] * 2))
    np.fill_diagonal(cross, 0)
    alpha_max = 2 * cross.max(axis=1)

    entries = np.abs(rows.values)
    w_max, w_min, weakest = np.zeros(n), np.full(n, np.inf), np.full(n, np.inf)
    np.maximum.at(w_max, rows.targets, entries.max(axis=(1, 2)))
    np.minimum.at(w_min, rows.targets, np.where(entries > 0, entries, np.inf).min(axis=(1, 2)))
    np.minimum.at(weakest, rows.targets, game.block_norms.data)

    defined = (incoherence < 1) & math.isfinite(b)
    margin = np.where(defined, np.minimum(1 - incoherence, _BEST_MARGIN), 0.5)
    size = b if math.isfinite(b) else 1
    alpha = _theorem_alpha(k, s, n - 1 - s, margin, w_max, w_min, sigma, size, count)
    errors = 5 * margin * alpha / (24 * (1 - margin)) + sigma**2 * k**0.5 * w_max + alpha / 2
    delta = 2 * k * np.sqrt(k * s) / np.where(defined, c_min, 1) * errors
    alpha, delta, epsilon = np.where(defined, [alpha, delta, s * delta * size], np.inf)

    assumed = within & at_zero & defined
    return Guarantees(
        within,
        at_zero,
        incoherence,
        c_min,
        alpha,
        alpha_max,
        delta,
        epsilon,
        sample_scale=k**5 * s**3 * np.log(np.maximum(s * n * k, 1)),
        exact_structure=assumed & (weakest > 2 * delta),
        vacuous=~assumed | ((alpha >= alpha_max) & (s > 0)) | (epsilon >= 2 * b),
    )
