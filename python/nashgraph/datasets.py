"""Example data that ship with the package."""

import csv
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ._data.panel import Panel

__all__ = ["USIncome", "load_us_income"]


class USIncome(NamedTuple):
    """Income per head in dollars, of shape (81 years, 48 states, 1), and the states' borders."""

    panel: Panel
    borders: list[tuple[str, str]]  #: Each pair once; networkx.Graph(borders) goes both ways.


def load_us_income() -> USIncome:
    """Load the per-capita income of the 48 contiguous US states from 1929 to 2009.

    The files are `usjoin.csv` and `states48.gal` from libpysal (PySAL Developers, BSD-3-Clause).

    Examples
    --------
    >>> panel, borders = load_us_income()
    >>> panel.shape, len(borders)
    ((81, 48, 1), 107)
    """
    folder = files(__package__) / "data"
    header, *rows = csv.reader((folder / "usjoin.csv").read_text("ascii").splitlines())
    states = [row[0] for row in rows]
    income = np.array([row[2:] for row in rows], dtype=float).T

    # After a count, the file alternates "state, number of neighbours" with those neighbours.
    lines = (folder / "states48.gal").read_text("ascii").splitlines()
    borders = [
        (states[state], states[neighbour])
        for heading, neighbours in zip(lines[1::2], lines[2::2], strict=True)
        for state in [int(heading.split()[0])]
        for neighbour in map(int, neighbours.split())
        if state < neighbour
    ]
    return USIncome(Panel(income, map(int, header[2:]), states, ["income"]), borders)
