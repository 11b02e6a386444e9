"""A fitted learner, in words."""

import textwrap
from typing import Any

import numpy as np

from .._base.labels import abridged, counted, marked
from .._model.model import Model, Verdict

_WIDTH = 100
_ASSUMPTIONS = {
    "noise floor": "measurement noise: players are in exact equilibrium, and are seen with errors",
    "shocks": "private shocks: each player's action is its best response plus a shock of its own",
    "ebic": "no noise model: edges are the best predictors, by extended BIC",
    "cv": "no noise model: equation 1, at each player's cross-validated alpha",
    "fixed alpha": "no noise model: equation 1, at the given alpha",
}
_REASONS = {
    "tight relations": "the relations are tight, and their residuals reach no other player",
    "one level": "noise of one level fits every relation, and those that overlap share it",
    "imposed": "noise_model asked for it",
    "loose relations": "the others leave too much of each player unexplained for measurement noise",
    "residuals spread": "the residuals reach other players, which measurement noise would not",
    "shocks fit better": "the relations are tight, but responses to shocks describe them better",
    "mere pairs": "measurement noise would fit too, but pairs cannot tell it from mutual responses",
    "exact sources": "the players whom others follow show no measurement noise",
}


def describe(model: Model, n_edges: int) -> str:
    game, verdict, preparation = model.game, model.verdict, model.preparation
    edges = {name: values[:n_edges] for name, values in model.edge_columns().items()}
    idle = preparation.constant
    series = [
        (game.players[i], game.actions[a])
        for i, a in np.argwhere(idle & ~np.all(idle, axis=1, keepdims=True)).tolist()
    ]
    isolated = marked(game.players, np.all(idle, axis=1))
    capped, unsettled = (
        [game.players[i] for i in own] for own in (verdict.capped, verdict.unsettled)
    )
    blocks = model.doubtful.blocks.keep(model.doubtful.table["probability"] >= 0.1)
    doubtful = np.unique(np.sort([blocks.targets, blocks.columns], axis=0), axis=1).shape[1]
    sections = {
        "Prepared": list(preparation.notes)
        or ["centred and standardised; nothing else was needed"],
        "Assumed": [_ASSUMPTIONS[verdict.name]],
        "Because": [_REASONS[verdict.status]] * bool(verdict.noise_model),
        "Noise": [_noise(verdict)] * (verdict.noise_model == "measurement"),
        "Delays": [f"up to {counted(verdict.lags, 'period')}"] * bool(verdict.lags),
        "Scaled": [f"down, for {abridged(unsettled)}, whose long run is not determined"]
        * bool(unsettled),
        "Doubtful": [f"{counted(doubtful, 'more link')} may exist; see edges(min_probability=0.1)"]
        * bool(doubtful),
        "Limited": [f"{abridged(capped)} (by max_neighbours)"] * bool(capped),
        "Isolated": [f"{abridged(isolated)} (constant or blank)"] * bool(isolated),
        "Left out": [f"{abridged(series, 3)} (constant or blank)"] * bool(series),
    }
    lines = [f"{game!r}, learned from {counted(model.n_samples, 'observation')}"]
    for heading, items in sections.items():
        for index, item in enumerate(items):
            start = f"{heading}:" * (index == 0)
            lines += textwrap.wrap(
                item,
                _WIDTH,
                initial_indent=f"{start:11}",
                subsequent_indent=" " * 13,
                break_long_words=False,
                break_on_hyphens=False,
            )
    if len(edges["source"]):
        lines += ["", "Best-supported edges (the source influences the target):", *_table(edges)]
    return "\n".join(lines)


def _noise(verdict: Verdict) -> str:
    if verdict.noise is None:
        return "of its own size in each series; see noise_scale_"
    return f"{verdict.noise:.3g} in every series"


def _table(edges: dict[str, Any]) -> list[str]:
    columns = [
        [name, *(f"{v:.3g}" if values.dtype != object else str(v) for v in values)]
        for name, values in edges.items()
    ]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return [f"  {'  '.join(row)}".rstrip() for row in zip(*padded, strict=True)]
