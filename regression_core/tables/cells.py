"""Columns of cells as text, and what a cell looks like.

Cells stay in pyarrow arrays, whose work on a million rows leaves other threads free to run.
Patterns are therefore in RE2's syntax.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regression_core.arrays import Floats

Cells = Any
"""A pyarrow array of strings with no nulls. pyarrow has no type hints."""
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

SAMPLE_ROWS = 500
"""The separator and the header are judged from this many rows."""

MISSING = (
    r"(?i:n\.?/?a\.?|n\.?/?d\.?|k\.? ?a\.?|-?nan|nat|<na>|null|\(null\)|none|nil|missing|unknown"
    r"|no data|not available|\\n|[-–—−.?*:_=…]*"
    r"|#(n/?[avd]|div/0|value|ref|num|name|null)[!?]?|#{3,})"
)


@dataclass(frozen=True)
class Grid:
    """Every row of a file or sheet, titles and blank rows included."""

    columns: list[Cells]
    separator: str | None = None
    """None for a workbook, whose rows cannot be ragged."""
    width: int = 0
    """How many cells a row of data usually has."""
    uneven: dict[int, list[str]] = field(default_factory=dict)
    """The rows that have some other number of cells, by position."""
    quotes_first_cells: bool = False
    typed_as_text: frozenset[str] = frozenset()
    """Whole numbers that a workbook holds as text."""

    @property
    def spaced(self) -> bool:
        """Whether only spaces part its cells. They cannot show a blank one."""
        return self.separator in (" ", "  ")

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, start: int, count: int) -> list[list[str]]:
        parts = (column.slice(start, count).to_pylist() for column in self.columns)
        return [list(row) for row in zip(*parts, strict=True)]


@dataclass(frozen=True)
class Parsed:
    """A column's numbers, with NaN for each cell that gave none."""

    values: Floats
    notes: tuple[str, ...] = ()


def as_mask(flags: Any) -> Mask:
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False), dtype=np.bool_)


def matches(cells: Cells, pattern: str) -> Mask:
    """Which cells match `pattern` from end to end."""
    return as_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def is_blank(cells: Cells) -> Mask:
    return as_mask(pc.equal(pc.binary_length(cells), 0))


def signed_bytes(cells: Cells) -> NDArray[np.int8]:
    """All the text behind a column, without a copy. Whatever is not ASCII is negative."""
    return np.frombuffer(cells.buffers()[2] or b"", np.int8)


def is_plainly_missing(cells: Cells) -> Mask:
    """Blank, or marked as programs mark it. Unlike "None", these are never a category's name."""
    marks = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "?"]
    return as_mask(pc.is_in(cells, pa.array(marks)))


def to_floats(cells: Cells, wanted: Mask) -> Floats:
    """The wanted cells, which must be plain numbers, with NaN in place of the rest."""
    values = np.full(len(cells), np.nan)
    values[wanted] = pc.cast(cells if wanted.all() else cells.filter(wanted), "float64").to_numpy()
    return values


def first_of(cells: Cells, wanted: Mask) -> str:
    return str(cells[int(wanted.argmax())].as_py())


def commonest(cells: Cells) -> str:
    counts = pc.value_counts(cells)
    return str(counts.field("values")[int(counts.field("counts").to_numpy().argmax())].as_py())


def parts_of(cells: Cells, pattern: str) -> dict[str, Cells]:
    """Each named group of `pattern`, blank where a cell does not match from end to end."""
    found = pc.extract_regex(cells, f"^{pattern}$")
    parts = zip(found.type, found.flatten(), strict=True)
    return {field.name: part.fill_null("") for field, part in parts}


def or_zero(part: Cells) -> Floats:
    return np.nan_to_num(to_floats(part, ~is_blank(part)))
