"""Draw equilibria, and add the paper's noise to them."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._base.arguments import (
    Floats,
    Seed,
    finite_array,
    generator,
    one_of,
    real_number,
    require_room,
    whole_number,
)
from .equilibria import EquilibriumSet, project_directions

Draw: TypeAlias = Callable[[np.random.Generator, tuple[int, ...]], Any]
Distribution: TypeAlias = str | Draw

_UNIT_VARIANCE: dict[str, Draw] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
    "rademacher": lambda rng, shape: rng.integers(2, size=shape, dtype=np.int8) * 2.0 - 1,
}

# Draws are equilibria to round-off at any accuracy. This bounds only the error in their
# covariance, which would take millions of samples to detect.
_ACCURACY = 1e-3
_PIECE = 2**17


def perturb(
    x: ArrayLike,
    noise: float,
    random_state: Seed = None,
    *,
    distribution: Distribution = "gaussian",
) -> Floats:
    """Return joint actions of your choice plus independent noise.

    Parameters
    ----------
    noise : float
        σ, the standard deviation of the noise on each action.
    distribution : "gaussian", "uniform", "rademacher", or a function
        A function takes a NumPy generator and a shape, and its draws are multiplied by σ.

    Examples
    --------
    >>> abs(perturb(np.zeros((2, 1)), 0.5, distribution="rademacher"))
    array([[0.5],
           [0.5]])
    """
    noisy = np.array(finite_array("x", x), order="C")
    _noise_adder(noise, distribution)(noisy, generator(random_state))
    return noisy


def sample(
    equilibria: EquilibriumSet,
    budget: float | None,
    n_samples: int,
    noise: float,
    distribution: Distribution,
    random_state: Seed,
) -> Floats:
    shape = (whole_number("n_samples", n_samples, 1), *equilibria.offset.shape)
    require_room("the samples", *shape)
    add_noise = _noise_adder(noise, distribution)
    rng = generator(random_state)
    centre = equilibria.origin if budget is None else _inside(equilibria, budget)
    if equilibria.dim == 0:
        warnings.warn(
            "the game's only zero-payoff equilibrium is a single point, so every sample is that "
            "point plus noise and says nothing about the graph",
            stacklevel=3,
        )
        x = np.zeros(shape)
    else:
        x = rng.standard_normal(shape)
        project_directions(equilibria, x, _ACCURACY)
        if budget is not None:
            radius = rng.random(len(x)) ** (1 / equilibria.dim)
            x *= (radius * _reach(centre, x, budget))[:, None, None]
    if centre.any():
        x += centre
    add_noise(x, rng)
    return x


def _noise_adder(
    noise: float, distribution: Distribution
) -> Callable[[Floats, np.random.Generator], None]:
    scale = real_number("noise", noise)
    if not callable(distribution):
        one_of("distribution", distribution, _UNIT_VARIANCE)

    def add(x: Floats, rng: np.random.Generator) -> None:
        if scale == 0:
            return
        if callable(distribution):
            draws = finite_array("the noise", distribution(rng, x.shape))
            if draws.shape != x.shape:
                raise ValueError(f"the noise must have shape {x.shape}, got {draws.shape}")
            x += scale * draws
            return
        flat = x.reshape(-1)
        for start in range(0, flat.size, _PIECE):
            piece = flat[start : start + _PIECE]
            piece += scale * _UNIT_VARIANCE[distribution](rng, piece.shape)

    return add


def _inside(equilibria: EquilibriumSet, budget: float) -> Floats:
    """Find a point of the set inside the budget, by alternating projections."""
    point = equilibria.origin
    for margin in np.repeat([0.1, 0.01, 1e-3, 1e-5], 100):
        norms = np.linalg.norm(point, axis=1, keepdims=True)
        if norms.max() <= budget * (1 + 1e-13):
            return point
        # No point of the set can fit if its least total norm is already too large.
        if equilibria.dim == 0 or np.sum(equilibria.origin**2) > len(point) * budget**2:
            break
        radius = budget * (1 - margin)
        point = equilibria.project(point * radius / np.maximum(norms, radius))
    raise ValueError(
        f"found no zero-payoff equilibrium inside the budget {budget:g}; at the nearest one, "
        f"a player's action has norm {norms.max():g}"
    )


def _reach(centre: Floats, directions: Floats, budget: float) -> Floats:
    """Return, per direction d, the largest t that keeps every ‖centre_i + t d_i‖ in the budget."""
    squares = np.einsum("tik,tik->ti", directions, directions)
    if not centre.any():
        return budget / np.sqrt(squares.max(axis=1))
    along = np.einsum("tik,ik->ti", directions, centre)
    room = np.maximum(budget**2 - np.sum(centre**2, axis=1), 0)
    moving = squares > 1e-24 * squares.max(axis=1, keepdims=True)
    roots = np.sqrt(along**2 + squares * room) - along
    return np.divide(roots, squares, out=np.full_like(roots, np.inf), where=moving).min(axis=1)
