import nashgraph as ng
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import dense
from scipy import linalg, sparse


def test_a_line_worked_on_paper():
    # x_0 = 2 x_1 + 5 and x_1 = x_0 / 2 - 2.5 are one line, which is nearest zero at (1, -2).
    line = ng.Game([[0, 2], [0.5, 0]], 1, offset=[5, -2.5]).equilibria()
    assert line.dim == 1
    np.testing.assert_allclose(line.origin.ravel(), [1, -2])
    np.testing.assert_allclose(np.abs(line.basis.ravel()), np.array([2, 1]) / 5**0.5)
    np.testing.assert_allclose(line.project([[5.0], [5.0]]).ravel(), [7, 1])


def test_a_single_equilibrium_and_none():
    point = ng.Game([[0, 0.5], [0.5, 0]], 1, offset=[1, 1])
    assert point.equilibria().dim == 0
    with pytest.warns(UserWarning, match="single point"):
        np.testing.assert_allclose(point.sample(3), 2)
    none = ng.Game([[0, 1], [1, 0]], 1, offset=[1, 1])
    assert none.equilibria().is_empty
    with pytest.raises(ValueError, match="no zero-payoff equilibrium"):
        none.sample(1)


@given(st.integers(0, 2**32), st.integers(1, 3), st.sampled_from(["zero", "solvable", "random"]))
def test_the_set_matches_one_dense_svd(seed, k, offsets):
    # Coalitions and followers, with extra edges that feed some cycles from others.
    rng = np.random.default_rng(seed)
    weights = dense(ng.random_game(14, k, 2, random_state=seed, followers=0.3))
    for i, j in rng.integers(14, size=(rng.integers(4), 2)):
        weights[i * k : i * k + k, j * k : j * k + k] += (i != j) * rng.standard_normal((k, k))
    system = np.eye(14 * k) - weights
    offset = rng.standard_normal(14 * k) * (offsets != "zero")
    offset = system @ offset if offsets == "solvable" else offset
    found = ng.Game(weights, k, offset.reshape(14, k)).equilibria()

    origin = np.linalg.lstsq(system, offset, rcond=1e-11)[0]
    assert found.is_empty == (np.linalg.norm(system @ origin - offset) > 1e-7)
    if not found.is_empty:
        null = linalg.null_space(system, rcond=1e-11)
        x = rng.standard_normal((3, 14 * k))
        assert found.dim == null.shape[1]
        np.testing.assert_allclose(found.origin.ravel(), origin, atol=1e-7)
        np.testing.assert_allclose(found.basis @ found.basis.T, null @ null.T, atol=1e-8)
        nearest = found.project(x.reshape(3, 14, k)).reshape(3, -1)
        np.testing.assert_allclose(nearest, origin + x @ null @ null.T, atol=1e-7)


def test_a_tolerance_reads_an_approximate_game():
    game = ng.Game([[0, 0.99], [0.99, 0]], 1)
    assert game.equilibria().dim == 0
    assert game.equilibria(0.05).dim == game.replace(tolerance=0.05).equilibria().dim == 1


def test_large_sparse_games_need_no_basis_and_a_giant_cycle_is_refused():
    game = ng.random_game(12_000, 3, 3, random_state=0, hubs=True)
    assert game.equilibria().dim == 1500 * 9
    assert game.is_equilibrium(game.sample(2, random_state=0), 1e-10).all()
    with pytest.raises(ValueError, match="basis would hold"):
        _ = game.equilibria().basis
    ring = sparse.eye_array(5000, k=1) + sparse.eye_array(5000, k=-4999)
    with pytest.raises(ValueError, match="component of 5,000 players"):
        ng.Game(ring, 1).equilibria()


def test_samples_are_standard_normal_on_the_set():
    game = ng.random_game(20, 2, 2, random_state=0, hubs=True)
    x = game.sample(40_000, random_state=1).reshape(-1, 40)
    null = linalg.null_space(np.eye(40) - dense(game))
    np.testing.assert_allclose(x.T @ x / len(x), null @ null.T, atol=0.02)
    np.testing.assert_array_equal(game.sample(5, 0.1, 7), game.sample(5, 0.1, 7))


def test_samples_stay_inside_a_budget_that_the_origin_breaks():
    # On x_0 = 3 x_1 + 3.8 the origin is (0.38, -1.14); the budget leaves x_1 in [-1, -0.933].
    game = ng.Game([[0, 3], [1 / 3, 0]], 1, offset=[3.8, -3.8 / 3], budget=1)
    x = game.sample(500, random_state=0)
    assert game.is_equilibrium(x).all()
    assert np.ptp(x[:, 1]) > 0.05
    with pytest.raises(ValueError, match="inside the budget"):
        game.replace(budget=0.9).sample(1)


@pytest.mark.parametrize(
    ("name", "kurtosis"), [("gaussian", 3), ("uniform", 1.8), ("rademacher", 1)]
)
def test_each_noise_has_the_scale_asked_for(name, kurtosis):
    noise = ng.perturb(np.ones((300_000, 1)), 0.3, 0, distribution=name) - 1
    assert noise.std() == pytest.approx(0.3, rel=0.01)
    assert np.mean(noise**4) / 0.3**4 == pytest.approx(kurtosis, rel=0.03)


def test_a_users_own_noise_is_scaled_and_checked():
    game = ng.random_game(4, 1, 1, random_state=0)
    shifted = game.sample(3, 0.5, 0, distribution=lambda rng, shape: np.ones(shape))
    np.testing.assert_allclose(shifted, game.sample(3, 0, 0) + 0.5)
    with pytest.raises(ValueError, match="noise must have shape"):
        game.sample(3, 0.5, distribution=lambda rng, shape: np.ones(2))


@given(st.integers(2, 30), st.integers(1, 4), st.integers(1, 29), st.floats(0, 1), st.booleans())
def test_random_games_have_their_degree_and_real_equilibria(n, k, degree, followers, hubs):
    degree = min(degree, n - 1)
    game = ng.random_game(n, k, degree, 2.0, 0, followers=followers, hubs=hubs)
    assert ((game.block_norms.toarray() > 0).sum(axis=1) == degree).all()
    x = game.sample(4, random_state=0)
    assert game.is_equilibrium(x).all()
    assert np.linalg.norm(x, axis=2).min() > 0


def test_a_game_is_built_on_exactly_the_users_graph():
    graph = nx.DiGraph([("idle", "a"), ("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")])
    game = ng.random_game(n_actions=2, graph=graph, random_state=0)
    assert set(game.to_networkx().edges) == set(graph.edges)
    assert game.equilibria().dim == 2
    assert ng.random_game(n_actions=3, graph=nx.karate_club_graph()).equilibria().dim == 3
    with pytest.raises(ValueError, match="no directed cycle"):
        ng.random_game(3, 2, graph=[(0, 1), (1, 2)])
