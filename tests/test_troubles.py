"""Real tables: what would fake edges is found, named, and can be turned off."""

import nashgraph as ng
import numpy as np
import pandas as pd
import pytest
from nashgraph.metrics import edge_scores
from scipy.signal import lfilter
from troubles import MONTHS, TROUBLES, Maker, score

GAME = ng.random_game(40, 1, 3, random_state=0)


def fit(x, **parameters):
    return ng.GameLearner(**parameters).fit(x)


def maker(seed=0):
    return Maker(np.random.default_rng(seed), 30, 1)


def false_pairs(model):
    return len({frozenset(e) for e in model.to_networkx().edges if e[0] // 2 != e[1] // 2})


@pytest.mark.filterwarnings("ignore:players .* constant")
@pytest.mark.parametrize("name", TROUBLES)
def test_no_trouble_invents_edges_or_hides_true_ones(name):
    false, recall, measured = np.mean([score(name, 30, 1, seed) for seed in range(3)], axis=0)
    assert (false < 0.07, recall > 0.9, measured) == (True, True, 0)


@pytest.mark.parametrize(
    ("name", "words", "off"),
    [
        ("seasons", "a season that follows the time of year", {"season": None}),
        ("seasons_without_dates", "a season of 12 periods", {"season": None}),
        ("three_common_shocks", "3 common shocks", {"common_shocks": 0}),
        ("missing_value_code", "took -999 for a missing value", {"skip": ["codes"]}),
        ("filled_forward", "300 rows that repeat", {"skip": ["repeats"]}),
        ("interpolated", "interpolated, in the players 0, 1, 2, 3", {"skip": ["repeats"]}),
        ("wild_dates", "3 wild observations", {"skip": ["weights"]}),
        ("dates_as_numbers", "a steady drift", {"skip": ["trends"]}),
        ("every_other_row_blank", "time filter", {"skip": ["filter"]}),
    ],
)
def test_each_step_is_named_and_can_be_turned_off(name, words, off):
    arguments = TROUBLES[name](maker())
    assert words in " ".join(ng.GameLearner().fit(**arguments).summary().split())
    assert words not in " ".join(ng.GameLearner(**off).fit(**arguments).summary().split())


def test_a_usual_code_is_found_within_the_range_of_its_series_but_not_by_chance():
    rng = np.random.default_rng(0)
    x = np.round(1500 * rng.standard_normal((2000, 40)))
    assert (x == -999).sum() > 10
    assert "missing value" not in fit(x).summary()
    blank = rng.random(x.shape) < 0.02
    coded, blanked = fit(np.where(blank, -999, x)), fit(np.where(blank | (x == -999), np.nan, x))
    assert "took -999 for a missing value" in coded.summary()
    np.testing.assert_allclose(coded.noise_scale_, blanked.noise_scale_)


@pytest.mark.parametrize(("length", "k"), [(8, 4), (12, 8), (16, 8)])
def test_too_few_rows_for_two_players_actions_make_no_edge(length, k):
    x = np.random.default_rng(0).standard_normal((length, 12, k))
    assert fit(x).game_.block_norms.nnz == 0


def test_wild_dates_are_named():
    table = pd.DataFrame(maker().pairs()[:, :, 0], MONTHS)
    table.loc["2008-10-01"] *= 12
    assert "2008-10-01" in fit(table).summary()


def test_removing_a_shock_that_is_not_there_invents_nothing():
    model = fit(np.random.default_rng(0).standard_normal((400, 20)), common_shocks=1)
    assert (model.game_.n_edges, model.noise_) == (0, None)


def test_rows_that_sum_to_a_constant_are_refused_unless_the_sum_is_a_relation():
    x = np.random.default_rng(0).uniform(1, 2, (400, 8))
    for closed in (x - x.mean(axis=1, keepdims=True), x / x.sum(axis=1, keepdims=True)):
        with pytest.raises(ValueError, match=r"sum to a constant.*noise_model='measurement'"):
            fit(closed)
        assert fit(closed, noise_model="measurement").game_.equilibria().dim == 7


@pytest.mark.parametrize("count", [50, 10_000])
def test_totals_follow_their_parts_and_leave_the_parts_graph_alone(count):
    x = GAME.sample(count, 0.1, 0)[:, :, 0]
    table = pd.DataFrame(x, columns=[f"p{i}" for i in range(40)])
    table["All"] = x.sum(axis=1)
    if count > 50:
        table["North"], table["South"] = x[:, :15].sum(axis=1), x[:, 15:].sum(axis=1)
    model = fit(table)
    weights = model.game_.weights.toarray()
    np.testing.assert_allclose(weights[:40, :40], fit(x).game_.weights.toarray(), atol=1e-8)
    assert not weights[:, 40:].any()
    np.testing.assert_allclose(model.predict(table).iloc[:, 40:], table.iloc[:, 40:], atol=1e-8)
    assert "'All' is a total" in model.summary()


@pytest.mark.parametrize(
    "blank",
    [
        np.random.default_rng(0).random((10_000, 40)) < 0.03,
        np.outer(np.arange(10_000) < 5000, np.arange(40) == 0),
    ],
)
def test_gaps_in_a_long_panel_do_not_spoil_the_graph(blank):
    x = np.where(blank, np.nan, GAME.sample(10_000, 0.1, 0)[:, :, 0])
    assert edge_scores(GAME, fit(x)).f1 > 0.97


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: np.cumsum(rng.standard_normal((300, 30)) + 0.5, axis=0),
        lambda rng: np.cumsum(rng.standard_normal((300, 30)) + 2, axis=0),
        lambda rng: rng.poisson(0.02, (300, 30)),
        lambda rng: 0.3 + 1e-16 * np.outer(rng.integers(3, size=300), rng.integers(1, 3, 30)),
    ],
)
@pytest.mark.filterwarnings("ignore:players .* constant")
def test_ranks_invent_no_edges(draw):
    assert (
        np.mean(
            [fit(draw(np.random.default_rng(s)), rescale="rank").game_.n_edges for s in range(4)]
        )
        <= 2
    )


