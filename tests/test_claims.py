"""What the learner claims about links holds as often as it says, in games of every kind."""

import nashgraph as ng
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from families import SHOCKS, f1
from scipy import stats
from worlds import calibration, persist, rates, tally, world


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def settled(weights, shocks):
    return shocks @ np.linalg.inv(np.eye(len(weights)) - weights).T


def fitted(weights, count, rng, common=0, **parameters):
    shocks = rng.standard_normal((count, len(weights))) + common
    return ng.GameLearner(**parameters).fit(settled(weights, shocks))


def linked(model):
    edges = model.game_.block_norms.toarray() > 0
    return edges | edges.T


def scored(model, weights):
    return rates(pd.Series(tally(model, weights, np.ones(len(weights)))))


def ring(n, forward, back):
    return forward * np.roll(np.eye(n), -1, axis=1) + back * np.roll(np.eye(n), 1, axis=1)


def pairs(count, weight):
    return np.kron(np.eye(count), [[0, weight], [weight, 0]])


def small_world(rng):
    links = nx.to_numpy_array(nx.watts_strogatz_graph(40, 4, 0.3, int(rng.integers(2**31))))
    return 0.6 * links / links.sum(axis=1, keepdims=True)


@pytest.mark.filterwarnings("ignore:the long run is not determined")
def test_intervals_and_probabilities_hold_over_random_worlds():
    worlds = [world(seed, players=20, periods=500) for seed in range(900, 930)]
    total = pd.DataFrame(
        [tally(ng.GameLearner().fit(own.x), own.weights, own.units) for own in worlds]
    ).sum()
    found, bands = rates(total), calibration(total)
    assert found["false pairs"] < 0.15
    assert found["recall"] > 0.55
    assert found["edge coverage"] > 0.8
    assert found["spillover coverage"] > 0.65
    assert found["wild fits"] == 0
    assert (bands["said"] - bands["true"]).abs().max() < 0.2


def test_doubtful_links_are_listed_on_request_and_are_no_part_of_the_game(rng):
    weights = 0.13 * np.eye(40, k=-1)
    model = fitted(weights, 500, rng)
    edges, likely, sure = model.edges(), model.edges(0.1), model.edges(min_probability=0.95)
    assert len(edges) == model.game_.block_norms.nnz
    assert 0 < len(sure) < len(edges) < len(likely)
    assert edges["probability"].min() >= 0.5 > likely["probability"].min() >= 0.1
    pd.testing.assert_frame_equal(likely.head(len(edges)), edges)
    assert "more links may exist" in model.summary()
    assert "dashed: uncertain" in ng.plot.network(model).get_title()
    names = [name.get_text() for name in ng.plot.effects(model, max_edges=99).get_yticklabels()]
    assert any("% likely" in name for name in names)
    with pytest.raises(ValueError, match="min_probability must be at most 1"):
        model.edges(50)


def test_doubtful_links_are_saved(rng, tmp_path):
    model = fitted(0.13 * np.eye(40, k=-1), 500, rng)
    model.save(tmp_path / "model.npz")
    loaded = ng.GameLearner.load(tmp_path / "model.npz")
    pd.testing.assert_frame_equal(loaded.edges(0), model.edges(0))
    pd.testing.assert_frame_equal(loaded.spillover({3: 1}), model.spillover({3: 1}))


def test_weak_links_are_found_as_the_panel_grows(rng):
    weights = 0.15 * np.eye(40, k=-1)
    truth = (weights + weights.T) > 0
    short, middle, long = (f1(truth, linked(fitted(weights, T, rng))) for T in (500, 2000, 5000))
    assert 0.5 < short < middle
    assert min(middle, long) > 0.94


def test_strong_responses_without_cycles_get_weights_near_the_truth(rng):
    errors = []
    for _ in range(3):
        weights = np.zeros((30, 30))
        for player in range(2, 30):
            sizes = rng.uniform(1, 2, 2) * rng.choice([-1, 1], 2)
            weights[player, rng.choice(player, 2, replace=False)] = sizes
        x = settled(weights, rng.standard_normal((1000, 30)))
        model = ng.GameLearner().fit(x)
        misses = np.abs(model.game_.weights.toarray() - weights)
        errors.append(np.median(misses[weights != 0]))
        assert (misses * x.std(axis=0) / x.std(axis=0)[:, None]).max() < 10
        assert (np.std(model.predict(x) - x, axis=0) < x.std(axis=0)).all()
    assert np.median(errors) < 0.1


