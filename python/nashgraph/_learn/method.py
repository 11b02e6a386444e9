"""What every method of choosing edges takes and returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from .._base.arguments import Floats
from .._model.model import Verdict
from .columns import Columns
from .responses import Responses
from .scope import Scope
from .sources import Terms


@dataclass(frozen=True, eq=False)
class Estimate:
    """Responses among standardised surprises, and how they came about; see `Verdict`."""

    responses: Responses
    method: Method  # One that gives this very estimate, and that subsamples should follow.
    name: str
    noise_model: str | None = None
    status: str = "imposed"
    noise: float | None = None
    noise_variances: Floats | None = None
    alpha: Floats | None = None
    delays: tuple[int, ...] = ()
    capped: tuple[int, ...] = ()

    @property
    def terms(self) -> Terms:
        return self.responses.terms

    def verdict(self, unsettled: tuple[int, ...]) -> Verdict:
        why = self.name, self.noise_model, self.status, self.noise, self.alpha
        return Verdict(*why, max(self.delays, default=0), self.capped, unsettled)


@dataclass(frozen=True, eq=False)
class Method(ABC):
    """A way of getting weights from standardised surprises."""

    scope: Scope

    @abstractmethod
    def estimate(self, columns: Columns, progress: bool = False) -> Estimate: ...
