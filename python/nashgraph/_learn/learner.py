"""The estimator that most people call: the right game, with no tuning."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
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
from .._data.samples import as_panel, joint_actions, sample_weights, source_rows
from .._game import edge_tables
from .._game.game import assemble
from .._prepare import rescale
from .._prepare.columns import Columns
from .._prepare.preparation import Preparation, prepare
from . import summary
from .lasso import Lasso, cross_validated
from .method import Method, Scope
from .selection import NoiseFloor, Prediction
from .stability import stability

if TYPE_CHECKING:
    import networkx
    import pandas


class GameLearner(BaseEstimator):
    """Learn a game from joint actions: an array, a `Panel` or a wide table.

    Offsets, scales, trends and gaps are handled unasked, and the game comes back in the data's
    own units. `summary` says what was done.

    Parameters
    ----------
    alpha : "auto", "ebic", "cv" or float
        "auto" explains each player down to a common noise floor where the data have one, and
        otherwise chooses as "ebic" does, by extended BIC; both refit without shrinkage. "cv" and
        a number give equation 1 on the standardised series.
    rescale : None, "log" or "rank"
        The game is then in logs, or in normal scores of ranks.
    time_filter : bool
        Whether rows are in time order, so that trends and persistence are removed if present.
    common_shocks : int
        The number of principal components to remove first.
    known_edges, forbidden_edges, candidates : (source, target) pairs or networkx graphs, optional
    max_neighbours : int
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
    noise_ : float or None
        σ, or None if the data show no common noise floor.
    method_ : "noise floor", "ebic", "cv" or "fixed alpha"
    alpha_ : array of shape (n,) for "cv" and a fixed alpha, else None
    stability_ : sparse (n, n) matrix laid out like ``game_.block_norms``, or None
        The share of subsamples that kept each edge.
    preparation_ : what was done to each series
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
        rescale: str | None = None,
        time_filter: bool = True,
        common_shocks: int = 0,
        known_edges: Any = None,
        forbidden_edges: Any = None,
        candidates: Any = None,
        max_neighbours: int = 64,
        cv: Any = 5,
        n_resamples: int = 0,
        random_state: Seed = 0,
        n_threads: int | None = None,
        max_memory: float = DEFAULT_MEMORY,
        progress: bool = False,
    ) -> None:
        self.alpha = alpha
        self.rescale = rescale
        self.time_filter = time_filter
        self.common_shocks = common_shocks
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
    ) -> GameLearner:
        """Learn the game. Whole-number weights count as repeats; `groups` goes to the splitter."""
        self._check_parameters()
        panel = as_panel(X, self.time_filter)
        scope = self._scope(panel.players)
        rows = source_rows(X, panel, self.time_filter)
        weights = sample_weights(sample_weight, len(X))
        weights = None if weights is None else weights[rows]
        groups = None if groups is None else np.asarray(groups)[rows]

        columns, preparation = prepare(
            panel, weights, self.rescale, self.time_filter, int(self.common_shocks)
        )
        method = self._method(scope, columns, preparation, groups)
        estimate = method.estimate(columns, self.progress and not self.n_resamples)
        blocks, offset = preparation.restore(estimate.blocks)
        shares = None
        if self.n_resamples:
            shares = stability(
                estimate, columns, self.n_resamples, self.random_state, self.progress
            )

        self.game_ = assemble(
            blocks, panel.players, panel.actions, offset=offset, tolerance=estimate.tolerance
        )
        self.noise_, self.alpha_, self.method_ = (
            estimate.noise,
            estimate.alpha,
            estimate.method.name,
        )
        self.stability_ = None if shares is None else blocks.laid_out(shares)
        self.preparation_, self.n_samples_, self._estimate = preparation, len(panel), estimate
        self.constant_players_ = marked(panel.players, np.all(preparation.constant, axis=1))
        if self.constant_players_:
            warnings.warn(
                f"players {abridged(self.constant_players_)} are constant or blank, "
                "so they are left isolated",
                stacklevel=2,
            )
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
        """Return ``game_.edges()``, with each edge's stability if it was measured."""
        extra = self._edge_columns()
        return edge_tables.to_frame(self.game_.blocks, self.game_.players, extra)

    def to_networkx(self) -> networkx.DiGraph:
        """Return the graph, with the columns of `edges` as attributes."""
        extra = self._edge_columns()
        return edge_tables.to_networkx(
            self.game_.blocks, self.game_.players, extra, self.game_.solved
        )

    def summary(self, n_edges: int = 10) -> str:
        """Describe the data, what was done to them, and the strongest edges."""
        extra = self._edge_columns()
        shown = whole_number("n_edges", n_edges, 0)
        return summary.describe(
            self.game_, self._estimate, self.preparation_, self.n_samples_, extra, shown
        )

    def _check_parameters(self) -> None:
        if isinstance(self.alpha, Real):
            real_number("alpha", self.alpha, positive=True)
        else:
            one_of("alpha, unless it is a number,", self.alpha, ("auto", "ebic", "cv"))
        one_of("rescale", self.rescale, rescale.KINDS)
        one_of("time_filter", self.time_filter, (True, False))
        if not isinstance(self.common_shocks, bool):
            whole_number("common_shocks", self.common_shocks, 0)
        whole_number("n_resamples", self.n_resamples, 0)
        for name in ("known_edges", "forbidden_edges", "candidates"):
            if isinstance(getattr(self, name), Iterator):
                raise TypeError(f"{name} would be used up by one fit; pass list({name})")

    def _scope(self, players: Labels) -> Scope:
        listed = self.candidates
        return Scope(
            known_and_forbidden(self.known_edges, self.forbidden_edges, players),
            None if listed is None else distinct_edges("candidates", listed, players),
            whole_number("max_neighbours", self.max_neighbours, 1),
            Limits.of(self.n_threads, self.max_memory),
        )

    def _method(
        self, scope: Scope, columns: Columns, preparation: Preparation, groups: Any
    ) -> Method:
        if self.alpha == "auto":
            # The filter scales white noise by √(1 + ρ²).
            return NoiseFloor(scope, preparation.scale / np.hypot(1, preparation.rho))
        if self.alpha == "ebic":
            return Prediction(scope)
        if self.alpha == "cv":
            return cross_validated(scope, columns, self.cv, groups)
        return Lasso(scope, np.full(columns.values.shape[1], float(self.alpha)))

    def _edge_columns(self) -> dict[str, Floats]:
        check_is_fitted(self)
        return {} if self.stability_ is None else {"stability": self.stability_.data}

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
