"""The estimator that most people call: the right game, with no tuning."""

import warnings
from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ._base.archive import FilePath
from ._base.arguments import Floats, Seed, generator, real_number, whole_number
from ._base.labels import abridged, marked
from ._base.native import DEFAULT_MEMORY
from ._data.new_rows import Context
from ._data.setting import read_setting
from ._game import edge_tables
from ._learn import parameters
from ._learn.fitting import fit
from ._model import file, monitor
from ._model.forecast import Forecast, forecast
from ._model.model import Model
from ._model.pair_scores import pair_scores
from ._model.simulation import simulate
from ._model.spillovers import impulse_table, spillover_table
from ._report import summary
from ._report.notes import with_notes

if TYPE_CHECKING:
    import networkx
    import pandas


class GameLearner(BaseEstimator):
    """Learn a game from joint actions: an array, a `Panel` or a wide table.

    Offsets, scales, gaps, trends, seasons, common shocks and wild rows are handled unasked, and the
    game comes back in the data's own units. `summary` says what was found and done.

    Parameters
    ----------
    alpha : "auto", "ebic", "cv" or float
        "auto" fits a noise model. "ebic" gives each player's best predictors by extended BIC. Both
        refit without shrinkage. "cv" and a number give equation 1 on the standardised series.
    noise_model : "auto", "measurement" or "shocks"
        Whether exact equilibria are seen with errors, or each player has shocks of its own.
    lags : "auto" or int
        The longest delay of a response, under shocks.
    rescale : None, "log" or "rank"
        The game is then in logs, or in normal scores of ranks.
    time_filter : bool
        Whether rows are in time order, so that trends, cycles, persistence and delays are sought.
    season : "auto", a period or a list of them, or None
    common_shocks : "auto" or int
        How many shocks that move many players at once to remove.
    skip : list of "codes", "repeats", "totals", "shares", "trends", "filter" and "weights"
        The steps of preparation to leave out.
    known_edges, forbidden_edges, candidates : (source, target) pairs or networkx graphs, optional
    max_neighbours : int, optional
        The most candidates that "auto" and "ebic" weigh for one player.
    cv : int or scikit-learn splitter
        For ``alpha="cv"``. An int gives folds of consecutive rows.
    n_resamples : int
        How many block subsamples to refit for `stability_`; 0 for none.
    random_state : seed for those subsamples
    n_threads, max_memory, progress : as in `solve`
    client : dask.distributed.Client, optional
        Its workers gather the players' candidates and refit the subsamples.

    Attributes
    ----------
    game_ : Game
        Each player's long-run response: to a lasting change, once delays and inertia have passed.
    noise_model_ : "measurement", "shocks", or None unless alpha is "auto"
    noise_scale_ : array of shape (n, k), or None for "cv" and a fixed alpha
        The standard deviation of each series' noise or shock, in the game's units.
    noise_ : float or None
        σ, where one level of measurement noise fits all series.
    method_ : "noise floor", "shocks", "ebic", "cv" or "fixed alpha"
    alpha_ : array of shape (n,) for "cv" and a fixed alpha, else None
    lags_ : the longest delay that was allowed for
    evidence_ : sparse (n, n) matrix laid out like ``game_.block_norms``
        Each edge's size in standard errors; for "cv" and a fixed alpha, in standard deviations.
    stability_ : such a matrix, or None
        The share of subsamples that kept each edge.
    preparation_ : what was done to each series, which can be applied to new rows and undone
    constant_players_ : the players left isolated because they never vary

    Examples
    --------
    >>> from nashgraph import random_game
    >>> game = random_game(16, 2, 3, random_state=0)
    >>> model = GameLearner().fit(game.sample(400, noise=0.1, random_state=0))
    >>> model.game_, round(model.noise_, 2)
    (Game(16 players, 2 actions, 48 edges), 0.1)
    """

    # Under scikit-learn's metadata routing, groups and controls always concern the learner too.
    __metadata_request__fit: ClassVar = {"groups": True, "controls": True}
    __metadata_request__score: ClassVar = {"groups": True, "controls": True}

    def __init__(
        self,
        alpha: str | float = "auto",
        *,
        noise_model: str = "auto",
        lags: str | int = "auto",
        rescale: str | None = None,
        time_filter: bool = True,
        season: str | float | Sequence[float] | None = "auto",
        common_shocks: str | int = "auto",
        skip: Sequence[str] = (),
        known_edges: Any = None,
        forbidden_edges: Any = None,
        candidates: Any = None,
        max_neighbours: int | None = None,
        cv: Any = 5,
        n_resamples: int = 0,
        random_state: Seed = 0,
        n_threads: int | None = None,
        max_memory: float = DEFAULT_MEMORY,
        progress: bool = False,
        client: Any = None,
    ) -> None:
        self.alpha = alpha
        self.noise_model = noise_model
        self.lags = lags
        self.rescale = rescale
        self.time_filter = time_filter
        self.season = season
        self.common_shocks = common_shocks
        self.skip = skip
        self.known_edges = known_edges
        self.forbidden_edges = forbidden_edges
        self.candidates = candidates
        self.max_neighbours = max_neighbours
        self.cv = cv
        self.n_resamples = n_resamples
        self.random_state = random_state
        self.n_threads = n_threads
        self.max_memory = max_memory
        self.progress = progress
        self.client = client

    def fit(
        self,
        X: Any,
        y: None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        controls: Any = None,
    ) -> GameLearner:
        """Learn the game.

        Parameters
        ----------
        sample_weight : array of shape (T,), optional
            Only their ratios matter.
        groups : one label per row, optional
            Stacked subjects or markets. Each gets its own level, and no filter or lag crosses from
            one to the next. They also go to the splitter of ``alpha="cv"``.
        controls : array of shape (T, m) for all or (T, n, m) for each its own, or a table, optional
            Outside variables that move players. Text and categorical columns are categories.
        """
        parameters.check(self)
        panel, setting = read_setting(X, bool(self.time_filter), sample_weight, groups, controls)
        options = parameters.options(self, panel.players, setting)
        self._adopt(with_notes(fit(X, panel, setting, options), panel))
        self._warn()
        return self

    def predict(
        self, X: Any, *, history: Any = None, controls: Any = None, groups: Any = None
    ) -> Any:
        """Return what each player is expected to play, given the others and what came before.

        Sources, followers and common shocks all inform it, and a blank cell counts as what was
        expected of it. The result has the type, labels and scale of X. The keywords are those of
        `residuals`.
        """
        return monitor.predict(self._fitted, X, Context(history, controls, groups))

    def residuals(
        self, X: Any, *, history: Any = None, controls: Any = None, groups: Any = None
    ) -> Any:
        """Return how far each action is from its prediction: signed, and in units in which one in
        a hundred is beyond ±2.576. It is NaN for a blank cell, or one that has no past.

        Parameters
        ----------
        X : rows in any form that `fit` takes, or a single row
            Dates place them in time. Without any, they follow their history or the fitted rows,
            unless they end as those did, or their season shows that they belong elsewhere.
        history : the rows before X, optional
            The first rows of X need them, unless those directly follow the fitted rows.
        controls, groups : as in `fit`
            For the rows of X, or for those of the history followed by those of X. A table of
            controls is matched by its index, and one label stands for a single group.
        """
        return monitor.residuals(self._fitted, X, Context(history, controls, groups))

    def score(
        self,
        X: Any,
        y: None = None,
        sample_weight: ArrayLike | None = None,
        *,
        history: Any = None,
        controls: Any = None,
        groups: Any = None,
    ) -> float:
        """Return the R² of `predict`, averaged over series, on the cells that have their history.

        This measures prediction. Tuning for it adds reversed edges; see the method's docs.
        """
        return monitor.score(self._fitted, X, Context(history, controls, groups), sample_weight)

    def spillover(self, shift: Any, level: float = 0.95) -> pandas.DataFrame:
        """Return `Game.spillover` as a table: each `effect`, its `std_error`, and the `low` and
        `high` ends of its interval.

        They allow for errors in the weights and the inertia, for undetermined directions, and for
        links that were too weak to find. The shift and the effects are in the game's units.
        """
        return spillover_table(self._fitted, shift, _level(level))

    def impulse_response(
        self, shift: Any, steps: int = 12, level: float = 0.95
    ) -> pandas.DataFrame:
        """Follow a lasting shift of the offsets through time, from step 0, in which it begins.

        The table is that of `spillover`, at which it ends, with a row for each step and player.
        """
        return impulse_table(self._fitted, shift, whole_number("steps", steps, 1), _level(level))

    def forecast(
        self,
        steps: int,
        *,
        history: Any = None,
        level: float = 0.9,
        controls: Any = None,
        given: Any = None,
        groups: Any = None,
    ) -> Forecast:
        """Return the `mean`, `low` and `high` of the coming actions, labelled like the data.

        Parameters
        ----------
        steps : how many periods to look ahead
        history : rows in any form that `fit` takes, optional
            The forecast starts after them, or else after the fitted rows.
        level : the chance that an action falls within its interval
        controls : as in `fit`
            Planned for the coming rows, or for those of the history followed by those.
        given : {player: path} or a wide table, optional
            Actions that are known or supposed, on the scale of the data, with NaN where they are
            not. The others' forecasts allow for all that these tell, as `predict` does.
        groups : labels, optional
            Those of the history's rows, or else the fitted groups to forecast: by default, all.
            Each group's rows follow those of the one before.
        """
        count, context = whole_number("steps", steps, 1), Context(history, controls, groups)
        return forecast(self._fitted, count, _level(level), context, given)

    def sample(
        self, n_samples: int, random_state: Seed = None, *, controls: Any = None, groups: Any = None
    ) -> Floats:
        """Simulate a panel (T, n, k) on the data's own scale, starting in the first fitted period.

        It has the fitted links, drifts, seasons, memory, common shocks and volatility.
        """
        count = whole_number("n_samples", n_samples, 1)
        return simulate(self._fitted, count, generator(random_state), controls, groups)

    def edges(self, min_probability: float = 0.5) -> pandas.DataFrame:
        """Return a table of the edges, best-supported first.

        Beside those of `Game.edges`, its columns are the `std_error` of the effect, the `p_value`
        of the block, the `probability` that the two players are linked at all, the `delay` at which
        the response shows best, the `direction`, and the `stability` if that was measured. An
        "undetermined" link is listed both ways.

        The game has the links that are likelier than not. A lower `min_probability` adds doubtful
        ones, down to 0.05, with the effects that they would have.
        """
        if real_number("min_probability", min_probability) > 1:
            raise ValueError(f"min_probability must be at most 1, got {min_probability}")
        return edge_tables.to_frame(self._fitted.edge_columns(min_probability))

    def to_networkx(self) -> networkx.DiGraph:
        """Return the graph, with the columns of `edges` as attributes."""
        return edge_tables.to_networkx(
            self._fitted.edge_columns(), self.game_.players, self.game_.solved
        )

    def pair_scores(self) -> Floats:
        """Return unit-free evidence for every pair, chosen or not, laid out like `block_norms`."""
        return pair_scores(self._fitted)

    def summary(self, n_edges: int = 10) -> str:
        """Say what was found in the data, what was assumed and why, and show the best edges."""
        return summary.describe(self._fitted, whole_number("n_edges", n_edges, 0))

    def save(self, path: FilePath) -> None:
        """Write the whole model to exactly this path, atomically. It holds some of the data."""
        model = self._fitted
        file.write(path, parameters.plain(self.get_params(deep=False), model.game.players), model)

    @classmethod
    def load(cls, path: FilePath) -> GameLearner:
        """Read a saved model. No code is ever run from the file."""
        saved, model = file.read(path)
        return cls._adopt(cls().set_params(**saved), model)

    def _adopt(self, model: Model) -> GameLearner:
        self._model = model
        game, verdict, shares = model.game, model.verdict, model.table.get("stability")
        self.game_, self.preparation_, self.n_samples_ = game, model.preparation, model.n_samples
        self.noise_model_, self.noise_ = verdict.noise_model, verdict.noise
        self.noise_scale_ = model.noise_scale
        self.method_, self.alpha_, self.lags_ = verdict.name, verdict.alpha, verdict.lags
        self.evidence_ = game.blocks.laid_out(model.evidence)
        self.stability_ = None if shares is None else game.blocks.laid_out(shares)
        self.constant_players_ = marked(game.players, np.all(model.preparation.constant, axis=1))
        self.n_features_in_ = game.n_players
        return self

    def _warn(self) -> None:
        if self.constant_players_:
            warnings.warn(
                f"players {abridged(self.constant_players_)} are constant or blank, "
                "so they are left isolated",
                stacklevel=3,
            )
        if capped := [self.game_.players[player] for player in self._fitted.verdict.capped]:
            warnings.warn(
                f"players {abridged(capped)} need more than max_neighbours={self.max_neighbours} "
                "candidates, so some of their edges may be missing",
                stacklevel=3,
            )

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def __getstate__(self) -> dict[str, Any]:
        """A connection cannot be pickled, so copies and pickles have no client."""
        return super().__getstate__() | {"client": None}

    def __sklearn_clone__(self) -> GameLearner:
        return BaseEstimator.__sklearn_clone__(copy(self)).set_params(client=self.client)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags


def _level(level: float) -> float:
    if real_number("level", level, positive=True) >= 1:
        raise ValueError(f"level must be below 1, got {level}")
    return level
