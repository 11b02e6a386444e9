import nashgraph as ng
import numpy as np
import pytest
import stress
from hypothesis import given
from hypothesis import strategies as st
from references import assert_certified, convex_row, dense, judged
from sklearn.linear_model import Lasso
from workloads import planted, typical_alpha_max, with_common_shocks

STRATEGIES = ["dense", "sketched", "tiled"]


@pytest.mark.parametrize("k", [1, 2, 3, 5, 9])
@pytest.mark.parametrize("samples_per_column", [0.6, 4])
def test_solutions_agree_with_cvxpy(k, samples_per_column):
    x = planted(8, k, int(8 * k * samples_per_column), 0.3, seed=k)[0]
    alpha = 0.15 * typical_alpha_max(x)
    solution = ng.solve(x, alpha, tol=1e-10)
    for player in (0, 5):
        row, objective = convex_row(x, player, alpha)
        assert judged(x, solution)[0][player] == pytest.approx(objective, abs=1e-7)
        np.testing.assert_allclose(dense(solution)[player * k : player * k + k], row, atol=1e-3)


def test_one_action_is_scikit_learns_lasso_at_half_the_alpha():
    x = planted(20, 1, 80, 0.3)[0][:, :, 0]
    weights = dense(ng.solve(x, 0.1, tol=1e-12))
    for i in range(20):
        lasso = Lasso(0.05, fit_intercept=False, tol=1e-13).fit(np.delete(x, i, 1), x[:, i])
        np.testing.assert_allclose(np.delete(weights[i], i), lasso.coef_, atol=1e-8)


@given(
    st.integers(0, 2**32),
    st.tuples(st.integers(1, 60), st.integers(2, 12), st.integers(1, 10)),
    st.floats(0.005, 1.2),
    st.sampled_from(STRATEGIES),
)
def test_the_reported_gap_is_the_gap_that_numpy_finds(seed, shape, ratio, strategy):
    x = np.random.default_rng(seed).standard_normal(shape)
    solution = ng.solve(x, ratio * typical_alpha_max(x), strategy=strategy)
    assert_certified(x, solution)
    relative = solution.dual_gap / np.mean(x**2, axis=0).sum(axis=1)
    np.testing.assert_allclose(relative, judged(x, solution)[1], atol=1e-10)


@pytest.mark.parametrize("strategy", ["dense", "sketched"])
@pytest.mark.parametrize("mean", [0, 100])  # Residuals that the table can resolve, and cannot.
def test_screens_of_rounded_cosines_miss_no_neighbour(strategy, mean):
    x = planted(350, 3, 200, 0.3)[0]
    alpha = 0.12 * typical_alpha_max(x)
    x = (x + mean) * np.random.default_rng(0).uniform(0.7, 1.4, (350, 3))
    x[:, 7] = 0
    solution = ng.solve(x, alpha, strategy=strategy)
    assert solution.game.n_edges > 10 * 350
    assert_certified(x, solution)


# The single seeds have known neighbours so nearly collinear that round-off can fake a certificate.
@pytest.mark.parametrize(
    "seeds", [range(200, 500), [141, 2062, 5021, 5995, 8693, 9188, 10057, 12127, 17075], range(90)]
)
def test_random_hard_problems_meet_their_gap_or_say_so(seeds):
    assert np.mean([stress.check(seed) for seed in seeds]) > 0.5


@pytest.mark.parametrize("pairs", [np.array([[0, 1], [1, 0]]), [[0, 1], [1, 0]]])
def test_two_opposite_pairs_among_more_players_are_no_matrix(X, pairs):
    assert np.array_equal(
        dense(ng.solve(X, 0.01, candidates=pairs)),
        dense(ng.solve(X, 0.01, candidates=[(0, 1), (1, 0)])),
    )


@pytest.mark.parametrize("seed", [720, 1583, 1690, 1843])
def test_a_player_with_only_known_and_forbidden_edges_converges(seed):
    assert stress.check(seed) == 1


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_alpha_max_is_the_least_alpha_that_isolates(X, strategy):
    cross = np.linalg.norm(np.einsum("tia,tjb->ijab", X, X) / len(X), axis=(2, 3))
    np.fill_diagonal(cross, 0)
    top = ng.alpha_max(X, strategy=strategy)
    np.testing.assert_allclose(top, 2 * cross.max(axis=1), rtol=1e-13)
    assert ng.solve(X, ng.alpha_max(X), strategy=strategy).game.n_edges == 0
    assert dense(ng.solve(X, 0.99 * top, strategy=strategy)).reshape(8, -1).any(axis=1).all()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_neighbour_with_no_marginal_covariance_is_found(strategy):
    # Player 0 is player 1 less player 2, and is exactly orthogonal to player 2.
    frame = np.linalg.qr(np.random.default_rng(0).standard_normal((300, 100)))[0] * 300**0.5
    x = frame + 0.2 * frame[:, :1]
    x[:, 0], x[:, 1], x[:, 2] = frame[:, 0], frame[:, 0] + frame[:, 1], frame[:, 1]
    solution = ng.solve(x, 0.05, strategy=strategy, targets=[0])
    assert dense(solution)[0, 2] < -0.5
    assert_certified(x[:, :, None], solution)


