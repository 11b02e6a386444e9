"""Each step of the preparation, alone and in a list."""

import nashgraph as ng
import numpy as np
import pytest
from nashgraph._prepare.regression import Regression
from nashgraph._prepare.series import Series
from nashgraph._prepare.standardise import Standardise
from nashgraph._prepare.terms import Line
from nashgraph._prepare.time_filter import TimeFilter
from scipy.signal import lfilter

NOISE = np.random.default_rng(0).standard_normal((2000, 12))


def series_of(x, **labels):
    return Series.of(ng.Panel(x, **labels))


def test_an_exact_zero_is_no_gap():
    series = series_of([[0.0, np.nan], [1, 2]])
    assert series.seen.tolist() == [[True, True], [False, True]]


def test_the_regression_removes_each_series_line_through_its_observed_cells():
    x = NOISE + 0.01 * np.arange(2000)[:, None]
    x[:700, 0] = np.nan
    series = series_of(x)
    Regression.fit(series, [Line(2000.0)]).apply(series)
    time = np.arange(700, 2000)
    expected = x[700:, 0] - np.polyval(np.polyfit(time, x[700:, 0], 1), time)
    np.testing.assert_allclose(series.values[0, 700:], expected, atol=1e-8)


def test_the_filter_recovers_the_shocks_and_blanks_cells_after_a_gap():
    series = series_of(lfilter([1], [1, -0.7], NOISE, axis=0), periods=np.r_[0:900, 905:2005])
    TimeFilter.fit(series, False).apply(series)
    assert np.flatnonzero(~series.seen[0]).tolist() == [0, 900]
    np.testing.assert_allclose(series.values.T[1:900], NOISE[1:900], atol=0.1)


def test_standardising_uses_observed_cells_and_takes_round_off_for_a_constant():
    series = series_of([[1, 0.1 + 0.2], [np.nan, 0.3], [5, 0.3]])
    Standardise.fit(series, np.array([5, 0.3])).apply(series)
    assert series.values.tolist() == [[-1, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    "options", [{}, {"rescale": "log"}, {"rescale": "rank"}, {"common_shocks": 1}]
)
def test_the_steps_apply_to_new_rows_and_are_undone(options):
    x = 500 + lfilter([1], [1, -0.7], NOISE, axis=0)
    preparation = ng.GameLearner(**options).fit(x[:1900]).preparation_
    new = ng.Panel(np.clip(x[1900:], x[:1900].min(axis=0), x[:1900].max(axis=0)))
    prepared = preparation.apply(new)
    assert prepared[1:].std() == pytest.approx(1, abs=0.1)
    np.testing.assert_allclose(preparation.undo(prepared, new)[1:], new.values[1:], rtol=1e-3)


def test_seasons_groups_and_controls_extend_to_new_rows():
    rng = np.random.default_rng(0)
    time, group = np.tile(np.arange(1000), 2), np.repeat(["a", "b"], 1000)
    cost = rng.standard_normal((2000, 1))
    x = NOISE + 3 * rng.standard_normal((7, 12))[time % 7] + 5 * (group == "a")[:, None] + 2 * cost
    old, new = time < 900, time >= 900
    model = ng.GameLearner().fit(x[old], groups=group[old], controls=cost[old])
    rest = {"groups": group[new], "controls": cost[new], "start": 900}
    prepared = model.preparation_.apply(x[new], **rest)
    np.testing.assert_allclose(prepared[:, :, 0], NOISE[new], atol=0.4)
    np.testing.assert_allclose(model.preparation_.undo(prepared, x[new], **rest)[:, :, 0], x[new])
    with pytest.raises(ValueError, match="pass controls="):
        model.preparation_.apply(x[new], groups=group[new])


def test_a_season_is_found_when_its_fastest_wave_is_its_strongest():
    pattern = np.array([[4.0], [-4], [5], [-3]]) * np.linspace(0.5, 2, 12)
    notes = ng.GameLearner().fit(NOISE + pattern[np.arange(2000) % 4]).preparation_.notes
    assert "removed a cycle of 4 periods" in notes
