"""A game's edges as columns, a pandas table or a networkx graph."""

from typing import Any

import numpy as np

from .._base.arguments import Floats, Mask
from .._base.extras import require
from .._base.labels import Labels
from .blocks import BlockMatrix


def columns(
    rows: BlockMatrix, players: Labels, extra: dict[str, Any], rank: Floats
) -> dict[str, Any]:
    """Return the edges from the highest `rank` down. It and each extra column follow the blocks."""
    order = np.argsort(-rank, kind="stable")
    labels = np.fromiter(players, dtype=object, count=len(players))
    effect = np.trace(rows.values, axis1=1, axis2=2) / rows.n_actions
    numbers = {"strength": rows.norms, "effect": effect} | extra
    ends = {"source": labels[rows.columns[order]], "target": labels[rows.targets[order]]}
    return ends | {name: values[order] for name, values in numbers.items()}


def to_frame(edges: dict[str, Any]) -> Any:
    return require("pandas").DataFrame(edges).infer_objects()


def to_networkx(edges: dict[str, Any], players: Labels, solved: Mask) -> Any:
    graph = require("networkx").DiGraph()
    graph.add_nodes_from(
        (player, {"solved": known}) for player, known in zip(players, solved.tolist(), strict=True)
    )
    table = {name: values.tolist() for name, values in edges.items()}
    names = list(table)[2:]
    graph.add_edges_from(
        (source, target, dict(zip(names, numbers, strict=True)))
        for source, target, *numbers in zip(*table.values(), strict=True)
    )
    return graph
