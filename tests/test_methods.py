"""The two noise models, the choice between them, and what is claimed about each edge."""

import nashgraph as ng
import numpy as np
import pytest
from families import MEASURED, SHOCKS, f1, right_relations, weight_error
from references import dense
from sklearn.metrics import roc_auc_score
from workloads import planted


def fit(x, **parameters):
    return ng.GameLearner(**parameters).fit(x)


def found(model):
    return model.game_.block_norms.toarray() > 0


def settled(weights, count, seed=0, draw="standard_normal", **shape):
    """Return the equilibria of x = W x + u."""
    shocks = getattr(np.random.default_rng(seed), draw)(size=(count, len(weights)), **shape)
    return shocks @ np.linalg.inv(np.eye(len(weights)) - np.array(weights)).T


def directions(model):
    return {(s, t): d for s, t, d in model.edges()[["source", "target", "direction"]].to_numpy()}


@pytest.mark.parametrize("family", MEASURED)
@pytest.mark.parametrize("k", [1, 3])
def test_noise_of_any_size_in_any_units_gives_the_relations_the_set_and_the_noise(family, k):
    case = MEASURED[family](60, k, 1500, 0)
    model = fit(case.x)
    assert (model.noise_model_, model.noise_) == ("measurement", None)
    assert right_relations(case.exact, found(model)) >= 0.95
    exact = case.exact.reshape(1500, -1)
    assert model.game_.equilibria().dim == np.linalg.matrix_rank(exact - exact.mean(axis=0), 1e-6)
    assert np.median(abs(model.noise_scale_ / np.nanstd(case.x - case.exact, axis=0) - 1)) < 0.1


@pytest.mark.parametrize("family", SHOCKS)
def test_shocks_give_the_directed_graph_its_weights_and_a_stable_game(family):
    case = SHOCKS[family](60, 1, 3000, 1)
    model = fit(case.x)
    assert (model.noise_model_, model.noise_) == ("shocks", None)
    assert (model.lags_ > 0) == (family == "delayed")
    assert f1(case.truth, found(model)) > 0.9
    assert weight_error(case, model.game_.weights.tocsr()) < 0.3
    assert abs(np.linalg.eigvals(dense(model.game_))).max() < 1


def test_unequal_responses_to_each_other_are_not_covered_for_by_false_links():
    case = SHOCKS["heavy feedback"](60, 3, 20_000, 1)
    assert (case.truth & case.truth.T).any()
    np.testing.assert_array_equal(found(fit(case.x)), case.truth)


def test_a_hub_on_a_long_panel_is_no_common_shock():
    case = SHOCKS["hubs"](300, 3, 20_000, 0)
    model = fit(case.x)
    assert "common shock" not in model.summary()
    assert f1(case.truth, found(model)) > 0.99


def test_two_players_who_answer_each_other_get_their_weights_and_no_direction():
    model = fit(settled([[0, 0.3], [0.3, 0]], 5000))
    np.testing.assert_allclose(dense(model.game_), [[0, 0.3], [0.3, 0]], atol=0.02)
    np.testing.assert_allclose(model.noise_scale_, 1, atol=0.03)
    assert set(directions(model).values()) == {"undetermined"}
    assert model.game_.equilibria().dim == 0
    assert "private shocks" in model.summary()


def test_normal_data_orient_a_collider_but_not_a_chain():
    weights = np.diag([0.6, 0.6, 0.6, 0, 0, 0], -1)
    weights[6, [4, 5]] = 0.6
    said = directions(fit(settled(weights, 5000)))
    assert {edge for edge, way in said.items() if way == "one-way"} == {(4, 6), (5, 6)}
    assert {said[i, i + 1] for i in range(3)} | {said[i + 1, i] for i in range(3)} == {
        "undetermined"
    }


@pytest.mark.parametrize(
    ("draw", "shape"), [("standard_t", {"df": 5}), ("uniform", {}), ("exponential", {})]
)
def test_shocks_that_are_not_normal_orient_a_chain(draw, shape):
    model = fit(settled(np.diag([0.6, 0.6, 0.6], -1), 3000, 0, draw, **shape))
    assert directions(model) == {(i, i + 1): "one-way" for i in range(3)}


