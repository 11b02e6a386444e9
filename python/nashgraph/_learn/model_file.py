"""The saved form of a fitted learner, described in docs/file-format.md."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from .._base import archive, label_codes
from .._data.clock import Clock
from .._data.controls import Controls
from .._game.blocks import BlockMatrix
from .._game.game import Game
from .._prepare import common_shocks, placeholders, regression, rescale, row_weights, terms
from .._prepare.preparation import Preparation
from .._prepare.standardise import Standardise
from .._prepare.time_filter import TimeFilter
from .._prepare.totals import Totals
from .dynamics import Dynamics
from .model import Model, Verdict

VERSION = 1

# The names and fields of these records are the format. To change one, raise the version, and have
# `read` bring the older headers up to date.
RECORDS: dict[str, Any] = {
    "Model": Model,
    "Game": Game,
    "BlockMatrix": BlockMatrix,
    "Verdict": Verdict,
    "Dynamics": Dynamics,
    "Clock": Clock,
    "Controls": Controls,
    "Preparation": Preparation,
    "MissingCodes": placeholders.MissingCodes,
    "RepeatedRows": placeholders.RepeatedRows,
    "FilledCells": placeholders.FilledCells,
    "Logs": rescale.Logs,
    "Ranks": rescale.Ranks,
    "Totals": Totals,
    "Regression": regression.Regression,
    "TimeFilter": TimeFilter,
    "RowWeights": row_weights.RowWeights,
    "Standardise": Standardise,
    "CommonShocks": common_shocks.CommonShocks,
    "Line": terms.Line,
    "Drift": terms.Drift,
    "Cycle": terms.Cycle,
    "ControlTerm": terms.ControlTerm,
}
_NAMES = {kind: name for name, kind in RECORDS.items()}


def field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)] if is_dataclass(kind) else list(kind._fields)


def write(path: archive.FilePath, parameters: dict[str, Any], model: Model) -> None:
    arrays: dict[str, Any] = {}
    header = {"format": "nashgraph.Model", "version": VERSION}
    header |= {"parameters": _encode(parameters, arrays), "model": _encode(model, arrays)}
    archive.write(path, header, arrays)


def read(path: archive.FilePath) -> tuple[dict[str, Any], Model]:
    def build(opened: archive.Archive) -> tuple[dict[str, Any], Model]:
        parameters, model = (_decode(opened.header[key], opened) for key in ("parameters", "model"))
        _check(model)
        return dict(parameters), model

    return archive.read(path, "Model", VERSION, build)


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    if type(value) in _NAMES:
        state = {name: _encode(getattr(value, name), arrays) for name in field_names(type(value))}
        return {"record": _NAMES[type(value)], "fields": state}
    if isinstance(value, np.ndarray):
        arrays[name := str(len(arrays))] = value.astype(str) if value.dtype == object else value
        return {"array": name}
    if isinstance(value, dict):
        return {"mapping": {name: _encode(item, arrays) for name, item in value.items()}}
    if isinstance(value, range):
        return {"range": len(value)}
    if isinstance(value, tuple | list):
        return [_encode(item, arrays) for item in value]
    return label_codes.encode(
        value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    )


def _decode(item: Any, opened: archive.Archive) -> Any:
    match item:
        case {"record": name, "fields": state}:
            kind = RECORDS[name]
            if list(state) != field_names(kind):
                raise ValueError(f"its record {name} has the fields {list(state)}")
            values = {field: _decode(own, opened) for field, own in state.items()}
            if not is_dataclass(kind):
                return kind(**values)
            record: Any = object.__new__(RECORDS[name])
            record.__setstate__(values)
            return record
        case {"array": name}:
            array = opened.array(name, "biufMU")
            return array.astype(object) if array.dtype.kind == "U" else array
        case {"mapping": entries}:
            return {name: _decode(own, opened) for name, own in entries.items()}
        case {"range": count}:
            return range(count)
        case [*items]:
            return tuple(_decode(own, opened) for own in items)
    return label_codes.decode(item)


def _check(model: Model) -> None:
    """Check what sparse products would follow blindly, and that the parts belong together."""
    game, dynamics = model.game, model.dynamics
    for blocks in (game.blocks, dynamics.blocks):
        blocks.validate()
    n, k = game.n_players, game.n_actions
    shapes = {
        game.offset.shape,
        model.preparation.mean.shape,
        (game.blocks.n_rows, game.blocks.n_actions),
    }
    edges = {len(column) for column in (*model.table.values(), model.evidence, model.errors)}
    sources = dynamics.blocks.n_rows * dynamics.blocks.n_actions
    if (shapes, edges, dynamics.size, len(dynamics.rows)) != (
        {(n, k)},
        {game.n_edges},
        n * k,
        sources,
    ):
        raise ValueError("the sizes of its arrays do not agree")
