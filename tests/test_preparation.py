"""The surprises among which links are sought, and the filters behind them."""

import nashgraph as ng
import numpy as np
import pytest
from nashgraph._data.series import Series
from nashgraph._model.memory import Memory
from scipy.signal import lfilter

NOISE = np.random.default_rng(0).standard_normal((2000, 12))


def test_an_exact_zero_is_no_gap():
    series = Series.of(ng.Panel([[0.0, np.nan], [1, 2]]))
    assert series.seen.tolist() == [[True, True], [False, True]]


def test_a_memory_builds_up_shocks_as_a_linear_filter_does():
    weights = np.array([[0, 0.5, 0, -0.3], [0, 1, 0, 0], [0, 0, 0, 0]])
    expected = [
        lfilter([1], np.eye(1, 4)[0] - own, row) for own, row in zip(weights, NOISE.T, strict=False)
    ]
    np.testing.assert_allclose(Memory.of(weights).accumulate(NOISE.T[:3]), expected, atol=1e-10)


def test_the_filter_recovers_the_shocks_and_starts_afresh_after_a_long_gap():
    panel = ng.Panel(lfilter([1], [1, -0.7], NOISE, axis=0), periods=np.r_[0:900, 1900:3000])
    surprises = ng.GameLearner().fit(panel).preparation_.apply(panel)[:, :, 0]
    assert np.flatnonzero(np.isnan(surprises[:, 0])).tolist() == [0, 900]
    np.testing.assert_allclose(surprises[1:900], NOISE[1:900], atol=0.25)


def test_a_drift_is_that_of_each_series_own_observed_cells():
    x = NOISE + 0.01 * np.arange(2000)[:, None]
    x[:700, 0] = np.nan
    ahead = ng.GameLearner().fit(x).forecast(100).mean
    np.testing.assert_allclose(ahead[-1], 0.01 * 2099, atol=0.6)


def test_round_off_is_no_variation():
    x = np.column_stack([NOISE[:, :2], np.resize([0.1 + 0.2, 0.3], 2000)])
    with pytest.warns(UserWarning, match="constant"):
        assert ng.GameLearner().fit(x).constant_players_ == (2,)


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
    assert "allowed for a season of 4 periods" in notes
