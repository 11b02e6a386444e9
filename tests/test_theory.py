import nashgraph as ng
import numpy as np
import pytest
from nashgraph import metrics, theory
from references import dense

PAIR = ng.Game([[0, 1], [1, 0]], 1)


def test_the_theorems_alpha_for_a_pair_empties_the_graph():
    report = theory.guarantees(PAIR, noise=0.1, n_samples=100, budget=3)
    x = PAIR.sample(100_000, 0.1, 0)
    np.testing.assert_allclose(report.alpha_max, ng.alpha_max(x), rtol=0.02)
    assert ng.solve(x, report.alpha).game.n_edges == 0
    assert "vacuous for 2 of 2" in repr(report)


def test_the_theorems_alpha_falls_as_the_root_of_t_until_noise_stops_it():
    def alpha(n_samples, noise=0.01):
        return theory.guarantees(PAIR, noise=noise, n_samples=n_samples, budget=3).alpha[0]

    assert alpha(100) == pytest.approx(10 * alpha(10_000))
    assert alpha(10**14) == alpha(10**16) == pytest.approx(alpha(10**16, 0.02) / 4)


@pytest.mark.parametrize("seed", range(3))
def test_delta_and_epsilon_cover_what_the_estimator_does_and_are_not_idle(seed):
    report = theory.guarantees(PAIR, noise=0.003, n_samples=10**5, budget=3)
    estimate = ng.solve(PAIR.sample(10**5, 0.003, seed), report.alpha).game
    error = np.abs(dense(estimate) - dense(PAIR)).max()
    assert error <= report.delta[0] < 5 * error
    regret = estimate.regret([[3.0], [3.0]]).max()  # At the farthest equilibrium in the budget.
    assert regret <= report.epsilon[0] < 5 * regret


def test_little_noise_and_many_samples_guarantee_the_structure():
    report = theory.guarantees(PAIR, noise=0.01, n_samples=10**6, budget=3)
    assert report.exact_structure.all()
    assert not report.vacuous.any()
    estimate = ng.solve(PAIR.sample(10**6, 0.01, 0), report.alpha).game
    assert np.abs(dense(estimate) - dense(PAIR)).max() <= report.delta[0]


def test_without_a_budget_the_theorem_says_nothing():
    report = theory.guarantees(PAIR, noise=0.01, n_samples=10**6)
    assert not report.within_budget.any()
    assert np.isinf(report.alpha).all()


def test_incoherence_and_c_min_match_a_loop_over_players():
    game = ng.random_game(14, 2, 2, random_state=0)
    x = game.sample(300, 0.2, 0)
    report = theory.guarantees(game, x, noise=0.2)
    for i, norms in enumerate(game.block_norms.toarray()):
        own = x[:, norms > 0].reshape(300, -1)
        others = [j for j in np.flatnonzero(norms == 0) if j != i]
        sums = [np.abs(np.linalg.lstsq(own, x[:, j], rcond=None)[0]).sum() for j in others]
        assert report.incoherence[i] == pytest.approx(max(sums))
        assert report.c_min[i] == pytest.approx(np.linalg.eigvalsh(own.T @ own / 300)[0])


def test_assumptions_fail_on_data_that_break_them():
    game = ng.random_game(8, 2, 3, budget=1, random_state=0, followers=0)
    x = game.sample(500, 0.01, 0)
    good = theory.guarantees(game, x, noise=0.01)
    assert good.within_budget.all() & good.zero_payoff.all() & good.incoherent.all()
    assert not theory.guarantees(game, 5 * x, noise=0.01).within_budget.any()
    assert not theory.guarantees(game, x + 0.3, noise=0.01).zero_payoff.any()


def test_epsilon_between_covers_sampled_equilibria_of_both_games():
    game = ng.random_game(12, 2, 2, budget=1.5, random_state=0)
    turn = np.kron(np.diag(np.linspace(1, 1.2, 12)), np.eye(2))
    other = game.replace(weights=turn @ dense(game) @ np.linalg.inv(turn))
    epsilon = theory.epsilon_between(game, other)
    for one, two in ((game, other), (other, game)):
        assert (
            epsilon / 5 < two.deviation(one.sample(2000, random_state=0)).epsilon.max() <= epsilon
        )
    with pytest.raises(ValueError, match="differ in shape"):
        theory.epsilon_between(game, PAIR)


def test_metrics_worked_on_paper():
    half = ng.Game([[0, 0.5], [0, 0]], 1)
    assert metrics.edge_scores(PAIR, half) == (1, 0.5, pytest.approx(2 / 3), False)
    assert metrics.edge_scores(PAIR, [(1, 0)], directed=False).exact
    assert metrics.weight_error(PAIR, half) == pytest.approx((1.25 / 2) ** 0.5)
    steeper = ng.Game([[0, 2], [0.5, 0]], 1)
    assert metrics.equilibrium_distance(PAIR, steeper) == pytest.approx((0.1**0.5, 0))
    moved = PAIR.replace(offset=[2, -2])
    assert metrics.equilibrium_distance(PAIR, moved) == pytest.approx((0, 2**0.5), abs=1e-12)
    assert metrics.equilibrium_distance(PAIR, half).sine == 1
