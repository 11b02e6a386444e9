"""Each method of learning, on prepared series."""

import nashgraph as ng
import numpy as np
import pytest
from nashgraph._base.native import Limits
from nashgraph._learn.lasso import Lasso
from nashgraph._learn.method import Scope
from nashgraph._learn.selection import NoiseFloor, Prediction
from nashgraph._prepare.preparation import prepare
from workloads import planted

SCOPE = Scope(None, None, 64, Limits())
RNG = np.random.default_rng(0)
EXACT = planted(40, 1, 2000, 0)[0]
NOISE = RNG.standard_normal(EXACT.shape)


def prepared(x):
    return prepare(ng.Panel(x), None, None, False, 0)


@pytest.mark.parametrize(
    ("x", "status"),
    [
        (EXACT + 0.1 * NOISE, "noise floor"),
        (NOISE, "no tight relations"),
        (EXACT + NOISE * np.geomspace(0.01, 0.3, 40)[:, None], "levels disagree"),
        (np.where(RNG.random(EXACT.shape) < 0.2, np.nan, EXACT), "too many gaps"),
        (EXACT + NOISE * np.linspace(0.02, 0.2, 2000)[:, None, None], "unsteady"),
    ],
)
def test_the_noise_floor_says_why_it_was_rejected(x, status):
    columns, preparation = prepared(x)
    estimate = NoiseFloor(SCOPE, preparation.scale).estimate(columns)
    assert estimate.status == status
    assert estimate.method.name == ("noise floor" if status == "noise floor" else "ebic")


def test_predictors_are_refitted_by_least_squares_and_the_lasso_shrinks_them():
    columns, _ = prepared(EXACT + 0.1 * NOISE)
    blocks = Prediction(SCOPE).estimate(columns).blocks
    own, z = blocks.targets == 0, columns.values[:, :, 0]
    expected = np.linalg.lstsq(z[:, blocks.columns[own]], z[:, 0], rcond=None)[0]
    np.testing.assert_allclose(blocks.values[own].ravel(), expected)
    assert Lasso(SCOPE, np.full(40, 0.3)).estimate(columns).blocks.norms.sum() < blocks.norms.sum()
