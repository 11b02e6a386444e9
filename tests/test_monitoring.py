"""A fitted model on rows that it has not seen."""

import nashgraph as ng
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from families import SHOCKS
from processes import PROCESSES, N, persistent, seasonal, shocked

OLD = 600
NAMES = [f"p{i}" for i in range(N)]


@pytest.mark.parametrize("process", PROCESSES)
def test_one_new_residual_in_a_hundred_passes_the_threshold(process):
    x = PROCESSES[process]()
    model = ng.GameLearner().fit(x[:OLD])
    residuals = model.residuals(x[OLD:], history=x[:OLD])
    assert 0.005 < np.mean(np.abs(residuals[~np.isnan(residuals)]) > 2.576) < 0.02
    assert np.isnan(residuals).mean() <= 12 * np.isnan(x).mean()
    assert model.score(x[OLD:]) > 0
    row = model.residuals(x[OLD + 9], history=x[: OLD + 9])
    np.testing.assert_allclose(row, residuals[9], atol=1e-9)


@pytest.mark.parametrize("process", PROCESSES)
def test_no_prediction_depends_on_the_action_that_it_predicts(process):
    x = PROCESSES[process]()
    model = ng.GameLearner().fit(x[:OLD])
    moved = x[OLD : OLD + 1].copy()
    moved[0, 3] += 5
    before, after = (model.predict(new, history=x[:OLD]) for new in (x[OLD : OLD + 1], moved))
    assert np.isfinite(before).all()
    np.testing.assert_allclose(after[0, 3], before[0, 3], atol=1e-8)


def test_a_walks_prediction_errors_are_what_its_neighbours_leave_of_its_shocks():
    game = ng.Game(np.eye(N, k=-1) * 0.5, 1)
    x = np.exp(game.sample(3000, shocks=0.01, random_state=0).cumsum(axis=0))
    model = ng.GameLearner(rescale="log").fit(x[:2000])
    errors = np.log(x[2000:] / model.predict(x[2000:], history=x[:2000]))
    assert errors[:, :-1].std() == pytest.approx(0.01 / np.sqrt(1 + 0.5**2), rel=0.03)
    np.testing.assert_allclose(
        np.corrcoef(errors[:, 5, 0], model.residuals(x[2000:], history=x[:2000])[:, 5, 0]), 1, 1e-5
    )


def test_a_blank_cell_costs_only_its_own_residual():
    x = persistent(shocked(), 0.7)[:, :, 0]
    model, new = ng.GameLearner().fit(x[:OLD]), x[OLD:].copy()
    clean = model.residuals(new, history=x[:OLD])
    new[2::4, 7] = np.nan
    found = model.residuals(new, history=x[:OLD])
    np.testing.assert_array_equal(np.isnan(found), np.isnan(new))
    np.testing.assert_allclose(found[1::4], clean[1::4], atol=1e-9)
    linked = model.to_networkx().to_undirected()[7]
    for spoiled in (found[2::4, list(linked)], found[3::4, 7]):
        assert spoiled.std() == pytest.approx(1, abs=0.2)
    assert np.isfinite(model.predict(new)).all()


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("1900-01-31", periods=900, freq="ME"),
        pd.bdate_range("2020-01-01 16:00", periods=900, normalize=False, tz="America/New_York"),
        pd.period_range("1900Q1", periods=900, freq="Q"),
        pd.date_range("1900", periods=900, freq="MS").strftime("%Y%m").astype(int),
    ],
)
def test_dates_say_where_rows_fall_in_a_cycle(index):
    x = seasonal(persistent(shocked(900), 0.5))[:, :, 0]
    table = pd.DataFrame(x, index, NAMES)
    model = ng.GameLearner(season=12).fit(table[:OLD])
    expected = model.residuals(x[OLD:], history=x[:OLD])[205:]
    found = model.residuals(table[805:][::-1], history=table[800:805])
    np.testing.assert_allclose(found[::-1], expected)
    np.testing.assert_allclose(model.residuals(table.iloc[805], history=table), expected[0])
    np.testing.assert_allclose(model.residuals(table[100:110]), model.residuals(x[100:110]))