@pytest.mark.parametrize(
    ("max_memory", "strategy"), [(2**30, "sketched"), (4_000_000, "tiled"), (100_000, "tiled")]
)
def test_the_strategy_follows_from_max_memory(max_memory, strategy):
    x = planted(400, 2, 600, 0.2)[0]
    solution = ng.solve(x, 0.25, max_memory=max_memory)
    portable = ng.show_config()["supported"] == ("baseline",) and strategy == "sketched"
    assert solution.strategy == strategy or portable
    assert_certified(x, solution)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("shocks", [False, True])
def test_any_thread_count_gives_the_same_bits(strategy, shocks):
    x = planted(130, 3, 150, 0.3)[0]
    x = with_common_shocks(x) if shocks else x
    alpha = 0.1 * typical_alpha_max(x)
    first, *others = (ng.solve(x, alpha, n_threads=n, strategy=strategy) for n in (1, 2, 5))
    assert others == [first, first]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_point_of_a_path_is_certified(X, strategy):
    X[:, 3] = 0
    path = ng.solve_path(X, 12, strategy=strategy)
    np.testing.assert_allclose(
        [point.alpha for point in path], np.outer(np.geomspace(1, 0.1, 12), ng.alpha_max(X))
    )
    assert path[0].game.n_edges == 0
    for point in path:
        assert_certified(X, point)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_path_may_spend_most_of_its_points_above_alpha_max(X, strategy):
    path = ng.solve_path(X, np.geomspace(1e30, 0.1, 100), strategy=strategy)
    assert_certified(X, path[-1])


def test_a_path_takes_alphas_in_any_order(X):
    for alpha, point in zip([0.1, 0.5, 0.02], ng.solve_path(X, [0.1, 0.5, 0.02]), strict=True):
        assert (point.alpha == alpha).all()
        assert_certified(X, point)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("scale", [1e-30, 1e-8, 1e8, 1e30])
def test_weights_do_not_depend_on_the_scale(X, scale, strategy):
    scaled = ng.solve(X * scale, 0.1 * scale**2, strategy=strategy)
    np.testing.assert_allclose(dense(scaled), dense(ng.solve(X, 0.1, strategy=strategy)), atol=1e-9)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_one_huge_player_spoils_nobodys_gap(X, strategy):
    X[:, 2] *= 1e6
    assert_certified(X, ng.solve(X, 0.1, strategy=strategy))


def test_few_samples_of_many_correlated_players_converge():
    x = with_common_shocks(planted(200, 3, 20, 0.1)[0])
    assert_certified(x, ng.solve(x, 0.002 * typical_alpha_max(x)))


def test_duplicate_players_and_actions_reach_the_optimum_on_every_run(X):
    X[:, 1] = X[:, 0]
    X[:, 2, 1] = X[:, 2, 0]
    solution = ng.solve(X, 0.05, tol=1e-9)
    expected = [convex_row(X, player, 0.05)[1] for player in range(8)]
    np.testing.assert_allclose(judged(X, solution)[0], expected, atol=1e-7)
    assert solution == ng.solve(X, 0.05, tol=1e-9)


def test_exact_equilibria_converge():
    x = planted(24, 2, 200, 0)[0]
    assert_certified(x, ng.solve(x, 1e-3))


def test_permuting_players_and_samples_permutes_the_result(X):
    rng = np.random.default_rng(0)
    order = rng.permutation(8)
    moved = ng.solve(rng.permutation(X)[:, order], 0.1, tol=1e-12).game.block_norms.toarray()
    expected = ng.solve(X, 0.1, tol=1e-12).game.block_norms.toarray()[np.ix_(order, order)]
    np.testing.assert_allclose(moved, expected, atol=1e-8)


def test_running_out_of_iterations_warns_once_with_the_true_gap(X):
    x = with_common_shocks(X)
    with pytest.warns(ng.ConvergenceWarning, match=r"players 0, 1.*gap is \d") as caught:
        solution = ng.solve(x, 0.01, max_iter=1)
    assert len(caught) == 1
    assert not solution.converged.any()
    relative = solution.dual_gap / np.mean(x**2, axis=0).sum(axis=1)
    np.testing.assert_allclose(relative, judged(x, solution)[1], rtol=1e-9)


@pytest.mark.parametrize("shape", [(30, 1, 2), (60, 3, 17), (1, 4, 2)])
def test_extreme_shapes_work(shape):
    x = np.random.default_rng(0).standard_normal(shape)
    assert_certified(x, ng.solve(x, 0.1))
