"""Deciding what each column holds, and what the file as a whole says about 1,250 and 03/04/2020."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from regression_core.arrays import Floats
from regression_core.tables import dates, times
from regression_core.tables.cells import (
    MISSING,
    Cells,
    Grid,
    Parsed,
    Rows,
    is_blank,
    is_plainly_missing,
    matches,
)
from regression_core.tables.codes import Codes, ask_about, find_codes
from regression_core.tables.numbers import MEASUREMENT, PLAIN, Numerals, take_apart
from regression_core.tables.options import DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from regression_core.tables.table import Column, Question, SetAside
from regression_core.tables.wording import count_of, quoted, some_of

_INSISTS_ON_POINT = r"[-+]?(?:\d*\.(?:\d{0,2}|\d{4,})|(?:0?|\d{4,})\.\d{3})|.*\..*[eE].*"
_SAMPLE_CELLS = 1_000


@dataclass(frozen=True)
class Source:
    """One column's cells. Each costly look at them is taken only if something asks for it."""

    name: str
    cells: Cells
    plain: Floats | None
    """The numbers, if a program could have written them."""

    @cached_property
    def sample(self) -> Cells:
        spread = self.cells[:: 1 + len(self.cells) // _SAMPLE_CELLS]
        if not is_blank(spread).any():
            return spread
        filled = np.flatnonzero(~is_blank(self.cells))
        return self.cells.take(filled[:: 1 + len(filled) // _SAMPLE_CELLS])

    @cached_property
    def form(self) -> str:
        if self.plain is not None or matches(self.sample, r"-?\d+(?:[.,]\d+)?").all():
            return "number" if len(self.sample) else "text"
        cells = self.sample.filter(~matches(self.sample, MISSING))
        if not matches(cells, r"(?s).*\d.*").any():
            return "text"
        if _are_labels(cells):
            return "text"
        if dates.are_seasons(cells):
            return "season"
        patterns = {"date": dates.DATE, "clock": times.CLOCK, "number": MEASUREMENT}
        counts = {form: matches(cells, pattern).sum() for form, pattern in patterns.items()}
        best = max(counts, key=counts.__getitem__)
        return best if 2 * counts[best] >= len(cells) else "text"

    @cached_property
    def marks_shown(self) -> set[str]:
        if self.plain is None:
            return self.numerals.marks_shown()
        return {"."} if matches(self.sample, _INSISTS_ON_POINT).any() else set()

    @cached_property
    def numerals(self) -> Numerals:
        return take_apart(self.cells, self.name)

    @cached_property
    def date_readings(self) -> dict[str, Floats]:
        return dates.date_readings(self.cells)


class ColumnReader:
    def __init__(
        self,
        sources: Sequence[Source],
        rows: Rows,
        grid: Grid,
        options: ReadOptions,
    ) -> None:
        self._sources = sources
        self._rows, self._grid, self._separator, self._options = rows, grid, grid.separator, options

    def read(self) -> tuple[dict[str, Column], dict[str, Any], list[SetAside]]:
        """Each column's description and its values for the frame, and the cells set aside."""
        read = {source.name: self._read(source) for source in self._sources}
        columns = {name: column for name, (column, _) in read.items()}
        values, given = {name: v for name, (_, v) in read.items()}, self._options.missing_values
        found = {
            name: find_codes(values[name], self._grid.typed_as_text)
            if given is None
            else Codes(given)
            for name, column in columns.items()
            if column.kind == "number"
        }
        question = None if self._options.keep_rows == "all" else ask_about(found)
        set_aside = []
        for source in (source for source in self._sources if source.name in found):
            name, codes, column = source.name, found[source.name], columns[source.name]
            notes, coded = list(column.notes), np.flatnonzero(np.isin(values[name], codes.clear))
            if len(coded := coded[~self._options.keeps(self._rows[coded])]):
                marks = [f"{code:.15g}" for code in np.unique(values[name][coded])]
                reason = f"where {' or '.join(marks)} is taken as missing in {quoted(name)}"
                set_aside.append(SetAside(reason, self._rows[coded], name))
                notes.append(set_aside[-1].sentence)
                values[name] = values[name].copy()
                values[name][coded] = np.nan
            if codes.kept:
                though = "though it can mark a missing value"
                notes.append(f"In {quoted(name)}, {codes.kept:g} is kept, {though}.")
            columns[name] = replace(
                column,
                notes=tuple(notes),
                question=question if codes.doubtful else None,
                unread=_unread(source, values[name]),
            )
        return columns, values, set_aside

    def _read(self, source: Source) -> tuple[Column, Any]:
        kind, parsed = self._parse(source)
        if isinstance(parsed, Question):
            return Column("text", question=parsed), _as_text(source.cells)
        if parsed is not None and (finished := self._finish(source, kind, parsed)):
            return finished
        why = f"{quoted(source.name)} is left as text: its dates need a year and a month."
        return Column("text", (why,) * (kind == "date")), _as_text(source.cells)

    @cached_property
    def decimal_mark(self) -> str | None:
        """The one mark that the file's numbers use, if there is one."""
        shown = {*source.marks_shown for source in self._sources if source.form == "number"}
        return self._options.decimal_mark or (shown.pop() if len(shown) == 1 else None)

    def _parse(self, source: Source) -> tuple[str, Parsed | Question | None]:
        if source.form == "date":
            return "date", self._dates(source)
        if source.form == "clock":
            return "number", times.read_clock_times(source.cells, source.name)
        if source.form == "season":
            return "number", dates.read_seasons(source.cells, source.name)
        if source.form == "text":
            return "text", None
        if source.plain is None or self._may_have_thousands_points(source):
            return "number", self._numbers(source)
        if (days := dates.numbers_as_dates(source.plain, source.name)) is not None:
            return "date", Parsed(days)
        return "number", Parsed(source.plain)

    def _may_have_thousands_points(self, source: Source) -> bool:
        if source.marks_shown:
            return False
        if self._separator == "," and self.decimal_mark != ",":
            return _looks_grouped(source.sample)
        return bool(pc.any(pc.match_substring(source.cells, ".")).as_py())

    def _numbers(self, source: Source) -> Parsed | Question:
        numerals = source.numerals
        mark = self._mark_for(numerals)
        if mark or not numerals.two_ways.any():
            return numerals.read(mark or ".", source.name)
        text = numerals.example
        small, large = f"{float(text.replace(',', '.')):g}", re.sub("[.,]", "", text)
        return Question(
            f"In {quoted(source.name)}, {text} could mean {small} or {large}. Which is it?",
            "decimal_mark",
            {mark: f"{small if mark in text else large} (decimal {word})"
             for mark, word in DECIMAL_MARKS.items()},
        )  # fmt: skip

    def _mark_for(self, numerals: Numerals) -> str | None:
        """What settles a cell like 1,250, from the strongest evidence to the weakest."""
        if self._options.decimal_mark:
            return self._options.decimal_mark
        in_workbook = self._separator is None
        # A workbook's true numbers were given their points here, so they show nothing.
        shown = numerals.marks_shown(~matches(numerals.cells, PLAIN) if in_workbook else True)
        if shown or not numerals.two_ways.any():
            return shown.pop() if len(shown) == 1 else None
        if not in_workbook and self.decimal_mark:
            return self.decimal_mark
        if numerals.unit in ("$", "US$", "£", "¥", "₹"):
            return "."
        if (
            matches(numerals.digits, ".*,.*").any()
            or self._separator == ";"
            or numerals.unit == "€"
        ):
            return None
        # 1.250 and 2.125 are ordinary decimals, but 950 beside 1.125 looks like thousands.
        beside_hundreds = self._separator != "," and matches(numerals.digits, r"\d{3}").any()
        return None if beside_hundreds or _looks_grouped(numerals.digits) else "."

    def _dates(self, source: Source) -> Parsed | Question | None:
        if order := self._options.date_order:
            days = dates.read_dates(source.cells)[order]
            # The option is for columns that need it, and must not spoil one that is clear.
            clear = list(source.date_readings.values())
            if len(clear) != 1 or np.isfinite(days).sum() >= np.isfinite(clear[0]).sum():
                return Parsed(days)
        readings = source.date_readings
        if len(readings) < 2:
            return next(map(Parsed, readings.values()), None)
        first, *others = readings.values()
        both = np.isfinite(first) & np.isfinite(others[0])
        row = int(np.argmax((first != others[0]).astype(int) * (1 + both)))
        meanings = {
            order: dates.in_words(days[row]) if np.isfinite(days[row]) else "no date"
            for order, days in readings.items()
        }
        return Question(
            f"In {quoted(source.name)}, {source.cells[row].as_py()} could mean "
            f"{' or '.join(meanings.values())}. Which is it?",
            "date_order",
            {order: f"{meaning} ({DATE_ORDERS[order]})" for order, meaning in meanings.items()},
        )

    def _finish(self, source: Source, kind: str, parsed: Parsed) -> tuple[Column, Floats] | None:
        """Point out the cells that gave no number. None if they outnumber those that did."""
        values, notes, name = parsed.values, list(parsed.notes), quoted(source.name)
        read = np.isfinite(values)
        unread = np.flatnonzero(~read)
        strays = unread[~matches(source.cells.take(unread), MISSING)] if len(unread) else unread
        if read.sum() < max(len(strays), 1):
            return None
        values = np.where(read, values, np.nan) if len(unread) else values
        if len(strays):
            examples = (
                f"{quoted(source.cells[i].as_py())} in row {self._rows[i] + 1}" for i in strays
            )
            notes.append(
                f"{name} has {count_of(len(strays), 'cell')} that could not be read as a {kind}: "
                f"{some_of(examples, len(strays))}."
            )
        if kind == "number":
            return Column("number", tuple(notes)), values
        notes.append(dates.date_note(source.name, values))
        return Column("date", tuple(notes), unread=_unread(source, values)), values


def _unread(source: Source, values: Floats) -> tuple[Rows, Cells] | None:
    if not len(rows := np.flatnonzero(np.isnan(values))):
        return None
    rows = rows[~is_blank(source.cells.take(rows))]
    return (rows, source.cells.take(rows)) if len(rows) else None


def _are_labels(cells: Cells) -> bool:
    """7A and 7B name classes. A unit would not change while the number stays, nor run A, B."""
    coded = cells.filter(matches(cells, r"\d+[A-Za-z]"))
    if 2 * len(coded) <= len(cells):
        return False
    codes = {code.upper() for code in coded.unique().to_pylist()}
    return len({code[:-1] for code in codes}) < len(codes) or {"A", "B"} <= {c[-1] for c in codes}


def _looks_grouped(cells: Cells) -> bool:
    """As decimals, 85 and 1.250 would have been written 85.000 and 1.250, or 85 and 1.25."""
    return bool(matches(cells, r"-?\d+\.\d\d0").any() and matches(cells, r"-?[1-9]\d{0,2}").any())


def _as_text(cells: Cells) -> object:
    text = pc.if_else(is_plainly_missing(cells), None, cells)
    return pd.array(text, dtype=pd.StringDtype("pyarrow", na_value=np.nan))
