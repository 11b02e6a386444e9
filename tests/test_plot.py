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