def test_a_delayed_response_is_found_beside_one_within_the_period():
    x = np.random.default_rng(0).standard_normal((3000, 8))
    x[2:, 1] += 0.5 * x[:-2, 0]
    x[:, 3] += 0.5 * x[:, 2] + 0.5 * x[:, 4]
    edges = fit(x).edges().set_index(["source", "target"])
    assert edges["delay"].to_dict() == {(0, 1): 2, (2, 3): 0, (4, 3): 0}
    np.testing.assert_allclose(edges["effect"], 0.5, atol=0.06)
    assert fit(x, lags=0).game_.n_edges == fit(x, forbidden_edges=[(0, 1)]).game_.n_edges == 2


@pytest.mark.parametrize("family", ["one-way", "complements", "delayed"])
def test_intervals_cover_the_true_effects_and_are_not_idle(family):
    covered = []
    for seed in range(3):
        case = SHOCKS[family](30, 1, 4000, seed)
        edges = fit(case.x).edges()
        true = case.weights.toarray()[edges["target"], edges["source"]]
        covered += list((abs(edges["effect"] - true) < 1.96 * edges["std_error"])[true != 0])
    assert 0.86 < np.mean(covered) < 0.995


def test_units_threads_and_the_order_of_players_change_no_edge_and_no_rank():
    rng = np.random.default_rng(0)
    x = SHOCKS["heavy feedback"](150, 1, 600, 0).x
    model, order = fit(x, n_threads=1), rng.permutation(150)
    assert fit(x, n_threads=3).game_ == model.game_
    other = fit(x[:, order] * rng.choice([-1e3, 1e-3], (150, 1)))
    expected = model.evidence_.toarray()[np.ix_(order, order)]
    np.testing.assert_allclose(other.evidence_.toarray(), expected, rtol=1e-4)
    edges = model.edges()
    assert (np.diff(model.evidence_.toarray()[edges["target"], edges["source"]]) <= 0).all()


def test_pair_scores_rank_true_pairs_at_least_as_well_as_correlations():
    case = SHOCKS["complements"](40, 1, 80, 0)
    apart = ~np.eye(40, dtype=bool)
    scores = [fit(case.x).pair_scores(), abs(np.corrcoef(case.x[:, :, 0].T))]
    ours, plain = (roc_auc_score(case.truth[apart], each[apart]) for each in scores)
    assert ours > plain - 0.01 > 0.7


def test_delays_too_weak_to_be_chosen_still_rank_high():
    case = SHOCKS["delayed"](60, 1, 50, 500)
    model, apart = fit(case.x), ~np.eye(60, dtype=bool)
    assert model.lags_ == 0
    assert roc_auc_score(case.truth[apart], model.pair_scores()[apart]) > 0.8


def test_a_poor_first_guess_at_the_noise_is_not_taken_for_exact_sources():
    x = planted(120, 3, 100, 0.1, seed=503, hubs=True)[0]
    assert fit(x / x.std(axis=0)).noise_model_ == "measurement"


def test_the_model_can_be_overruled_and_the_summary_gives_the_reason():
    x = planted(24, 1, 500, 0.1)[0]
    assert "the relations are tight" in fit(x).summary()
    assert fit(x, noise_model="shocks").game_.equilibria().dim == 0
    loose = settled([[0, 0.3], [0.3, 0]], 500)
    assert "too much of each player unexplained" in fit(loose).summary()
    assert fit(loose, noise_model="measurement").game_.equilibria().dim == 1


def test_predictors_are_refitted_by_least_squares():
    x = planted(40, 1, 2000, 0.1)[0][:, :, 0]
    row = dense(fit(x, alpha="ebic").game_)[0]
    centred = x - x.mean(axis=0)
    expected = np.linalg.lstsq(centred[:, row != 0], centred[:, 0], rcond=None)[0]
    np.testing.assert_allclose(row[row != 0], expected, rtol=1e-6)


def test_a_hub_gets_all_its_sources_and_a_limit_that_binds_is_reported():
    x = np.random.default_rng(0).standard_normal((4000, 91))
    x[:, 0] = 0.3 * x[:, 0] + x[:, 1:].sum(axis=1) / 3
    assert found(fit(x, alpha="ebic"))[0].sum() == 90
    with pytest.warns(UserWarning, match="max_neighbours=20"):
        assert "Limited:" in fit(x, alpha="ebic", max_neighbours=20).summary()
