"""Apply a fitted model to new rows: what it expects of them, and how far off they are."""

from typing import Any

import numpy as np

from .._base.arguments import Floats, Mask
from .._data.new_rows import Context, NewRows
from .._data.placing import require_groups
from .._data.results import shaped_like
from .._data.samples import sample_weights
from .._data.series import ratio
from .alignment import aligned
from .model import Model
from .reading import Reading, read

_ROUND_OFF = 1e-10  # Of its size: a series that moves less is constant.


def predict(model: Model, X: Any, context: Context) -> Any:
    rows = model.reader.rows(X, context)
    return _like(model, rows, _predictions(model, rows)[0])


def score(model: Model, X: Any, context: Context, sample_weight: Any) -> float:
    rows = model.reader.rows(X, context)
    predicted, judged = _predictions(model, rows)
    actual, judged = rows.by_row(rows.cells), rows.by_row(judged & ~np.isnan(predicted))
    given = sample_weights(sample_weight, len(actual))
    weights = judged * (1 if given is None else given[:, None, None])
    actual, predicted = (np.where(judged, x, 0) for x in (actual, rows.by_row(predicted)))
    errors = np.sum(weights * (actual - predicted) ** 2, axis=0)
    means = ratio(np.sum(weights * actual, axis=0), weights.sum(axis=0))
    totals = np.sum(weights * (actual - means) ** 2, axis=0)
    least = _ROUND_OFF * np.maximum(np.abs(means), np.abs(predicted).max(axis=0))
    varies = totals > least**2 * weights.sum(axis=0)
    return float(np.mean(1 - errors[varies] / totals[varies])) if varies.any() else np.nan


def residuals(model: Model, X: Any, context: Context) -> Any:
    rows = model.reader.rows(X, context)
    require_groups(rows.setting.groups, model.past.groups)
    reading, errors = _read(model, rows)
    grid, new = rows.setting.grid, rows.setting.rows >= 0
    found = grid.gathered(model.judge.residuals(errors, reading, grid))
    timed = model.preparation.alone.reach > 0
    if (
        timed
        and np.isnan(found[:, new]).all()
        and np.isfinite(rows.cells[~model.idle][:, new]).any()
    ):
        raise ValueError(
            "these rows' residuals need the rows just before them: pass those as history=, "
            "and have any controls= cover them too"
        )
    return _like(model, rows, found)


def _read(model: Model, rows: NewRows) -> tuple[Reading, Floats]:
    """Return the rows' reading, and their errors."""
    cells = model.preparation.cleaning.cells(rows.panel, rows.setting)
    reading = read(model.preparation.alone, model.system, cells, aligned(model, rows, cells))
    return reading, model.judge.errors(reading, rows.setting.grid)


def _predictions(model: Model, rows: NewRows) -> tuple[Floats, Mask]:
    """Return the predictions, (n k, rows), and which cells they can be judged on."""
    (reading, errors), grid = _read(model, rows), rows.setting.grid
    predicted = model.preparation.cleaning.restored(
        grid.gathered(reading.actions - errors), rows.cells
    )
    return predicted, grid.gathered(model.judge.judged(reading))


def _like(model: Model, rows: NewRows, values: Floats) -> Any:
    return shaped_like(rows.X, rows.by_row(values), model.game.players, model.game.actions)
