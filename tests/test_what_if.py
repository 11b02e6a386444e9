"""Spillovers, interventions and key players, against dense algebra."""

import cvxpy as cp
import nashgraph as ng
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import dense
from scipy import linalg, sparse


def stable_game(seed, n, k, radius=0.8):
    """A directed game with weights of both signs, in units that differ a thousandfold."""
    rng = np.random.default_rng(seed)
    graph = (rng.random((n, n)) < 2.5 / n) & ~np.eye(n, dtype=bool)
    weights = np.kron(graph, np.ones((k, k))) * rng.standard_normal((n * k, n * k))
    weights *= radius / max(np.abs(np.linalg.eigvals(weights)).max(), 1)
    units = 10 ** rng.uniform(0, 3, n * k)
    offset = (rng.standard_normal(n * k) * units).reshape(n, k)
    return ng.Game(weights * units[:, None] / units, k, offset)


def held_by_dense_algebra(game, player, action):
    weights, offset, k = dense(game), game.offset.copy(), game.n_actions
    weights[player * k : (player + 1) * k], offset[player] = 0, action
    return np.linalg.solve(np.eye(len(weights)) - weights, offset.ravel()).reshape(-1, k)


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-9 * np.abs(expected).max())


@given(st.integers(0, 2**32), st.integers(2, 14), st.integers(1, 3))
def test_each_what_if_agrees_with_dense_algebra(seed, n, k):
    game = stable_game(seed, n, k)
    inverse = np.linalg.inv(np.eye(n * k) - dense(game))
    radius = np.abs(np.linalg.eigvals(dense(game))).max()
    assert game.spectral_radius == pytest.approx(radius, abs=1e-4 * (radius < 0.01) + 1e-9)
    close(game.spillover({1: 2.0}).ravel(), 2 * inverse[:, k : 2 * k].sum(axis=1))
    close(game.intervene({0: np.arange(k)}), held_by_dense_algebra(game, 0, np.arange(k)))

    table, totals = game.key_players().sort_index(), inverse.reshape(n, k, n, k).sum(axis=(1, 3))
    np.testing.assert_allclose(table["influence"], totals.sum(0) - np.diag(totals), 1e-7, 1e-7)
    np.testing.assert_allclose(table["exposure"], totals.sum(1) - np.diag(totals), 1e-7, 1e-7)
    for column, version in (
        ("removal", game),
        ("intercentrality", game.replace(offset=np.ones((n, k)))),
    ):
        left = [held_by_dense_algebra(version, player, 0).sum() for player in range(n)]
        close(table[column], (inverse @ version.offset.ravel()).sum() - np.array(left))


def test_intercentrality_is_that_of_the_paper_on_a_star():
    # With b = M 1, the hub of this star has b = 20 / 11 and M_ii = 25 / 22.
    weights = 0.2 * nx.to_numpy_array(nx.star_graph(3))
    table = ng.Game(weights, 1, players=list("habc")).key_players()
    assert table.index[0] == "h"
    assert table["intercentrality"].iloc[0] == pytest.approx((20 / 11) ** 2 / (25 / 22))


def test_players_and_actions_go_by_label():
    game = stable_game(0, 3, 2).replace(players=["a", "b", "c"], actions=["p", "q"])
    expected = game.spillover([[0, 0], [1, 2], [0, 0]])
    table = pd.DataFrame({"q": [2], "p": [1]}, ["b"])
    for shift in ({"b": [1, 2]}, {"b": {"q": 2, "p": 1}}, table):
        np.testing.assert_array_equal(game.spillover(shift), expected)
    np.testing.assert_array_equal(game.spillover(pd.Series({"c": 1})), game.spillover([0, 0, 1]))
    np.testing.assert_array_equal(game.spillover({"b": {"q": 2}}), game.spillover({"b": [0, 2]}))
    with pytest.raises(ValueError, match="must give 'b' the actions 'p', 'q'"):
        game.intervene({"b": {"q": 2}})
    for shift, cause in (({"z": 1}, "unknown player 'z'"), ({"a": [1, 2, 3]}, "one number or 2")):
        with pytest.raises(ValueError, match=cause):
            game.spillover(shift)


@pytest.mark.parametrize(
    "game", [ng.random_game(12, 2, 3, random_state=0), stable_game(0, 30, 1, 1.5)]
)
def test_a_multiplier_needs_one_stable_equilibrium(game):
    for call in (
        lambda: game.spillover({0: 1}),
        game.key_players,
        lambda: game.sample(1, shocks=1),
    ):
        with pytest.raises(ValueError, match="single stable equilibrium"):
            call()


