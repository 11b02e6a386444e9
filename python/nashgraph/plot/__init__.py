"""Pictures of games, their uncertainty, forecasts and residuals. Each function returns its axes."""

from ._adjacency import adjacency
from ._estimates import effects, path, spillover, stability
from ._futures import forecast, impulse_response
from ._network import network
from ._residuals import residuals

__all__ = [
    "adjacency",
    "effects",
    "forecast",
    "impulse_response",
    "network",
    "path",
    "residuals",
    "spillover",
    "stability",
]
