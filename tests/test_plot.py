import io

import matplotlib.pyplot as plt
import nashgraph as ng
import numpy as np
import pytest
from sklearn.utils import estimator_html_repr

LABELS = ["$a$", r"$\oops{$", "_hidden", "é<b>", "=1+1", "f", "g", "h"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def drawn_text(ax):
    out = io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(out, format="svg")
    return out.getvalue().replace("&lt;", "<").replace("&gt;", ">")


def test_labels_stay_text(X):
    panel = ng.Panel(X, players=LABELS)
    model = ng.GameLearner(n_resamples=3, known_edges=[("é<b>", "f")]).fit(panel)
    path = ng.solve_path(panel, 5, min_ratio=1e-3)
    plots = [
        ng.plot.network(model),
        ng.plot.adjacency(model),
        ng.plot.stability(model, max_edges=99),
    ]
    for ax in (*plots, ng.plot.path(path, "$a$")):
        text = drawn_text(ax)
        assert [label for label in LABELS[:5] if label not in text] == []
    assert "é<b>" not in estimator_html_repr(model)


def test_the_heat_map_has_targets_down_and_sources_across():
    image = ng.plot.adjacency(ng.Game([[0, 0], [3, 0]], 1)).images[0].get_array()
    assert image.filled(0).tolist() == [[0, 0], [3, 0]]


@pytest.mark.parametrize("n", [1, 5, 100])
def test_a_game_without_edges_can_be_drawn(n):
    game = ng.Game(np.zeros((n, n)), 1)
    assert "0 edges" in drawn_text(ng.plot.network(game))
    assert "source" in drawn_text(ng.plot.adjacency(game))


def test_a_large_network_says_what_it_left_out():
    ax = ng.plot.network(ng.random_game(500, 1, 3, random_state=0), max_edges=200)
    assert "strongest 200 of 1,500" in ax.get_title()


@pytest.fixture(scope="module")
def learned():
    """A collider, whose directions show, beside a lone pair, whose direction does not."""
    weights = np.zeros((8, 8))
    weights[2, 0], weights[2, 1], weights[4, 3] = 0.6, -0.6, 0.5
    panel = ng.Panel(ng.Game(weights, 1).sample(2000, shocks=1, random_state=0), players=LABELS)
    return ng.GameLearner().fit(panel), panel


def test_only_determined_edges_have_arrows_and_players_stand_where_they_are_put(learned):
    places = np.random.default_rng(0).random((8, 2))
    ax = ng.plot.network(learned[0], pos=dict(zip(LABELS, places, strict=True)))
    shafts, heads, dots, _ = ax.collections
    assert (len(shafts.get_segments()), len(heads.get_paths())) == (4, 2)
    np.testing.assert_array_equal(dots.get_offsets(), places)
    for head in heads.get_paths():
        assert np.linalg.norm(head.vertices[0] - places[2]) < 0.03


def test_a_focus_shows_one_players_surroundings_coloured_by_group(learned):
    text = drawn_text(ng.plot.network(learned[0], focus="$a$", steps=1, groups=["_$x$"] * 8))
    assert [label for label in (*LABELS[:5], "_$x$") if label in text] == ["$a$", "_hidden", "_$x$"]


def test_names_do_not_overlap():
    game = ng.random_game(50, 1, 2, random_state=0, spectral_radius=0.5)
    ax = ng.plot.network(game.replace(players=[f"Firm number {i}" for i in range(50)]))
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) == 50
    assert sum(box.count_overlaps(boxes) for box in boxes) == 50


def test_the_heat_map_shows_signs_and_brings_clusters_together():
    weights = np.kron(np.ones((3, 3)) - np.eye(3), np.diag([1, -1]))  # Evens with evens.
    image = ng.plot.adjacency(ng.Game(weights, 1)).images[0].get_array().filled(0)
    np.testing.assert_array_equal(image, np.kron(np.diag([1, -1]), np.ones((3, 3)) - np.eye(3)))


def test_effects_and_spillovers_are_drawn_with_their_intervals(learned):
    model = learned[0]
    edges = model.edges().head(3)  # The fourth is the third, the other way.
    bars = np.array(ng.plot.effects(model).collections[0].get_segments())[:, :, 0]
    np.testing.assert_allclose(
        bars, edges[["effect"]].values + edges[["std_error"]].values * [-1.96, 1.96]
    )
    ax = ng.plot.spillover(model, {"$a$": 1})
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$a$", "_hidden"]
    expected = model.spillover({"$a$": 1}).loc["_hidden", ["low", "high"]]
    np.testing.assert_allclose(ax.collections[0].get_segments()[1][:, 0], expected, rtol=1e-4)


def test_the_player_farthest_off_comes_first_among_residuals(learned):
    model, panel = learned
    table = panel.to_frame()
    table.iloc[700, 6] -= 30
    ax = ng.plot.residuals(model.residuals(table))
    assert ax.get_yticklabels()[0].get_text() == "g"
    assert ax.images[0].get_array()[0].argmin() == 700 // 7
    assert r"$\oops{$" in drawn_text(ax)


def test_a_forecast_is_drawn_after_its_history_with_its_interval(learned):
    model, panel = learned
    ahead = model.forecast(5, level=0.8)
    ax = ng.plot.forecast(ahead, history=panel, players=["$a$"])
    place = panel.players.index("$a$")
    coming, before = (line.get_xydata() for line in ax.lines)
    np.testing.assert_allclose(before[:, 1], panel.values[-20:, place, 0])
    np.testing.assert_allclose(
        coming[1:], np.column_stack([range(20, 25), ahead.mean.values[:, place]])
    )
    band = ax.collections[0].get_paths()[0].vertices
    assert set(ahead.high.values[:, place, 0]) <= set(band[:, 1])
    assert (ax.texts[0].get_text(), "80%" in ax.get_title()) == ("$a$", True)


def test_the_largest_responses_are_drawn_through_time(learned):
    model = learned[0]
    ax = ng.plot.impulse_response(model, {"$a$": 1}, steps=4, max_players=2)
    effects = model.impulse_response({"$a$": 1}, 4)["effect"].unstack()
    largest = effects.abs().max().nlargest(2).index
    assert {text.get_text() for text in ax.texts} == set(largest)
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines[1:]], effects[largest].T)