def test_known_edges_of_a_short_panel_are_all_listed_with_weights_of_ordinary_size():
    income, borders = ng.datasets.load_us_income()
    graph = nx.Graph(borders)
    model = ng.GameLearner(rescale="log", known_edges=graph, candidates=graph).fit(income[-30:])
    edges = model.edges()
    assert set(zip(edges["source"], edges["target"], strict=True)) == set(graph.to_directed().edges)
    assert edges["effect"].abs().max() < 5
    np.testing.assert_allclose(edges["probability"], 1)


@pytest.mark.parametrize("weights", [0.7 * np.eye(30, k=-1), ring(20, 0.7, 0), ring(8, 0.6, 0)])
def test_a_chain_and_a_ring_fit_as_well_backwards_so_they_get_no_arrows(weights, rng):
    model = fitted(weights, 5000, rng)
    assert f1((weights + weights.T) > 0, linked(model)) > 0.93
    assert (model.edges()["direction"] == "undetermined").mean() > 0.9


@pytest.mark.parametrize(
    "game", [lambda rng: ring(30, 1, 1) * rng.uniform(0.15, 0.45, (30, 30)), small_world]
)
def test_intervals_allow_for_two_directions_that_differ(game, rng):
    games = [game(rng) for _ in range(4)]
    assert np.mean([scored(fitted(w, 2000, rng), w)["edge coverage"] for w in games]) > 0.87


@pytest.mark.parametrize("weights", [ring(6, 0.3, 0.3), ring(10, 0.3, 0.3), ring(20, 0.3, 0.3)])
@pytest.mark.parametrize("count", [150, 1000])
def test_a_ring_with_equal_shocks_is_not_measurement_noise(weights, count, rng):
    assert {fitted(weights, count, rng).noise_model_ for _ in range(4)} == {"shocks"}


def test_a_strong_pair_is_read_as_shocks_and_the_summary_names_the_other_reading(rng):
    model = fitted(pairs(1, 0.7), 1000, rng)
    assert model.noise_model_ == "shocks"
    assert "measurement noise would fit too" in model.summary()


def test_a_strong_tree_is_not_measurement_noise():
    for seed in (20, 194):
        own = world(seed)
        model = ng.GameLearner().fit(own.x)
        assert model.noise_model_ == "shocks"
        assert tally(model, own.weights, own.units)["wild"] == 0


def test_own_costs_are_instruments_for_both_responses_of_a_pair(rng):
    weights, costs = np.array([[0, 0.5], [0.2, 0]]), rng.standard_normal((2000, 2, 1))
    x = settled(weights, rng.standard_normal((2000, 2)) + costs[..., 0])
    model = ng.GameLearner().fit(x, controls=costs)
    np.testing.assert_allclose(model.game_.weights.toarray(), weights, atol=0.08)
    assert set(model.edges()["direction"]) == {"mutual"}


def test_a_small_dense_game_is_seldom_taken_for_a_common_shock(rng):
    games = [ng.random_game(8, 1, 2, spectral_radius=0.7, random_state=rng) for _ in range(10)]
    models = [fitted(game.weights.toarray(), 1000, rng) for game in games]
    assert sum("removed" in model.summary() for model in models) <= 2


def persistent(rng, count, n):
    return persist(rng.standard_normal((count, 1)), 0.9) * rng.uniform(0.2, 0.6, n)


def late(rng, count, n):
    shock = rng.standard_normal((count + 1, 1))
    return np.where(np.arange(n) % 3 == 0, shock[1:], shock[:-1]) * rng.uniform(0.6, 1.4, n)


def white(rng, count, n):
    return rng.standard_normal((count, 1)) * rng.uniform(0.6, 1.4, n)


@pytest.mark.parametrize(
    ("game", "shock", "count"),
    [
        (lambda rng: pairs(15, 0.3), persistent, 500),
        (lambda rng: pairs(15, 0.3), persistent, 5000),
        (lambda rng: pairs(15, 0.3), late, 2000),
        (small_world, white, 2000),
    ],
)
def test_a_common_shock_leaves_the_graph_as_without_it(game, shock, count, rng):
    weights = game(rng)
    found = scored(fitted(weights, count, rng, shock(rng, count, len(weights))), weights)
    assert found["false pairs"] <= 0.1
    assert found["recall"] > 0.95
    assert found["edge coverage"] > 0.8


@pytest.mark.parametrize("noise_model", ["auto", "shocks"])
def test_a_common_shock_that_dwarfs_the_private_ones_is_removed(noise_model, rng):
    weights = pairs(10, 0.3)
    model = fitted(weights, 1000, rng, 5 * white(rng, 1000, 20), noise_model=noise_model)
    assert "removed 1 common shock" in model.summary()
    assert f1(weights > 0, linked(model)) > 0.9


