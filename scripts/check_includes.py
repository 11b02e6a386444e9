"""Check that the core's folders use only those before them, and that no files include each other.

A header and its source file count as one. The public headers come before every folder.
"""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LAYERS = [
    "nashgraph",
    "runtime",
    "linalg",
    "lags",
    "covariance",
    "screening",
    "lasso",
    "game",
    "inference",
    "selection",
    "measurement",
    "dynamics",
    "shocks",
    "learning",
]


def faults(cpp: Path) -> list[str]:
    found = []
    uses: dict[str, set[str]] = {}
    for file in sorted([*(cpp / "include").rglob("*.hpp"), *(cpp / "src").rglob("*.[ch]pp")]):
        folder, unit = file.parent.name, f"{file.parent.name}/{file.stem}"
        if folder not in LAYERS:
            found.append(f"{unit} is in none of the folders {', '.join(LAYERS)}")
            continue
        for used in re.findall(r'^#include "(.+)\.hpp"', file.read_text("utf-8"), re.MULTILINE):
            if used.partition("/")[0] not in LAYERS[: LAYERS.index(folder) + 1]:
                found.append(f"{unit} may not include {used}")
            elif used != unit:
                uses.setdefault(unit, set()).add(used)
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        found.append(f"these include each other: {' -> '.join(error.args[1])}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parents[1] / "cpp")) or None)
