"""Telling a row of names from one of units, of prose, or of data."""

import re
from collections import Counter
from itertools import compress

import numpy as np
import pyarrow as pa

from regression_core.tables.cells import Mask, matches
from regression_core.tables.dates import DATE
from regression_core.tables.numbers import PLAIN

_UNIT = re.compile(
    r"[(\[].*[)\]]|<\w+>|[-%$£€]|°.?|units?|(?:(?:[kcmµn]?[mgslLVAWΩ]|[kM]?(?:Hz|Pa|J|N)|K|h|hrs?|min|sec"
    r"|mph|ft|in|lbs?|ppm|mol|deg ?[CF]?|USD|EUR|GBP|years?|days?|hours|minutes|seconds|feet"
    r"|inches|pounds|ounces|miles|1(?=/)"
    r"|(?:kilo|centi|milli)?(?:met(?:re|er)|gram|lit(?:re|er))s|[Vv]olts|amps|newtons|degrees"
    r")(?:\^?[23²³])?(?:/\w{1,3}(?:\^?[23²³])?)?)"
)
# As in YYYY-MM, Fortran's F8.2, C's %5.1f and the 14n of hydrologists' files.
_FORMAT = re.compile(
    r"(?i)(?:(?:y{2,4}|mm|dd|hh|ss)\W?)+|[aife]\d+(?:\.\d+)?|%[\d.]*[a-z]|\d+[sdn]"
)
_PROSE = re.compile(
    r"(?i:\b(?:the|an|of|our|see|for|from|and|by|is|are|with|this|column)\b)"
    r"|[:=]| - |\W\d+\W|\.$|^\W*[A-Z][a-z]+(?: [a-z]+)+$"
)


def are_units(row: list[str]) -> bool:
    cells = [cell for cell in row if cell not in ("", "-")]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)


def describes_columns(row: list[str]) -> bool:
    """Whether a row under the names gives units or formats."""
    cells = [cell for cell in row if cell not in ("", "-")]
    known = [cell for cell in cells if _UNIT.fullmatch(cell) or _FORMAT.fullmatch(cell)]
    # A single letter is as likely to be a name.
    return 2 * len(known) > len(cells) or 0 < len(cells) <= 2 * sum(len(c) > 1 for c in known)


def unit_in(cell: str) -> str:
    return "" if _FORMAT.fullmatch(cell) and not _UNIT.fullmatch(cell) else cell.strip("()[]-")[:30]


def is_prose(row: list[str]) -> bool:
    return bool(_PROSE.search(" ".join(row).strip()))


def repeats_one_word(row: list[str], numeric: Mask) -> bool:
    """Whether a row is like "Ann, absent, absent": data with no numbers, rather than names."""
    cells = list(compress(row, numeric))
    return len(cells) > 1 and len(set(cells)) == 1


def numbers_are_names(rows: list[list[str]], numeric: Mask) -> bool | None:
    """Whether a first row of years, dates or 1, 2, 3 names the columns. None if unclear."""
    if len(rows) < 3:
        return False
    first, *rest = (list(compress(row, numeric)) for row in rows)
    names = [int(cell) for cell in first if re.fullmatch(r"\d{1,4}", cell)]
    if len(names) < max(2, len(first) - 2):
        dated = [matches(pa.array(row, pa.string()), DATE) for row in (first, *rest[:2])]
        return bool((dated[0] & ~dated[1] & ~dated[2]).sum() > 1)
    has_words = any(map(str.isalpha, next(filter(None, rows[0]))))
    below = " ".join(cell for row in rest for cell in row[-len(names) :])
    cells, steps = len(below.split()), np.diff(names)
    is_run = bool((steps == 1).all())
    if is_run and names[0] == 0:
        # "0,1" may well be a first point, unless it stands over pandas' index or long decimals.
        long = all(re.search(r"\.\d{6}", "".join(row)) for row in rest)
        return [row[0] for row in rows[:3]] == ["", "0", "1"] or (long and len(names) == len(first))
    if is_run and names[0] == 1 and has_words and rest[0][-len(names)] not in ("1", "2"):
        return len(names) > 2 or None
    in_order = (steps > 0).all() or (steps < 0).all()
    alike = len(re.findall(r"(?<!\S)(?:1[89]|2[01])\d\d(?!\S)", below))
    if not (in_order and 1800 <= min(names) <= max(names) <= 2100 and 4 * alike < cells):
        # As in "Plant,7,14,21" over heights: days, doses or wavelengths.
        columns = zip(first[-len(names) :], *(row[-len(names) :] for row in rest), strict=True)
        return None if has_words and (steps > 0).all() and all(map(_stands_out, columns)) else False
    if has_words or not rows[0][0] or (is_run and len(names) > 2):
        return True
    return None if is_run or 2 * len(re.findall(r"(?<!\S)\d{4}(?!\S)", below)) < cells else False


def _stands_out(column: tuple[str, ...]) -> bool:
    """Whether a first cell lies far from the rest. Among decimals, being whole counts too."""
    first, *rest = (float(cell) if re.fullmatch(PLAIN, cell) else np.nan for cell in column)
    if np.isfinite(rest).sum() < 3:
        return False
    low, high = np.nanmin(rest), np.nanmax(rest)
    far = 1 if any(value % 1 > 0 for value in rest) else 3
    return bool(max(low - first, first - high) > far * (high - low))


def distinct_names(names: list[str]) -> list[str]:
    """A name for each column. Blank ones become V1, V2 and so on, as in R.

    >>> distinct_names(["", "x", "x"])
    ['V1', 'x', 'x (2)']
    """
    given, taken, uses = set(names), list[str](), Counter[str]()
    for position, name in enumerate(names, 1):
        base = candidate = name or f"V{position}"
        while candidate in taken or (candidate != name and candidate in given):
            uses[base] += 1
            candidate = f"{base} ({uses[base] + 1})"
        taken.append(candidate)
    return taken