def test_rows_without_dates_find_their_season_but_need_their_history():
    x = seasonal(persistent(shocked(), 0.5))
    model = ng.GameLearner().fit(x[:OLD])
    expected = model.residuals(x[OLD:], history=x[:OLD])[125:130]
    np.testing.assert_allclose(model.residuals(x[725:730], history=x[705:725]), expected, atol=1e-9)
    with pytest.raises(ValueError, match="pass those as history="):
        model.residuals(x[OLD])


def test_a_blank_row_is_not_taken_for_a_fitted_one():
    x = seasonal(shocked())
    x[[100, OLD + 7]] = np.nan
    assert np.nanstd(ng.GameLearner().fit(x[:OLD]).residuals(x[OLD:])) < 1.1


def test_a_table_of_controls_is_matched_by_its_dates():
    days, rng = pd.date_range("2020", periods=700), np.random.default_rng(0)
    outside = pd.DataFrame(
        {"cost": rng.standard_normal(700), "sale": rng.choice(["on", "off"], 700)}, days
    )
    pushes = 3 * outside["cost"] + 4 * (outside["sale"] == "on")
    table = pd.DataFrame(persistent(shocked(700), 0.8)[:, :, 0], days, NAMES).add(pushes, axis=0)
    model = ng.GameLearner().fit(table[:OLD], controls=outside)
    found = model.residuals(table[650:], history=table[:650], controls=outside[::-1])
    assert found.stack().std() == pytest.approx(1, abs=0.1)
    first = model.residuals(table.iloc[OLD], history=table[:OLD], controls=outside.iloc[OLD])
    pd.testing.assert_series_equal(first, model.residuals(table, controls=outside).iloc[OLD])


def test_results_come_back_in_the_callers_form_and_order():
    x = shocked(k=2)
    columns = pd.MultiIndex.from_product([NAMES, ["price", "stock"]])
    table = pd.DataFrame(x.reshape(len(x), -1), columns=columns)
    model = ng.GameLearner().fit(table[:OLD])
    expected = pd.DataFrame(model.predict(x[OLD:]).reshape(-1, 2 * N), table.index[OLD:], columns)
    shuffled = table[OLD:].sample(frac=1, axis=1, random_state=0).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(model.predict(shuffled), expected.reindex_like(shuffled))
    pd.testing.assert_series_equal(
        model.predict(shuffled.iloc[0]), expected.reindex_like(shuffled).iloc[0]
    )
    panel = model.predict(ng.Panel.from_frame(shuffled))
    pd.testing.assert_frame_equal(panel.to_frame().reindex_like(expected), expected)

    coords = {"action": ["stock", "price"], "player": NAMES, "time": np.arange(OLD, len(x))}
    array = xr.DataArray(x[OLD:].T[::-1], coords)
    xr.testing.assert_allclose(
        model.predict(array), array.copy(data=model.predict(x[OLD:]).T[::-1])
    )

    scalar = ng.GameLearner().fit(pl.DataFrame(x[:OLD, :, 0], NAMES))
    found = scalar.residuals(pl.DataFrame(x[OLD:, ::-1, 0], NAMES[::-1]).with_columns(other=1))
    assert found.columns == NAMES[::-1]
    np.testing.assert_array_equal(found.to_numpy()[:, ::-1], scalar.residuals(x[OLD:, :, 0]))


