"""Convert a model of format version 1 into a system that gives the same predictions.

That version lists steps, which take each series x to a surprise s = ψ(L) (x − b) − d, where b and d
are regressions on time and controls. It then holds responses among the surprises. All of that is
linear, so it multiplies out into one system.
"""

from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse

from .._base import label_codes
from .._base.archive import Archive
from .._base.arguments import Floats
from .._clean.cleaning import Cleaning
from .._clean.placeholders import FilledCells, MissingCodes
from .._clean.rescale import Logs, Ranks
from .._clean.totals import Totals
from .._data.clock import Clock
from .._data.controls import Controls
from .._data.past import Past
from .._data.series import ratio
from .._data.spelling import Spelling
from .._game.blocks import BlockMatrix
from .._game.cycles import Cycles
from .._game.game import assemble
from .._game.spectrum import DAMPED, radii
from .baseline import Baseline, Season, control_responses
from .lag_matrix import LagMatrix
from .memory import Memory
from .model import Doubtful, Errors, Model, Surprises, Verdict
from .preparation import Preparation
from .scatter import Scatter
from .shocks import Shocks
from .system import System

type _Polynomial = dict[int, Any]  # A sparse matrix for each power of the lag operator.

_MOST_DENSE = 10**7

# The steps that `Preparation.steps` names.
_STEPS = {
    "MissingCodes": "codes",
    "RepeatedRows": "repeats",
    "FilledCells": "repeats",
    "Totals": "totals",
    "Logs": "rescale",
    "Ranks": "rescale",
    "TimeFilter": "filter",
    "RowWeights": "weights",
    "CommonShocks": "common shocks",
    "ControlTerm": "controls",
    "Cycle": "season",
    "Line": "trends",
    "Drift": "trends",
}


def migrated(opened: Archive) -> tuple[dict[str, Any], Model]:
    parameters, old = (_decoded(opened.header[key], opened) for key in ("parameters", "model"))
    blocks, dynamics = _blocks(old.game.blocks), old.dynamics
    (n, k), labels = old.game.offset.shape, (old.game.players, old.game.actions)
    edges = {len(own) for own in (*old.table.values(), old.evidence, old.errors)}
    if (edges, blocks.n_rows, blocks.n_actions, len(dynamics.counts)) != (
        {len(blocks.columns)},
        n,
        k,
        n * k,
    ):
        raise ValueError("the sizes of its arrays do not agree")

    past, prepared = _past(old), old.preparation
    conversion = _Conversion.of(old, past)
    alone, steps = conversion.alone(prepared, n * k), _by_kind(prepared)
    weights = _blocks(dynamics.blocks).to_sparse().tocsr()[: n * k]
    system, scatter, loadings = conversion.system(old, alone, weights)
    records = [*prepared.steps, *(term for own in _regressions(prepared) for term in own.terms)]
    preparation = Preparation(
        tuple(dict.fromkeys(_STEPS[own.kind] for own in records if own.kind in _STEPS)),
        prepared.notes,
        prepared.mean,
        prepared.scale,
        prepared.constant,
        prepared.missing,
        *labels,
        prepared.in_time_order,
        _cleaning(steps),
        alone,
        past.clock,
    )
    rows = dynamics.rows.reshape(dynamics.lags + 1, -1, len(dynamics.weight))[:, : n * k]
    table = {name: old.table[name] for name in ("std_error", "p_value")}
    table |= {"probability": np.full(len(blocks.columns), np.nan)} | old.table
    verdict = _fields(old.verdict)
    unsettled = _scaled_down(blocks) if verdict.pop("shrunk", False) else ()
    return dict(parameters), Model(
        assemble(blocks, *labels, offset=old.game.offset, tolerance=old.game.tolerance),
        table,
        old.evidence,
        Errors(old.errors, np.zeros_like(old.errors), _sway(blocks, table), *np.zeros((2, n * k))),
        Doubtful.none(n, k, table),
        old.noise_scale,
        Verdict(**verdict, lags=dynamics.lags, unsettled=unsettled),
        preparation,
        system,
        scatter,
        Surprises(rows, dynamics.weight, dynamics.calm, dynamics.counts, dynamics.share, loadings),
        past,
        old.n_samples,
    )


def _sway(blocks: BlockMatrix, table: dict[str, Any]) -> Floats:
    """Either edge of an undetermined link may be all of it, which is two standard errors."""
    loose = (table["direction"] == "undetermined") & (table["delay"] == 0)
    return blocks.values * loose[:, None, None] / 2


def _scaled_down(blocks: BlockMatrix) -> tuple[int, ...]:
    cycles = Cycles.of(blocks)
    damped = radii(cycles)[cycles.component[:: blocks.n_actions]] > DAMPED - 1e-6
    return tuple(np.flatnonzero(damped).tolist())


