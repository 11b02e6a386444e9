import datetime
import io
import tracemalloc

import nashgraph as ng
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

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


DAYS = pd.bdate_range("2021-01-04", periods=300)
EVENINGS = (DAYS + pd.Timedelta(hours=19, minutes=30)).tz_localize("America/New_York")
MONTHS = pd.date_range("1950-01", periods=300, freq="MS")
WEEKS = pd.date_range("2018-01-01", periods=300, freq="7D")
SPELLINGS = {
    "20200131": DAYS.strftime("%Y%m%d").astype(int),
    "'20200131'": DAYS.strftime("%Y%m%d"),
    "2020/01/31": DAYS.strftime("%Y/%m/%d"),
    "2020031": DAYS.strftime("%Y%j").astype(int),
    "2020013116": DAYS.strftime("%Y%m%d16").astype(int),
    "a spreadsheet's day number": (DAYS - pd.Timestamp("1899-12-30")).days,
    "202001.0": MONTHS.strftime("%Y%m").astype(float),
    "2020.01": MONTHS.strftime("%Y.%m").astype(float),
    "202053": WEEKS.strftime("%G%V").astype(int),
    "20131": [10 * (1900 + q // 4) + q % 4 + 1 for q in range(300)],
    "1998 Q1": [f"{1900 + q // 4} Q{q % 4 + 1}" for q in range(300)],
    "Q1 1998": [f"Q{q % 4 + 1} {1900 + q // 4}" for q in range(300)],
    "1940-41": [f"{year}-{(year + 1) % 100:02}" for year in range(1720, 2020)],
    "16:00": DAYS + pd.Timedelta(hours=16),
    "periods": DAYS.to_period("D"),
    "zoned": EVENINGS,
    "zoned text": EVENINGS.astype(str),
    "mixed offsets": [datetime.datetime.fromisoformat(text) for text in EVENINGS.astype(str)],
    "Sunday to Thursday": DAYS - pd.Timedelta(days=1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_time_has_only_its_true_gaps(spelling):
    frame = pd.DataFrame({"a": np.arange(300.0)}, SPELLINGS[spelling]).iloc[
        np.r_[299:150:-1, 0:150]
    ]
    panel = ng.Panel.from_frame(frame)
    assert (
        panel.periods.tolist() == panel.values.ravel().tolist() == [*range(150), *range(151, 300)]
    )


def test_polars_keeps_the_local_day_of_a_zoned_time():
    mornings = pl.Series(DAYS.to_numpy()).dt.replace_time_zone("Asia/Tokyo")
    panel = ng.Panel.from_frame(pl.DataFrame({"when": mornings, "a": np.arange(300)}), "when")
    assert panel.periods is None
    assert [moment.date() for moment in panel.observations] == list(DAYS.date)


def test_empty_rows_at_the_end_of_a_file_are_ignored(X):
    frame = pd.DataFrame(X[:, :, 0].cumsum(axis=0), MONTHS[:200].strftime("%Y%m"), list("abcdefgh"))
    clean, padded = (
        pd.read_csv(io.StringIO(frame.to_csv() + ",,,,,,,,\n" * n), index_col=0) for n in (0, 3)
    )
    cost = pd.Series(np.cos(np.arange(203.0) ** 2), padded.index)
    model = ng.GameLearner().fit(padded, sample_weight=np.ones(203), controls=cost)
    assert model.game_ == ng.GameLearner().fit(clean, controls=cost.to_numpy()[:200]).game_
    assert model.residuals(padded, controls=cost).isna().sum().tolist() == [4] * 8


@pytest.mark.parametrize("call", [ng.GameLearner().fit, ng.alpha_max])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("when,a,b\n2020-01,1,2\n2020-02,3,1\n2020-03,1,1\nTotal,5,4\n", "'Total'.*total"),
        ("when,a,b\n2001,1,2\n2002,3,1\n2003,1,1\nTotal,5,4\n", "'Total'.*total"),
        ("when,Iowa, Ohio\n1,1,2\n2,3,1\n", "' Ohio', with a space"),
        ("when;a;b\n1;1;2\n2;3;1\n", "sep=';'"),
        ("when;a;b\n1;1,5;2\n2;3,5;1\n", "sep=';'"),
    ],
)
@pytest.mark.parametrize("index", [0, None])
def test_a_misread_file_names_the_cause(call, text, cause, index):
    with pytest.raises(ValueError, match=cause):
        call(pd.read_csv(io.StringIO(text), index_col=index))


def test_an_xarray_is_read_by_the_names_of_its_axes(X):
    names = list("abcdefgh")
    array = xr.DataArray(X.T, {"crop": CROPS, "player": names, "year": range(1800, 2000)})
    expected = ng.Panel(X, None, names, CROPS)
    assert ng.GameLearner().fit(array).game_ == ng.GameLearner().fit(expected).game_
    assert ng.solve(array.sel(crop="hay").rename(player="farm"), 0.1).game.players == tuple(names)
    with pytest.raises(ValueError, match="cannot tell which of the dimensions"):
        ng.solve(array.rename(player="farm"), 0.1)


def test_a_long_index_takes_no_object_per_row():
    frame = pd.DataFrame(np.ones((10**6, 2)), pd.date_range("2000", periods=10**6, freq="s"))
    tracemalloc.start()
    panel = ng.Panel.from_frame(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * frame.memory_usage().sum()
    assert panel.observations[-1] == frame.index[-1]
