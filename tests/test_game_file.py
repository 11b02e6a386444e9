import datetime
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import fuzz_files
import nashgraph as ng
import numpy as np
import pandas as pd
import pytest

FIXTURE = Path(__file__).parent / "data" / "game-v1.npz"


def version_1_game():
    weights = np.zeros((6, 6))
    weights[0:2, 2:4], weights[4:6, 0:2] = [[1, 2], [3, 4]], [[0, -0.5], [0.25, 0]]
    players = ["São Paulo", 7, ("=x", datetime.date(2020, 2, 29))]
    offset = np.arange(6.0).reshape(3, 2)
    return ng.Game(weights, 2, offset, 9.5, players, ["$", 1.5], tolerance=0.25, unsolved=[7])


def test_a_version_1_file_opens_whole():
    assert ng.Game.load(FIXTURE) == version_1_game()


def test_labels_keep_their_types_and_the_path_its_name(tmp_path):
    labels = ["1", 1, 2.5, None, False, b"x", "nul\0", pd.Timestamp("2020-01-01 12:00"), ("a", 2)]
    ng.Game(np.zeros((9, 9)), 1, players=labels).save(tmp_path / "game")
    loaded = ng.Game.load(tmp_path / "game").players
    assert [(type(label), label) for label in loaded] == [(type(label), label) for label in labels]
    assert [path.name for path in tmp_path.iterdir()] == ["game"]


def test_a_learned_game_samples_the_same_after_saving(X, tmp_path):
    game = ng.GameLearner().fit(X).game_
    game.save(tmp_path / "game.npz")
    loaded = ng.Game.load(tmp_path / "game.npz")
    assert loaded.equilibria().dim == 6
    np.testing.assert_array_equal(loaded.sample(3, 0.1, 0), game.sample(3, 0.1, 0))


def test_a_failed_or_killed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "game.npz"
    version_1_game().save(path)
    with pytest.raises(TypeError, match="cannot save the label"):
        ng.Game([[0]], 1, players=[object()]).save(path)
    dying = "import os, sys, nashgraph as ng; os.fsync = lambda _: os._exit(9)\n"
    dying += "ng.Game([[0]], 1).save(sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", dying, path]).returncode == 9
    assert ng.Game.load(path) == version_1_game()


class Trap:
    def __reduce__(self):
        return pytest.fail, ("code from the file was run",)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"header": np.array(json.dumps({"format": "nashgraph.Game", "version": 2}), "S")},
            "upgrade",
        ),
        ({"header": np.array(Trap())}, "header has type object"),
        ({"indices": np.array([1, 3])}, "between 0 and 2"),
        ({"indptr": np.array([0, 2, 1, 2])}, "must rise"),
        ({"offset": np.zeros((4, 2))}, "do not agree"),
        ({"indices": np.array([0, 0])}, "diagonal"),
    ],
)
def test_a_tampered_file_is_refused(tmp_path, changes, cause):
    with np.load(FIXTURE, allow_pickle=False) as arrays:
        np.savez(tmp_path / "bad.npz", **dict(arrays) | changes)
    with pytest.raises(ValueError, match=cause):
        ng.Game.load(tmp_path / "bad.npz")


def test_truncated_and_foreign_files_are_refused(tmp_path):
    path, whole = tmp_path / "bad.npz", FIXTURE.read_bytes()
    for content in (b"", b"year,state\n", whole[:100], whole[:-30]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a readable nashgraph game"):
            ng.Game.load(path)
    with zipfile.ZipFile(path, "w") as archive, archive.open("header.npy", "w") as member:
        header = {"descr": "|S2000000000", "fortran_order": False, "shape": ()}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(ValueError, match="more than the file holds"):
        ng.Game.load(path)


def test_no_flipped_bit_loads_as_another_game(tmp_path):
    game, path = ng.random_game(400, 1, 3, random_state=0), tmp_path / "game.npz"
    game.save(path)
    whole = path.read_bytes()
    starts = [at for at in range(len(whole)) if whole.startswith(b"\x93NUMPY", at)]
    for at in {start + step for start in starts for step in (8, 9, 60, 61, 62, 130)}:
        for bit in range(8):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :])
            with pytest.raises(ValueError, match="not a readable nashgraph game"):
                ng.Game.load(path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs pipes and owners")
def test_a_special_file_is_never_replaced_and_a_file_keeps_its_owner(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(ValueError, match="a pipe or a device"):
        version_1_game().save(pipe)
    assert pipe.is_fifo()
    (path := tmp_path / "game").touch(0o640)
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    version_1_game().save(path)
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (*owner, 0o640)


def test_random_damage_never_loads_as_something_else():
    assert fuzz_files.main(150) == []
