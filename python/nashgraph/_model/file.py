"""The saved form of a fitted learner, described in docs/file-format.md."""

from typing import Any

from .._base import archive, label_codes
from .._base.labels import as_labels
from .._base.schema import Array, Label, Reader, Record, plain
from .._clean.cleaning import Cleaning
from .._clean.placeholders import FilledCells, MissingCodes
from .._clean.rescale import Logs, Ranks
from .._clean.totals import Totals
from .._data.clock import Clock
from .._data.controls import Controls
from .._data.past import Past
from .._data.spelling import Spelling
from .._game.blocks import BlockMatrix
from .._game.game import Game, assemble
from . import version_1
from .baseline import Baseline, Season
from .lag_matrix import Entries, LagMatrix
from .memory import Memory
from .model import Doubtful, Errors, Model, Surprises, Verdict
from .preparation import Preparation
from .scatter import Scatter
from .shocks import Shocks
from .system import System

VERSION = 2


def write(path: archive.FilePath, parameters: dict[str, Any], model: Model) -> None:
    arrays: dict[str, Any] = {}
    header = {"format": "nashgraph.Model", "version": VERSION}
    header["parameters"] = {
        name: label_codes.encode(plain(own)) for name, own in parameters.items()
    }
    archive.write(path, header | MODEL.write(model, arrays), arrays)


def read(path: archive.FilePath) -> tuple[dict[str, Any], Model]:
    def build(opened: archive.Archive) -> tuple[dict[str, Any], Model]:
        if opened.header["version"] == 1:
            return version_1.migrated(opened)
        parameters = {
            name: label_codes.decode(own) for name, own in opened.header["parameters"].items()
        }
        return parameters, Reader(opened).record(MODEL, opened.header)

    return archive.read(path, "Model", VERSION, build)


def _floats(shape: str, optional: bool = False) -> Array:
    return Array("float64", shape, optional=optional)


def _integers(shape: str, below: str | None = None) -> Array:
    return Array("int64", shape, below)


def _game(
    offset: Any,
    indptr: Any,
    indices: Any,
    blocks: Any,
    players: Any,
    actions: Any,
    tolerance: float,
) -> Game:
    weights, (n, k) = BlockMatrix(indptr, indices, blocks), offset.shape
    weights.validate()
    if weights.n_rows != n:
        raise ValueError("the sizes of its arrays do not agree, at game.indptr")
    labels = as_labels("players", players, n), as_labels("actions", actions, k)
    return assemble(weights, *labels, offset=offset, tolerance=float(tolerance))


def _split_blocks(blocks: BlockMatrix) -> dict[str, Any]:
    return dict(zip(("indptr", "indices", "blocks"), blocks, strict=True))


def _columns(edges: str) -> dict[str, Array]:
    numbers = dict.fromkeys(("std_error", "p_value", "probability"), _floats(edges))
    return numbers | {"delay": _integers(edges), "direction": Array("text", edges)}


def _doubtful(indptr: Any, indices: Any, blocks: Any, errors: Any, **table: Any) -> Doubtful:
    weights = BlockMatrix(indptr, indices, blocks)
    weights.validate()
    return Doubtful(weights, table, errors)


def _lags(shape: tuple[int, int], **columns: Any) -> LagMatrix:
    entries = Entries(**columns)
    if (entries.sources >= shape[1]).any() or min(
        entries.sources.min(initial=0), entries.delays.min(initial=0)
    ) < 0:
        raise ValueError("a response has a source or a delay that cannot be")
    return LagMatrix(entries, shape)


def _cleaning(logs: bool, ranks: Ranks | None, **steps: Any) -> Cleaning:
    return Cleaning(rescale=Logs() if logs else ranks, **steps)


def _split_cleaning(cleaning: Cleaning) -> dict[str, Any]:
    rescale = cleaning.rescale
    return {
        "logs": isinstance(rescale, Logs),
        "ranks": rescale if isinstance(rescale, Ranks) else None,
    }


def _split_past(past: Past) -> dict[str, Any]:
    parts = dict.fromkeys(("shared_controls", "own_controls", "names"))
    if (controls := past.controls) is not None:
        parts |= {
            f"{'own' if controls.own else 'shared'}_controls": controls.values,
            "names": controls.names,
        }
    return parts


def _past(shared_controls: Any, own_controls: Any, names: Any, **parts: Any) -> Past:
    values = own_controls if shared_controls is None else shared_controls
    return Past(controls=None if values is None else Controls(values, names), **parts)


def _model(
    game: Game, edges: dict[str, Any], preparation: dict[str, Any], past: Past, **parts: Any
) -> Model:
    if game.offset.size != parts["system"].size or preparation["alone"].size != game.offset.size:
        raise ValueError("the sizes of its arrays do not agree")
    table = {name: column for name, column in edges.items() if column is not None}
    evidence, players, actions = table.pop("evidence"), game.players, game.actions
    prepared = Preparation(**preparation, players=players, actions=actions, clock=past.clock)
    return Model(
        game=game, table=table, evidence=evidence, preparation=prepared, past=past, **parts
    )


