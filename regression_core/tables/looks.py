"""A first look at a sample of rows: which cells are values, and which are words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regression_core.tables.cells import MISSING, Cells, Mask, is_blank, matches
from regression_core.tables.dates import DATE
from regression_core.tables.numbers import MEASUREMENT, NUMBER, PLAIN
from regression_core.tables.times import CLOCK


@dataclass(frozen=True)
class Looks:
    """Each mask has a row for each row, and a column for each column."""

    filled: Mask
    value: Mask
    word: Mask
    """Neither a value nor a mark for a missing one."""


def look_at(rows: Sequence[Sequence[str]]) -> Looks:
    shape = (len(rows), max(map(len, rows), default=0))
    inside = np.arange(shape[1]) < np.array([len(row) for row in rows], dtype=np.intp)[:, None]
    cells = pc.utf8_trim_whitespace(pa.array([*row for row in rows], pa.string()))

    def spread(flags: Mask) -> Mask:
        table = np.zeros(shape, dtype=np.bool_)
        table[inside] = flags
        return table

    plain = matches(cells, PLAIN)
    # The long patterns are slow to compile, and most files have no cell that needs them.
    unsure = ~plain & matches(cells, r"(?s).*\d.*")
    value = spread(plain | _among(cells, unsure, f"{NUMBER}|{DATE}|{CLOCK}"))
    # "10 kg" is a value in a column of such cells, and "10m" above plain numbers is a name.
    with_unit = spread(_among(cells, unsure, MEASUREMENT)) & ~value
    value |= with_unit & (with_unit.sum(axis=0) > np.maximum(value.sum(axis=0), 1))
    return Looks(spread(~is_blank(cells)), value, spread(~matches(cells, MISSING)) & ~value)


def _among(cells: Cells, wanted: Mask, pattern: str) -> Mask:
    found = np.zeros_like(wanted)
    if wanted.any():
        found[wanted] = matches(cells.filter(wanted), pattern)
    return found
