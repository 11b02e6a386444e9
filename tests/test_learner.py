import pickle

import nashgraph as ng
import numpy as np
import pytest
import stress_learner
from nashgraph.metrics import edge_scores, equilibrium_distance, weight_error
from references import dense
from scipy.linalg import null_space
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold
from truths import true_game
from workloads import planted


def fit(x, **parameters):
    return ng.GameLearner(**parameters).fit(x)


def persistent(rng, shape, rho):
    x = rng.standard_normal(shape)
    for t in range(1, len(x)):
        x[t] += rho * x[t - 1]
    return x


@pytest.mark.parametrize("kind", [{"followers": 0}, {}, {"hubs": True}])
@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize(("n_samples", "noise"), [(100, 0.3), (400, 0.1), (2000, 0.1)])
def test_planted_games_are_recovered(kind, k, n_samples, noise):
    scores = []
    for seed in range(3):
        x, blocks = planted(120, k, n_samples, noise, seed=seed, **kind)
        model = fit(x)
        scores.append(edge_scores(true_game(blocks, 120), model).f1)
        assert model.noise_ == pytest.approx(noise, rel=0.05)
    assert np.mean(scores) >= 0.97


def test_noise_as_large_as_the_followers_signal_is_still_measured():
    x, blocks = planted(120, 3, 400, 0.6)
    model = fit(x)
    assert model.noise_ == pytest.approx(0.6, rel=0.05)
    assert edge_scores(true_game(blocks, 120), model).f1 > 0.95


def test_the_balances_of_unequal_flows_are_found():
    exact = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        ends = [(node, (node + 1) % 11) for node in range(11)]
        ends += [rng.choice(11, 2, replace=False) for _ in range(14)]
        balances = np.array([np.eye(11)[start] - np.eye(11)[end] for start, end in ends]).T
        sizes = 10 ** rng.uniform(-0.6, 0.6, 25)
        flows = rng.standard_normal((1000, 15)) @ null_space(balances * sizes).T * sizes
        meters = flows + rng.normal(0, flows.std(axis=0) * rng.uniform(0.1, 0.3, 25), flows.shape)
        model = ng.GameLearner().fit(meters)
        unrelated = np.sum(model.game_.block_norms.sum(axis=1) == 0)
        assert model.noise_model_ == "measurement"
        assert (model.noise_scale_.ravel() <= meters.std(axis=0, ddof=1) * 1.001).all()
        exact += model.game_.equilibria().dim + unrelated == 15
    assert exact >= 5


def test_many_blank_cells_are_not_taken_for_noise():
    x = planted(120, 1, 400, 0.1)[0]
    model = fit(np.where(np.random.default_rng(0).random(x.shape) < 0.2, np.nan, x))
    assert model.noise_ == pytest.approx(0.1, rel=0.05)


def test_weights_are_unbiased_and_give_the_equilibrium_set():
    x, blocks = planted(40, 2, 20_000, 0.3)
    truth, model = true_game(blocks, 40), fit(x)
    assert weight_error(truth, model) < 0.02
    assert equilibrium_distance(truth, model).sine < 0.02


@pytest.mark.parametrize("shift", [0, 50])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_exact_equilibria_are_equilibria_of_the_learned_game(shift, dtype):
    x = (planted(24, 2, 200, 0)[0] + shift).astype(dtype)
    game = fit(x).game_
    assert game.is_equilibrium(x, 1e-8 if dtype == "f8" else 1e-4).all()
    assert game.equilibria().dim == 18


@pytest.mark.parametrize("scale", [1e-30, 1e8, 1e30])
def test_the_game_comes_back_in_the_users_units(X, scale):
    shift = np.arange(16.0).reshape(8, 2)
    plain, moved = fit(X), fit((X + shift) * scale)
    np.testing.assert_allclose(dense(moved.game_), dense(plain.game_), atol=1e-9)
    assert moved.noise_ == pytest.approx(plain.noise_ * scale)
    np.testing.assert_allclose(moved.predict((X + shift) * scale) / scale, plain.predict(X) + shift)
    assert moved.game_.equilibria().dim == 6


def test_a_large_offset_in_float32_costs_nothing(X):
    x = (X + 1e4).astype("f4")
    centred = x - x.mean(axis=0, dtype=float)
    np.testing.assert_allclose(dense(fit(x).game_), dense(fit(centred).game_), atol=1e-9)