@pytest.mark.parametrize("own", [False, True], ids=["shared", "own"])
def test_controls_and_groups_extend_to_new_rows(own):
    rng = np.random.default_rng(0)
    cost = persistent(rng.standard_normal((1800, N, 1) if own else (1800, 1)), 0.7)
    game = ng.random_game(N, 1, 2, random_state=0, spectral_radius=0.6)
    pushes = 2 * (cost[:, :, 0] if own else cost) + rng.standard_normal((1800, N))
    x = np.linalg.solve(np.eye(N) - game.weights.toarray(), persistent(pushes, 0.5).T).T
    group = np.repeat(["east", "west"], 900)
    x[900:] += 10
    old = np.arange(1800) % 900 < 500
    model = ng.GameLearner().fit(x[old], groups=group[old], controls=cost[old])
    rest = {"history": x[old], "groups": group[~old], "controls": cost[~old]}
    residuals = model.residuals(x[~old], **rest)
    assert 0.005 < np.mean(np.abs(residuals) > 2.576) < 0.02
    assert model.score(x[~old], **rest) > 0.95
    row = model.residuals(x[1450], history=x[900:1450], groups="west", controls=cost[900:1451])
    np.testing.assert_allclose(row, residuals[450])
    np.testing.assert_allclose(
        model.residuals(x[500], history=x[:500], groups="east", controls=cost[500]), residuals[0]
    )
    for missing in ("groups", "controls"):
        with pytest.raises(ValueError, match=f"pass {missing}="):
            model.residuals(x[~old], **rest | {missing: None})


@pytest.mark.parametrize(
    "process", ["three actions", "seasons", "common shock", "delays", "measured"]
)
def test_simulated_panels_are_like_the_data(process):
    x = 7 + 0.03 * PROCESSES[process]()
    model = ng.GameLearner().fit(x)
    simulated = model.sample(len(x), random_state=0)
    spread = np.nanstd(x, axis=0)
    np.testing.assert_allclose(simulated.std(axis=0), spread, rtol=0.15)
    assert np.abs((simulated.mean(axis=0) - np.nanmean(x, axis=0)) / spread).max() < 0.3
    assert ng.metrics.edge_scores(model, ng.GameLearner().fit(simulated), directed=False).f1 > 0.85


@pytest.mark.parametrize("process", PROCESSES)
def test_the_equilibrium_set_passes_through_the_mean(process):
    x = 1e4 + PROCESSES[process]()
    mean = np.nanmean(x, axis=0)
    np.testing.assert_allclose(
        ng.GameLearner().fit(x).game_.equilibria().project(mean), mean, atol=1e-4
    )


@pytest.mark.parametrize(
    ("family", "k"), [("complements", 1), ("heavy feedback", 1), ("delayed", 2)]
)
def test_spillover_intervals_cover_the_truth(family, k):
    case = SHOCKS[family](40, k, 3000, 0)
    model, truth, spread = (
        ng.GameLearner().fit(case.x),
        ng.Game(case.weights, k),
        case.x.std(axis=0),
    )
    covered = []
    for player in range(40):
        table = model.spillover({player: spread[player]})
        true = truth.spillover({player: spread[player]}).ravel()
        inside = (table["low"] <= true + 1e-9) & (true - 1e-9 <= table["high"])
        covered += inside[np.abs(true) > 0.1 * spread.ravel()].tolist()
    assert 0.88 <= np.mean(covered) <= 0.99


def test_an_undetermined_direction_widens_a_spillover_to_both_readings():
    x = ng.Game([[0, 0], [0.5, 0]], 1).sample(5000, shocks=1, random_state=0)
    model = ng.GameLearner().fit(x)
    assert set(model.edges()["direction"]) == {"undetermined"}
    low, high = model.spillover({0: 1}).loc[1, ["low", "high"]]
    assert low < 0.05
    assert high > 0.48


def test_models_without_one_equilibrium_or_a_noise_model_give_no_spillover(X):
    with pytest.raises(ValueError, match="single stable equilibrium"):
        ng.GameLearner().fit(X).spillover({0: 1})
    for call in ("spillover", "sample"):
        with pytest.raises(ValueError, match="alpha='auto'"):
            getattr(ng.GameLearner("ebic").fit(X), call)(1)
