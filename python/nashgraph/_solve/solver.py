"""The paper's estimator, exactly: no centring, no scaling, no selection."""

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._base.arguments import (
    Floats,
    Ints,
    Mask,
    finite_array,
    one_of,
    real_number,
    require_room,
    whole_number,
)
from .._base.extras import progress_bar
from .._base.labels import abridged, counted, marked, positions
from .._base.native import DEFAULT_MEMORY, Limits, core
from .._base.sparse_rows import SparseRows
from .._base.value import Value
from .._data.edge_lists import distinct_edges, penalty_rows
from .._data.panel import Panel
from .._data.samples import as_panel, by_player, readable, sample_weights
from .._game.blocks import BlockMatrix
from .._game.game import Game, assemble, game_of
from . import shards

STRATEGIES = ("auto", "dense", "sketched", "tiled")
TOL = 1e-6
MAX_ITER = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Value):
    """The minimiser of equation 1, with its certificate. The arrays have one entry per player.

    Attributes
    ----------
    game : Game
    alpha : the penalty that was used
    dual_gap : a bound on how far the objective is above its minimum
    converged : whether the gap is at most `tol` times the objective
    n_iter : block sweeps, Newton steps and pivoting steps
    strategy : how the covariance was held: "dense", "sketched" or "tiled"

    Players outside `targets` have NaN for alpha and gap, and are not converged.
    """

    game: Game
    alpha: Floats
    dual_gap: Floats
    converged: Mask
    n_iter: Ints
    strategy: str

    def __repr__(self) -> str:
        return (
            f"Solution({self.game!r}, {self.converged.sum():,} of {self.game.solved.sum():,} "
            f"converged, largest gap {np.nanmax(self.dual_gap):.2g})"
        )


class _Options(NamedTuple):
    """The arguments that `solve`, `solve_path` and `alpha_max` share."""

    tol: float
    max_iter: int
    n_threads: int | None
    targets: Iterable[Hashable] | None
    sample_weight: ArrayLike | None
    penalty_factors: Any
    candidates: Any
    warm_start: Solution | Game | None
    max_memory: float
    strategy: str
    progress: bool
    client: Any

    @classmethod
    def among(cls, arguments: dict[str, Any]) -> _Options:
        return cls._make(arguments[name] for name in cls._fields)


def solve(
    X: Any,
    alpha: ArrayLike,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    n_threads: int | None = None,
    *,
    targets: Iterable[Hashable] | None = None,
    sample_weight: ArrayLike | None = None,
    penalty_factors: Any = None,
    candidates: Any = None,
    warm_start: Solution | Game | None = None,
    max_memory: float = DEFAULT_MEMORY,
    strategy: str = "auto",
    progress: bool = False,
    client: Any = None,
) -> Solution:
    """Minimise (1/T) Σ_t ‖x_i − Σ_j W_ij x_j‖² + alpha Σ_j ‖W_ij‖_F for each player i.

    Parameters
    ----------
    X : array of shape (T, n, k) or (T, n), Panel, or wide table
    alpha : float, or one per player
    tol : float
        A player has converged when its duality gap is at most `tol` times its objective, or is
        round-off and below a thousandth of it.
    max_iter : int
        Per player. Players that run out get one ConvergenceWarning.
    n_threads : int, optional
        By default, OpenMP's limit. The result is the same to the last bit for any number.
    targets : list of players, optional
        Solve only these. The rest are marked in ``game.unsolved``.
    sample_weight : array of shape (T,), optional
    penalty_factors : (source, target, factor) triples, or a mapping from edges, optional
        Multiplies alpha on those edges: 0 is a known edge and infinity a forbidden one.
    candidates : (source, target) pairs or a networkx graph, optional
        The only edges allowed, besides known ones.
    warm_start : Solution or Game, optional
    max_memory : int, default 1 GiB
        The bytes of working memory, results included. The strategy follows from it.
    strategy : "auto", "dense", "sketched" or "tiled"
    progress : bool
        Show a progress bar.
    client : dask.distributed.Client, optional
        Shard the players over its workers.

    Examples
    --------
    >>> x = np.array([[1.0, 2.0], [-1.0, -2.0]])
    >>> solve(x, alpha=1.0).game.weights.toarray()
    array([[0.   , 0.375],
           [1.5  , 0.   ]])
    """
    options = _Options.among(locals())
    panel = as_panel(X)
    row = finite_array("alpha", by_player("alpha", alpha, panel.players))
    if row.shape not in ((), (len(panel.players),)):
        raise ValueError(
            f"alpha must be a number or one per player ({len(panel.players)}), "
            f"got shape {row.shape}"
        )
    return _solve(panel, row.reshape(1, -1), False, options)[0]


