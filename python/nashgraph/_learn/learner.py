"""The estimator that most people call: the right game, with no tuning."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._base.arguments import Floats, Seed, one_of, real_number, whole_number
from .._base.labels import Labels, abridged, marked
from .._base.native import DEFAULT_MEMORY, Limits
from .._data.edge_lists import distinct_edges, known_and_forbidden
from .._data.panel import Panel
from .._data.samples import joint_actions, sample_weights
from .._data.setting import read_setting
from .._game import edge_tables
from .._game.game import assemble
from .._prepare import rescale
from .._prepare.columns import Columns
from .._prepare.pipeline import OPTIONAL, Pipeline, Recipe
from .._prepare.preparation import Preparation
from . import findings, summary
from .fitting import NoiseModels, own_controls, remove_common_shocks
from .lasso import Lasso, cross_validated
from .method import Estimate, Method, Scope
from .pair_scores import PairScorer
from .selection import Selection
from .stability import stability

if TYPE_CHECKING:
    import networkx
    import pandas

_TOLERANCE = 1e-8  # Players who share a relation share its estimate, so this allows for round-off.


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

    Attributes
    ----------
    game_ : Game
        Each player's total response, summed over delays.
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
        self._check_parameters()
        recipe = self._recipe()
        panel, setting = read_setting(X, recipe.in_time_order, sample_weight, groups, controls)
        scope = self._scope(panel.players)

        pipeline = Pipeline(panel, setting, recipe)
        remove_common_shocks(pipeline, self.common_shocks, scope)
        columns = pipeline.columns()
        method = self._method(scope, columns, recipe)
        estimate = method.estimate(columns, self.progress and not self.n_resamples)
        self._record(estimate, columns, pipeline.preparation())
        self._warn()
        return self

    def predict(self, X: Any) -> Floats:
        """Return each player's best response, in the game's units. Gaps count as the mean.

        The game's offsets fit the mean of the data: removed trends and shocks are not put back.
        """
        values, single = self._in_game_units(X)
        responses = self._respond(values)
        if single:
            return responses[0]
        return (
            responses[:, :, 0] if len(np.shape(X)) == 2 and responses.shape[2] == 1 else responses
        )

    def score(self, X: Any, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """Return the R² of `predict` on observed cells, averaged over the series that vary.

        This measures prediction. Tuning for it adds reversed edges; see the method's docs.
        """
        values, _ = self._in_game_units(X)
        given = sample_weights(sample_weight, len(values))
        weights = ~np.isnan(values) * (1 if given is None else given[:, None, None])
        errors = np.nansum(weights * (values - self._respond(values)) ** 2, axis=0)
        means = np.nansum(weights * values, axis=0) / np.maximum(weights.sum(axis=0), 1e-300)
        totals = np.nansum(weights * (values - means) ** 2, axis=0)
        varies = (totals > 0) & ~self.preparation_.constant
        return float(np.mean(1 - errors[varies] / totals[varies])) if varies.any() else np.nan

    def edges(self) -> pandas.DataFrame:
        """Return a table of the edges, best-supported first.

        Beside those of `Game.edges`, its columns are the `std_error` of the effect, the `p_value`
        of the block, the `delay` at which the response shows best, the `direction`, and the
        `stability` if that was measured. An "undetermined" link is listed both ways.
        """
        return edge_tables.to_frame(self._edge_columns())

    def to_networkx(self) -> networkx.DiGraph:
        """Return the graph, with the columns of `edges` as attributes."""
        return edge_tables.to_networkx(self._edge_columns(), self.game_.players, self.game_.solved)

    def pair_scores(self) -> Floats:
        """Return unit-free evidence for every pair, chosen or not, laid out like `block_norms`."""
        check_is_fitted(self)
        return self._scorer.scores(self.evidence_)

    def summary(self, n_edges: int = 10) -> str:
        """Say what was found in the data, what was assumed and why, and show the best edges."""
        shown = whole_number("n_edges", n_edges, 0)
        edges = {name: values[:shown] for name, values in self._edge_columns().items()}
        return summary.describe(
            self.game_, self._estimate, self.preparation_, self.n_samples_, edges
        )

    def _check_parameters(self) -> None:
        if isinstance(self.alpha, Real):
            real_number("alpha", self.alpha, positive=True)
        else:
            one_of("alpha, unless it is a number,", self.alpha, ("auto", "ebic", "cv"))
        one_of("rescale", self.rescale, rescale.KINDS)
        one_of("time_filter", self.time_filter, (True, False))
        one_of("noise_model", self.noise_model, ("auto", "measurement", "shocks"))
        for name in ("common_shocks", "lags"):
            if isinstance(value := getattr(self, name), str):
                one_of(f"{name}, unless it is a whole number,", value, ("auto",))
            elif not isinstance(value, bool):
                whole_number(name, value, 0)
        delayed = self.lags not in ("auto", 0)
        if self.alpha != "auto" and (self.noise_model != "auto" or delayed):
            raise ValueError("noise_model and lags need alpha='auto'")
        if delayed and (self.noise_model == "measurement" or not self.time_filter):
            raise ValueError(
                "lags need rows in time order, and a noise_model of 'shocks' or 'auto'"
            )
        whole_number("n_resamples", self.n_resamples, 0)
        for name in ("known_edges", "forbidden_edges", "candidates"):
            if isinstance(getattr(self, name), Iterator):
                raise TypeError(f"{name} would be used up by one fit; pass list({name})")

    def _recipe(self) -> Recipe:
        skip = {self.skip} if isinstance(self.skip, str) else set(self.skip)
        for step in skip:
            one_of("each step in skip", step, OPTIONAL)
        if self.noise_model == "measurement":  # A sum is then a relation like any other.
            skip |= {"shares", "totals"}
        season: Any = () if self.season is None else self.season
        if isinstance(season, str):
            one_of("season, unless it is a period or None,", season, ("auto",))
        else:
            season = tuple(real_number("season", period) for period in np.ravel(season).tolist())
            if min(season, default=2) < 2:
                raise ValueError(f"season must be at least 2 periods, got {self.season}")
        return Recipe(self.rescale, bool(self.time_filter), season, frozenset(skip))

    def _scope(self, players: Labels) -> Scope:
        listed, most = self.candidates, self.max_neighbours
        return Scope(
            known_and_forbidden(self.known_edges, self.forbidden_edges, players),
            None if listed is None else distinct_edges("candidates", listed, players),
            0 if most is None else whole_number("max_neighbours", most, 1),
            Limits.of(self.n_threads, self.max_memory),
        )

    def _method(self, scope: Scope, columns: Columns, recipe: Recipe) -> Method:
        setting = columns.series.setting
        if self.alpha == "auto":
            lags = (
                (None if self.time_filter else 0) if isinstance(self.lags, str) else int(self.lags)
            )
            if lags is not None and 2 * lags > np.ptp(setting.time) + 1:
                raise ValueError(
                    f"lags must be at most half of the {np.ptp(setting.time) + 1} periods"
                )
            controls = own_controls(setting, recipe, columns.n_actions)
            return NoiseModels(scope, self.noise_model, lags, controls)
        if self.alpha == "ebic":
            return Selection(scope, "none")
        if self.alpha == "cv":
            return cross_validated(scope, columns, self.cv)
        return Lasso(scope, np.full(columns.n_players, float(self.alpha)))

    def _record(self, estimate: Estimate, columns: Columns, preparation: Preparation) -> None:
        blocks, table, evidence = findings.in_game_units(estimate.edges, preparation)
        if self.n_resamples:
            table["stability"] = stability(
                blocks, estimate, columns, self.n_resamples, self.random_state, self.progress
            )
        players, offset = preparation.players, preparation.offset(blocks)
        self.game_ = assemble(
            blocks, players, preparation.actions, offset=offset, tolerance=_TOLERANCE
        )
        self.noise_model_, self.noise_ = estimate.noise_model, estimate.noise
        self.noise_scale_ = findings.noise_scale(estimate, columns, preparation)
        self.method_, self.alpha_, self.lags_ = estimate.name, estimate.alpha, estimate.lags
        self.evidence_ = blocks.laid_out(evidence)
        self.stability_ = blocks.laid_out(table["stability"]) if self.n_resamples else None
        self.preparation_, self.n_samples_ = preparation, len(columns.weight)
        self.constant_players_ = marked(players, np.all(preparation.constant, axis=1))
        self._estimate, self._table = estimate, table
        self._scorer = PairScorer.of(columns, estimate)

    def _warn(self) -> None:
        if self.constant_players_:
            warnings.warn(
                f"players {abridged(self.constant_players_)} are constant or blank, "
                "so they are left isolated",
                stacklevel=3,
            )
        if capped := [self.game_.players[player] for player in self._estimate.capped]:
            warnings.warn(
                f"players {abridged(capped)} need more than max_neighbours={self.max_neighbours} "
                "candidates, so some of their edges may be missing",
                stacklevel=3,
            )

    def _edge_columns(self) -> dict[str, Any]:
        check_is_fitted(self)
        game = self.game_
        return edge_tables.columns(game.blocks, game.players, self._table, self.evidence_.data)

    def _in_game_units(self, X: Any) -> tuple[Floats, bool]:
        check_is_fitted(self)
        values, single = joint_actions(X, self.game_.players, self.game_.actions)
        panel = Panel(values, None, self.game_.players, self.game_.actions)
        return self.preparation_.rescaled(panel), single

    def _respond(self, values: Floats) -> Floats:
        gaps = np.isnan(values)
        filled = np.where(gaps, self.preparation_.mean, values) if gaps.any() else values
        return self.game_.best_response(filled)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags
