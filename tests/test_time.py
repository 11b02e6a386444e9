"""Inertia, memory, seasons and drifts, on processes whose game is known."""

import backtests
import calendars
import long_run
import nashgraph as ng
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from processes import PROCESSES, persistent, seasonal, shocked
from sklearn.model_selection import cross_val_score


def fit(x, **parameters):
    return ng.GameLearner(**parameters).fit(x)


def pairs_per_player(model):
    return model.to_networkx().to_undirected().number_of_edges() / model.n_features_in_


@pytest.mark.parametrize(("inertia", "memory", "long_run"), [(0.8, 0, 2), (0, 0.9, 0.4)])
def test_an_edge_is_the_long_run_response(inertia, memory, long_run):
    found = []
    for seed in range(10):
        shocks = np.random.default_rng(seed).standard_normal((2, 2000))
        source = persistent(shocks[0], memory)
        target = persistent(shocks[1] + 0.4 * np.r_[0, source[:-1]], inertia)
        edges = fit(np.column_stack([source, target])).edges().set_index(["source", "target"])
        found.append(edges.loc[(0, 1), ["effect", "std_error"]].tolist())
    effects, errors = np.transpose(found)
    assert effects.mean() == pytest.approx(long_run, rel=0.1)
    assert np.mean(np.abs(effects - long_run) < 1.96 * errors) >= 0.7
    assert errors.mean() < 0.15 * long_run


def test_a_response_to_a_wandering_source_is_found_where_the_two_stay_together():
    shocks = np.random.default_rng(0).standard_normal((2, 1000))
    source = shocks[0].cumsum()
    target = persistent(shocks[1] + 0.6 * np.r_[0, source[:-1]], 0.7)
    assert fit(np.column_stack([source, target])).game_.weights.toarray()[1, 0] == pytest.approx(
        2, rel=0.03
    )


def test_sparse_autoregressions_give_their_long_run_and_so_do_samples_of_them():
    error, coverage, again = np.median([long_run.score(16, seed) for seed in range(3)], axis=0)
    assert (error < 0.12, coverage > 0.85, again < 0.1) == (True, True, True)


@pytest.mark.parametrize("process", ["walks", "seasons", "seasonal lag", "delays"])
def test_a_long_sample_has_the_models_game(process):
    model = fit(PROCESSES[process]())
    assert ng.metrics.weight_error(model, fit(model.sample(20_000, 0))) < 0.2


@pytest.mark.parametrize("season", [12, 24, 52])
@pytest.mark.parametrize("rho", [0.5, 0.9])
def test_series_that_echo_their_own_last_season_are_not_linked(season, rho):
    x = persistent(np.random.default_rng(0).standard_normal((24 * season, 60)), rho, season)
    assert pairs_per_player(fit(x[-4 * season :])) <= 0.1


@pytest.mark.parametrize("make", calendars.CASES, ids=lambda make: make.__name__)
def test_calendars_growth_and_long_delays_leave_the_graph_and_the_alarms(make):
    false, recall, alarms = np.mean([calendars.score(make, seed) for seed in range(5)], axis=0)
    assert (false <= 0.1, recall >= 0.9, 0.003 < alarms < 0.03) == (True, True, True)


@pytest.mark.parametrize("dated", [True, False])
def test_three_years_of_days_give_the_year_to_come(dated):
    rng, day = np.random.default_rng(0), np.arange(1300)[:, None]
    x = shocked(1300)[:, :, 0] + 4 * np.cos(2 * np.pi * day / 365.25 + rng.normal(0, 0.5, 24))
    x = pd.DataFrame(x, pd.date_range("2020", periods=1300)) if dated else x
    model = fit(x[:1095])
    residuals = np.asarray(model.residuals(x[1095:], history=x[:1095]))
    assert 0.004 < np.mean(np.abs(residuals) > 2.576) < 0.02
    assert model.summary().count("season") == 1
    assert ("the time of year" if dated else "365 periods") in model.summary()


def test_habits_follow_the_wall_clock_however_the_zone_is_written():
    x, _ = calendars.daylight_saving(np.random.default_rng(0))
    expected = fit(x).game_
    assert fit(x.set_axis(x.index.map(pd.Timestamp.isoformat))).game_ == expected
    assert fit(x).preparation_.notes[0] == "allowed for a season that follows the time of day"
    assert fit(x.tz_convert("UTC")).preparation_.notes[0] == (
        "allowed for a season that follows the time of day and the day of the week, "
        "which changes over time"
    )


