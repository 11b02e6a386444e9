"""Each player's responses to the others, and to its own past."""

from typing import NamedTuple

import numpy as np

from .._base.arguments import Floats, Mask
from .._model.lag_matrix import LagMatrix
from .._model.shocks import block_diagonal
from .sources import Terms


class Responses(NamedTuple):
    """Weights in units of the surprises."""

    terms: Terms
    doubtful: Terms  # Of the links that are less likely than not, as they would be if they held.
    inertia: Floats  # (n, k, k)
    inertia_errors: Floats  # (n, k)
    wanders: Mask  # (n, k): whether a wandering action's shocks were found never to fade.

    @classmethod
    def without_inertia(cls, terms: Terms, n_players: int) -> Responses:
        shape = n_players, terms.weights.shape[1]
        zeros = np.zeros((*shape, shape[1])), np.zeros(shape), np.zeros(shape, bool)
        return cls(terms, terms.keep(slice(0)), *zeros)

    def links(self, units: Floats) -> LagMatrix:
        """Return W(L), inertia included, among series whose (n, k) surprises have these sizes."""
        terms = self.terms._replace(weights=self.terms.weights * self.terms.ratios(units))
        inertia = block_diagonal(self.inertia * units[:, :, None] / units[:, None])
        return terms.links(len(units)).plus({1: inertia})