def test_wandering_equilibria_are_filtered_and_the_noise_converted_back():
    exact, blocks = planted(40, 2, 400, 0)
    model = fit(ng.perturb(exact.cumsum(axis=0), 0.1, 0))
    assert model.preparation_.rho.min() > 0.9
    assert model.noise_ == pytest.approx(0.1, rel=0.05)
    assert edge_scores(true_game(blocks, 40), model).exact
    assert "time filter for levels that wander" in model.summary()


@pytest.mark.parametrize("rhos", [[0], [1], [0, 1], np.linspace(-0.5, 1, 16)])
@pytest.mark.parametrize("shape", [(100, 60, 1), (400, 40, 2)])
def test_independent_series_give_few_edges(rhos, shape):
    rng = np.random.default_rng(0)
    model = fit(persistent(rng, shape, rng.choice(rhos, shape[1:])))
    assert model.game_.n_edges <= shape[1] / 10
    assert model.noise_ is None


def test_gaps_late_starters_and_unused_actions_invent_no_edges():
    rng = np.random.default_rng(0)
    x = persistent(rng, (150, 40, 3), 1) + 100
    x[:110, :20], x[:, ::3, 2], x[60:75] = np.nan, np.nan, np.nan
    x[rng.random(x.shape) < 0.05] = np.nan
    assert fit(x).game_.n_edges <= 4


def test_a_few_blank_cells_and_many_blank_rows_keep_the_noise_floor():
    x, blocks = planted(40, 2, 600, 0.1)
    x[np.random.default_rng(0).random(x.shape) < 0.01] = np.nan
    x[200:400] = np.nan
    model = fit(x)
    assert model.noise_ == pytest.approx(0.1, rel=0.05)
    assert edge_scores(true_game(blocks, 40), model).f1 > 0.97


def test_the_filter_does_not_bridge_a_gap():
    x = persistent(np.random.default_rng(0), (120, 30, 1), 1)
    x[60:] += 30 * np.random.default_rng(1).standard_normal((30, 1))
    assert fit(ng.Panel(x, periods=np.r_[0:60, 900:960])).game_.n_edges <= 3


def test_real_incomes_have_no_noise_floor_and_link_neighbouring_states():
    panel, borders = ng.datasets.load_us_income()
    model = fit(panel, rescale="log")
    assert model.noise_ is None
    assert ("Alabama", "Florida") in borders
    assert edge_scores(borders, model, directed=False).precision > 0.5


@pytest.mark.parametrize("value", [0, 0.1, np.nan])
def test_a_constant_player_is_isolated_and_named(X, value):
    x = np.concatenate([X, np.full((200, 1, 2), value)], axis=1)
    with pytest.warns(UserWarning, match="'z'"):
        model = fit(ng.Panel(x, players=list("abcdefghz")))
    assert model.game_.to_networkx().degree("z") == 0
    assert model.constant_players_ == ("z",)
    assert edge_scores(fit(X), model.game_.replace(players=None).to_networkx()).exact


def test_a_constant_action_gets_no_weight_and_is_named(X):
    x = np.concatenate([X, np.full((200, 8, 1), 0.1)], axis=2)
    model = fit(x)
    assert not dense(model.game_)[:, 2::3].any()
    assert "Left out:  (0, 2)" in model.summary()
    assert edge_scores(fit(X), model).exact


def test_permutations_weights_threads_and_memory_do_not_change_the_game():
    rng = np.random.default_rng(0)
    x = planted(60, 2, 300, 0.2)[0]
    model, order = fit(x), rng.permutation(60)
    norms = fit(rng.permutation(x)[:, order]).game_.block_norms.toarray()
    np.testing.assert_allclose(norms, model.game_.block_norms.toarray()[np.ix_(order, order)], 1e-3)
    assert fit(x, n_threads=1).game_ == fit(x, n_threads=3).game_
    assert edge_scores(model, fit(x, max_memory=50_000)).exact

    weights = rng.integers(3, size=300)
    learner = ng.GameLearner(time_filter=False)
    weighted = dense(learner.fit(x, sample_weight=weights).game_)
    np.testing.assert_allclose(dense(learner.fit(x, sample_weight=1000 * weights).game_), weighted)
    kept = learner.fit(x[weights > 0], sample_weight=weights[weights > 0])
    np.testing.assert_allclose(dense(kept.game_), weighted, atol=1e-8)


