"""An attribute that is worked out on first use."""

from collections.abc import Callable
from typing import Any


class lazy[Result]:
    """`functools.cached_property` without the lock that it has before Python 3.12.

    All instances share that lock, so a process forked while any thread held it would hang.
    """

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Result:
        if instance is None:
            return self  # type: ignore[return-value]
        return instance.__dict__.setdefault(self.compute.__name__, self.compute(instance))