def solve_path(
    X: Any,
    alphas: int | ArrayLike = 30,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    n_threads: int | None = None,
    *,
    min_ratio: float = 0.1,
    targets: Iterable[Hashable] | None = None,
    sample_weight: ArrayLike | None = None,
    penalty_factors: Any = None,
    candidates: Any = None,
    warm_start: Solution | Game | None = None,
    max_memory: float = DEFAULT_MEMORY,
    strategy: str = "auto",
    progress: bool = False,
    client: Any = None,
) -> list[Solution]:
    """Solve at each row of `alphas`, starting each from the one before.

    Parameters
    ----------
    alphas : array of shape (m,) or (m, n), or an int m
        An int asks for a log grid per player, from its `alpha_max` to `min_ratio` times that.

    The other arguments are those of `solve`.
    """
    options = _Options.among(locals())
    panel = as_panel(X)
    n = len(panel.players)
    if isinstance(alphas, Integral):
        require_room("the path", whole_number("alphas", alphas, 1), n, most=10**8)
        grid = np.geomspace(1, real_number("min_ratio", min_ratio, positive=True), int(alphas))
        return _solve(panel, grid[:, None], True, options)
    grid = finite_array("alphas", alphas)
    if grid.ndim == 0 or grid.size == 0 or grid.shape[1:] not in ((), (n,)):
        raise ValueError(f"alphas must be an int or have shape (m,) or (m, {n}), got {grid.shape}")
    return _solve(panel, grid.reshape(len(grid), -1), False, options)


def alpha_max(
    X: Any,
    *,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    n_threads: int | None = None,
    targets: Iterable[Hashable] | None = None,
    sample_weight: ArrayLike | None = None,
    penalty_factors: Any = None,
    candidates: Any = None,
    warm_start: Solution | Game | None = None,
    max_memory: float = DEFAULT_MEMORY,
    strategy: str = "auto",
    progress: bool = False,
    client: Any = None,
) -> Floats:
    """Return, per player, the least alpha that leaves it no neighbours but known ones.

    The keyword arguments are those of `solve`.
    """
    options = _Options.among(locals())
    return _solve(as_panel(X), np.ones((1, 1)), True, options)[0].alpha


def _solve(panel: Panel, alphas: Floats, relative: bool, options: _Options) -> list[Solution]:
    solved = _target_mask(options.targets, panel)
    limits = Limits.of(options.n_threads, options.max_memory)
    job = _job(panel, alphas, options)
    job.update(relative=relative, targets=np.flatnonzero(solved))
    with progress_bar(options.progress, len(job["targets"]), "player") as report:
        if options.client is None:
            points = core.solve(**job, shard=0, n_shards=1, limits=limits._replace(report=report))
        else:
            points = shards.solve(options.client, job, limits, report)
    k = len(panel.actions)
    solutions = [
        Solution(
            assemble(BlockMatrix.of_rows(rows, k), panel.players, panel.actions, solved=solved),
            alpha,
            gap,
            converged.view(bool),
            n_iter,
            strategy,
        )
        for rows, alpha, gap, converged, n_iter, strategy in points
    ]
    _warn_unless_converged(solutions, options.max_iter)
    return solutions


def _job(panel: Panel, alphas: Floats, options: _Options) -> dict[str, Any]:
    """Check the arguments, and return them as the core takes them."""
    players = panel.players
    if alphas.min() < 0:
        raise ValueError(f"alpha must be at least 0, got {alphas.min()}")
    one_of("strategy", options.strategy, STRATEGIES)
    job: dict[str, Any] = {
        "x": readable(panel.values),
        "sample_weight": sample_weights(options.sample_weight, len(panel)),
        "alphas": alphas * np.ones(len(players)),
        "factors": None,
        "candidates": None,
        "start": None if options.warm_start is None else _start_rows(options.warm_start, panel),
        "tol": real_number("tol", options.tol, positive=True),
        "max_iter": min(whole_number("max_iter", options.max_iter, 1), 2**62),
        "strategy": options.strategy,
    }
    if options.penalty_factors is not None:
        job["factors"] = penalty_rows("penalty_factors", options.penalty_factors, players)
    if options.candidates is not None:
        job["candidates"] = distinct_edges("candidates", options.candidates, players)
    return job


def _target_mask(targets: Iterable[Hashable] | None, panel: Panel) -> Mask:
    solved = np.full(len(panel.players), targets is None)
    if targets is not None:
        if isinstance(targets, str) or not isinstance(targets, Iterable):
            raise TypeError(f"targets must be a list of players, got {targets!r}")
        wanted = targets if isinstance(targets, np.ndarray) else list(targets)
        if len(wanted) == 0 or isinstance(wanted[0], bool | np.bool_):
            raise ValueError("targets must list one or more players; it cannot be empty or a mask")
        solved[positions("targets", wanted, panel.players)] = True
    return solved


def _start_rows(warm_start: Solution | Game, panel: Panel) -> SparseRows:
    game = game_of("warm_start", warm_start)
    if game.offset.shape != panel.shape[1:]:
        raise ValueError(
            f"warm_start has (players, actions) {game.offset.shape}, but X has {panel.shape[1:]}"
        )
    return game.blocks


def _warn_unless_converged(solutions: list[Solution], max_iter: int) -> None:
    game = solutions[0].game
    failed = game.solved & ~np.array([solution.converged for solution in solutions])
    if not failed.any():
        return
    from sklearn.exceptions import ConvergenceWarning

    players = marked(game.players, np.any(failed, axis=0))
    gap = np.array([solution.dual_gap for solution in solutions])[failed].max()
    warnings.warn(
        f"{counted(len(players), 'player')} did not converge within max_iter={max_iter}: "
        f"players {abridged(players)}. The largest duality gap is {gap:.3g}. "
        "Raise max_iter, tol or alpha.",
        ConvergenceWarning,
        stacklevel=4,
    )
