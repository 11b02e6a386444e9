import copy
import pickle

import nashgraph as ng
import numpy as np
import pytest
from references import dense
from scipy import sparse


def test_a_binding_budget_changes_the_best_response_and_the_regret():
    # Player 0 wants 3 x_1 = (0, 3), but can only reach (0, 1).
    game = ng.Game(np.kron([[0, 3], [0, 0]], np.eye(2)), 2, offset=[[0, 0], [0, 1]], budget=1)
    x = np.array([[1.0, 0], [0, 1]])
    np.testing.assert_allclose(game.best_response(x), [[0, 1], [0, 1]])
    np.testing.assert_allclose(game.payoffs(x), [-(10**0.5), 0])
    np.testing.assert_allclose(game.regret(x), [10**0.5 - 2, 0])
    assert game.deviation(x) == (pytest.approx(10**0.5 - 2), 0)
    assert game.is_equilibrium(x, 1.16) is False
    assert game.is_equilibrium([x, game.best_response(x)], 0).tolist() == [False, True]


def test_an_action_outside_the_budget_has_infinite_regret_beyond_round_off():
    game = ng.Game([[0]], 1, offset=[[5]], budget=1)
    assert game.regret([[1 + 1e-15]]) < 1e-12
    assert game.regret([[1 + 1e-9]]) == np.inf


@pytest.mark.parametrize("k", [1, 3, 11])
def test_responses_match_dense_numpy(k):
    rng = np.random.default_rng(k)
    game = ng.random_game(9, k, 2, random_state=0).replace(offset=rng.normal(size=(9, k)))
    x = rng.standard_normal((21, 9, k))
    wanted = (x.reshape(21, -1) @ dense(game).T).reshape(x.shape) + game.offset
    np.testing.assert_allclose(game.best_response(x), wanted, atol=1e-12)
    np.testing.assert_allclose(game.regret(x), np.linalg.norm(x - wanted, axis=2))
    norms = np.linalg.norm(dense(game).reshape(9, k, 9, k), axis=(1, 3))
    np.testing.assert_allclose(game.block_norms.toarray(), norms)


def test_block_i_j_is_the_edge_from_j_to_i():
    game = ng.Game([[0, 0, 0], [-2, 0, 0], [0, 0, 0]], 1, players=["a", "b", "c"])
    assert game.edges().to_numpy().tolist() == [["a", "b", 2, -2]]
    graph = game.to_networkx()
    assert list(graph) == ["a", "b", "c"]
    assert list(graph.edges(data=True)) == [("a", "b", {"strength": 2, "effect": -2})]


@pytest.mark.parametrize("form", [sparse.coo_array, sparse.csc_matrix, sparse.bsr_array, np.array])
def test_any_matrix_format_gives_the_same_game(form):
    game = ng.random_game(8, 2, 3, random_state=0)
    assert ng.Game(form(dense(game)), 2) == game
    assert isinstance(game.weights, sparse.bsr_array)
    assert game.weights.blocksize == (2, 2)


def test_a_game_cannot_be_changed():
    weights = np.array([[0.0, 1], [1, 0]])
    game = ng.Game(weights, 1)
    weights[0, 1] = game.weights.data[:] = 7
    assert dense(game).tolist() == [[0, 1], [1, 0]]
    with pytest.raises(AttributeError):
        game.budget = 1
    with pytest.raises(ValueError, match="read-only"):
        game.offset[0] = 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"weights": np.eye(4)}, r"block \(0, 0\).*diagonal"),
        ({"weights": np.zeros((3, 3))}, "shape"),
        ({"weights": np.kron([[0, 1], [0, 0]], np.ones((2, 2))) * np.nan}, "NaN"),
        ({"offset": [1, 2, 3]}, r"offset must have shape \(2, 2\)"),
        ({"budget": 0}, "budget"),
        ({"players": ["a", "a"]}, "'a' repeats"),
        ({"actions": ["a"]}, "expected 2 labels"),
    ],
)
def test_invalid_games_name_their_fault(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ng.Game(**{"weights": np.zeros((4, 4)), "n_actions": 2} | arguments)


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda item: pickle.loads(pickle.dumps(item))]
)
def test_public_objects_survive_copying(X, duplicate):
    game = ng.random_game(8, 2, 3, budget=2, random_state=0)
    items = [
        game,
        game.equilibria(),
        ng.solve(X, 0.1, targets=[1]),
        ng.Panel(X, players=list("abcdefgh")),
        ng.theory.guarantees(game, noise=0.1, n_samples=100),
    ]
    assert [duplicate(item) for item in items] == items
    assert hash(duplicate(game)) == hash(game)
    assert game != game.replace(budget=3)
