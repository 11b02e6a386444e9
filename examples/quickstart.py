"""Learn a game from real data, then recover a planted one and verify its equilibria."""

import nashgraph as ng

print("Who moves with whom in US state incomes, 1929-2009\n")
income, borders = ng.datasets.load_us_income()
model = ng.GameLearner(rescale="log").fit(income)
print(model.summary())

scores = ng.metrics.edge_scores(borders, model, directed=False)
n_states = len(income.players)
chance = len(borders) / (n_states * (n_states - 1) / 2)
print(
    f"\n{round(scores.recall * len(borders))} of the linked pairs share a border: "
    f"{scores.precision:.0%}, where chance would give {chance:.0%}."
)

print("\nA planted game, recovered from 400 noisy equilibria\n")
truth = ng.random_game(n_players=60, n_actions=3, in_degree=3, random_state=0)
model = ng.GameLearner().fit(truth.sample(400, noise=0.1, random_state=1))
learned = model.game_
print(f"edge F1:       {ng.metrics.edge_scores(truth, learned).f1:.3f}")
print(f"noise:         {model.noise_:.3f} (true: 0.1)")
print(f"weight error:  {ng.metrics.weight_error(truth, learned):.1%}")
print(f"equilibria:    dimension {learned.equilibria().dim} (true: {truth.equilibria().dim})")

draws = learned.sample(1000, random_state=2)
print(
    f"verification:  {truth.is_equilibrium(draws, epsilon=0.25).sum()} of 1000 equilibria of the "
    f"learned game are 0.25-PSNE of the true one"
)
