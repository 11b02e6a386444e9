"""What a user has asked of a fit, once it has been checked."""

from dataclasses import dataclass
from typing import Any

from .._base.arguments import Seed
from .scope import Scope


@dataclass(frozen=True)
class Options:
    """The parameters of `GameLearner`. None stands for "auto"."""

    scope: Scope
    alpha: str | float
    noise_model: str
    delays: tuple[int, ...] | None
    rescale: str | None
    in_time_order: bool
    seasons: tuple[float, ...] | None
    common_shocks: int | None
    skip: frozenset[str]
    cv: Any
    n_resamples: int
    random_state: Seed
    progress: bool

    def allows(self, step_in_time: str) -> bool:
        return self.in_time_order and step_in_time not in self.skip
