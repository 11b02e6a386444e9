"""The one test that admits a term of time, and the rule by which series lend each other data."""

from typing import Any, NamedTuple

import numpy as np

from .._base import settings
from .._base.arguments import Floats
from .._data.series import ratio

_ROUNDS = 12  # Of the fixed-point iteration for a spread, which converges in a few.


def bound(degrees: Any, tries: float = 1) -> Any:
    """Return the chi-squared value that chance seldom exceeds in any of so many tries."""
    from scipy.special import chdtri

    return chdtri(degrees, settings.LEVEL / max(tries, 1))


class Criterion(NamedTuple):
    """Judges terms on several series at once, allowing for how they move together."""

    squares: float  # The sum of the squares of the eigenvalues of their correlations,
    cubes: float  # and of the cubes, if the eigenvalues add up to 1.

    @classmethod
    def of(cls, surprises: Floats) -> Criterion:
        rows = np.nan_to_num(surprises)
        rows = ratio(rows, np.linalg.norm(rows, axis=1, keepdims=True))
        if not rows.any():
            return cls(1, 1)
        shares = rows @ rows.T / np.sum(rows**2)
        return cls(float(np.sum(shares**2)), float(np.sum(shares @ shares * shares)))

    def among(self, count: int) -> Criterion:
        """Return the criterion for so many of the series, which are worth no more than that."""
        return Criterion(max(self.squares, 1 / count), max(self.cubes, 1 / count**2))

    def mean_bound(self, degrees: float, tries: float) -> float:
        """Return `bound` for the mean over the series, from three moments (Pearson, 1959)."""
        matched = degrees * self.squares**3 / self.cubes**2
        return degrees + (bound(matched, tries) - matched) * self.cubes / self.squares

    def admits(self, statistics: Floats, degrees: float, tries: float = 1) -> Any:
        """Tell whether a term shows beyond chance: in all series together, or in any one.

        Each series, along the first axis, has a statistic that is chi-squared without the term.
        """
        count = len(statistics)
        together = statistics.mean(axis=0) > self.among(count).mean_bound(degrees, tries)
        return together | (statistics.max(axis=0) > bound(degrees, tries * count))

    def admits_scores(self, scores: Floats, tries: float = 1) -> Any:
        """The same for signed normal scores, which also count if they lean one way."""
        variance = self.among(len(scores)).squares
        alike = scores.mean(axis=0) ** 2 > variance * bound(1, tries)
        return alike | self.admits(scores**2, 1, tries)


def spreads(estimates: Floats, variances: Floats, criterion: Criterion) -> Floats:
    """Return how much the true values vary between the series of the first axis, as a variance.

    It is 0 unless the estimates differ beyond chance, and else has the greatest likelihood.
    """

    def about_the_mean(spread: Floats) -> tuple[Floats, Floats]:
        weights = 1 / (variances + spread)
        return weights, (estimates - np.average(estimates, 0, weights)) ** 2

    weights, squares = about_the_mean(np.zeros(1))
    differ = criterion.admits(weights * squares, 1, estimates.shape[1])
    spread = np.median(variances, axis=0) + squares.mean(axis=0)
    for _ in range(_ROUNDS):
        weights, squares = about_the_mean(spread)
        spread = np.average(squares - variances, 0, weights**2).clip(spread / 4)
    return spread * differ


def pooled(estimates: Floats, covariances: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """Return the mean of (series, terms) estimates, and each series' own drawn towards it.

    This is Swamy's random-coefficient model, whose terms vary independently by their `spread`.
    """
    precisions = np.linalg.inv(covariances + np.diag(spread))
    weighted = np.einsum("sab,sb->a", precisions, estimates)
    mean = np.linalg.solve(precisions.sum(axis=0), weighted)
    return mean, mean + spread * np.einsum("sab,sb->sa", precisions, estimates - mean)
