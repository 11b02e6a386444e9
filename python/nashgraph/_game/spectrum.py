"""Whether best responses converge: the spectral radius of W."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arguments import Floats, Ints
from .blocks import BlockMatrix
from .components import strong_components

_STEPS = 60  # Of the power method, per reading of the growth rate.
_CLEAR = 0.95  # A growth rate below this needs no closer look.
_STABLE = 0.999


def stabilised(blocks: BlockMatrix) -> BlockMatrix | None:
    """Scale down the edges of each cycle that does not settle; None if all of them do."""
    component = strong_components(blocks)
    owner = component[blocks.targets]
    cyclic = owner == component[blocks.columns]
    if not cyclic.any():
        return None
    loops = blocks.keep(cyclic).to_sparse().tocsr()
    member = np.repeat(component, blocks.n_actions)
    radius = _growth(loops, member, _STEPS)
    if radius.max() < _CLEAR:
        return None
    radius = _growth(loops, member, 30 * _STEPS)
    if radius.max() < _STABLE:
        return None
    factor = np.where(
        cyclic & (radius[owner] >= _STABLE), 0.99 / np.maximum(radius[owner], 0.99), 1
    )
    return blocks._replace(values=blocks.values * factor[:, None, None])


def _growth(loops: Any, member: Ints, steps: int) -> Floats:
    """Return each component's growth per step (Gelfand's formula), after as many to settle."""
    vector = np.random.default_rng(0).standard_normal(len(member))
    total = np.zeros(member.max() + 1)
    for step in range(2 * steps):
        vector = loops @ vector
        size = np.sqrt(np.bincount(member, vector**2)).clip(1e-300)
        vector /= size[member]
        total += np.log(size) * (step >= steps)
    return np.exp(total / steps)