def _decoded(item: Any, opened: Archive) -> Any:
    """Return a part of the header as plain data. A record's name is its `kind`."""
    match item:
        case {"record": name, "fields": state}:
            return SimpleNamespace(
                kind=name, **{key: _decoded(own, opened) for key, own in state.items()}
            )
        case {"array": name}:
            array = opened.array(name, "biufMU")
            return array.astype(object) if array.dtype.kind == "U" else array
        case {"mapping": entries}:
            return {name: _decoded(own, opened) for name, own in entries.items()}
        case {"range": count}:
            return range(count)
        case [*items]:
            return tuple(_decoded(own, opened) for own in items)
    return label_codes.decode(item)


def _fields(record: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if name != "kind"}


def _by_kind(preparation: Any) -> dict[str, Any]:
    """Return the first step of each kind."""
    return {step.kind: step for step in reversed(preparation.steps)}


def _regressions(preparation: Any) -> list[Any]:
    return [step for step in getattr(preparation, "steps", ()) if step.kind == "Regression"]


def _blocks(record: Any) -> BlockMatrix:
    blocks = BlockMatrix(**_fields(record))
    blocks.validate()
    return blocks


def _cleaning(steps: dict[str, Any]) -> Cleaning:
    def step(kind: Any) -> Any:
        return kind(**_fields(steps[kind.__name__])) if kind.__name__ in steps else None

    return Cleaning(step(MissingCodes), step(FilledCells), step(Logs) or step(Ranks), step(Totals))


def _past(old: Any) -> Past:
    """That version kept the last rows' controls and periods, but not their actions."""
    clock, controls = old.clock, old.clock.controls
    places = clock.controlled if controls else np.array([np.arange(len(clock.ends)), clock.ends])
    return Past(
        np.full((places.shape[1], *old.game.offset.shape), np.nan),
        places,
        controls and Controls(**_fields(controls)),
        clock.groups,
        np.zeros(0, int),
        None if clock.moments is None else Clock(clock.moments, clock.periods, Spelling()),
        "array" if isinstance(old.game.players, range) else "table",
    )