@pytest.mark.parametrize("alpha", ["auto", "ebic", "cv", 0.1])
def test_known_and_forbidden_edges_are_obeyed(alpha):
    x, blocks = planted(16, 2, 200, 0.1)
    true = next(iter(blocks))[::-1]
    false = next((j, 0) for j in range(1, 16) if (0, j) not in blocks)
    graph = fit(x, alpha=alpha, known_edges=[false], forbidden_edges=[true]).to_networkx()
    assert graph.has_edge(*false)
    assert not graph.has_edge(*true)


def test_a_number_is_equation_1_on_standardised_series(X):
    scale = X.std(axis=0).ravel()
    expected = dense(ng.solve((X - X.mean(axis=0)) / X.std(axis=0), 0.2)) * np.outer(
        scale, 1 / scale
    )
    np.testing.assert_allclose(dense(fit(X, alpha=0.2).game_), expected, atol=1e-9)


def test_transforms_undo_monotone_distortions(X):
    in_levels = fit(np.exp(X), rescale="log").predict(np.exp(X))
    np.testing.assert_allclose(np.log(in_levels), fit(X).predict(X), atol=1e-12)
    assert fit(X**3, rescale="rank").game_ == fit(X, rescale="rank").game_
    with pytest.raises(ValueError, match=r"sample 0.*positive values"):
        fit(X, rescale="log")


def test_ranks_take_weights_as_relative_and_scores_as_repeats(X):
    weights = np.arange(200) % 3
    repeated = np.repeat(X, weights, axis=0)
    model = ng.GameLearner(rescale="rank", time_filter=False).fit(X, sample_weight=weights)
    np.testing.assert_allclose(
        dense(model.game_), dense(clone(model).fit(X, sample_weight=weights / 7).game_), atol=1e-8
    )
    assert model.score(X, sample_weight=weights) == pytest.approx(model.score(repeated))
    assert pickle.loads(pickle.dumps(model)).preparation_ == model.preparation_


def test_edges_that_one_fit_would_use_up_are_refused(X):
    with pytest.raises(TypeError, match=r"list\(forbidden_edges\)"):
        fit(X, forbidden_edges=iter([(0, 1)]))
    assert fit(X, candidates=fit(X).game_).game_.n_edges == fit(X).game_.n_edges


def test_removing_a_common_shock_removes_the_edges_it_causes():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((300, 80)) + 2 * rng.standard_normal((300, 1))
    assert fit(x, common_shocks=0).game_.n_edges >= 80  # Everyone gets a neighbour.
    assert fit(x).game_.n_edges <= 8
    assert fit(x, common_shocks=1).game_.n_edges <= 8


def test_true_edges_are_stable_and_a_one_sample_player_is_no_obstacle(X, capsys):
    x = np.concatenate([X, np.eye(200)[:, :2, None] * np.ones(2)], axis=1)
    model = fit(x, n_resamples=12, progress=True)
    assert "12/12" in capsys.readouterr().err
    assert model.edges()["stability"].median() == 1
    assert (model.stability_.toarray() > 0).sum() >= 16


def test_it_is_a_scikit_learn_estimator(X):
    model = ng.GameLearner(alpha="ebic", max_neighbours=5)
    with pytest.raises(NotFittedError):
        model.predict(X)
    assert clone(model).get_params() == model.get_params()
    assert model.fit(X[:, :5] + 3).fit(X).game_ == clone(model).fit(X).game_
    assert pickle.loads(pickle.dumps(model)).game_ == model.game_
    np.testing.assert_allclose(model.predict(X), model.game_.best_response(X), atol=1e-12)
    assert model.score(X) == pytest.approx(np.mean(1 - (X - model.predict(X)).var(0) / X.var(0)))
    for data in (X, ng.Panel(X)):
        search = GridSearchCV(ng.GameLearner(), {"alpha": [0.01, 5.0]}, cv=3).fit(data)
        assert search.best_params_ == {"alpha": 0.01}
    grouped = ng.GameLearner("cv", cv=GroupKFold(4)).fit(X, groups=np.arange(200) // 10)
    assert grouped.score(X) > 0.9


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"alpha": "best"}, "'ebic'"),
        ({"alpha": -1}, "positive"),
        ({"rescale": "sqrt"}, "'log'"),
        ({"common_shocks": 99}, "below 16"),
        ({"known_edges": [(0, 1)], "forbidden_edges": [(0, 1)]}, "known and forbidden"),
    ],
)
def test_bad_parameters_are_named(X, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        fit(X, **parameters)


@pytest.mark.parametrize("seed", [*range(40), 580, 1152, 2472, 4577, 5544, 6210, 7653])
def test_random_panels_keep_the_learners_promises(seed):
    stress_learner.check(seed)
