"""Names of players, actions and observations."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from .arguments import Ints, Mask

type Labels = Sequence[Hashable]


class IndexLabels(Sequence[Hashable]):
    """A pandas index that reads as a tuple, and makes an object of a label only when asked."""

    def __init__(self, index: Any) -> None:
        self.labels = index

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return tuple(self.labels[place].tolist())
        return self.labels[[place]].tolist()[0]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.labels.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | range | IndexLabels) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return f"({abridged(self, 100)})"


def taken(labels: Labels, places: Ints) -> Labels:
    if isinstance(labels, IndexLabels):
        return IndexLabels(labels.labels[places])
    return tuple(labels[place] for place in places.tolist())


def as_labels(kind: str, labels: Iterable[Hashable] | None, count: int) -> Labels:
    """Return `count` distinct labels; without any, the positions."""
    if labels is None or (isinstance(labels, range) and labels == range(count)):
        return range(count)
    if kind == "observations" and isinstance(labels, IndexLabels) and len(labels) == count:
        return labels
    if isinstance(labels, str | set | frozenset):
        raise TypeError(f"{kind} must be a list of labels, got {labels!r}")
    plain = tuple(map(_plain, labels))
    if len(plain) != count:
        raise ValueError(f"expected {count} labels for the {kind}, got {len(plain)}")
    if len(set(plain)) != count:
        repeated = Counter(plain).most_common(1)[0][0]
        raise ValueError(f"the labels of the {kind} must be distinct, but {repeated!r} repeats")
    return plain


def _plain(label: Any) -> Hashable:
    if isinstance(label, np.number | np.str_ | np.bytes_ | np.bool_):
        return label.item()
    return tuple(map(_plain, label)) if isinstance(label, tuple) else label


def plain_date(label: Hashable) -> Hashable:
    """Show a date as a date."""
    if isinstance(label, tuple):
        return tuple(map(plain_date, label))
    return str(label).removesuffix(" 00:00:00") if hasattr(label, "month") else label


def restore_integers(labels: list[Any]) -> list[Any]:
    """Undo what one blank cell does to a table's column of whole numbers."""
    whole = all(isinstance(label, float) and label.is_integer() for label in labels)
    return [int(label) for label in labels] if whole else labels


def positions(name: str, wanted: Iterable[Hashable], labels: Labels) -> Ints:
    """Return where each wanted label stands."""
    if (
        isinstance(labels, range)
        and isinstance(wanted, np.ndarray)
        and wanted.dtype.kind in "iu"
        and ((wanted >= 0) & (wanted < len(labels))).all()
    ):
        return wanted.astype(np.int64)
    place = {label: index for index, label in enumerate(labels)}
    try:
        return np.array([place[label] for label in wanted], dtype=np.int64)
    except KeyError as error:
        raise ValueError(
            f"{name} names the unknown player {_plain(error.args[0])!r}; "
            f"the players are {abridged(labels)}"
        ) from None


def marked(labels: Labels, mask: Mask) -> Labels:
    return taken(labels, np.flatnonzero(mask))


def abridged(labels: Labels, most: int = 8) -> str:
    """List the first few labels."""
    shown = ", ".join(repr(label) for label in labels[:most])
    return shown if len(labels) <= most else f"{shown} and {len(labels) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
