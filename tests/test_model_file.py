import json
import re
from pathlib import Path

import nashgraph as ng
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import saved_models
from nashgraph._model.file import MODEL
from sklearn.model_selection import KFold

DATA = Path(__file__).parent / "data"


def untidy():
    """Return a table with most troubles at once, and each player's own costs."""
    rng = np.random.default_rng(0)
    x = ng.random_game(8, 1, 2, random_state=0, spectral_radius=0.6).sample(
        200, shocks=1, random_state=0
    )[:, :, 0]
    costs = rng.standard_normal((200, 8))
    x += costs + 2 * rng.standard_normal((12, 8))[np.arange(200) % 12]
    x[1:, 0] += 0.8 * x[:-1, 1]
    x = np.exp(0.01 * (x + 0.3).cumsum(axis=0) + 5)
    names, months = [f"shop {c}" for c in "abcdefgh"], pd.date_range("2000", periods=200, freq="MS")
    table = pd.DataFrame(x, months, names).assign(everyone=x.sum(axis=1))
    table.iloc[[20, 50, 90], 2] = -999
    return table, pd.DataFrame(costs.cumsum(axis=0), months, names).assign(everyone=0.0)


def outputs(model):
    table, costs = untidy()
    new = {"history": table[:180], "controls": costs}
    return {
        "weights": model.game_.weights.toarray(),
        "errors": model.edges()["std_error"].to_numpy(),
        "predictions": model.predict(table[180:], **new).to_numpy(),
        "residuals": model.residuals(table[180:], **new).to_numpy(),
        "scores": model.pair_scores(),
        "spillover": model.spillover({"shop a": 0.1})["effect"].to_numpy(),
    }


def fitted():
    table, costs = untidy()
    learner = ng.GameLearner(rescale="log", lags=1, common_shocks=1, n_resamples=3)
    return learner.set_params(known_edges=nx.Graph([("shop a", "shop h")])).fit(
        table[:180], controls=costs
    )


def test_a_loaded_model_gives_the_same_answers(tmp_path):
    model = fitted()
    model.save(tmp_path / "model")
    loaded = ng.GameLearner.load(tmp_path / "model")
    np.testing.assert_equal(outputs(loaded), outputs(model))
    pd.testing.assert_frame_equal(loaded.edges(), model.edges())
    assert (loaded.summary(), loaded.preparation_) == (model.summary(), model.preparation_)
    table, costs = untidy()
    np.testing.assert_array_equal(*(m.sample(50, 0, controls=costs[:50]) for m in (loaded, model)))
    assert loaded.fit(table[:180], controls=costs).game_ == model.game_