def test_among_many_equilibria_the_nearest_is_taken():
    game = ng.random_game(12, 2, 3, random_state=0)
    start = np.random.default_rng(0).standard_normal((12, 2))
    system = np.eye(24) - dense(game)
    system[:2] = np.eye(24)[:2]
    target = np.r_[0.3, -0.2, np.zeros(22)]
    expected = start.ravel() + linalg.pinv(system, rtol=1e-10) @ (target - system @ start.ravel())
    close(game.intervene({0: [0.3, -0.2]}, start).ravel(), expected)

    x = cp.Variable((12, 2))
    rules = [system @ cp.vec(x, "C") == target, cp.norm(x, axis=1) <= 0.6]
    cp.Problem(cp.Minimize(cp.sum_squares(x - start)), rules).solve()
    bounded = game.replace(budget=0.6).intervene({0: [0.3, -0.2]}, start)
    np.testing.assert_allclose(bounded, x.value, atol=1e-4)


def test_a_budget_that_binds_is_passed_on():
    # Player 1 would play 2 + x_0, but stops at 1.5; player 2 plays half of that.
    game = ng.Game([[0, 0, 0], [1, 0, 0], [0, 0.5, 0]], 1, [-1, 2, 0], budget=1.5)
    np.testing.assert_allclose(game.intervene({0: 1}).ravel(), [1, 1.5, 0.75])
    np.testing.assert_allclose(game.spillover({0: 2}).ravel(), [2, 0.5, 0.25])
    assert np.abs(game.sample(50, shocks=3, random_state=0)).max() == pytest.approx(1.5)
    with pytest.raises(ValueError, match="outside the budget"):
        game.intervene({0: 2})


def test_contradictions_leave_no_equilibrium_unless_a_budget_ends_them():
    game = ng.Game([[0, 1, 1], [1, 0, 0], [0, 0, 0]], 1)
    with pytest.raises(ValueError, match="no equilibrium with those players held"):
        game.intervene({2: 1})
    np.testing.assert_allclose(game.replace(budget=4).intervene({2: 1}).ravel(), [4, 4, 1])


def test_samples_under_shocks_have_the_models_covariance():
    game = ng.random_game(6, 2, 2, random_state=0, spectral_radius=0.7).replace(
        offset=np.ones((6, 2))
    )
    sizes = np.linspace(0.5, 1, 6)
    x = game.sample(100_000, shocks=sizes, random_state=0).reshape(-1, 12)
    inverse = np.linalg.inv(np.eye(12) - dense(game))
    np.testing.assert_allclose(x.mean(axis=0), inverse.sum(axis=1), atol=0.02)
    np.testing.assert_allclose(
        np.cov(x.T), inverse * np.repeat(sizes, 2) ** 2 @ inverse.T, atol=0.03
    )


@pytest.mark.parametrize("k", [1, 3])
def test_a_stable_game_is_built_on_any_graph(k):
    for graph, radius in ((nx.karate_club_graph(), 0.6), (nx.path_graph(5, nx.DiGraph), 0)):
        game = ng.random_game(n_actions=k, graph=graph, spectral_radius=0.6, random_state=0)
        assert set(game.to_networkx().edges) == set(graph.to_directed().edges)
        assert game.spectral_radius == pytest.approx(radius)


@pytest.mark.parametrize("factor", [0.9, 0.999, -1.3], ids=["quick", "slow", "unstable"])
def test_a_giant_cycle_is_solved_without_dense_algebra(factor):
    graph = sparse.csr_array(nx.to_scipy_sparse_array(nx.random_regular_graph(20, 6000, seed=0)))
    offset = np.random.default_rng(0).standard_normal(6000)
    game = ng.Game(graph * factor / 20, 1, offset)
    assert game.spectral_radius == pytest.approx(abs(factor))
    assert game.equilibria().dim == 0
    assert game.is_equilibrium(game.equilibria().origin, 1e-8)
    assert game.regret(game.intervene({0: 5}))[1:].max() < 1e-8
    if abs(factor) < 1:
        assert game.is_equilibrium(game.spillover(offset), 1e-8)
        with pytest.raises(ValueError, match="key_players needs at most 4,096"):
            game.key_players()


def test_a_long_ring_has_its_radius_and_multiplier():
    ring = ng.Game(0.999 * (sparse.eye_array(5000, k=-1) + sparse.eye_array(5000, k=4999)), 1)
    assert ring.spectral_radius == pytest.approx(0.999)
    close(ring.spillover({0: 1}).ravel(), 0.999 ** np.arange(5000) / (1 - 0.999**5000))


@pytest.mark.parametrize("n", [12, 400])
def test_units_do_not_change_the_equilibria(n):
    units = 10 ** np.random.default_rng(0).uniform(-6, 6, n)
    stable = ng.random_game(n, 1, 3, random_state=0, spectral_radius=0.7)
    game = ng.Game(dense(stable) * units[:, None] / units, 1, units)
    np.testing.assert_allclose(game.equilibria().origin.ravel(), units / 0.3, rtol=1e-8)
    exact = ng.random_game(n, 1, 3, random_state=0)
    assert (
        ng.Game(dense(exact) * units[:, None] / units, 1).equilibria().dim == exact.equilibria().dim
    )