@pytest.mark.filterwarnings("ignore:players .* constant")
@pytest.mark.parametrize("seed", range(5))
def test_chance_coincidences_in_discrete_data_are_no_relations(seed):
    rng = np.random.default_rng(seed)
    sparse = np.repeat(rng.random((300, 20)) < 0.01, 2, axis=1)
    for x in (rng.integers(2, size=(10, 40)), sparse):
        model = fit(x)
        assert model.noise_ is None
        assert model.game_.equilibria().dim == 0


def test_series_that_grow_fast_over_a_short_panel_give_few_edges():
    def growing(seed):
        noise = lfilter(
            [1], [1, -0.8], np.random.default_rng(seed).standard_normal((30, 40)), axis=0
        )
        return 1.05 ** np.arange(30)[:, None] * np.exp(0.02 * noise)

    assert np.mean([fit(growing(seed)).game_.n_edges for seed in range(5)]) <= 4


def test_controls_come_as_tables_with_categories_and_are_matched_by_label():
    m = maker()
    weather = m.rng.choice(["wet", "dry", "snow"], 300)
    controls = pd.DataFrame({"weather": weather, "oil": m.rng.standard_normal(300)}, MONTHS)
    push = np.column_stack([weather == "wet", weather == "dry", controls["oil"]])
    table = pd.DataFrame(m.pairs()[:, :, 0] + 2 * push[:, np.arange(30) % 3], MONTHS)
    learner = ng.GameLearner(common_shocks=0)
    assert false_pairs(learner.fit(table)) > 15
    assert false_pairs(learner.fit(table, controls=controls.sample(frac=1, random_state=0))) <= 1
    with pytest.raises(ValueError, match="no row for the observations"):
        learner.fit(table, controls=controls.iloc[1:])


def test_a_players_own_control_reaches_its_followers_without_linking_them():
    rng = np.random.default_rng(0)
    costs, x = rng.standard_normal((2, 3000, 20))
    x += 2 * costs
    x[:, 1:4] += 0.5 * x[:, :1]
    names = list("abcdefghijklmnopqrst")
    for controls in (costs[:, :, None], pd.DataFrame(costs, columns=names)[names[::-1]]):
        model = ng.GameLearner().fit(pd.DataFrame(x, columns=names), controls=controls)
        assert edge_scores([("a", p) for p in "bcd"], model, directed=False).exact


def test_stacked_markets_may_share_their_dates_and_come_in_any_order():
    m = maker()
    x = np.concatenate([m.pairs(100, 1.0) + 30 * m.normal(1) for _ in range(3)])[:, :, 0]
    table, market = pd.DataFrame(x, np.tile(MONTHS[:100], 3)), np.repeat(list("abc"), 100)
    order = np.argsort(table.index, kind="stable")
    model = ng.GameLearner().fit(table.iloc[order], groups=market[order])
    assert false_pairs(model) <= 1
    np.testing.assert_allclose(
        model.game_.weights.toarray(),
        ng.GameLearner().fit(x, groups=market).game_.weights.toarray(),
    )
