"""Fit seeded random panels, degenerate ones included, and check what must hold of any fit.

    python tests/stress_learner.py 10000 [first seed]

Every public call on a fitted model returns, or refuses with one of the package's own errors. The
same panel with its players in another order, in other units, or with one series shifted or flipped
gives the matching game. A saved model gives the same answers.
"""

import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import nashgraph as ng
import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "benchmarks" / "python"))
from families import MEASURED, SHOCKS
from troubles import TROUBLES, Maker

FAMILIES = list((MEASURED | SHOCKS).values())
PACKAGE = str(Path(ng.__file__).parent)


def degenerate(rng):
    shape = (
        rng.choice([1, 2, 3, 8, 30, 120]),
        rng.choice([1, 2, 3, 7, 12]),
        rng.choice([1, 1, 2, 4]),
    )
    x = rng.standard_normal(shape)
    x += rng.choice([0, 1, 30]) * rng.standard_normal((shape[0], 1, 1))
    x = [x, np.round(x), x > 2, x.cumsum(axis=0), x**5][rng.integers(5)].astype(float)
    first, second = rng.integers(shape[1], size=2)
    if rng.random() < 0.3:
        x[:, first] = rng.choice([1, -2]) * x[:, second]
    if rng.random() < 0.3:
        x[:, second, : rng.integers(1, 3)] = rng.choice([0, 0.1, np.nan])
    x[rng.random(x.shape) < rng.choice([0, 0, 0.1, 0.7, 1], p=[0.3, 0.3, 0.2, 0.18, 0.02])] = np.nan
    return x


def random_case(rng):
    """Return the arguments of a fit, and whether the panel is too poor to have one best answer."""
    kind, k = rng.random(), int(rng.choice([1, 1, 1, 2]))
    if kind < 0.3:
        family = FAMILIES[rng.integers(len(FAMILIES))]
        while True:
            try:
                return {
                    "X": family(32, k, int(rng.choice([100, 300])), rng.integers(2**31).item()).x
                }, False
            except ValueError:  # Too few coalitions came up.
                continue
    if kind < 0.5:
        trouble = list(TROUBLES.values())[rng.integers(len(TROUBLES))]
        return trouble(Maker(rng, 10, k)), False
    x = degenerate(rng)
    extras = {
        "sample_weight": rng.integers(4, size=len(x)),
        "groups": rng.integers(2, size=len(x)),
        "controls": rng.standard_normal(x.shape[: rng.integers(1, 4)]),
    }
    return {"X": x} | {name: own for name, own in extras.items() if rng.random() < 0.15}, True


def random_options(rng):
    choices = {
        "alpha": ["ebic", "cv", 0.2],
        "noise_model": ["measurement", "shocks"],
        "lags": [0, 2],
        "rescale": ["rank", "log"],
        "time_filter": [False],
        "season": [4, None],
        "common_shocks": [0, 1],
        "n_resamples": [2],
    }
    return {
        name: own[rng.integers(len(own))] for name, own in choices.items() if rng.random() < 0.1
    }


def or_refusal(call):
    """Return the call's result, or None if the package itself refused."""
    try:
        return call()
    except ValueError as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        own = last.filename.startswith(PACKAGE) and last.line.startswith("raise")
        if own or "amplifies" in str(error) or "number of splits" in str(error):
            return None
        raise


def answers(model, arguments):
    x, game = arguments["X"], model.game_
    rest = {name: arguments[name] for name in ("groups", "controls") if name in arguments}
    first = {game.players[0]: 1.0}
    planned = rest["controls"][:2] if "controls" in rest else None
    group = rest["groups"][-1] if "groups" in rest else None
    calls = [
        model.summary,
        lambda: model.edges().to_numpy().tolist(),
        lambda: len(model.to_networkx()),
        model.pair_scores,
        lambda: np.asarray(model.predict(x, **rest)),
        lambda: np.asarray(model.residuals(x, **rest)),
        lambda: model.score(x, **rest),
        lambda: model.sample(len(x), 0, **rest),
        lambda: model.spillover(first).to_numpy(),
        lambda: model.impulse_response(first, 3).to_numpy(),
        lambda: np.asarray(model.forecast(2, controls=planned, groups=group, given=first).low),
        lambda: game.spectral_radius,
        lambda: game.key_players().to_numpy(),
        lambda: game.intervene(first),
        lambda: game.equilibria().basis,
    ]
    return [or_refusal(call) for call in calls]


def require_match(seed, learner, arguments, model):
    rng, x = np.random.default_rng([seed, 1]), arguments["X"]
    values = np.array(x, dtype=float).reshape(len(x), *model.game_.offset.shape)
    _, n, k = values.shape
    order, units, shift = np.arange(n), np.ones((n, k)), np.zeros((n, k))
    change = rng.choice(["order", "units", "shift", "flip"])
    if change == "order":
        order = rng.permutation(n)
    elif change == "units":
        units *= 2.0 ** rng.integers(-20, 20) * 1.1
    else:
        (shift if change == "shift" else units)[rng.integers(n), rng.integers(k)] = (
            100 if change == "shift" else -1
        )
    changed = np.where(values == -999, values, values * units + shift)[:, order]  # A code stays.
    if hasattr(x, "iloc"):
        changed = type(x)(changed.reshape(len(x), -1), x.index, x.columns)
    elif isinstance(x, ng.Panel):
        changed = ng.Panel(changed, x.observations, periods=x.periods)
    controls = arguments.get("controls")
    moved = {"controls": controls[:, order]} if np.ndim(controls) == 3 else {}
    found = learner.fit(**arguments | moved | {"X": changed}).game_.weights.toarray()

    columns = (order[:, None] * k + np.arange(k)).ravel()
    expected = (model.game_.weights.toarray() * units.reshape(-1, 1) / units.ravel())[columns][
        :, columns
    ]
    scale = model.preparation_.scale.ravel()[columns]
    miss = np.abs((found - expected) * scale / scale[:, None]).max()
    assert miss < 1e-3, f"a change of {change} moved a weight by {miss:.2g}"


def check(seed):
    rng = np.random.default_rng(seed)
    arguments, poor = random_case(rng)
    options = random_options(rng) if poor else {}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", UserWarning)
        model = or_refusal(lambda: ng.GameLearner(n_threads=1, **options).fit(**arguments))
        if model is None:
            assert poor, "a sound panel was refused"
            return
        assert np.isfinite(model.game_.blocks.values).all()
        assert not model.game_.equilibria().is_empty
        assert model.noise_model_ != "shocks" or model.game_.spectral_radius < 1
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder) / "model")
            loaded = ng.GameLearner.load(Path(folder) / "model")
        np.testing.assert_equal(answers(loaded, arguments), answers(model, arguments))
        if not poor:
            require_match(seed, ng.GameLearner(n_threads=1), arguments, model)


def main(count, first=0):
    failures = 0
    for seed in range(first, first + count):
        try:
            check(seed)
        except Exception as error:
            failures += 1
            frames = traceback.extract_tb(error.__traceback__)
            place = [frame for frame in frames if frame.filename.startswith(PACKAGE)] or frames
            print(f"seed {seed}, in {place[-1].name}: {error!r:.150}", flush=True)
    print(f"{count} panels: {failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
