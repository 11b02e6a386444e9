"""A continuous-action graphical game."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._base.archive import FilePath
from .._base.arguments import (
    Floats,
    Ints,
    Mask,
    Seed,
    finite_array,
    real_number,
    require_room,
    whole_number,
)
from .._base.labels import Labels, abridged, as_labels, counted, marked, positions
from .._base.lazy import lazy
from .._base.value import Value
from .._data.samples import finite_samples, joint_actions, some_actions
from . import edge_tables, file, sampling, spectrum, what_if
from .blocks import BlockMatrix, Quantity
from .cycles import Cycles
from .equilibria import EXACT, EquilibriumSet
from .multiplier import Multiplier

if TYPE_CHECKING:
    import networkx
    import pandas


class Deviation(NamedTuple):
    """Per sample: the least ε for which it is an ε-PSNE, and who gains that much by deviating."""

    epsilon: Floats
    player: Ints  #: A position in ``game.players``.

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, tuple)
            and len(other) == 2
            and all(map(np.array_equal, self, other, strict=True))
        )

    def __ne__(self, other: object) -> bool:
        return not self == other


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

    @lazy
    def spectral_radius(self) -> float:
        """The largest modulus of W's eigenvalues. Below 1, best responses converge."""
        require_solved(self)
        return float(spectrum.radii(self._cycles).max())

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
        shocks: Any = None,
        distribution: sampling.Distribution = "gaussian",
    ) -> Floats:
        """Draw equilibria inside the budget and add noise, as `nashgraph.perturb` does.

        Without a budget the draws are standard normal on the equilibrium set. If the set is a
        single point, this warns and returns that point plus noise. The shape is (T, n, k).

        With `shocks`, each sample is instead the equilibrium after every offset has been moved by
        an independent draw of that standard deviation: one number, or one per player or series.
        """
        shape = (whole_number("n_samples", n_samples, 1), *self.offset.shape)
        require_room("the samples", *shape)
        draws = sampling.Draws.of(noise, distribution, random_state)
        if shocks is None:
            return draws.noisy(sampling.sample(self.equilibria(), self.budget, shape, draws.rng))
        sizes, _ = some_actions("shocks", shocks, self.players, self.actions)
        if sizes.min() < 0:
            raise ValueError(f"shocks must be at least 0, got {sizes.min()}")
        return draws.noisy(self._settled(self.offset + sizes * draws.unit(shape)))

    def spillover(self, shift: Any) -> Floats:
        """Return how the equilibrium moves, (n, k), when the offsets move by `shift`.

        `shift` maps some players to a number, an action, or numbers for some named actions, or
        has shape (n, k). Without a budget the answer is (I − W)⁻¹ shift.

        Examples
        --------
        >>> Game([[0, 0.5], [0.5, 0]], 1, players=["a", "b"]).spillover({"a": 0.75}).round(9)
        array([[1. ],
               [0.5]])
        """
        push, _ = some_actions("shift", shift, self.players, self.actions)
        if self.budget is None:
            return self._settled(push[None])[0]
        before, after = self._settled(np.array([self.offset, self.offset + push]))
        return after - before

    def intervene(self, held: Any, start: Any = None) -> Floats:
        """Return the equilibrium, (n, k), when some players are held at given actions.

        `held` maps players to a number or an action. Of many equilibria with zero payoffs inside
        the budget, this is the one nearest to `start`, which by default is zero. If the budget
        leaves none of those, it is where best responses come to rest.
        """
        require_solved(self)
        actions, listed = some_actions("held", held, self.players, self.actions, whole=True)
        if self.budget is not None:
            outside = np.linalg.norm(actions, axis=1) > self.budget * (1 + 1e-12)
            if outside.any():
                names = abridged(marked(self.players, outside))
                raise ValueError(f"the actions of {names} lie outside the budget {self.budget:g}")
        near = np.zeros_like(actions)
        if start is not None:
            points, _ = joint_actions(start, self.players, self.actions)
            if len(points) != 1:
                raise ValueError(f"start must be one joint action, got {len(points)}")
            near = finite_samples(points)[0]
        kept = self.blocks.keep(~listed[self.blocks.targets])
        offset = np.where(listed[:, None], actions, self.offset)
        changed = EquilibriumSet(kept, offset, self.players, self.actions, self.tolerance)
        return np.where(listed[:, None], actions, what_if.nearest(changed, near, self.budget))

    def key_players(self) -> pandas.DataFrame:
        """Return a table with a row per player, those whose removal matters most first.

        `influence` is the rise in the others' total action when each of the player's offsets rises
        by 1, and `exposure` the rise in its own when all of theirs do. `removal` is the fall in
        total action if the player is removed. `intercentrality` is that fall if all offsets were 1
        (Ballester, Calvó-Armengol and Zenou, 2006). The budget is ignored.
        """
        return what_if.key_players(self._cycles, self._multiplier, self.offset, self.players)

    def edges(self) -> pandas.DataFrame:
        """Return a table of source, target, strength ‖W_ij‖_F and effect, strongest first.

        The source influences the target. The effect is the mean of the block's diagonal.
        """
        return edge_tables.to_frame(self._edge_columns())

    def to_networkx(self) -> networkx.DiGraph:
        """Return the graph, with the columns of `edges` as attributes."""
        return edge_tables.to_networkx(self._edge_columns(), self.players, self.solved)

    def save(self, path: FilePath) -> None:
        """Write the game to exactly this path, atomically, as an archive that NumPy can read."""
        file.write(path, **self.__getstate__())

    @classmethod
    def load(cls, path: FilePath) -> Game:
        """Read a saved game. No code is ever run from the file."""
        return file.read(path, cls)

    @lazy
    def _equilibria(self) -> EquilibriumSet:
        return self.equilibria(self.tolerance)

    @lazy
    def _cycles(self) -> Cycles:
        return Cycles.of(self.blocks)

    @lazy
    def _multiplier(self) -> Multiplier:
        require_solved(self)
        stable = spectrum.clearly_stable(self._cycles)
        if not stable and self.spectral_radius >= 1 - max(self.tolerance, EXACT):
            raise ValueError(
                "this needs a single stable equilibrium, but the spectral radius is "
                f"{self.spectral_radius:.4g} and not below 1. A game of exact relations, as under "
                "measurement noise, has a whole set of equilibria; use intervene(held, start)"
            )
        return Multiplier(self.blocks.to_sparse())

    def _settled(self, offsets: Floats) -> Floats:
        """Return the equilibrium at each of these (T, n, k) offsets."""
        columns = offsets.reshape(len(offsets), -1).T
        x = self._multiplier.times(columns)
        if self.budget is not None:
            x = what_if.settle(self.weights, columns, x, self.budget)
        return np.ascontiguousarray(x.T).reshape(offsets.shape)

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
        parts = list(map(counted, sizes, ("player", "action", "edge"), strict=True))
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
