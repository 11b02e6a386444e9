"""Whether best responses converge: the spectral radius of W."""

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Ints
from .._base.interrupts import interruptible
from .blocks import BlockMatrix
from .cycles import Cycles

_DENSE = 400  # Actions in a component, up to which all of its eigenvalues are computed.
_STEPS = 60  # Of the power method, per reading of the growth rate.
_CLEAR = 0.95  # A growth rate below this needs no closer look.
_POWER = 15  # Of W, whose eigenvalues lie farther apart than W's own.
_SETTLES = 0.999  # The largest radius that a learned game is left with,
DAMPED = 0.99  # and the one that it gets if it had more.


def radii(cycles: Cycles) -> Floats:
    """Return the spectral radius of each component."""
    found = np.zeros(len(cycles.sizes))
    for places, stack in cycles.dense(_DENSE):
        eigenvalues = interruptible(np.linalg.eigvals, stack)
        found[cycles.component[places[:, 0]]] = np.abs(eigenvalues).max(axis=1)
    for places in cycles.larger_than(_DENSE):
        found[cycles.component[places[0]]] = _sparse_radius(cycles.loops[places][:, places])
    return found


def clearly_stable(cycles: Cycles) -> bool:
    """Tell quickly whether the radius is well below 1. False says nothing."""
    return bool(cycles.loops.nnz == 0 or _growth(cycles.loops, cycles.component).max() < _CLEAR)


def damping(blocks: BlockMatrix) -> Floats:
    """Return a factor for each edge, which scales down the cycles that would not settle."""
    cycles = Cycles.of(blocks)
    if clearly_stable(cycles):
        return np.ones(len(blocks.columns))
    radius, component = radii(cycles), cycles.component[:: blocks.n_actions]
    owner = component[blocks.targets]
    runaway = (owner == component[blocks.columns]) & (radius[owner] >= _SETTLES)
    return np.where(runaway, DAMPED / np.maximum(radius[owner], DAMPED), 1)


def _sparse_radius(loops: sparse.csr_array) -> float:
    from scipy.sparse.linalg import ArpackError, aslinearoperator, eigs

    whole = np.zeros(loops.shape[0], dtype=int)
    rough = float(_growth(loops, whole)[0])
    if rough < 1e-100:
        return 0.0
    start = np.random.default_rng(0).standard_normal(len(whole))
    power = aslinearoperator(loops / rough) ** _POWER
    try:
        values = eigs(power, 4, v0=start, ncv=30, maxiter=20, tol=1e-10, return_eigenvectors=False)
    except ArpackError:  # Many eigenvalues are equally large, as on a ring.
        return float(_growth(loops, whole, 50 * _STEPS)[0])
    return rough * float(np.abs(values).max()) ** (1 / _POWER)


def _growth(loops: sparse.csr_array, member: Ints, steps: int = _STEPS) -> Floats:
    """Return each component's growth per step (Gelfand's formula), after as many to settle."""
    vector = np.random.default_rng(0).standard_normal(len(member))
    total = np.zeros(member.max() + 1)
    for step in range(2 * steps):
        vector = loops @ vector
        size = np.sqrt(np.bincount(member, vector**2)).clip(1e-300)
        vector /= size[member]
        total += np.log(size) * (step >= steps)
    return np.exp(total / steps)
