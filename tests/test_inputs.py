import nashgraph as ng
import numpy as np
import pytest
from references import dense

GAME = ng.random_game(8, 2, 3, budget=50, random_state=0)
ENTRY_POINTS = {
    "solve": lambda x: dense(ng.solve(x, 1.0)),
    "tiled": lambda x: dense(ng.solve(x, 1.0, strategy="tiled")),
    "path": lambda x: dense(ng.solve_path(x, 3)[-1]),
    "alpha_max": ng.alpha_max,
    "fit": lambda x: dense(ng.GameLearner().fit(x).game_),
    "regret": GAME.regret,
    "best_response": GAME.best_response,
    "project": GAME.equilibria().project,
}
entry_points = pytest.mark.parametrize("call", ENTRY_POINTS.values(), ids=ENTRY_POINTS)


@entry_points
def test_every_layout_and_type_gives_the_same_result(X, call, tmp_path):
    x = np.round(5 * X)
    np.save(tmp_path / "x.npy", x)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)
    forms = [
        np.asfortranarray(x),
        np.repeat(x, 2, axis=1)[:, ::2],
        x[::-1, ::-1].copy()[::-1, ::-1],
        np.load(tmp_path / "x.npy", mmap_mode="r"),
        unaligned,
        np.ma.array(x),
        x.tolist(),
        *(x.astype(kind) for kind in (">f8", "f4", "f2", "i8", "i4", "i2", "i1", object)),
    ]
    expected = call(x)
    for form in forms:
        np.testing.assert_array_equal(call(form), expected)
        np.testing.assert_array_equal(form, np.round(5 * X))
    assert x.flags.writeable


@entry_points
def test_offsets_into_x_may_pass_two_to_the_31(X, call):
    x = np.round(20 * X + 128).astype(np.uint8)
    spread = np.zeros((len(x), 2**23 + 2**22), dtype=np.uint8)[:, :16].reshape(x.shape)
    spread[...] = x  # Only the pages that this touches take memory.
    np.testing.assert_array_equal(call(spread), call(x))


def test_two_axes_mean_one_action(X):
    assert ng.solve(X[:, :, 0], 0.1) == ng.solve(X[:, :, :1], 0.1)


@entry_points
def test_infinity_is_located(X, call):
    X[17, 3, 1] = -np.inf
    with pytest.raises(ValueError, match="infinity at sample 17, player 3, action 1"):
        call(X)


@pytest.mark.parametrize("name", [name for name in ENTRY_POINTS if name != "fit"])
def test_nan_and_masked_cells_are_located(X, name):
    mask = np.zeros(X.shape, dtype=bool)
    mask[17, 3, 1] = True
    with pytest.raises(ValueError, match=r"NaN.* at sample 17, player 3, action 1"):
        ENTRY_POINTS[name](np.where(mask, np.nan, X))
    with pytest.raises(ValueError, match=r"masked.* at sample 17, player 3, action 1"):
        ENTRY_POINTS[name](np.ma.array(X, mask=mask))


@entry_points
def test_what_is_not_an_array_of_real_actions_is_refused(X, call):
    for wrong, cause in ((X + 0j, "complex"), (X.astype(str), "text")):
        with pytest.raises(TypeError, match=cause):
            call(wrong)
    for wrong in (X[:0], X[:, :0], X[..., None]):
        with pytest.raises(ValueError, match="shape"):
            call(wrong)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"alpha": -1}, "at least 0"),
        ({"alpha": np.nan}, "finite"),
        ({"alpha": 0}, "positive for player"),
        ({"alpha": [1, 2]}, "one per player"),
        ({"tol": 0}, "tol"),
        ({"max_iter": 0}, "max_iter"),
        ({"n_threads": 0}, "n_threads"),
        ({"max_memory": -1}, "max_memory"),
        ({"strategy": "fast"}, "'tiled'"),
        ({"targets": [8]}, "unknown player 8"),
        ({"targets": []}, "empty"),
        ({"sample_weight": np.zeros(200)}, "not all 0"),
        ({"sample_weight": [1]}, r"shape \(200,\)"),
        ({"candidates": [(1, 1)]}, "to itself"),
        ({"candidates": [(0, 1, 2)]}, "pairs"),
        ({"penalty_factors": [(0, 1, -1)]}, "at least 0"),
        ({"penalty_factors": [(0, 1, 1), (0, 1, 2)]}, "two factors"),
        ({"warm_start": ng.Game([[0]], 1)}, "warm_start has"),
    ],
)
def test_bad_arguments_are_named(X, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ng.solve(X, **{"alpha": 0.1} | arguments)


@pytest.mark.parametrize("scale", [1e-100, 1e100, 1e200])
def test_a_scale_past_the_limit_is_refused(X, scale):
    with pytest.raises(ValueError, match="supported scale"):
        ng.solve(X * scale, 1.0)


def test_requests_past_a_limit_give_their_size(X):
    with pytest.raises(ValueError, match="GB"):
        GAME.sample(10**12)
    with pytest.raises(ValueError, match="GB"):
        ng.random_game(10**9, 3, 3)
    with pytest.raises(ValueError, match="GB"):
        ng.solve_path(X, 10**10)
    wide = np.broadcast_to(X[:2, :1, :1], (2, 10**5, 1))
    with pytest.raises(MemoryError, match=r"at least \d+ bytes"):
        ng.solve(wide, 1.0, strategy="dense", n_threads=2)


def test_results_count_against_max_memory():
    x = np.random.default_rng(0).standard_normal((200, 40, 8))
    with pytest.raises(MemoryError, match="max_memory is 100000"):
        ng.solve_path(x, 100, max_memory=100_000, n_threads=2)