_LAGS = Record(
    _lags,
    {
        "shape": Label(),
        "targets": _integers(".entries", "series"),
        "sources": _integers(".entries"),
        "delays": _integers(".entries"),
        "weights": _floats(".entries"),
    },
    split=lambda matrix: matrix.entries._asdict(),
)
_BASELINE = Record(
    Baseline,
    {
        "groups": Label(),
        "levels": _floats("series .groups"),
        "slopes": _floats("series"),
        "seasons": Label(lambda seasons: tuple(Season(*season) for season in seasons)),
        "seasonal": _floats("series .terms"),
        "names": Label(),
        "controls": _LAGS,
    },
)
_MEMORY = Record(
    lambda indptr, lags, weights: Memory(indptr, lags, weights),
    {"indptr": _integers(".rows"), "lags": _integers(".entries"), "weights": _floats(".entries")},
    split=lambda memory: dict(zip(("indptr", "lags", "weights"), memory, strict=True)),
)
_SYSTEM = Record(
    System, {"baseline": _BASELINE, "push": _BASELINE, "memory": _MEMORY, "links": _LAGS}
)
_SHOCKS = Record(
    Shocks,
    {
        "private": _floats("n k k"),
        "common": _floats("series .common"),
        "scores": _floats(".common series"),
    },
)

MODEL = Record(
    _model,
    {
        "n_samples": Label(),
        "game": Record(
            _game,
            {
                "offset": _floats("n k"),
                "indptr": _integers(".rows"),
                "indices": _integers("edges"),
                "blocks": _floats("edges k k"),
                "players": Label(),
                "actions": Label(),
                "tolerance": Label(),
            },
            split=lambda game: _split_blocks(game.blocks),
        ),
        "edges": Record(
            dict,
            {
                **_columns("edges"),
                "stability": _floats("edges", optional=True),
                "evidence": _floats("edges"),
            },
        ),
        "errors": Record(
            Errors,
            {
                "weights": _floats("edges k k"),
                "with_inertia": _floats("edges k k"),
                "sway": _floats("edges k k"),
                "inertia": _floats("series"),
                "unseen": _floats("series"),
            },
        ),
        "doubtful": Record(
            _doubtful,
            {
                "indptr": _integers("game.rows"),
                "indices": _integers(".edges", "n"),
                "blocks": _floats(".edges k k"),
                **_columns(".edges"),
                "errors": _floats(".edges k k"),
            },
            split=lambda own: own.table | _split_blocks(own.blocks),
        ),
        "verdict": Record(
            Verdict,
            dict.fromkeys(
                ("name", "noise_model", "status", "noise", "lags", "capped", "unsettled"), Label()
            )
            | {"alpha": _floats("n", optional=True)},
        ),
        "noise_scale": _floats("n k", optional=True),
        "system": _SYSTEM,
        "scatter": Record(
            Scatter,
            {
                "shocks": _SHOCKS,
                **dict.fromkeys(("from_followers", "volatile"), Label()),
                **dict.fromkeys(
                    ("surprise", "error", "tail", "spent", "freedom", "self_reliance"),
                    _floats("series"),
                ),
            },
        ),
        "preparation": Record(
            dict,
            {
                **dict.fromkeys(("steps", "notes", "missing", "in_time_order"), Label()),
                "mean": _floats("n k"),
                "scale": _floats("n k"),
                "constant": Array("bool", "n k"),
                "alone": _SYSTEM,
                "cleaning": Record(
                    _cleaning,
                    {
                        "codes": Record(
                            MissingCodes,
                            {
                                "codes": _floats(".codes"),
                                "affected": Array("bool", ".codes series"),
                            },
                            optional=True,
                        ),
                        "filled": Record(
                            FilledCells,
                            {
                                "carried": _integers(".carried", "series"),
                                "interpolated": _integers(".interpolated", "series"),
                            },
                            optional=True,
                        ),
                        "logs": Label(),
                        "ranks": Record(
                            Ranks,
                            {
                                "reference": _floats("series .values"),
                                "below": _floats("series .bounds"),
                                "ranked": Array("bool", "series"),
                            },
                            optional=True,
                        ),
                        "totals": Record(
                            Totals,
                            {
                                "totals": _integers(".parts", "n"),
                                "parts": _integers(".parts", "n"),
                                "weights": _floats(".parts"),
                                "n_actions": Label(),
                            },
                            optional=True,
                        ),
                    },
                    split=_split_cleaning,
                ),
            },
        ),
        "surprises": Record(
            Surprises,
            {
                "rows": Array("float32", ".delays series .rows"),
                "weight": _floats(".rows"),
                "calm": _floats(".rows"),
                "counts": _floats("series"),
                "share": Label(),
                "loadings": _floats("series .common"),
            },
        ),
        "past": Record(
            _past,
            {
                "values": _floats(".rows n k"),
                "places": _integers("2 .rows"),
                "shared_controls": _floats(".controls .rows", optional=True),
                "own_controls": _floats(".controls n .rows", optional=True),
                "names": Label(),
                "groups": Label(),
                "grouping": _integers(".given"),
                "form": Label(),
                "clock": Record(
                    Clock,
                    {
                        "moments": Array("moment", ".moments"),
                        "periods": _integers(".moments"),
                        "spelling": Label(lambda parts: Spelling(*parts)),
                    },
                    optional=True,
                ),
            },
            split=_split_past,
        ),
    },
    split=lambda model: {"edges": {"stability": None, **model.table, "evidence": model.evidence}},
)
