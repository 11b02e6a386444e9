"""A continuous-action graphical game."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._base.arguments import (
    Floats,
    Ints,
    Mask,
    Seed,
    finite_array,
    real_number,
    whole_number,
)
from .._base.labels import Labels, abridged, as_labels, counted, marked, positions
from .._base.value import Value
from .._data.samples import joint_actions
from . import edge_tables, file, sampling
from .blocks import BlockMatrix, Quantity
from .equilibria import EXACT, EquilibriumSet

if TYPE_CHECKING:
    import networkx
    import pandas


class Deviation(NamedTuple):
    """Per sample: the least ε for which it is an ε-PSNE, and who gains that much by deviating."""

    epsilon: Floats
    player: Ints  #: A position in ``game.players``.


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Game(Value):
    """An immutable game in which player i's payoff is −‖x_i − c_i − Σ_j W_ij x_j‖.

    Parameters
    ----------
    weights : dense or sparse matrix of shape (n k, n k)
        Block (i, j) is W_ij, the response of player i to player j. Diagonal blocks are zero.
    n_actions : int
        k, the length of each player's action.
    offset : array of shape (n, k), optional
    budget : float, optional
        The bound on the norm of each player's action.
    players, actions : lists of distinct labels, optional
    tolerance : float
        Singular values of I − W up to this count as zero when equilibria are read.
    unsolved : list of players, optional
        Those whose responses are unknown, as opposed to empty. Their regret is NaN.

    Examples
    --------
    >>> game = Game([[0, 2], [0.5, 0]], n_actions=1)
    >>> game.regret([[2.0], [0.0]])
    array([2., 1.])
    >>> game.equilibria().dim
    1
    """

    blocks: BlockMatrix
    offset: Floats
    budget: float | None
    players: Labels
    actions: Labels
    tolerance: float
    solved: Mask

    def __init__(
        self,
        weights: Any,
        n_actions: int,
        offset: ArrayLike | None = None,
        budget: float | None = None,
        players: Iterable[Hashable] | None = None,
        actions: Iterable[Hashable] | None = None,
        *,
        tolerance: float = EXACT,
        unsolved: Iterable[Hashable] = (),
    ) -> None:
        k = whole_number("n_actions", n_actions, 1)
        rows = BlockMatrix.of_weights(weights, k)
        n = rows.n_rows
        labels = as_labels("players", players, n)
        for faulty, fault in (
            (~np.isfinite(rows.values).all(axis=(1, 2)), "holds NaN or infinity"),
            (rows.columns == rows.targets, "is on the diagonal, and must be zero"),
        ):
            if faulty.any():
                block = labels[rows.targets[faulty][0]], labels[rows.columns[faulty][0]]
                raise ValueError(f"block {block} of the weights {fault}")
        shift = np.zeros((n, k)) if offset is None else finite_array("offset", offset).copy()
        if shift.shape != (n, k) and not (k == 1 and shift.shape == (n,)):
            raise ValueError(f"offset must have shape ({n}, {k}), got {shift.shape}")
        solved = np.ones(n, dtype=bool)
        solved[positions("unsolved", unsolved, labels)] = False
        self._set(
            blocks=rows,
            offset=shift.reshape(n, k),
            budget=None if budget is None else real_number("budget", budget, positive=True),
            players=labels,
            actions=as_labels("actions", actions, k),
            tolerance=real_number("tolerance", tolerance),
            solved=solved,
        )

    def replace(self, **changes: Any) -> Game:
        """Return a game with some of the constructor's arguments changed, such as the budget."""
        names = ("weights", "n_actions", "offset", "budget", "players", "actions", "tolerance")
        arguments = {name: getattr(self, name) for name in names} | changes
        labels = arguments["players"] = as_labels("players", arguments["players"], self.n_players)
        arguments.setdefault("unsolved", marked(labels, ~self.solved))
        return Game(**arguments)

    @property
    def n_players(self) -> int:
        return len(self.players)

    @property
    def n_actions(self) -> int:
        return len(self.actions)

    @property
    def n_edges(self) -> int:
        return len(self.blocks.columns)

    @property
    def unsolved(self) -> Labels:
        """The players whose responses are unknown."""
        return marked(self.players, ~self.solved)

    @property
    def weights(self) -> sparse.bsr_array:
        """A copy of W, of shape (n k, n k), in blocks of k x k."""
        return self.blocks.to_sparse()

    @property
    def block_norms(self) -> sparse.csr_array:
        """A sparse (n, n) matrix whose entry [i, j] is ‖W_ij‖_F."""
        return self.blocks.laid_out(self.blocks.norms)

    def best_response(self, x: Any) -> Floats:
        """Return each player's best reply to the others' actions in x, (n, k) or (T, n, k)."""
        return self._evaluate(x, "best response")

    def payoffs(self, x: Any) -> Floats:
        """Return each player's payoff, of shape (n,) or (T, n)."""
        return self._evaluate(x, "payoff")

    def regret(self, x: Any) -> Floats:
        """Return what each player would gain by its best response; infinite outside the budget."""
        return self._evaluate(x, "regret")

    def deviation(self, x: Any) -> Deviation:
        """Return the least ε for which each sample is an ε-PSNE, and who would deviate."""
        require_solved(self)
        regret = self.regret(x)
        return Deviation(regret.max(axis=-1), regret.argmax(axis=-1))

    def is_equilibrium(self, x: Any, epsilon: float = 1e-9) -> bool | Mask:
        """Tell whether no player gains more than `epsilon`: a bool, or one per sample."""
        within = self.deviation(x).epsilon <= real_number("epsilon", epsilon)
        return within if within.ndim else bool(within)

    def equilibria(self, tolerance: float | None = None) -> EquilibriumSet:
        """Return the solutions of (I − W) x = c, read at the game's tolerance or at another."""
        require_solved(self)
        if tolerance is None:
            return self._equilibria
        tolerance = real_number("tolerance", tolerance)
        return EquilibriumSet(self.blocks, self.offset, self.players, self.actions, tolerance)

    def sample(
        self,
        n_samples: int,
        noise: float = 0.0,
        random_state: Seed = None,
        *,
        distribution: sampling.Distribution = "gaussian",
    ) -> Floats:
        """Draw equilibria inside the budget and add noise, as `nashgraph.perturb` does.

        Without a budget the draws are standard normal on the equilibrium set. If the set is a
        single point, this warns and returns that point plus noise. The shape is (T, n, k).
        """
        return sampling.sample(
            self.equilibria(), self.budget, n_samples, noise, distribution, random_state
        )

    def edges(self) -> pandas.DataFrame:
        """Return a table of source, target, strength ‖W_ij‖_F and effect, strongest first.

        The source influences the target. The effect is the mean of the block's diagonal.
        """
        return edge_tables.to_frame(self._edge_columns())

    def to_networkx(self) -> networkx.DiGraph:
        """Return the graph, with the columns of `edges` as attributes."""
        return edge_tables.to_networkx(self._edge_columns(), self.players, self.solved)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game to exactly this path, atomically, as an archive that NumPy can read."""
        file.write(path, **self.__getstate__())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Game:
        """Read a saved game. No code is ever run from the file."""
        return file.read(path, cls)

    @cached_property
    def _equilibria(self) -> EquilibriumSet:
        return self.equilibria(self.tolerance)

    def _edge_columns(self) -> dict[str, Any]:
        return edge_tables.columns(self.blocks, self.players, {}, self.blocks.norms)

    def _evaluate(self, x: Any, quantity: Quantity) -> Floats:
        samples, single = joint_actions(x, self.players, self.actions)
        result = self.blocks.evaluate(quantity, samples, self.offset, self.budget)
        result[:, ~self.solved] = np.nan
        return result[0] if single else result

    def __hash__(self) -> int:
        return hash((tuple(self.players), self.n_actions, self.n_edges, self.budget))

    def __repr__(self) -> str:
        sizes = (self.n_players, self.n_actions, self.n_edges)
        parts = list(map(counted, sizes, ("player", "action", "edge")))
        if self.budget is not None:
            parts.append(f"budget {self.budget:g}")
        if not self.solved.all():
            parts.append(f"{len(self.unsolved):,} unsolved")
        return f"Game({', '.join(parts)})"


def assemble(blocks: BlockMatrix, players: Labels, actions: Labels, **state: Any) -> Game:
    """Wrap blocks that are known to be valid, without the constructor's checks and copies."""
    n, k = len(players), len(actions)
    defaults = {"offset": np.zeros((n, k)), "solved": np.ones(n, dtype=bool)}
    given = {"blocks": blocks, "players": players, "actions": actions} | state
    game = Game.__new__(Game)
    game.__setstate__(defaults | {"budget": None, "tolerance": EXACT} | given)
    return game


def require_solved(game: Game) -> None:
    if not game.solved.all():
        raise ValueError(
            f"this needs every player's response, but {abridged(game.unsolved)} "
            "were left out of the targets"
        )


def game_of(name: str, holder: Any) -> Game:
    """Return a Game, or the one that a Solution or a fitted learner holds."""
    game = getattr(holder, "game_", getattr(holder, "game", holder))
    if not isinstance(game, Game):
        raise TypeError(
            f"{name} must be a Game, a Solution or a fitted learner, got {type(holder).__name__}"
        )
    return game
