"""Pictures of games, their uncertainty and their residuals. Each function returns its axes."""

from ._adjacency import adjacency
from ._estimates import effects, path, spillover, stability
from ._network import network
from ._residuals import residuals

__all__ = ["adjacency", "effects", "network", "path", "residuals", "spillover", "stability"]
