"""How far each action lies from what all the other actions of its period lead one to expect."""

import numpy as np
from scipy import sparse

from .._base.arguments import Floats
from .shocks import Shocks


class Predictor:
    """With G = I − W_0, and Σ the covariance of the shocks, actions have the precision G' Σ⁻¹ G.

    So G' Σ⁻¹ ε is zero for a player whose action is just what the others lead one to expect. Over
    its slope in that action it is the player's error, and the action less the error does not depend
    on the action. If followers are not to count, the first G' is left out.
    """

    def __init__(self, at_once: sparse.csr_array, shocks: Shocks, from_followers: bool) -> None:
        self.shocks, (self.n, self.k, _) = shocks, shocks.private.shape
        identity = sparse.eye_array(self.n * self.k, format="csr")
        self.system = sparse.csr_array(identity - at_once)
        self.outer = sparse.csr_array(
            (self.system.T if from_followers else identity) @ shocks.precision
        )
        # Row (i, a, b) holds each series' part in the slope of i's error a in its action b.
        transposed, k = sparse.csr_array(self.system.T), self.k
        self.parts = [
            [self.outer[a::k].multiply(transposed[b::k]) for b in range(k)] for a in range(k)
        ]

    def errors(self, shocks: Floats, variances: Floats) -> Floats:
        """Take ε, and the variances of the players' shocks beside the fitted ones: one row for each
        player, and a column for each period or for all. A restless player tells less of others."""
        weights = np.repeat(variances**-0.5, self.k, axis=0)
        private = shocks * weights
        if len(self.shocks.scores):
            private -= self.shocks.common @ (self.shocks.scores @ private)
        pulls = (self.outer @ (private * weights)).reshape(self.n, self.k, -1)
        slopes = self._slopes(weights)
        if self.k == 1:
            return pulls[:, 0] / slopes[:, 0, 0]
        if weights.shape[1] == 1:
            return np.linalg.solve(slopes[..., 0], pulls).reshape(shocks.shape)
        solved = np.linalg.solve(np.moveaxis(slopes, 3, 1), np.moveaxis(pulls, 2, 1)[..., None])
        return np.moveaxis(solved[..., 0], 1, 2).reshape(shocks.shape)

    def exposures(self) -> sparse.csr_array:
        """Return the slopes of each error in the surprises nearby, without the common shocks."""
        slopes = sparse.csr_array(self.outer @ self.system)
        own = slopes.diagonal()
        return sparse.diags_array(np.divide(1, own, out=0 * own, where=own != 0)) @ slopes

    def _slopes(self, weights: Floats) -> Floats:
        """Return (n, k, k, periods), with 1 for a series that no error depends on."""
        squares, shape = weights**2, (self.n, self.k, -1)
        slopes = np.stack([np.stack([part @ squares for part in row], 1) for row in self.parts], 1)
        for loadings, scores in zip(self.shocks.common.T, self.shocks.scores, strict=True):
            felt = (self.outer @ (loadings[:, None] * weights)).reshape(shape)
            told = (self.system.T @ (scores[:, None] * weights)).reshape(shape)
            slopes -= felt[:, :, None] * told[:, None]
        diagonal = np.einsum("iaat->iat", slopes)
        diagonal += diagonal == 0
        return slopes
