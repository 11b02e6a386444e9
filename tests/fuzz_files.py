"""Damage saved games and models at random: each must be refused, or load as it was.

python tests/fuzz_files.py 100000
"""

import sys
import tempfile
from pathlib import Path

import nashgraph as ng
import numpy as np

DATA = Path(__file__).parent / "data"


def content_of(model):
    return (
        model.get_params(),
        model.game_,
        model.preparation_,
        model.summary(),
        model.pair_scores().tolist(),
    )


LOADERS = {
    "game-v1.npz": ng.Game.load,
    **dict.fromkeys(
        ["model-v1.npz", "models-v2/markets.npz"],
        lambda path: content_of(ng.GameLearner.load(path)),
    ),
}


def damaged(whole, rng):
    content = bytearray(whole)
    headers = [
        at
        for mark in (b"PK", b"\x93NUMPY")
        if (at := whole.find(mark, rng.integers(len(whole)))) >= 0
    ]
    near_header = headers and rng.random() < 0.7
    at = min(
        rng.choice(headers) + rng.integers(128) if near_header else rng.integers(len(whole)),
        len(whole) - 1,
    )
    span = slice(at, at + rng.integers(1, 9))
    match rng.integers(5):
        case 0 | 1:
            content[at] ^= 1 << rng.integers(8)
        case 2:
            content[span] = rng.bytes(span.stop - span.start)
        case 3:
            del content[span]
        case 4:
            del content[at:]
    return content


def main(count):
    """Return the seeds that loaded as something else. Any error but a refusal is raised."""
    wrong = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "damaged.npz"
        for name, load in LOADERS.items():
            whole, expected = (DATA / name).read_bytes(), load(DATA / name)
            for seed in range(count):
                path.write_bytes(damaged(whole, np.random.default_rng(seed)))
                try:
                    wrong += [(name, seed)] * (load(path) != expected)
                except ValueError as error:
                    assert "not a readable nashgraph" in str(error)  # noqa: PT017
    return wrong


if __name__ == "__main__":
    print(f"loaded wrongly: {(failures := main(int(sys.argv[1])))}")
    sys.exit(bool(failures))