@dataclass(frozen=True)
class _Conversion:
    """Works on baselines that all have the same terms, so that they can be added and lagged."""

    past: Past
    seasons: tuple[Season, ...]

    @classmethod
    def of(cls, old: Any, past: Past) -> _Conversion:
        regressions = [*_regressions(old.preparation), *_regressions(old.dynamics.controls)]
        cycles = [term for own in regressions for term in own.terms if term.kind == "Cycle"]
        return cls(past, tuple(dict.fromkeys(map(_season, cycles))))

    def alone(self, preparation: Any, size: int) -> System:
        """Return the system without links whose shocks are the surprises."""
        parts, weights = [self._zero(size), self._zero(size)], np.zeros((size, 1))
        for step in preparation.steps:
            side = int(weights.shape[1] > 1)
            if step.kind == "Regression":
                parts[side] = _sum(parts[side], self._regression(step))
            elif step.kind == "TimeFilter":
                lags = np.outer(step.strides, np.arange(step.coefficients.shape[1]) + 1)
                weights = np.zeros((size, lags.max() + 1))
                np.put_along_axis(weights, lags, step.coefficients, axis=1)
        mean = _by_kind(preparation)["Standardise"].mean[:, None]
        push = replace(parts[1], levels=parts[1].levels + mean)
        return System(LagMatrix.of({}, (size, size)), parts[0], Memory.of(weights), push)

    def system(self, old: Any, alone: System, weights: Any) -> tuple[System, Scatter, Floats]:
        """Return the system with its scatter, and the common shocks' loadings."""
        size, units, dynamics = alone.size, old.preparation.scale.ravel(), old.dynamics
        identity, width = sparse.eye_array(size, format="csr"), len(dynamics.strides)
        responses = _delayed(sparse.diags_array(units) @ weights, dynamics.strides)
        among = {
            lag: own[:, :size] @ sparse.diags_array(1 / units) for lag, own in responses.items()
        }
        scatter, loadings, common = _scatter(old, identity - among[0], weights)
        shocks = scatter.shocks

        # Delayed responses were to what the common shocks left of a surprise, and had no part in
        # the estimate of those shocks. Both make the responses dense, which a large game cannot be.
        left = apart = identity
        if len(common) and size**2 <= _MOST_DENSE:
            left = sparse.csr_array(np.eye(size) - loadings @ common)
            apart = sparse.csr_array(np.linalg.inv(np.eye(size) - shocks.common @ shocks.scores))
        delayed = {lag: -apart @ own @ left for lag, own in among.items() if lag}
        on_surprises = {0: identity - among[0]} | delayed
        known = self._lagged(on_surprises, self._known(alone))
        if len(common):  # What was left was then centred again.
            steps = [step for step in old.preparation.steps if step.kind == "Standardise"]
            centred = replace(self._zero(size), levels=(steps[0].scale * steps[-1].mean)[:, None])
            responding = identity - sum(among.values())
            known = _sum(known, self._lagged({0: apart @ responding}, centred))
        if dynamics.controls is not None:
            on_controls = {lag: apart @ own[:, size:] for lag, own in responses.items()}
            controls = self._controls(dynamics.controls, width - size)
            known = _sum(known, self._lagged(on_controls, controls))

        # An equation keeps its filter as a memory if its sources have the same one.
        filters = alone.memory.dense()
        kinds = np.unique(filters, axis=0, return_inverse=True)[1].ravel()
        targets, sources = np.hstack([own.nonzero() for own in on_surprises.values()])
        mixed = np.isin(np.arange(size), targets[kinds[targets] != kinds[sources]])
        memory = Memory.of(filters * ~mixed[:, None])
        expanded, rows = (
            _product(on_surprises, _filter(alone.memory)),
            sparse.diags_array(1.0 * mixed),
        )
        on_actions = _added(
            {lag: own - rows @ own for lag, own in on_surprises.items()},
            {lag: rows @ own for lag, own in expanded.items()},
        )
        links = LagMatrix.of(
            _added({0: identity}, {lag: -own for lag, own in on_actions.items()}), (size, size)
        )
        baseline = self._lagged(on_actions, alone.baseline)
        push = _sum(
            known, self._lagged({lag: -own for lag, own in _filter(memory).items()}, baseline)
        )
        return System(links, baseline, memory, push), scatter, loadings

    def _known(self, alone: System) -> Baseline:
        """Return ψ(L) b + d."""
        return _sum(self._lagged(_filter(alone.memory), alone.baseline), alone.push)

    def _controls(self, preparation: Any, size: int) -> Baseline:
        """Return the standardised surprises of own controls, which stood k to a block."""
        assert self.past.controls is not None
        count, n = self.past.controls.values.shape[:2]
        control, player = np.divmod(np.arange(count * n), n)
        chosen = sparse.csr_array(
            (np.ones(count * n), (player * (size // n) + control, np.arange(count * n))),
            (size, count * n),
        )
        alone, raw = (
            self.alone(preparation, size),
            replace(self._zero(size), controls=LagMatrix.of({0: chosen}, chosen.shape)),
        )
        surprises = _sum(
            self._lagged(_filter(alone.memory), raw),
            self._lagged({0: -sparse.eye_array(size)}, self._known(alone)),
        )
        return self._lagged(
            {0: sparse.diags_array((~preparation.constant / preparation.scale).ravel())}, surprises
        )

    def _zero(self, size: int) -> Baseline:
        controls, width = self.past.controls, 2 * sum(len(own.parts) for own in self.seasons)
        return Baseline(
            self.past.groups,
            np.zeros((size, max(len(self.past.groups), 1))),
            np.zeros(size),
            self.seasons,
            np.zeros((size, width)),
            controls.names if controls else (),
            LagMatrix.of({}, (size, controls.values[..., 0].size if controls else 0)),
        )

    def _regression(self, step: Any) -> Baseline:
        size, first, own = len(step.levels), 0, self._zero(len(step.levels))
        own.levels[:] = step.levels
        for term in step.terms:
            slopes = step.shared[:, first:]
            if term.kind == "Line":
                own.levels[:] -= slopes[:, :1] / 2
                own.slopes[:] += slopes[:, 0] / term.span
                first += 1
            elif term.kind == "Drift":  # Its cosines keep their last values.
                own.levels[:] += (
                    slopes[:, : term.count] @ (-1.0) ** np.arange(1, term.count + 1)[:, None]
                )
                first += term.count
            elif term.kind == "Cycle":  # Cosines, and then the sines that are not all zeros.
                count = len(term.harmonics)
                sines = count - (2 * term.harmonics[-1] == term.period)
                start = 2 * sum(
                    len(other.parts) for other in self.seasons[: self.seasons.index(_season(term))]
                )
                own.seasonal[:, start : start + 2 * count : 2] += slopes[:, :count]
                own.seasonal[:, start + 1 : start + 2 * sines : 2] += slopes[
                    :, count : count + sines
                ]
                first += count + sines
            else:
                private, count = step.own.shape[1] > 0, len(term.names) * (term.lags + 1)
                table = (step.own if private else slopes[:, :count]).reshape(
                    size, term.lags + 1, -1
                )
                own = replace(
                    own, controls=control_responses(table, own.controls.shape[1] // len(term.names))
                )
                first += count * (not private)
        return own

    def _lagged(self, polynomial: _Polynomial, baseline: Baseline) -> Baseline:
        """Return Σ_l A_l b(t − l). A lag turns each pair of a cosine and a sine."""
        total = self._zero(polynomial[0].shape[0])
        speeds = np.array(
            [2 * np.pi * part / own.length for own in self.seasons for part in own.parts]
        )
        waves = baseline.seasonal[:, ::2] + 1j * baseline.seasonal[:, 1::2]
        for lag, matrix in polynomial.items():
            total.levels[:] += matrix @ (baseline.levels - lag * baseline.slopes[:, None])
            total.slopes[:] += matrix @ baseline.slopes
            total.seasonal[:] += np.ascontiguousarray(
                matrix @ (waves * np.exp(1j * lag * speeds))
            ).view(float)
        return replace(
            total, controls=total.controls.plus(_product(polynomial, baseline.controls.by_delay))
        )


def _scatter(old: Any, at_once: Any, weights: Any) -> tuple[Scatter, Floats, Floats]:
    """Also return the loadings, and what estimated the common shocks from the surprises."""
    from scipy.sparse.linalg import lsmr

    dynamics, steps, (n, k) = old.dynamics, _by_kind(old.preparation), old.game.offset.shape
    units, whole = old.preparation.scale.ravel(), steps["Standardise"].scale
    seen = ~np.isnan(dynamics.rows[: n * k])
    left = seen * (np.nan_to_num(dynamics.rows[: n * k]) - weights @ np.nan_to_num(dynamics.rows))
    left = ratio(left, np.sqrt(seen.sum(axis=1, keepdims=True))).reshape(n, k, -1).astype(float)
    variances, axes = np.linalg.eigh(left @ left.swapaxes(1, 2))
    private = (
        (units * (whole > 0)).reshape(n, k, 1) * axes * np.sqrt(variances.clip(1e-12))[:, None]
    )

    loadings, estimates = np.zeros((n * k, 0)), np.zeros((0, n * k))
    if common := steps.get("CommonShocks"):
        loadings, estimates = (
            common.loadings * whole[:, None],
            ratio(common.shrink @ common.scores, whole),
        )
    standardised = sparse.diags_array(1 / units) @ at_once @ sparse.diags_array(units)
    scores = np.reshape(
        [lsmr(standardised.T, own * units, 0, 1e-12, 1e-12, 0, 10**4)[0] for own in estimates],
        estimates.shape,
    )
    shocks = Shocks(private, at_once @ loadings, scores / units)

    spent = np.diff(weights.indptr) + 1.0 + len(estimates)
    freedom = np.maximum(dynamics.counts - spent, 2)
    slopes = np.abs(1 - np.einsum("sr,rs->s", shocks.common, estimates))
    error = ratio(np.linalg.norm(private, axis=2).ravel(), slopes)
    surprise = whole * ~old.preparation.constant.ravel()
    tail = np.sqrt(1 + 2 * spent / freedom)
    return (
        Scatter(shocks, False, False, surprise, error, tail, spent, freedom, 0 * spent),
        loadings,
        estimates,
    )


def _season(cycle: Any) -> Season:
    return Season("periods", cycle.period, cycle.harmonics)


def _delayed(weights: Any, strides: Any) -> _Polynomial:
    """Split responses to all sources by their delay, which counted each source's own strides."""
    width = len(strides)
    found: dict[int, Any] = {}
    for lag in range(weights.shape[1] // width):
        own = sparse.csr_array(weights)[:, lag * width : (lag + 1) * width]
        for stride in np.unique(strides).tolist():
            found = _added(
                found, {lag * stride: own @ sparse.diags_array(1.0 * (strides == stride))}
            )
    return found


def _filter(memory: Memory) -> _Polynomial:
    """Return 1 − φ(L)."""
    weights = np.eye(1, memory.reach + 1) - memory.dense()
    return {
        lag: sparse.diags_array(own, format="csr") for lag, own in enumerate(weights.T) if own.any()
    }


def _added(first: _Polynomial, second: _Polynomial) -> _Polynomial:
    return first | {lag: own + first[lag] if lag in first else own for lag, own in second.items()}


def _product(first: _Polynomial, second: _Polynomial) -> _Polynomial:
    total: _Polynomial = {}
    for lag, matrix in first.items():
        total = _added(total, {lag + other: matrix @ own for other, own in second.items()})
    return total


def _sum(first: Baseline, second: Baseline) -> Baseline:
    return replace(
        first,
        levels=first.levels + second.levels,
        slopes=first.slopes + second.slopes,
        seasonal=first.seasonal + second.seasonal,
        controls=first.controls.plus(second.controls.by_delay),
    )
