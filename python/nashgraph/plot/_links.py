"""A game's edges as the pictures see them, and the clusters that they form."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._base.arguments import Floats, Ints, Mask
from .._base.extras import require
from .._base.labels import Labels, positions
from .._data.edge_lists import edge_list
from .._game.game import game_of

SURE = 0.9  # The probability below which a link is drawn as uncertain.


class Links(NamedTuple):
    """Edges, best first."""

    players: Labels
    sources: Ints
    targets: Ints
    size: Floats
    positive: Mask
    directed: Mask
    sure: Mask
    meaning: str  # Of the size: a learner's evidence, or else strength.

    @classmethod
    def of(cls, holder: Any) -> Links:
        game = game_of("game", holder)
        blocks, learned = game.blocks, hasattr(holder, "evidence_")
        size = holder.evidence_.data if learned else blocks.norms
        order = np.argsort(-size, kind="stable")
        directed, sure = np.ones((2, len(order)), dtype=bool)
        if learned:
            graph = holder.to_networkx()
            edges = [graph.edges[edge] for edge in edge_list(game)]
            directed[:] = [edge["direction"] != "undetermined" for edge in edges]
            sure[:] = [not edge["probability"] < SURE for edge in edges]
        return cls(
            game.players,
            blocks.columns[order],
            blocks.targets[order],
            np.minimum(size, size[np.isfinite(size)].max(initial=1))[order],
            np.trace(blocks.values, axis1=1, axis2=2)[order] >= 0,
            directed[order],
            sure[order],
            "evidence" if learned else "strength",
        )

    def keep(self, edges: Any) -> Links:
        return Links(self.players, *(column[edges] for column in self[1:-1]), self.meaning)  # type: ignore[call-arg]

    @property
    def matrix(self) -> sparse.csr_matrix:
        """The symmetric (n, n) pattern."""
        ends = np.append(self.sources, self.targets), np.append(self.targets, self.sources)
        pattern = sparse.csr_matrix((np.ones(len(ends[0])), ends), (len(self.players),) * 2)
        return pattern.sign()

    @property
    def emphasis(self) -> Floats:
        """Sizes from 0 to 1, which a few huge ones do not flatten."""
        return (
            np.minimum(self.size / np.quantile(self.size, 0.9), 1) if len(self.size) else self.size
        )

    def near(self, player: Any, steps: int) -> Mask:
        """Mark the players within so many links of one."""
        reached = np.isin(np.arange(len(self.players)), positions("focus", [player], self.players))
        for _ in range(min(steps, len(reached))):
            reached |= self.matrix @ reached > 0
        return reached

    def clusters(self) -> Ints:
        """Number each player's community (Louvain's method), the largest first."""
        networkx = require("networkx")
        found = networkx.community.louvain_communities(networkx.Graph(self.matrix), seed=0)
        cluster = np.zeros(len(self.players), dtype=int)
        for number, members in enumerate(
            sorted(map(sorted, found), key=lambda own: (-len(own), own))
        ):
            cluster[members] = number
        return cluster
