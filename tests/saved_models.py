"""The fits behind the saved models in tests/data. To write those of a new format version, run

    python tests/saved_models.py tests/data/models-v3

Each folder holds the models as the release of that version saved them, and what it answered.
"""

import sys
from pathlib import Path

import nashgraph as ng
import numpy as np
import pandas as pd
from scipy.signal import lfilter

N, OLD, NEW = 8, 240, 24
NAMES = [f"shop {letter}" for letter in "abcdefgh"]
TIME = np.arange(OLD + NEW)[:, None]
MONTHS = pd.date_range("2000", periods=OLD + NEW, freq="MS")


def noise(seed, *shape):
    return np.random.RandomState(seed).standard_normal(shape or (OLD + NEW, N))


def played(shocks, rho=0.0):
    """Every third player answers to the two before it, and the shocks persist."""
    x = lfilter([1], [1, -rho], shocks, axis=0)
    x[:, 2::3] += 0.6 * x[:, 0:-2:3] + 0.5 * x[:, 1:-1:3]
    return x


def seasons():
    x = played(noise(0), 0.6) + 2 * noise(1, 12, N)[TIME[:, 0] % 12] + 50
    return {}, pd.DataFrame(x, MONTHS, NAMES), {}


def trends():
    return {}, played(noise(2), 0.5) + 0.05 * TIME * np.arange(1, N + 1), {}


def odd_cycle():
    return {}, played(noise(3)) + 3 * np.sin(TIME / 1.17 + np.arange(N)), {}


def common_shock():
    x = played(noise(4) + 0.2, 1.0) + 2 * noise(5, OLD + NEW, 1).cumsum(axis=0)
    return {"rescale": "log", "common_shocks": 1}, pd.DataFrame(np.exp(x / 100), MONTHS, NAMES), {}


def unlike_memories():
    x = played(np.hstack([noise(6)[:, :4].cumsum(axis=0), noise(6)[:, 4:]]))
    x[1:, 7] += 0.7 * x[:-1, 6]
    return {}, x, {}


def measured():
    z = lfilter([1], [1, -0.7], noise(7, OLD + NEW, 2, 4, 2), axis=0)
    x = (z - z.mean(axis=2, keepdims=True)).reshape(-1, N, 2)
    return {}, x + 0.05 * noise(8, *x.shape), {}


def markets():
    market, cost = np.where(TIME[:, 0] < 120, "east", "west"), noise(9, OLD + NEW, 1)
    x = played(noise(10), 0.7) + 2 * cost + 9 * (market == "east")[:, None]
    return {}, x, {"groups": market, "controls": cost}


def ranks():
    return {"alpha": "ebic", "rescale": "rank"}, played(noise(11), 0.5) ** 3, {}


CASES = {
    case.__name__: case
    for case in (
        seasons,
        trends,
        odd_cycle,
        common_shock,
        unlike_memories,
        measured,
        markets,
        ranks,
    )
}


def fitted(name):
    options, x, rest = CASES[name]()
    return ng.GameLearner(**options).fit(x[:OLD], **{key: own[:OLD] for key, own in rest.items()})


def answers(name, model):
    _, x, rest = CASES[name]()
    return {
        "weights": model.game_.weights.toarray(),
        "offset": model.game_.offset,
        "edges": model.edges().to_numpy().astype(str),
        "scores": model.pair_scores(),
        "predictions": np.asarray(model.predict(x[OLD:], history=x[:OLD], **rest)),
        "residuals": np.asarray(model.residuals(x[OLD:], history=x[:OLD], **rest)),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    for name in CASES:
        model = fitted(name)
        model.save(folder / f"{name}.npz")
        np.savez_compressed(folder / f"{name}-answers.npz", **answers(name, model))
