"""Learn who responds to whom, and the equilibria that follow, from observed joint actions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._base.native import show_config
from ._data.panel import Panel
from ._game.equilibria import EquilibriumSet
from ._game.game import Deviation, Game
from ._game.random_games import random_game
from ._game.sampling import perturb
from ._solve.solver import Solution, alpha_max, solve, solve_path

if TYPE_CHECKING:
    from sklearn.exceptions import ConvergenceWarning

    from . import datasets, metrics, plot, theory
    from ._learner import GameLearner
    from ._model.forecast import Forecast

__version__ = "0.2.0"

__all__ = [
    "ConvergenceWarning",
    "Deviation",
    "EquilibriumSet",
    "Forecast",
    "Game",
    "GameLearner",
    "Panel",
    "Solution",
    "alpha_max",
    "datasets",
    "metrics",
    "perturb",
    "plot",
    "random_game",
    "show_config",
    "solve",
    "solve_path",
    "theory",
]

# These load on first use, which keeps scikit-learn off the path of `import nashgraph`.
_HOME_OF = {
    "GameLearner": "nashgraph._learner",
    "Forecast": "nashgraph._model.forecast",
    "ConvergenceWarning": "sklearn.exceptions",
}


def __getattr__(name: str) -> Any:
    if name in _HOME_OF:
        return getattr(import_module(_HOME_OF[name]), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
