"""What a user may say about how a file is read, and the limits on any file."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regression_core.errors import DataError
from regression_core.tables.cells import Mask, Rows

MAX_BYTES = 50 * 1024 * 1024
TOO_LARGE = f"The file is larger than {MAX_BYTES // 2**20} MB, which is the limit."
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 25_000_000
"""Blank cells included. A full table of `MAX_BYTES` has about this many at most."""
MAX_UNPACKED_BYTES = 200 * 1024 * 1024

SEPARATORS = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    "|": "vertical bars",
    " ": "spaces",
    "  ": "two or more spaces",
}
DECIMAL_MARKS = {".": "point", ",": "comma"}
# Only those that spreadsheets write: among all that exist, a short file matches almost any.
LIKELY_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with a BOM",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "utf-32": "UTF-32",
    "ascii": "ASCII",
    "cp1252": "Windows-1252 (Western)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp932": "Shift JIS (Japanese)",
    "gb18030": "GB 18030 (Chinese)",
    "cp949": "Windows-949 (Korean)",
}
ENCODINGS = LIKELY_ENCODINGS | {
    "big5hkscs": "Big5 (Chinese)",  # As a candidate, it takes a Western °C for one character.
    "mac-roman": "Mac Roman",
    "cp850": "DOS 850 (Western)",
}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class ReadOptions:
    """Each field is worked out from the file when it is None."""

    sheet: str | None = None
    header_row: int | None = None
    """Counted from 1, as a spreadsheet does. 0 means that the columns have no names."""
    separator: str | None = None
    decimal_mark: str | None = None
    """Settles numbers such as 1,250. Those with only one reading keep it."""
    encoding: str | None = None
    date_order: str | None = None
    missing_values: tuple[float, ...] | None = None
    """Numbers that mark a missing value, in any column. () means that none does."""
    keep_rows: tuple[int, ...] | Literal["all"] | None = None
    """Rows, counted from 1, to take as they are written though they would be set aside."""
    row_names: bool | None = None
    """Where the header is one name short: whether the column without a name is the first."""

    def __post_init__(self) -> None:
        # Options come back from saved work and from links, so nothing about them is assumed.
        for name in ("sheet", "separator", "decimal_mark", "encoding", "date_order"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and len(value) <= 255):
                raise DataError(f"{name} must be a short piece of text.")
        for name, allowed in (
            ("separator", SEPARATORS),
            ("decimal_mark", DECIMAL_MARKS),
            ("encoding", ENCODINGS),
            ("date_order", DATE_ORDERS),
        ):
            if getattr(self, name) not in (None, *allowed):
                raise DataError(f"{name} must be one of {', '.join(map(repr, allowed))}.")
        row = self.header_row
        if row is not None and not (type(row) is int and 0 <= row <= MAX_ROWS):
            raise DataError("The header row must be a row's number, or 0 for no header.")
        if self.row_names not in (None, True, False):
            raise DataError("row_names must be True or False.")
        for name in ("missing_values", "keep_rows"):
            given = getattr(self, name)
            if given is not None and (name, given) != ("keep_rows", "all"):
                if not (isinstance(given, tuple | list) and all(map(_is_number, given))):
                    raise DataError(f"{name} must be a list of numbers.")
                object.__setattr__(self, name, tuple(given))

    def keeps(self, rows: Rows) -> Mask:
        """Which of these rows, counted from 0, have been put back."""
        if self.keep_rows == "all":
            return np.ones(len(rows), dtype=np.bool_)
        return np.isin(rows + 1, self.keep_rows or ())


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number) and math.isfinite(value)


def require_size(rows: int, columns: int) -> None:
    for count, limit, what in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > limit:
            raise DataError(f"The table has more than {limit:,} {what}, which is the limit.")


def require_room(rows: int, columns: int, other_cells: int = 0) -> None:
    """A quick check before a file is parsed, when titles and blank rows still count as rows."""
    # Twice the limit leaves room for a blank line after every row.
    require_size(rows // 2 - 100, columns)
    if rows * columns + other_cells > MAX_CELLS:
        raise DataError(
            f"The table spans more than {MAX_CELLS:,} cells, which is the limit. "
            "Look for a stray cell far from the data."
        )
