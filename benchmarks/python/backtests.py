"""Score a model on the last fifth of real panels, having fitted the rest; exit with 1 on a miss.

    python benchmarks/python/backtests.py [panel.npz ...]

Each file holds `X`, of shape (T, n) or (T, n, 1), in time order. The shipped incomes always run.

predict   The error over that of the better of the last value and an autoregression with ridge.
forecast  The same for the next six periods, from up to 30 origins, beside a plain autoregression.
inside    The coverage of those forecasts' 90% intervals.
alarms    The share of residuals beyond the 1% threshold.
"""

import sys
import warnings
from pathlib import Path

import nashgraph as ng
import numpy as np
import pandas as pd
from measuring import print_row
from workloads import Array

_HORIZON = 6
_LONG = 300  # Rows.


def _filled(x: Array) -> Array:
    return pd.DataFrame(x).ffill().bfill().to_numpy()


class Autoregressions:
    """Each series on its own past, by least squares."""

    def __init__(self, past: Array) -> None:
        self.order, self.mean = int(np.clip(len(past) // 30, 1, 8)), past.mean(axis=0)
        lags, now = self._lags(past)[:-1], (past - self.mean)[self.order :]
        fits = [np.linalg.lstsq(lags[:, i], now[:, i], rcond=1e-8)[0] for i in range(now.shape[1])]
        self.coefficients = np.array(fits)

    def _lags(self, x: Array) -> Array:
        return np.lib.stride_tricks.sliding_window_view(x - self.mean, self.order, axis=0)

    def following(self, x: Array) -> Array:
        """Forecast each row from row `order` on, and then the one after the last."""
        return np.einsum("til,il->ti", self._lags(x), self.coefficients) + self.mean

    def ahead(self, x: Array, steps: int) -> Array:
        for _ in range(steps):
            x = np.vstack([x[-self.order - steps :], self.following(x[-self.order :])])
        return x[-steps:]


def _ridge(x: Array, cut: int) -> Array:
    """Predict the rows from `cut` on by each series' past and the others' surprises."""
    own = Autoregressions(x[:cut])
    expected = own.following(x)[:-1]
    surprises, fitted = x[own.order :] - expected, cut - own.order
    scale = surprises[:fitted].std(axis=0) + 1e-3 * x.std(axis=0) + 1e-12
    z, n = surprises / scale, x.shape[1]
    precision = np.linalg.inv(z[:fitted].T @ z[:fitted] / fitted + (0.05 + n / cut) * np.eye(n))
    return (expected + (z - z @ precision / np.diag(precision)) * scale)[fitted:]


def _over_best(truth: Array, ours: Array, baselines: list[Array], spread: Array) -> float:
    """The geometric mean over players of the ratio of root mean square errors."""

    def error(guess: Array) -> float:
        misses = np.where(np.isnan(truth), np.nan, np.nan_to_num(guess - truth, nan=1e9))
        return float(np.nanmean(np.log(np.sqrt(np.nanmean(misses**2, axis=0)) + 0.01 * spread)))

    return float(np.exp(error(ours) - min(map(error, baselines))))


def backtest(x: Array) -> dict[str, float]:
    cut = len(x) * 4 // 5
    x = x[:, (np.isfinite(x[:cut]).mean(axis=0) > 0.5) & (np.nanstd(x[:cut], axis=0) > 0)]
    full, spread, model = _filled(x), np.nanstd(x, axis=0), ng.GameLearner().fit(x[:cut])
    guess, z = (np.asarray(f(x[cut:], history=x[:cut])) for f in (model.predict, model.residuals))
    scores = {
        "predict": _over_best(x[cut:], guess, [_ridge(full, cut), full[cut - 1 : -1]], spread),
        "alarms": float(np.mean(np.abs(z[np.isfinite(z)]) > 2.576)),
    }
    own, origins = (
        Autoregressions(full[:cut]),
        np.unique(np.linspace(cut, len(x) - _HORIZON, 30, dtype=int)),
    )
    made = [model.forecast(_HORIZON, history=x[:t], level=0.9) for t in origins]
    mean, low, high = (
        np.vstack([getattr(f, part) for f in made]) for part in ("mean", "low", "high")
    )
    truth = np.vstack([x[t : t + _HORIZON] for t in origins])
    plain = [
        np.vstack([own.ahead(full[:t], _HORIZON) for t in origins]),
        full[origins - 1].repeat(_HORIZON, 0),
    ]
    inside = ((low <= truth) & (truth <= high))[np.isfinite(truth)].mean()
    return scores | {"forecast": _over_best(truth, mean, plain, spread), "inside": float(inside)}


def main(paths: list[str]) -> bool:
    warnings.simplefilter("ignore")
    panels = {"US log incomes": np.log(ng.datasets.load_us_income().panel.values)}
    panels |= {Path(path).stem: np.load(path)["X"].astype(float) for path in paths}
    table = pd.DataFrame({name: backtest(x.reshape(len(x), -1)) for name, x in panels.items()}).T
    print_row("Panel", "T × n", *table, header=True)
    for name, row in table.iterrows():
        print_row(name, "{:,} × {}".format(*panels[name].shape), *(f"{own:.3f}" for own in row))
    long = table[[len(x) >= _LONG for x in panels.values()]]
    predict, forecast = (np.exp(np.log(own).mean()) for own in (table["predict"], long["forecast"]))
    alarms, inside = long["alarms"].median(), long["inside"].median()
    print(f"\nGeometric means: predict {predict:.3f}, and on long panels forecast {forecast:.3f}.")
    print(f"Medians on long panels: alarms {alarms:.1%}, inside {inside:.3f}.")
    return len(long) > 0 and not (
        predict <= 0.92
        and table["predict"].max() <= 1.6
        and forecast <= 0.96
        and 0.85 <= inside <= 0.95
        and 0.005 <= alarms <= 0.02
        and long["alarms"].max() <= 0.05
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
