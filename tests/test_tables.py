import nashgraph as ng
import numpy as np
import pandas as pd
import polars as pl
import pytest

VALUES = np.arange(24.0).reshape(4, 3, 2)
YEARS, STATES, CROPS = [2001, 2002, 2003, 2004], ["Iowa", "Ohio", "Utah"], ["corn", "hay"]
EXPECTED = ng.Panel(VALUES, YEARS, STATES, CROPS)


@pytest.fixture
def table():
    index = pd.MultiIndex.from_product([YEARS, STATES], names=["year", "state"])
    return pd.DataFrame(VALUES.reshape(12, 2), index, CROPS).reset_index()


def read(frame):
    return ng.Panel.from_frame(frame, observation="year", player="state", actions=CROPS)


@pytest.mark.parametrize(
    "keep",
    [
        lambda t: t,
        lambda t: t.sample(frac=1, random_state=0),
        lambda t: t.reindex([0, 99, *range(1, 12), 98]),
        lambda t: t.assign(note="text"),
        lambda t: t.astype({"year": "category", "state": "category", "corn": "category"}),
        lambda t: t.convert_dtypes().reindex(range(13)),
        lambda t: t.convert_dtypes(dtype_backend="pyarrow"),
        lambda t: t.astype(object),
        lambda t: t.set_index(["year", "state"]),
        lambda t: pl.DataFrame(t.to_dict("list")),
    ],
)
def test_tables_as_people_keep_them_give_the_same_panel(table, keep):
    assert read(keep(table)) == EXPECTED


def test_wide_tables_work_with_one_or_two_levels_of_columns(table):
    wide = table.pivot(index="year", columns="state").swaplevel(axis=1)
    assert ng.Panel.from_frame(wide) == EXPECTED
    corn = table.pivot(index="year", columns="state", values="corn")
    assert ng.Panel.from_frame(corn.reset_index(), "year") == ng.Panel(
        VALUES[..., 0], YEARS, STATES
    )
    assert ng.solve(corn, 1.0).game.players == tuple(STATES)
    with pytest.raises(ValueError, match="'year' looks like time"):
        ng.GameLearner().fit(corn.reset_index())


def test_a_game_reads_a_table_by_its_labels(table):
    corn = table.pivot(index="year", columns="state", values="corn")
    game = ng.solve(corn, 1.0).game
    np.testing.assert_array_equal(game.regret(corn[STATES[::-1]]), game.regret(corn.to_numpy()))


def test_a_series_is_read_by_its_labels(X):
    frame = pd.DataFrame(X[:, :, 0], columns=list("abcdefgh"))
    alphas = pd.Series(np.linspace(0.1, 0.8, 8), frame.columns)
    solution = ng.solve(frame, alphas[::-1])
    np.testing.assert_array_equal(solution.alpha, alphas)
    regret = solution.game.regret
    np.testing.assert_array_equal(regret(frame.iloc[0][::-1]), regret(X[0, :, 0]))
    with pytest.raises(ValueError, match="lack the game's players 'a'"):
        regret(frame.drop(columns="a"))


def test_without_the_time_filter_any_index_will_do(X):
    learner = ng.GameLearner(time_filter=False)
    frame = pd.DataFrame(X[:, :, 0], index=["case"] * 200)
    assert learner.fit(frame).game_ == learner.fit(X[:, :, 0]).game_


def test_a_polars_enum_orders_the_observations():
    months = pl.Series(["Feb", "Mar", "Jan"], dtype=pl.Enum(["Jan", "Feb", "Mar"]))
    panel = ng.Panel.from_frame(pl.DataFrame({"when": months, "a": [1, 2, 0]}), "when")
    assert panel.observations == ("Jan", "Feb", "Mar")


def test_results_and_weights_follow_the_rows_of_a_shuffled_table(X):
    frame = pd.DataFrame(X[:, :, 0]).sample(frac=1, random_state=0)
    weights = np.arange(200) % 3
    model = ng.GameLearner().fit(frame, sample_weight=weights[frame.index])
    assert model.game_ == ng.GameLearner().fit(X[:, :, 0], sample_weight=weights).game_
    frame.iloc[5] = np.nan
    named = frame.rename(index="case {}".format)
    np.testing.assert_array_equal(model.predict(named), model.predict(frame.to_numpy()))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda t: pd.concat([t, t[4:5]]), r"\(2002, 'Ohio'\) appears in more than one row"),
        (lambda t: t.assign(state=[*t.state[:-2], "ohio ", "Utah"]), "'Ohio' and 'ohio '"),
        (lambda t: t.assign(hay=["1", "1,234"] * 6), "'hay'.*row 1 holds '1,234'"),
        (lambda t: t.assign(year=np.repeat(["9/1/2020", "10/1/2020"], 6)), "no clear order"),
        (lambda t: t.assign(state=[None, *t.state[1:]]), "row 0 has values but no 'state'"),
        (lambda t: t.drop(columns="hay"), "no column 'hay'"),
    ],
)
def test_ambiguous_tables_name_the_cause(table, spoil, cause):
    with pytest.raises(ValueError, match=cause):
        read(spoil(table))


@pytest.mark.parametrize(
    ("times", "periods"),
    [
        ([2001, 2002, 2003, 2006], [0, 1, 2, 5]),
        (["8", "9", "10", "11"], None),
        ([202011, 202012, 202101, 202103], [0, 1, 2, 4]),
        (["2020-01-31", "2020-02-29", "2020-03-31", "2020-05-31"], [0, 1, 2, 4]),
        (pd.bdate_range("2021-01-07", periods=4), None),
        (pd.period_range("2020Q3", periods=4, freq="Q"), None),
        (pd.Categorical(list("wsxa"), list("wsxa"), ordered=True), None),
    ],
)
def test_observations_are_put_in_time_order_with_their_gaps(times, periods):
    frame = pd.DataFrame({"when": times, "a": [0, 1, 2, 3]}).iloc[::-1]
    panel = ng.Panel.from_frame(frame, "when")
    assert panel.values.ravel().tolist() == [0, 1, 2, 3]
    assert periods == (None if panel.periods is None else panel.periods.tolist())


def test_an_absent_row_is_a_gap(table):
    assert np.isnan(read(table.drop(index=4)).values[1, 1]).all()