@pytest.mark.filterwarnings("ignore:the long run is not determined")
def test_an_untidy_version_1_model_opens_whole():
    model = ng.GameLearner.load(DATA / "model-v1.npz")
    assert (model.rescale, model.lags_, model.n_samples_) == ("log", 1, 180)
    found = outputs(model)
    with np.load(DATA / "model-v1-outputs.npz") as expected:
        for name in set(found) - {"residuals"}:
            np.testing.assert_allclose(found[name], expected[name], rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("name", saved_models.CASES)
@pytest.mark.parametrize("version", [1, 2])
def test_saved_models_give_what_their_release_gave(version, name, tmp_path):
    model = ng.GameLearner.load(DATA / f"models-v{version}" / f"{name}.npz")
    found = saved_models.answers(name, model)
    with np.load(DATA / f"models-v{version}" / f"{name}-answers.npz") as expected:
        for part in ("weights", "offset"):
            np.testing.assert_array_equal(found[part], expected[part])
        held = (model.edges().columns != "probability") | (version > 1)
        np.testing.assert_array_equal(found["edges"][:, held], expected["edges"])
        for part in ("predictions", "scores"):
            np.testing.assert_allclose(found[part], expected[part], rtol=1e-5, atol=1e-5)
        # Version 1 did not hold the residuals' scale, which is worked out from its rows.
        slack = 0.25 if version == 1 else 1e-6
        np.testing.assert_allclose(found["residuals"], expected["residuals"], slack, 1e-6)
    model.save(tmp_path / "again")
    np.testing.assert_equal(
        saved_models.answers(name, ng.GameLearner.load(tmp_path / "again")), found
    )


def test_a_version_1_model_forecasts_from_a_history_and_says_what_it_lacks():
    model, (_, table, _) = (
        ng.GameLearner.load(DATA / "models-v1" / "seasons.npz"),
        saved_models.seasons(),
    )
    ahead = model.forecast(24, history=table[:240])
    assert ((ahead.low < table[240:]) & (table[240:] < ahead.high)).to_numpy().mean() > 0.8
    with pytest.raises(ValueError, match="history="):
        model.forecast(1)
    with pytest.raises(ValueError, match="fit it again"):
        ng.GameLearner.load(DATA / "models-v1" / "unlike_memories.npz").impulse_response({0: 1})


def test_a_splitter_is_left_out_and_the_rest_is_kept(X, tmp_path):
    model = ng.GameLearner("cv", cv=KFold(2), rescale="rank", skip=["codes"]).fit(X)
    model.save(tmp_path / "model")
    loaded = ng.GameLearner.load(tmp_path / "model")
    assert (loaded.cv, loaded.skip, loaded.game_) == (5, ("codes",), model.game_)
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))


def test_the_documented_entries_are_those_that_are_saved():
    page = (Path(__file__).parents[1] / "docs" / "file-format.md").read_text("utf-8")
    documented = set()
    for section in (
        page.split("## Models, version 2")[1].split("## Models, version 1")[0].split("### ")[1:]
    ):
        prefixes = re.findall(r"`([\w.]+)\.`", section.split("|")[0]) or [None]
        cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
        names = re.findall(r"`([\w.]+)`", cells)
        documented |= {
            f"{prefix}.{name}" if prefix else name for prefix in prefixes for name in names
        }
    assert documented == {name for name, _ in MODEL.entries()}


def test_the_header_is_strict_json(tmp_path):
    fitted().save(tmp_path / "model")
    with np.load(tmp_path / "model") as arrays:
        assert json.loads(arrays["header"].item(), parse_constant=pytest.fail)["version"] == 2


def test_games_and_models_are_not_taken_for_each_other():
    with pytest.raises(ValueError, match=r"format is 'nashgraph\.Game'"):
        ng.GameLearner.load(DATA / "game-v1.npz")
    with pytest.raises(ValueError, match=r"format is 'nashgraph\.Model'"):
        ng.Game.load(DATA / "model-v1.npz")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 3', "upgrade"),
        ('"shrunk"', '"other"', "other"),
        ('"columns": {"array": "1"}', '"columns": {"array": "0"}', "do not agree"),
    ],
)
def test_a_tampered_version_1_model_is_refused(tmp_path, old, new, cause):
    with np.load(DATA / "model-v1.npz") as arrays:
        header = arrays["header"].item().decode().replace(old, new, 1)
        np.savez(tmp_path / "bad.npz", **dict(arrays) | {"header": np.array(header, "S")})
    with pytest.raises(ValueError, match=cause):
        ng.GameLearner.load(tmp_path / "bad.npz")


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("scatter.error", lambda array: array[1:], "do not agree"),
        ("system.links.sources", lambda array: array + 8, "source"),
        ("system.links.targets", lambda array: array - 8, "must lie between"),
        ("game.indices", lambda array: array + 8, "must lie between"),
        ("system.memory.weights", lambda array: array.astype(object), "has type"),
    ],
)
def test_a_tampered_model_is_refused(tmp_path, name, change, cause):
    with np.load(DATA / "models-v2" / "seasons.npz") as arrays:
        np.savez(tmp_path / "bad.npz", **dict(arrays) | {name: change(arrays[name])})
    with pytest.raises(ValueError, match=cause):
        ng.GameLearner.load(tmp_path / "bad.npz")
