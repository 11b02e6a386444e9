"""Forecasts and impulse responses, against the processes that made the data."""

import nashgraph as ng
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from families import MEASURED
from processes import PROCESSES, persistent, played, shocked, sparse_var

OLD = 600
NAMES = list("abcdef")


def origins(model, x, steps=6, **options):
    """Return forecasts from many origins, and what happened."""
    starts = range(OLD, len(x) - steps, 40)
    made = [model.forecast(steps, history=x[:start], **options) for start in starts]
    parts = (np.array([getattr(own, part) for own in made]) for part in ("mean", "low", "high"))
    return (*parts, np.array([x[start : start + steps] for start in starts]))


@pytest.mark.parametrize("process", PROCESSES)
def test_nine_coming_actions_in_ten_fall_within_their_intervals(process):
    x = PROCESSES[process]()
    mean, low, high, truth = origins(ng.GameLearner().fit(x[:OLD]), x)
    assert np.isfinite(mean).all()
    assert 0.86 < np.mean(((low < truth) & (truth < high))[~np.isnan(truth)]) < 0.95


def test_a_vector_autoregression_is_carried_on_with_its_own_means_and_variances():
    x, weights, inertia = sparse_var(np.random.default_rng(0), 12, 20_000)
    step = np.diag(inertia) + (1 - inertia)[:, None] * weights
    powers = np.array([np.linalg.matrix_power(step, count) for count in range(9)])
    ahead = ng.GameLearner().fit(x).forecast(8, level=0.95)
    np.testing.assert_allclose(ahead.mean, powers[1:] @ x[-1], atol=0.15)
    spread = np.sqrt(np.cumsum(np.sum(powers[:-1] ** 2, axis=2), axis=0))
    np.testing.assert_allclose((ahead.high - ahead.low) / 2, 1.96 * spread, rtol=0.04)


def test_thirty_rows_give_intervals_that_allow_for_the_drift_being_a_guess():
    inside = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = np.cumsum(
            rng.normal(0, 0.3) + rng.normal(0, 1, (30, 1)) + rng.normal(0, 1, (30, 20)), 0
        )
        ahead = ng.GameLearner().fit(x[:24]).forecast(6)
        inside.append(np.mean((ahead.low < x[24:]) & (x[24:] < ahead.high)))
    assert np.mean(inside) > 0.8


@pytest.mark.parametrize("process", ["seasons", "gaps in walks", "calmer now", "measured"])
def test_the_fit_goes_on_as_its_own_rows_do(process):
    x = PROCESSES[process]()[:OLD]
    model = ng.GameLearner().fit(x)
    kept, given = model.forecast(5), model.forecast(5, history=x)
    np.testing.assert_allclose([kept.mean, kept.low], [given.mean, given.low])


def test_forecasts_under_measurement_noise_keep_the_relations():
    case = MEASURED["unequal noise"](40, 1, 800, 0)
    exact = persistent(case.exact - case.exact.mean(axis=0), 0.9)
    x = exact + (case.x - case.exact) / 10
    model = ng.GameLearner().fit(x)
    ahead, spread = model.forecast(3).mean, x.std(axis=0)
    assert model.noise_model_ == "measurement"
    np.testing.assert_allclose(ahead[0] / spread, 0.9 * exact[-1] / spread, atol=0.15)
    assert np.abs((model.game_.best_response(ahead) - ahead) / spread).max() < 0.1


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2000-01-31", periods=126, freq="ME"),
        pd.date_range("2000-01-01", periods=126, freq="QS"),
        pd.date_range("2000-01-02", periods=126, freq="7D"),
        pd.bdate_range("2020-09-09 16:00", periods=126, normalize=False, tz="America/New_York"),
        pd.date_range("2023-03-21", periods=126, freq="h", tz="Europe/Paris"),
        pd.period_range("1990Q1", periods=126, freq="Q"),
        pd.date_range("2000", periods=126, freq="MS").strftime("%Y%m").astype(int),
        pd.date_range("2000", periods=126).strftime("%Y-%m-%d"),
        pd.Index(pd.date_range("2000", periods=126).date),
        pd.Index(range(1500, 2130, 5)),
        pd.Index(range(1900, 2026)).astype(str),
        pd.RangeIndex(126),
    ],
    ids=lambda index: str(index[0]),
)
def test_a_forecast_has_the_coming_dates(index):
    table = pd.DataFrame(persistent(shocked(126)[:, :6, 0], 0.5), index, NAMES)
    model = ng.GameLearner().fit(table[:100])
    assert list(model.forecast(26).mean.index) == list(index[100:])
    later = model.forecast(6, history=table.iloc[:120, ::-1]).low
    assert (list(later.index), list(later)) == (list(index[120:]), NAMES[::-1])


