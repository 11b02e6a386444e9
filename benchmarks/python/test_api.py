"""Time every public function on a small and a large input.

pytest benchmarks/python --benchmark-columns=min --benchmark-sort=name
"""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import nashgraph as ng
import numpy as np
import pandas as pd
import pytest

SIZES = {"small": (48, 3, 200), "large": (1000, 3, 1000)}


@pytest.fixture(scope="module", params=SIZES)
def case(request, tmp_path_factory):
    plt.switch_backend("Agg")
    n, k, n_samples = SIZES[request.param]
    game = ng.random_game(n, k, 3, random_state=0)
    x = game.sample(n_samples, 0.2, 0)
    index = pd.MultiIndex.from_product(
        [range(n_samples), [f"p{i}" for i in range(n)]], names=["t", "p"]
    )
    file = tmp_path_factory.mktemp("games") / "game.npz"
    game.save(file)
    stable = ng.random_game(n, k, 2, random_state=0, spectral_radius=0.6)
    walks = stable.sample(n_samples, shocks=1, random_state=0).cumsum(axis=0)
    shocked = ng.GameLearner().fit(walks)
    shocked.save(file.with_name("model.npz"))
    return SimpleNamespace(
        game=game,
        bounded=game.replace(budget=3),
        dense=game.weights.toarray(),
        graph=game.to_networkx(),
        x=x,
        long=pd.DataFrame(x.reshape(-1, k), index, list("abc")).reset_index(),
        wide=pd.DataFrame(x[:, :, 0]),
        path=ng.solve_path(x, 20),
        model=ng.GameLearner(n_resamples=2).fit(x),
        file=file,
        stable=stable,
        shocked=shocked,
        walks=walks,
    )


def drawn(ax):
    ax.figure.canvas.draw()
    plt.close(ax.figure)


CALLS = {
    "solve": lambda c: ng.solve(c.x, 0.15),
    "solve_targets": lambda c: ng.solve(c.x, 0.15, targets=range(10)),
    "solve_candidates": lambda c: ng.solve(c.x, 0.15, candidates=c.graph),
    "solve_warm": lambda c: ng.solve(c.x, 0.15, warm_start=c.path[10]),
    "solve_path": lambda c: ng.solve_path(c.x),
    "alpha_max": lambda c: ng.alpha_max(c.x),
    "fit": lambda c: ng.GameLearner().fit(c.x),
    "fit_ranks": lambda c: ng.GameLearner(rescale="rank").fit(c.x),
    "fit_shocks": lambda c: ng.GameLearner(common_shocks=1).fit(c.x),
    "fit_groups": lambda c: ng.GameLearner().fit(c.x, groups=np.arange(len(c.x)) // 50),
    "fit_controls": lambda c: ng.GameLearner().fit(c.x, controls=np.cos(np.arange(len(c.x)))),
    "fit_cv": lambda c: ng.GameLearner("cv").fit(c.x),
    "fit_10_resamples": lambda c: ng.GameLearner(n_resamples=10).fit(c.x),
    "predict": lambda c: c.model.predict(c.x),
    "score": lambda c: c.model.score(c.x),
    "pair_scores": lambda c: c.model.pair_scores(),
    "prepare": lambda c: c.model.preparation_.apply(c.x),
    "summary": lambda c: c.model.summary(),
    "long_table": lambda c: ng.Panel.from_frame(c.long, "t", "p"),
    "wide_table": lambda c: ng.Panel.from_frame(c.wide),
    "game": lambda c: ng.Game(c.dense, 3),
    "best_response": lambda c: c.game.best_response(c.x),
    "payoffs": lambda c: c.game.payoffs(c.x),
    "regret": lambda c: c.bounded.regret(c.x),
    "is_equilibrium": lambda c: c.game.is_equilibrium(c.x, 1),
    "equilibria": lambda c: c.game.equilibria(1e-9),
    "basis": lambda c: c.game.equilibria(1e-9).basis,
    "project": lambda c: c.game.equilibria().project(c.x),
    "sample": lambda c: c.game.sample(len(c.x), 0.1),
    "sample_in_budget": lambda c: c.bounded.sample(len(c.x)),
    "perturb": lambda c: ng.perturb(c.x, 0.1),
    "random_game": lambda c: ng.random_game(c.game.n_players, 3, 3),
    "random_game_on_graph": lambda c: ng.random_game(n_actions=3, graph=c.graph),
    "edges": lambda c: c.game.edges(),
    "to_networkx": lambda c: c.game.to_networkx(),
    "save": lambda c: c.game.save(c.file),
    "load": lambda c: ng.Game.load(c.file),
    "guarantees": lambda c: ng.theory.guarantees(c.model, c.x),
    "epsilon_between": lambda c: ng.theory.epsilon_between(c.bounded, c.model),
    "edge_scores": lambda c: ng.metrics.edge_scores(c.game, c.model),
    "weight_error": lambda c: ng.metrics.weight_error(c.game, c.model),
    "equilibrium_distance": lambda c: ng.metrics.equilibrium_distance(c.game, c.model),
    "plot_network": lambda c: drawn(ng.plot.network(c.game)),
    "plot_adjacency": lambda c: drawn(ng.plot.adjacency(c.game)),
    "plot_path": lambda c: drawn(ng.plot.path(c.path, 0)),
    "plot_stability": lambda c: drawn(ng.plot.stability(c.model)),
    "spectral_radius": lambda c: c.stable.replace().spectral_radius,
    "spillover": lambda c: c.stable.replace().spillover({0: 1}),
    "intervene": lambda c: c.stable.intervene({0: 1}),
    "intervene_in_budget": lambda c: c.bounded.intervene({0: 1}, c.x[0]),
    "key_players": lambda c: c.stable.key_players(),
    "sample_shocks": lambda c: c.stable.sample(len(c.x), shocks=1),
    "residuals": lambda c: c.shocked.residuals(c.walks),
    "residuals_of_a_row": lambda c: c.shocked.residuals(c.walks[-1], history=c.walks[:-1]),
    "forecast": lambda c: c.shocked.forecast(12),
    "forecast_given": lambda c: c.shocked.forecast(12, history=c.walks, given={0: 1}),
    "forecast_measured": lambda c: c.model.forecast(12),
    "impulse_response": lambda c: c.shocked.impulse_response({0: 1}),
    "model_spillover": lambda c: c.shocked.spillover({0: 1}),
    "model_sample": lambda c: c.shocked.sample(len(c.x)),
    "model_sample_measured": lambda c: c.model.sample(len(c.x)),
    "model_save": lambda c: c.shocked.save(c.file.with_name("model.npz")),
    "model_load": lambda c: ng.GameLearner.load(c.file.with_name("model.npz")),
    "plot_effects": lambda c: drawn(ng.plot.effects(c.shocked)),
    "plot_spillover": lambda c: drawn(ng.plot.spillover(c.shocked, {0: 1})),
    "plot_forecast": lambda c: drawn(ng.plot.forecast(c.shocked.forecast(12), history=c.walks)),
    "plot_impulse_response": lambda c: drawn(ng.plot.impulse_response(c.shocked, {0: 1})),
    "plot_residuals": lambda c: drawn(ng.plot.residuals(c.shocked.residuals(c.walks))),
    "load_us_income": lambda c: np.asarray(ng.datasets.load_us_income().panel),
}


@pytest.mark.parametrize("name", CALLS)
def test_time(benchmark, case, name):
    benchmark.pedantic(CALLS[name], [case], rounds=1 if name.startswith("fit_") else 3)
