"""Labels as JSON, with their types."""

import datetime
from collections.abc import Hashable
from typing import Any

import numpy as np

from .extras import require


def encode(label: Any) -> Any:
    """Return JSON's own types as they are, and others as {type: text}."""
    kind = type(label)
    if label is None or kind in (str, int, float, bool):
        return label
    if kind is tuple:
        return [encode(part) for part in label]
    if kind is bytes:
        return {"bytes": label.hex()}
    if kind in (datetime.date, datetime.datetime) or kind.__name__ == "Timestamp":
        return {kind.__name__: label.isoformat()}
    if kind.__name__ in ("datetime64", "Decimal", "UUID"):
        return {kind.__name__: str(label)}
    raise TypeError(
        f"cannot save the label {label!r} of type {kind.__name__}; give text or numbers instead"
    )


def decode(item: Any) -> Hashable:
    if isinstance(item, list):
        return tuple(map(decode, item))
    if not isinstance(item, dict):
        return item
    from decimal import Decimal
    from uuid import UUID

    parsers: dict[str, Any] = {
        "bytes": bytes.fromhex,
        "date": datetime.date.fromisoformat,
        "datetime": datetime.datetime.fromisoformat,
        "Timestamp": lambda text: require("pandas").Timestamp(text),
        "datetime64": np.datetime64,
        "Decimal": Decimal,
        "UUID": UUID,
    }
    [(kind, text)] = item.items()
    return parsers[kind](text)
