"""The zero-payoff equilibria of a game."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._base.arguments import Floats, read_only, require_room
from .._base.interrupts import interruptible
from .._base.labels import Labels
from .._base.lazy import lazy
from .._base.native import DEFAULT_LIMITS, core
from .._base.value import Value
from .._data.samples import finite_samples, joint_actions
from .blocks import BlockMatrix
from .components import QUICK_COMPONENT, Flow, decompose, nonsingular
from .cycles import Cycles
from .multiplier import Multiplier

EXACT = 1e-9  # The tolerance of a game whose weights are right up to round-off.
LARGEST_BASIS = 10**8
_FULL_ACCURACY = 1e-14


class Geometry(NamedTuple):
    """The set is `origin` plus the part of `flow` orthogonal to `barred`."""

    flow: Flow
    barred: Floats
    origin: Floats | None


@dataclass(frozen=True, eq=False, repr=False)
class EquilibriumSet(Value):
    """The affine set of solutions of (I − W) x = c, as `Game.equilibria` returns it.

    Its points inside the budget are the equilibria at which every payoff is zero. The set itself
    ignores the budget. A binding budget can add equilibria on its boundary, where payoffs are
    negative; `Game.is_equilibrium` recognises those.
    """

    blocks: BlockMatrix
    offset: Floats
    players: Labels
    actions: Labels
    tolerance: float

    def __post_init__(self) -> None:
        _ = self.geometry  # A game past the limits is refused now, not at first use.

    @property
    def is_empty(self) -> bool:
        """Whether the offsets contradict each other, so that there is no solution."""
        return self.geometry.origin is None

    @property
    def dim(self) -> int:
        """The dimension: 0 for a single point, and −1 for the empty set."""
        flow, barred, _ = self.geometry
        return -1 if self.is_empty else flow.n_sources - len(barred)

    @property
    def origin(self) -> Floats:
        """The point of least norm, of shape (n, k).

        Where the set is only approximate, it is the exact solution of least norm, if there is one.
        """
        if self.geometry.origin is None:
            raise ValueError("the game has no zero-payoff equilibrium: (I − W) x = c is unsolvable")
        return read_only(self.geometry.origin.reshape(self.offset.shape))

    @lazy
    def basis(self) -> Floats:
        """Orthonormal directions of the set, of shape (n k, dim): at most 10⁸ numbers."""
        flow, barred, _ = self.geometry
        require_room("the basis", self.origin.size, flow.n_sources, most=LARGEST_BASIS)
        _, sources, count, order = flow
        spanning = np.zeros((count, len(order)))
        spanning[sources.columns, order[sources.targets]] = sources.values
        core.propagate(flow, spanning, DEFAULT_LIMITS)
        basis = interruptible(np.linalg.qr, spanning.T)[0]
        if len(barred):
            basis = basis @ np.linalg.qr((barred @ basis).T, mode="complete")[0][:, len(barred) :]
        return read_only(basis)

    def project(self, x: Any) -> Floats:
        """Return the nearest point of the set to x, of shape (n, k) or (T, n, k)."""
        samples, single = joint_actions(x, self.players, self.actions)
        nearest = np.subtract(finite_samples(samples), self.origin, order="C")
        project_directions(self, nearest)
        nearest += self.origin
        return nearest[0] if single else nearest

    @lazy
    def geometry(self) -> Geometry:
        """The sparse form in which the set is held."""
        cycles, offset = Cycles.of(self.blocks), self.offset.ravel()
        if any(map(len, cycles.larger_than(QUICK_COMPONENT))) and nonsingular(
            cycles, self.tolerance
        ):
            point = Multiplier(self.blocks.to_sparse()).times(offset)
            return Geometry(Flow.of_a_point(len(offset)), np.empty((0, len(offset))), point)
        with np.errstate(over="ignore", invalid="ignore"):
            geometry = self._decomposed(cycles)
            if geometry.origin is not None and offset.any():
                self._require_solution(geometry.origin)
        return geometry

    def _require_solution(self, point: Floats) -> None:
        """Refuse a point that was the small difference of huge ones."""
        weights, offset = self.blocks.to_sparse(), self.offset.ravel()
        size = np.abs(offset).max() + abs(weights) @ np.abs(point)
        allowed = 1e-7 * size + 100 * self.tolerance * size.max() * (self.tolerance > EXACT)
        if not ((np.abs(point - offset - weights @ point) <= allowed) & np.isfinite(size)).all():
            raise ValueError(
                "the equilibria cannot be computed in double precision: the game amplifies "
                "actions too strongly along its chains of followers"
            )

    def _decomposed(self, cycles: Cycles) -> Geometry:
        parts, offset = decompose(self.blocks, cycles, self.tolerance), self.offset.ravel()
        weights, origin = self.blocks.to_sparse(), np.zeros(len(offset))
        for _ in range(2):  # The second step refines what a nearly singular cycle has blurred.
            step = (parts.inverse @ (offset + weights @ origin - origin))[None]
            core.propagate(parts.flow, step, DEFAULT_LIMITS)
            origin += step[0]

        # A singular component with inputs restricts the components upstream of it.
        demands = parts.conditions @ parts.inputs
        fed = np.flatnonzero(np.diff(demands.indptr))
        require_room("the conditions between cycles", len(fed), len(offset), most=LARGEST_BASIS)
        normals = demands[fed].toarray()
        core.project(parts.flow, normals, _FULL_ACCURACY, DEFAULT_LIMITS)
        u, s, vt = interruptible(np.linalg.svd, normals, full_matrices=False)
        binds = s > max(self.tolerance, 1e-12 * np.abs(demands.data).max(initial=0))
        barred = vt[binds]
        if not offset.any():
            return Geometry(parts.flow, barred, origin)

        if self.tolerance > EXACT and not (exact := replace(self, tolerance=1e-12)).is_empty:
            return Geometry(parts.flow, barred, exact.origin.ravel())
        unmet = parts.conditions @ offset + demands @ origin
        origin -= (unmet[fed] @ u[:, binds] / s[binds]) @ barred
        unmet = parts.conditions @ offset + demands @ origin
        scale = abs(parts.conditions).sign() @ (np.abs(offset) + abs(parts.inputs) @ np.abs(origin))
        if self.tolerance > EXACT:
            scale += np.abs(offset).max()
        round_off = 1e-13 * np.abs(origin).max()
        if (np.abs(unmet) > max(self.tolerance, EXACT) * scale + round_off).any():
            return Geometry(parts.flow, barred, None)
        along = origin[None].copy()
        _project(parts.flow, barred, along, _FULL_ACCURACY)
        return Geometry(parts.flow, barred, origin - along[0])

    def __repr__(self) -> str:
        size = "empty" if self.is_empty else f"dim={self.dim}"
        return f"EquilibriumSet({size}, among {self.offset.size:,} actions)"


def project_directions(
    equilibria: EquilibriumSet, vectors: Floats, accuracy: float = _FULL_ACCURACY
) -> None:
    """Project a C-ordered (T, n, k) array in place, on the set moved to pass through zero."""
    flow, barred, _ = equilibria.geometry
    _project(flow, barred, vectors.reshape(len(vectors), -1), accuracy)


def _project(flow: Flow, barred: Floats, rows: Floats, accuracy: float) -> None:
    core.project(flow, rows, accuracy, DEFAULT_LIMITS)
    if len(barred):
        rows -= rows @ barred.T @ barred
