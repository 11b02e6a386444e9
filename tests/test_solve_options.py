import nashgraph as ng
import networkx as nx
import numpy as np
import pytest
from references import assert_certified, convex_row, dense, judged

pytestmark = pytest.mark.parametrize("strategy", ["dense", "sketched", "tiled"])


def test_players_outside_the_targets_are_unknown_not_isolated(X, strategy):
    part = ng.solve(X, 0.1, targets=[5, 2], strategy=strategy)
    whole = ng.solve(X, 0.1, strategy=strategy)
    np.testing.assert_array_equal(dense(part)[[4, 5, 10, 11]], dense(whole)[[4, 5, 10, 11]])
    assert part.game.unsolved == (0, 1, 3, 4, 6, 7)
    assert np.isnan(part.dual_gap[0])
    assert np.isnan(part.game.regret(X[0])).sum() == 6
    with pytest.raises(ValueError, match="left out of the targets"):
        part.game.equilibria()


def test_whole_weights_are_repeated_rows(X, strategy):
    weights = np.random.default_rng(0).integers(4, size=len(X))
    weighted = ng.solve(X, 0.1, tol=1e-12, sample_weight=weights, strategy=strategy)
    repeated = ng.solve(np.repeat(X, weights, axis=0), 0.1, tol=1e-12)
    np.testing.assert_allclose(dense(weighted), dense(repeated), atol=1e-8)


def test_penalty_factors_free_forbid_and_scale_edges(X, strategy):
    strongest = int(ng.solve(X, 0.1).game.block_norms.toarray()[0].argmax())
    known, cheap = [j for j in range(1, 8) if j != strongest][:2]
    factors = np.ones((8, 8))
    factors[0, [known, cheap, strongest]] = 0, 0.2, np.inf
    edges = [(j, 0, factors[0, j]) for j in (known, cheap, strongest)]
    solution = ng.solve(X, 0.1, penalty_factors=edges, strategy=strategy)
    assert_certified(X, solution, factors=factors)
    expected = convex_row(X, 0, 0.1, factors[0])[1]
    assert judged(X, solution, factors)[0][0] == pytest.approx(expected, abs=1e-6)
    norms = solution.game.block_norms.toarray()
    assert norms[0, known] > 0 == norms[0, strongest]


def test_candidates_are_the_only_edges_allowed(X, strategy):
    graph = nx.gnp_random_graph(8, 0.4, seed=0, directed=True)
    factors = np.where(nx.to_numpy_array(graph).T > 0, 1, np.inf)
    solution = ng.solve(X, 0.05, candidates=graph, strategy=strategy)
    assert solution.game.n_edges > 0
    assert not solution.game.block_norms.toarray()[np.isinf(factors)].any()
    assert_certified(X, solution, factors=factors)
    assert ng.solve(X, 0.05, candidates=[], strategy=strategy).game.n_edges == 0


def test_a_warm_start_at_the_optimum_takes_no_iterations(X, strategy):
    first = ng.solve(X, 0.1, tol=1e-9)
    assert ng.solve(X, 0.1, warm_start=first, strategy=strategy).n_iter.max() == 0
    assert_certified(X, ng.solve(X, 0.6, warm_start=first.game, strategy=strategy))


def test_labels_name_targets_and_edges(X, strategy):
    panel = ng.Panel(X, players=list("abcdefgh"))
    solution = ng.solve(panel, 9, targets=["c"], penalty_factors={("a", "c"): 0}, strategy=strategy)
    assert solution.game.edges()[["source", "target"]].to_numpy().tolist() == [["a", "c"]]


def test_the_progress_bar_reaches_every_player(X, strategy, capsys):
    ng.solve(X, 0.1, progress=True, strategy=strategy)
    assert "8/8" in capsys.readouterr().err