def test_a_forecast_comes_in_the_form_of_its_history():
    x = persistent(shocked(200, k=2)[:, :6], 0.5)
    panel = ng.Panel(x, range(1800, 2000), NAMES, ["price", "stock"])
    model = ng.GameLearner().fit(panel)
    ahead = model.forecast(3).mean
    assert (ahead.observations, ahead.actions) == ((2000, 2001, 2002), panel.actions)
    np.testing.assert_allclose(model.forecast(3, history=x).mean, ahead.values)
    pd.testing.assert_frame_equal(
        model.forecast(3, history=panel.to_frame()).mean, ahead.to_frame()
    )
    coords = {"time": range(1800, 2000), "player": NAMES, "action": ["price", "stock"]}
    expected = xr.DataArray(ahead.values, coords | {"time": range(2000, 2003)})
    xr.testing.assert_allclose(
        model.forecast(3, history=xr.DataArray(x, coords).T).mean, expected.T
    )

    table = pl.DataFrame(x[:, :, 0], NAMES)
    found = ng.GameLearner().fit(table).forecast(3, history=table).mean
    np.testing.assert_allclose(found.to_numpy(), ng.GameLearner().fit(x[:, :, 0]).forecast(3).mean)


def test_a_forecast_under_logs_is_that_of_the_logs():
    x = persistent(shocked(300), 0.8) / 10
    plain, logs = ng.GameLearner().fit(x), ng.GameLearner(rescale="log").fit(np.exp(x))
    expected, found = plain.forecast(4, given={0: 0.5}), logs.forecast(4, given={0: np.exp(0.5)})
    np.testing.assert_allclose(np.log([found.mean, found.high]), [expected.mean, expected.high])


def test_planned_controls_build_up_through_inertia_and_reach_followers():
    rng, weights = np.random.default_rng(0), np.eye(6, k=-1) / 2
    days, cost = pd.date_range("2010", periods=4040), rng.standard_normal((4000, 1))
    x = played(weights, rng.standard_normal((4000, 6)) + cost * np.eye(1, 6), np.full(6, 0.6))
    model = ng.GameLearner().fit(
        pd.DataFrame(x, days[:4000]), controls=pd.DataFrame(cost, days[:4000])
    )
    plans = [pd.DataFrame(level, days[4000:], [0])[::-1] for level in (0.0, 1.0)]
    low, high = (model.forecast(40, controls=plan).mean for plan in plans)
    expected = played(weights, np.ones((40, 1)) * np.eye(1, 6), np.full(6, 0.6))
    np.testing.assert_allclose(high - low, expected, rtol=0.1, atol=0.08)
    with pytest.raises(ValueError, match="pass controls="):
        model.forecast(3)
    with pytest.raises(ValueError, match="no row for the observations"):
        model.forecast(41, controls=plans[0])


def test_each_group_goes_on_from_its_own_end():
    x = shocked(600)[:, :6, 0].cumsum(axis=0) + np.repeat([0, 1000], 300)[:, None]
    months, market = pd.date_range("2000", periods=303, freq="MS"), np.repeat(["east", "west"], 300)
    table = pd.DataFrame(x, np.tile(months[:300], 2), NAMES)
    model = ng.GameLearner().fit(table, groups=market)
    ahead = model.forecast(3).mean
    assert list(ahead.index) == [(own, month) for own in ("east", "west") for month in months[300:]]
    np.testing.assert_allclose(ahead.iloc[[0, 3]], x[[299, 599]], atol=0.5)
    for options in ({"groups": "west"}, {"history": table[300:], "groups": "west"}):
        np.testing.assert_allclose(model.forecast(3, **options).mean, ahead.loc["west"])
    np.testing.assert_allclose(model.forecast(3, history=table, groups=market).mean, ahead)
    with pytest.raises(ValueError, match="'north'"):
        model.forecast(3, groups="north")