@pytest.mark.filterwarnings("ignore:the long run is not determined")
def test_groups_who_answer_to_their_mean_are_linked(rng):
    weights = np.kron(np.eye(6), 0.5 * (1 - np.eye(5)) / 4)
    models = [fitted(weights, 1000, rng) for _ in range(5)]
    assert np.median([f1(weights > 0, linked(model)) for model in models]) > 0.87
    assert np.median([scored(model, weights)["spillover coverage"] for model in models]) > 0.7


def test_without_any_edge_a_spillover_is_as_uncertain_as_the_data_leave_it(rng):
    tables = [fitted(np.zeros((5, 5)), count, rng).spillover({0: 1}) for count in (100, 10_000)]
    short, long = (table["high"].iloc[1:].mean() for table in tables)
    assert 1.96 / np.sqrt(100) < short < 2 * 1.96 / np.sqrt(100)
    assert long == pytest.approx(short / 10, rel=0.25)


def test_pairs_of_actions_with_two_values_are_found(rng):
    first = rng.random((1000, 10)) < 0.5
    votes = np.stack([first, first ^ (rng.random((1000, 10)) < 0.25)], axis=2)
    offers = rng.random((1000, 10, 2)) < 0.2
    offers[..., 1] = np.where(rng.random((1000, 10)) < 0.5, offers[..., 0], offers[..., 1])
    for x in (1.0 * votes, np.where(offers, 1.49, 1.99)):
        assert f1(pairs(10, 1) > 0, linked(ng.GameLearner().fit(x.reshape(1000, 20)))) > 0.9


def test_rare_steps_over_one_price_index_are_kept_and_make_no_links(rng):
    counts = []
    for _ in range(5):
        steps = np.zeros((50, 20))
        for player in range(20):
            steps[rng.choice(50, 3, replace=False), player] = rng.uniform(0.1, 0.4, 3)
        prices = np.cumsum(0.03 + 0.015 * rng.standard_normal((50, 1)), axis=0)
        model = ng.GameLearner().fit(np.exp(np.cumsum(steps, axis=0) - prices))
        assert "lay far beyond" not in model.summary()
        counts.append(linked(model).sum() / 2)
    assert np.median(counts) == 0


@pytest.mark.parametrize("recorded", ["exactly", "with gaps"])
def test_the_order_of_the_players_changes_nothing(recorded, rng):
    income = np.log(ng.datasets.load_us_income().panel.values[:, :, 0])
    made = world(3, players=20, periods=500, strength=0.7, common="white", recorded=recorded).x
    for x in (income, made):
        order = rng.permutation(x.shape[1])
        weights, shuffled = (ng.GameLearner().fit(own).game_.weights for own in (x, x[:, order]))
        assert weights.nnz > 0
        np.testing.assert_allclose(shuffled.toarray(), weights.toarray()[order][:, order], 1e-3)


def test_a_p_value_agrees_with_its_standard_error():
    edges = ng.GameLearner().fit(SHOCKS["feedback"](30, 1, 81, 0).x).edges(0.1)
    scores = np.abs(edges["effect"] / edges["std_error"])
    assert (edges["p_value"] <= 2 * stats.t.sf(scores, 60)).all()
    assert (edges["p_value"] >= 2 * stats.t.sf(scores, 81)).all()


def test_blocks_on_a_short_panel_are_rejected_no_more_often_than_the_level_says(rng):
    known = [(player, player + 1) for player in range(0, 100, 2)]
    learner = ng.GameLearner(known_edges=known, candidates=known)
    tables = [learner.fit(rng.standard_normal((30, 100, 3))).edges() for _ in range(6)]
    p_values = pd.concat(tables)["p_value"]
    assert len(p_values) == 300
    assert (p_values < 0.01).mean() < 0.03


def test_a_cycle_that_had_to_be_scaled_down_has_no_determined_long_run(rng):
    x = np.zeros((300, 3))
    for t, shocks in enumerate(rng.standard_normal((299, 3)), start=1):
        x[t] = shocks + x[t - 1, [1, 0, 2]] * [1.005, 1.005, 0]
    edges = [(0, 1), (1, 0)]
    model = ng.GameLearner(noise_model="shocks", lags=1, candidates=edges, skip=["filter"]).fit(x)
    assert "not determined" in model.summary()
    with pytest.warns(UserWarning, match="long run is not determined"):
        table = model.spillover({0: 1})
    assert np.isinf(table["high"]).tolist() == [True, True, False]
