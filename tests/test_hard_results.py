"""Inputs on which a result could be wrong without anyone noticing."""

import tracemalloc

import nashgraph as ng
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sklearn
from references import convex_row, dense, judged
from scipy import sparse
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit, cross_validate
from sklearn.utils.estimator_checks import parametrize_with_checks
from workloads import market

GAME = ng.random_game(40, 1, 3, random_state=0)
X = GAME.sample(400, 0.1, random_state=0)


@pytest.mark.parametrize("k", [1, 2])
@pytest.mark.parametrize("mean", [1e3, 1e5])
def test_converged_means_near_the_optimum_however_large_the_means(k, mean):
    x = ng.random_game(12, k, 3, random_state=0).sample(400, 0.1, random_state=0) + mean
    for solution in (ng.solve(x, 0.1), ng.solve_path(x, [0.4, 0.1])[-1]):
        objectives, gaps = judged(x, solution)
        assert solution.converged.all()
        assert (gaps < (1e-6 if mean == 1e3 else 2e-3) * objectives).all()


def test_means_that_leave_no_digits_are_not_called_converged():
    with pytest.warns(ng.ConvergenceWarning):
        assert not ng.solve(X + 1e9, 0.1, max_iter=200).converged.any()


@pytest.mark.parametrize("levels", [False, True])
@pytest.mark.parametrize("n_samples", [25, 300])
def test_dense_neighbourhoods_of_one_action_reach_the_convex_optimum(levels, n_samples):
    x = market(60, n_samples, levels=levels)
    solution = ng.solve(x, 0.003)
    objectives, gaps = judged(x, solution)
    assert (gaps < 1e-6 * objectives).all()
    assert objectives[0] == pytest.approx(convex_row(x, 0, 0.003)[1], rel=1e-5)


@pytest.mark.parametrize(("shift", "kind"), [(1e4, "f8"), (100, "f4")])
def test_the_learned_set_passes_through_exact_data_far_from_zero(shift, kind):
    x = (GAME.sample(400, random_state=0) + shift).astype(kind)
    learned = ng.GameLearner().fit(x).game_
    assert learned.equilibria().dim == GAME.equilibria().dim
    np.testing.assert_allclose(learned.equilibria().project(x), x, atol=1e-3)
    assert learned.regret(learned.sample(5, random_state=0)).max() < 1e-3


@pytest.mark.parametrize("noise", [0, 0.05])
def test_one_signal_on_a_ring_has_one_dimension(noise):
    x = ng.random_game(graph=nx.cycle_graph(200), random_state=0).sample(400, random_state=0)
    x = ng.perturb(x / x.std(), noise, 0)
    assert ng.GameLearner(noise_model="measurement").fit(x).game_.equilibria().dim == 1


def chain(n):
    """Two players who copy each other, and then each player doubles the last."""
    weights = 2 * np.eye(n, k=-1)
    weights[0, 1] = weights[1, 0] = 1
    return weights


@pytest.mark.parametrize("n", [30, 100, 600, 1000, 1100])
def test_a_chain_that_amplifies_is_answered_rightly_or_refused(n):
    direction = 2.0 ** (np.maximum(np.arange(n), 1) - n)
    direction /= np.linalg.norm(direction)
    offset = np.append([0, 0], np.ones(n - 2))
    try:
        draws = ng.Game(chain(n), 1).sample(200, random_state=0)[:, :, 0]
        origin = (game := ng.Game(chain(n), 1, offset)).equilibria().origin
    except ValueError as error:
        assert n > 30 and "amplifies" in str(error)  # noqa: PT017, PT018
        return
    assert np.std(draws @ direction) == pytest.approx(1, rel=0.2)
    assert game.regret(origin).max() < 1e-6


def test_a_chain_that_amplifies_does_not_silence_the_rest():
    draws = ng.Game(sparse.block_diag([sparse.coo_array(chain(40)), chain(2)]), 1).sample(
        2000, random_state=0
    )
    assert draws[:, -1].std() == pytest.approx(0.5**0.5, rel=0.1)