@pytest.mark.parametrize("pattern", [seasonal, np.asarray])
def test_trending_rows_without_dates_score_alike_whatever_their_bits_and_their_fold(pattern):
    slopes = np.random.default_rng(0).uniform(-0.03, 0.03, (24, 1))
    x = pattern(shocked(600)) + slopes * np.arange(600)[:, None, None]
    model = fit(x)
    assert model.score(x.round(3)) == pytest.approx(model.score(x), abs=1e-4)
    within = [model.score(fold) for fold in np.split(x, 5)]
    np.testing.assert_allclose(cross_val_score(ng.GameLearner(), x), within, atol=0.1)
    assert min(within) > 0.4


def test_normal_rows_keep_equal_weights_however_strong_the_game():
    links = nx.to_numpy_array(nx.grid_2d_graph(5, 5))
    game = ng.Game(0.9 * links / np.linalg.eigvalsh(links).max(), 1)
    model = fit(game.sample(5000, shocks=1, random_state=0))
    assert model.preparation_.steps == ()
    table, true = model.spillover({12: 1}), game.spillover({12: 1}).ravel()
    assert np.mean((table["low"] < true) & (true < table["high"])) > 0.8


@pytest.mark.parametrize(("memory", "of_controls"), [(0.9, 0.9), (1, 1), (1, 0)])
def test_controls_do_not_link_series_of_a_lower_frequency(memory, of_controls):
    rng = np.random.default_rng(0)
    controls = persistent(rng.standard_normal((900, 3)), of_controls)
    x = persistent(rng.standard_normal((900, 20)), memory) + 2 * controls[:, np.arange(20) % 3]
    x[np.arange(900) % 3 != 2, 8:] = np.nan
    assert pairs_per_player(ng.GameLearner().fit(x, controls=controls)) <= 0.05


def test_a_players_own_controls_tell_the_two_directions_of_a_link_apart():
    costs, shocks = np.random.default_rng(0).standard_normal((2, 3000, 2))
    weights = np.array([[0, 0.5], [0.2, 0]])
    x = (costs + shocks) @ np.linalg.inv(np.eye(2) - weights).T
    model = ng.GameLearner().fit(x, controls=costs[:, :, None])
    np.testing.assert_allclose(model.game_.weights.toarray(), weights, atol=0.06)
    assert set(model.edges()["direction"]) == {"mutual"}


def test_weak_links_are_kept_as_the_panel_grows():
    chain = ng.Game(0.15 * np.eye(40, k=-1), 1)
    for length in (2000, 5000):
        model = fit(chain.sample(length, shocks=1, random_state=0))
        assert ng.metrics.edge_scores(chain, model, directed=False).f1 > 0.95


def test_a_slow_wave_is_not_carried_on_past_the_data():
    time = np.arange(1200)[:, None]
    x = shocked(1200)[:, :, 0] + 20 * np.sin(time / 300 + np.arange(24)) + time / 50
    model = fit(x[:900])
    assert np.std(model.predict(x[900:], history=x[:900]) - x[900:]) < 1.5
    assert np.abs(model.forecast(100).mean - x[900:1000]).max() < 20


def test_the_last_sixteen_years_of_real_incomes_are_forecast():
    scores = backtests.backtest(np.log(ng.datasets.load_us_income().panel.values[:, :, 0]))
    assert (scores["predict"] < 1.3, scores["forecast"] < 1) == (True, True)
    assert (scores["alarms"] < 0.05, scores["inside"] > 0.75) == (True, True)


@pytest.mark.parametrize("seed", range(4))
def test_series_that_begin_too_late_for_the_others_long_memory_stay_in_range(seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((600, 40))
    for t in range(64, 600):
        x[t] += 0.45 * x[t - 16 : t].mean(axis=0) + 0.45 * x[t - 64 : t].mean(axis=0)
    for player in range(10):
        x[: -16 - player, player] = np.nan

    assert np.abs(ng.GameLearner().fit(x).forecast(50).mean).max() < 2 * np.nanmax(np.abs(x))