def test_given_paths_condition_the_others_as_the_normal_distribution_does():
    x, weights, inertia = sparse_var(np.random.default_rng(1), 8, 20_000)
    step, model = np.diag(inertia) + (1 - inertia)[:, None] * weights, ng.GameLearner().fit(x)
    spread = np.linalg.inv(np.eye(32) - np.kron(np.eye(4, k=-1), step))
    mean, covariance, known = spread[:, :8] @ step @ x[-1], spread @ spread.T, [2, 18, 26]
    gain = covariance[:, known] @ np.linalg.inv(covariance[np.ix_(known, known)])
    ahead = model.forecast(4, level=0.95, given={2: [3, np.nan, 4, 5]})
    np.testing.assert_allclose(
        ahead.mean.ravel(), mean + gain @ ([3, 4, 5] - mean[known]), atol=0.2
    )
    left = np.sqrt(np.diag(covariance - gain @ covariance[known]).clip(0))
    np.testing.assert_allclose((ahead.high - ahead.mean).ravel(), 1.96 * left, rtol=0.05, atol=1e-6)


def test_paths_are_read_by_player_action_and_date():
    days = pd.date_range("2020", periods=303)
    panel = ng.Panel(
        persistent(shocked(300, k=2)[:, :6], 0.5), days[:300], NAMES, ["price", "stock"]
    )
    table = panel.to_frame()
    model = ng.GameLearner().fit(table)
    expected = model.forecast(3, given={"b": [[np.nan, np.nan], [2, np.nan], [3, np.nan]]}).mean
    assert expected["b", "price"].iloc[1:].tolist() == [2, 3]
    path = pd.Series([3.0, 2.0], days[[302, 301]])
    for given in ({"b": {"price": path}}, pd.DataFrame({("b", "price"): path})):
        pd.testing.assert_frame_equal(model.forecast(3, given=given).mean, expected)
    for given, cause in [
        ({"z": 1}, "unknown player"),
        ({"b": [1, 2]}, "shape"),
        ({"b": {"x": 1}}, "actions"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.forecast(3, given=given)


def test_a_wandering_series_that_the_history_lacks_gets_no_forecast():
    x = shocked(400)[:, :, 0].cumsum(axis=0)
    model, history = ng.GameLearner().fit(x), x.copy()
    history[:, 0], history[-20:, 1] = np.nan, np.nan
    ahead, whole = model.forecast(2, history=history), model.forecast(2)
    assert np.isnan(ahead.mean).any(axis=0).tolist() == [True] + [False] * 23
    assert (ahead.high - ahead.low)[0, 1] > 3 * (whole.high - whole.low)[0, 1]


def test_an_impulse_response_follows_the_process_within_its_intervals():
    covered = []
    for seed in range(4):
        x, weights, inertia = sparse_var(np.random.default_rng(seed), 12, 4000)
        model = ng.GameLearner().fit(x)
        for player in range(12):
            table = model.impulse_response({player: 1}, steps=10)
            true = played(
                weights, np.tile((1 - inertia) * np.eye(12)[player], (10, 1)), inertia
            ).ravel()
            assert np.abs(table["effect"] - true).max() < 0.25
            covered += ((table["low"] <= true) & (true <= table["high"]))[
                np.abs(true) > 0.05
            ].tolist()
    assert 0.88 < np.mean(covered) < 0.995


@pytest.mark.parametrize(
    "process", ["plain", "three actions", "delays", "inertia", "gaps in walks"]
)
def test_an_impulse_response_ends_at_the_spillover(process):
    model = ng.GameLearner().fit(PROCESSES[process]())
    table = model.impulse_response({3: 0.5}, steps=200, level=0.8)
    pd.testing.assert_frame_equal(table.loc[199], model.spillover({3: 0.5}, 0.8), atol=1e-8)


def test_totals_add_up_in_forecasts_and_in_responses():
    table = pd.DataFrame(sparse_var(np.random.default_rng(0), 6, 500)[0], columns=NAMES)
    model = ng.GameLearner().fit(table.assign(all=table.sum(axis=1)))
    responses = model.impulse_response({"a": 1})["effect"].unstack()
    for found in (model.forecast(4).mean, responses):
        np.testing.assert_allclose(found["all"], found[NAMES].sum(axis=1))