def test_following_many_takes_memory_like_the_edges():
    edges = np.full(10_000, 1e-4), (np.zeros(10_000, int), np.arange(1, 10_001))
    game = ng.Game(sparse.csr_array(edges, (10_001, 10_001)), 1, np.ones(10_001))
    tracemalloc.start()
    assert game.equilibria().origin[0, 0] == pytest.approx(2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7


def test_edges_may_be_a_matrix_and_may_not_name_strangers():
    norms, names = GAME.block_norms, [f"p{i}" for i in range(40)]
    named = GAME.replace(players=names)
    table = pd.DataFrame(norms.toarray(), names, names).iloc[::-1]
    for matrix in (norms, norms.toarray(), norms.toarray() > 0, norms.toarray().tolist(), table):
        assert ng.metrics.edge_scores(matrix, named).exact
    wide = ng.random_game(6, 2, 1, random_state=0)
    assert ng.metrics.edge_scores(wide, dense(wide)).exact
    assert ng.metrics.edge_scores(np.array([[0, 0], [1, 0]]), [(0, 1)]).exact
    assert ng.solve(X, 0.1, candidates=norms) == ng.solve(X, 0.1, candidates=GAME)
    with pytest.raises(ValueError, match="truth names the unknown player 0"):
        ng.metrics.edge_scores([(0, 1)], named)


def test_a_panel_gives_the_rows_asked_for():
    panel = ng.Panel(X, range(1600, 2000))
    for rows in ([5, 2, 9], [3, 3, 1], np.arange(400) % 2 == 0, slice(None, None, -1)):
        np.testing.assert_array_equal(panel[rows].values, X[rows])
    assert panel[[3, 3, 1]].observations == (1603, 1603, 1601)
    order, weights = np.random.default_rng(0).permutation(400), np.arange(400) % 3
    walks = ng.Panel(X.cumsum(axis=0))
    shuffled = ng.GameLearner().fit(walks[order], sample_weight=weights[order])
    assert shuffled.game_ == ng.GameLearner().fit(walks, sample_weight=weights).game_
    scores = [
        cross_validate(
            ng.GameLearner(),
            data,
            cv=ShuffleSplit(2, random_state=0),
            params={"sample_weight": weights},
        )["test_score"]
        for data in (panel, X)
    ]
    np.testing.assert_allclose(*scores, rtol=0.01)


def test_where_weights_lie_in_memory_changes_no_bit():
    room, weights = np.zeros(410), np.random.default_rng(0).random(400)
    results = []
    for start in range(8):
        room[start : start + 400] = weights
        own = room[start : start + 400]
        fitted = ng.GameLearner().fit(X, sample_weight=own)
        results.append((ng.solve(X, 0.1, sample_weight=own), fitted.game_))
    assert results == [results[0]] * 8


def test_deviations_compare_and_numpys_booleans_are_booleans():
    assert GAME.deviation(X) == GAME.deviation(X.copy())
    assert GAME.deviation(X) != GAME.deviation(X[::-1])
    assert ng.GameLearner(time_filter=np.True_).fit(X).game_ == ng.GameLearner().fit(X).game_


WORDING = "It is refused, in words about players and actions instead of scikit-learn's."
DECLARED = {
    "check_sample_weight_equivalence_on_dense_data": "Weights are relative, and copies count once.",
    "check_fit2d_predict1d": "A vector with an action per player is one joint action.",
    "check_complex_data": "Complex numbers are refused with a TypeError.",
    "check_n_features_in_after_fitting": WORDING,
    "check_dtype_object": WORDING,
    "check_estimators_empty_data_messages": WORDING,
}


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([ng.GameLearner()], expected_failed_checks=lambda _: DECLARED)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_groups_are_routed_to_the_splitter_and_the_learner():
    groups = np.arange(400) // 50
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            ng.GameLearner(), {"alpha": ["auto", 5.0]}, cv=GroupKFold(2), error_score="raise"
        )
        search.fit(X, groups=groups)
    assert search.best_estimator_.game_ == ng.GameLearner().fit(X, groups=groups).game_


@pytest.mark.parametrize("call", [ng.GameLearner().fit, ng.alpha_max, ng.Panel])
def test_too_many_players_are_refused_with_the_limit(call):
    with pytest.raises(ValueError, match="the limit is 2,147,483,647"):
        call(np.broadcast_to(1.0, (2, 2**31)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e170, 1e-170, 1e305])
def test_values_past_the_limit_are_refused_unless_a_transform_tames_them(scale):
    for call in (ng.GameLearner().fit, ng.alpha_max):
        with pytest.raises(ValueError, match="outside the supported scale, 1e"):
            call(X * scale)
    for rescale in ("log", "rank"):
        learner = ng.GameLearner(rescale=rescale)
        expected = learner.fit(np.exp(X)).game_
        assert ng.metrics.edge_scores(expected, learner.fit(np.exp(X) * scale)).exact
