"""What a model keeps of its rows, to go on from them and to place other rows in time."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import Floats, Ints
from .._base.value import Value
from .clock import Clock
from .controls import Controls
from .panel import Panel
from .results import form_of
from .setting import Setting

_ROUNDING = 1e-2  # Of a series' range: cells that differ by less are the same cells.


@dataclass(frozen=True, eq=False)
class Past(Value):
    """The latest rows of each group. Periods count from the first fitted row."""

    values: Floats  # (rows, n, k), as they were given.
    places: Ints  # (2, rows): their groups and periods, in rising order.
    controls: Controls | None
    groups: tuple[Hashable, ...]
    grouping: Ints  # The group of each row that the caller gave; none without groups.
    clock: Clock | None
    form: str  # As `form_of` names it.

    @classmethod
    def of(cls, X: Any, panel: Panel, setting: Setting, depth: int) -> Past:
        """Keep each group's last `depth` rows."""
        kept = setting.latest(depth)
        latest, grouping = setting.of_rows(kept), np.zeros(0, int)
        if setting.groups:
            grouping = np.zeros(len(X), int)
            grouping[setting.rows] = setting.group
        return cls(
            panel.values[kept].astype(float, copy=False),
            np.array([latest.group, latest.time]),
            latest.controls,
            setting.groups,
            grouping,
            Clock.of(panel.observations, setting),
            form_of(X),
        )

    @property
    def ends(self) -> Ints:
        """The last period of each group."""
        group, time = self.places
        return time[np.diff(group, append=-1) != 0]

    def ends_with(self, values: NDArray[Any], group: int, length: int) -> bool:
        """Tell whether `length` rows, of which these are the last, end as a fitted group did, up to
        rounding. If no values of that group were kept, its length has to tell."""
        own = self.values[self.places[0] == group]
        count = min(len(own), len(values))
        if count == 0 or np.isnan(own).all():
            return len(own) > 0 and length == self.ends[group] + 1
        slack = _ROUNDING * np.nan_to_num(np.fmax.reduce(own) - np.fmin.reduce(own))
        return bool(np.isclose(values[-count:], own[-count:], 1e-6, slack, equal_nan=True).all())

    def groups_of(self, values: NDArray[Any]) -> list[Hashable] | None:
        """Return the group of each row, if these are the fitted rows."""
        if not self.groups or len(values) != len(self.grouping):
            return None
        last = int(self.grouping[-1])
        if self.ends_with(own := values[self.grouping == last], last, len(own)):
            return [self.groups[number] for number in self.grouping.tolist()]
        return None

    def recall(self, controls: Floats, group: Ints, time: Ints) -> Floats:
        """Fill blank controls with those of the fitted rows that had the same group and period."""
        assert self.controls is not None
        known = {place: row for row, place in enumerate(zip(*self.places.tolist(), strict=True))}
        rows = np.array(
            [known.get(place, -1) for place in zip(group.tolist(), time.tolist(), strict=True)], int
        )
        return np.where(np.isnan(controls) & (rows >= 0), self.controls.values[..., rows], controls)
