"""The methods that return equation 1 on standardised series, at a given or a chosen alpha."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arguments import Floats
from .._game.game import Game
from .._solve.solver import alpha_max, solve
from .columns import Columns
from .method import Estimate, Method
from .responses import Responses
from .scope import Scope
from .sources import Terms

_CV_GRID = np.geomspace(1, 0.01, 20)
_CV_TOL = 1e-4  # Far below the noise in held-out errors.


@dataclass(frozen=True, eq=False)
class Lasso(Method):
    """Equation 1 at each player's alpha."""

    alpha: Floats
    name: str = "fixed alpha"

    def estimate(self, columns: Columns, progress: bool = False) -> Estimate:
        options = _options(self.scope, columns)
        solution = solve(columns.values, self.alpha, progress=progress, **options)
        found = Responses.without_inertia(Terms.untested(solution.game.blocks), columns.n_players)
        return Estimate(found, self, self.name, alpha=self.alpha)


def cross_validated(scope: Scope, columns: Columns, cv: Any) -> Lasso:
    """Choose, per player, the alpha with the least squared error on held-out samples.

    A player's descent ends once its error clearly rises: the dense fits beyond are the slowest.
    """
    from sklearn.model_selection import check_cv

    setting = columns.series.setting
    groups = np.fromiter(setting.groups, object)[setting.group] if setting.groups else None
    splits = check_cv(cv).split(np.empty((len(columns.values), 0)), None, groups)
    grid = np.outer(_CV_GRID, alpha_max(columns.values, **_options(scope, columns)))
    grid[:, grid[0] == 0] = 1
    folds = [(columns.subset(train), test) for train, test in splits]
    errors = np.full_like(grid, np.inf)
    games: list[Game | None] = [None] * len(folds)
    live = np.arange(grid.shape[1])
    for point, alpha in enumerate(grid):
        errors[point, live] = 0
        for index, (train, test) in enumerate(folds):
            options = _options(scope, train)
            options.update(targets=live, warm_start=games[index])
            game = games[index] = solve(train.values, alpha, _CV_TOL, **options).game
            misses = game.blocks.evaluate("regret", columns.values[test], limits=scope.limits)
            errors[point, live] += np.einsum("t,ti->i", columns.weight[test], misses[:, live] ** 2)
        live = np.flatnonzero(errors[point] <= (1 + 2 * _CV_TOL) * errors.min(axis=0))
        if len(live) == 0:
            break
    return Lasso(scope, grid[errors.argmin(axis=0), np.arange(grid.shape[1])], "cv")


def _options(scope: Scope, columns: Columns) -> dict[str, Any]:
    return {
        "sample_weight": columns.weight,
        "penalty_factors": scope.factors,
        "candidates": scope.candidates,
        "n_threads": scope.limits.n_threads or None,
        "max_memory": scope.limits.max_memory,
        "client": scope.client,
    }
