"""Draw equilibria, and add the paper's noise to them."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._base.arguments import (
    Floats,
    Seed,
    finite_array,
    generator,
    one_of,
    real_number,
)
from .equilibria import EquilibriumSet, project_directions

type Draw = Callable[[np.random.Generator, tuple[int, ...]], Any]
type Distribution = str | Draw

_UNIT_VARIANCE: dict[str, Draw] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
    "rademacher": lambda rng, shape: rng.integers(2, size=shape, dtype=np.int8) * 2.0 - 1,
}

# Draws are equilibria to round-off at any accuracy. This bounds only the error in their
# covariance, which would take millions of samples to detect.
_ACCURACY = 1e-3
_PIECE = 2**17


class Draws(NamedTuple):
    """Random numbers from one distribution, and the size of the noise to add."""

    noise: float
    distribution: Distribution
    rng: np.random.Generator

    @classmethod
    def of(cls, noise: float, distribution: Distribution, random_state: Seed) -> Draws:
        if not callable(distribution):
            one_of("distribution", distribution, _UNIT_VARIANCE)
        return cls(real_number("noise", noise), distribution, generator(random_state))

    def unit(self, shape: tuple[int, ...]) -> Floats:
        if not callable(self.distribution):
            return _UNIT_VARIANCE[self.distribution](self.rng, shape)
        draws = finite_array("the noise", self.distribution(self.rng, shape))
        if draws.shape != shape:
            raise ValueError(f"the noise must have shape {shape}, got {draws.shape}")
        return draws

    def noisy(self, x: Floats) -> Floats:
        """Add the noise to a C-ordered array, in place."""
        flat = x.reshape(-1)
        pieces = (flat[start : start + _PIECE] for start in range(0, flat.size, _PIECE))
        for piece in () if self.noise == 0 else [x] if callable(self.distribution) else pieces:
            piece += self.noise * self.unit(piece.shape)
        return x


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
    return Draws.of(noise, distribution, random_state).noisy(noisy)


def sample(
    equilibria: EquilibriumSet,
    budget: float | None,
    shape: tuple[int, ...],
    rng: np.random.Generator,
) -> Floats:
    """Draw zero-payoff equilibria."""
    centre = equilibria.origin if budget is None else _inside(equilibria, budget)
    if equilibria.dim == 0:
        warnings.warn(
            "the game's only zero-payoff equilibrium is a single point, so every sample is that "
            "point plus noise and says nothing about the graph; pass shocks= to move it",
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
    return x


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
