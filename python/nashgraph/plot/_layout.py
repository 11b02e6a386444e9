"""Where to put a network's players, and their names."""

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Ints

_ITERATIONS = 300
_WORK = 10**8  # Pairs of players, over all iterations.
_BETWEEN = 10  # The length of a link between clusters, when they are to be set apart.
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def layout(pattern: sparse.csr_matrix, cluster: Ints | None) -> Floats:
    """Lay out each connected piece with links about 1 long, and shelve the pieces."""
    from scipy.sparse.csgraph import connected_components

    lengths = pattern.tocoo(copy=True)
    if cluster is not None:
        lengths.data[cluster[lengths.row] != cluster[lengths.col]] = _BETWEEN
    lengths = lengths.tocsr()
    piece = connected_components(pattern)[1]
    pieces = sorted(
        np.split(np.argsort(piece, kind="stable"), np.cumsum(np.bincount(piece))[:-1]),
        key=len,
        reverse=True,
    )
    spots = [
        _by_stress(lengths[own][:, own]) if len(own) > 1 else np.zeros((1, 2)) for own in pieces
    ]
    sizes = np.array([np.ptp(own, axis=0) + 1 for own in spots])
    width = max(sizes[:, 0].max(), 1.15 * np.sqrt(sizes.prod(axis=1).sum()))
    points, x, y, shelf = np.zeros((len(piece), 2)), 0.0, 0.0, 0.0
    for members, own, (wide, high) in zip(pieces, spots, sizes, strict=True):
        if x + wide > width:
            x, y, shelf = 0.0, y - shelf, 0.0
        points[members] = own - [own[:, 0].min() - x, own[:, 1].max() - y]
        x, shelf = x + wide, max(shelf, high)
    return points


def _by_stress(lengths: sparse.csr_matrix) -> Floats:
    """Match distances on the page to those in the graph (Gansner, Koren and North, 2004)."""
    from scipy.sparse.csgraph import shortest_path

    wanted = shortest_path(lengths)
    count = len(wanted)
    pivots = wanted[:, :: max(count // 50, 1)] ** 2
    pivots += pivots.mean() - pivots.mean(axis=0) - pivots.mean(axis=1, keepdims=True)
    left, sizes, _ = np.linalg.svd(pivots, full_matrices=False)
    # Players with the same neighbours start at the same point, and could never part.
    start = left[:, :2] * np.sqrt(sizes[:2]) + 0.1 * np.random.default_rng(0).random((count, 2))
    z = start[:, 0] + 1j * start[:, 1]
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    for _ in range(int(np.clip(_WORK // count**2, 10, _ITERATIONS))):
        apart = z[:, None] - z
        best = z + wanted * apart / np.maximum(np.abs(apart), 1e-9)
        z += 0.9 * (np.einsum("ij,ij->i", weights, best) / weights.sum(axis=1) - z)
    return np.column_stack([z.real, z.imag])


def name_places(
    points: Floats, radii: Floats, sizes: Floats, order: Ints, most: int
) -> dict[int, Floats]:
    """Return the shift of each name that has room, taking players in order. All is in points.

    A name never covers another, and covers as few players as it can.
    """
    boxes, shifts = np.empty((0, 4)), {}
    for player in order.tolist():
        half = sizes[player] / 2
        reach = radii[player] * np.where(np.abs(_SIDES).sum(axis=1) == 2, 0.6, 1)[:, None] + 1
        options = np.vstack([_SIDES * (half + reach), _SIDES * (half + reach + [0, 2 * half[1]])])
        centres = (points[player] + options)[:, None]
        free = ~(np.abs(centres - boxes[:, :2]) < half + boxes[:, 2:]).all(axis=2).any(axis=1)
        if free.any():
            covered = (np.abs(centres - points) < half + radii[:, None]).all(axis=2).sum(axis=1)
            best = np.argmin(
                np.where(free, covered + 1.5 * (np.arange(len(free)) >= len(_SIDES)), np.inf)
            )
            boxes = np.vstack([boxes, [*centres[best, 0], *half]])
            shifts[player] = options[best]
        if len(shifts) == most:
            break
    return shifts
