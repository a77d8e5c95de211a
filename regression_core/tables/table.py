"""A table that has been read, and the points that two of its columns make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from regression_core.arrays import Floats
from regression_core.errors import DataError
from regression_core.tables.cells import Cells, Rows
from regression_core.tables.options import ReadOptions
from regression_core.tables.suggestion import suggest_pair
from regression_core.tables.wording import count_of, quoted, rows_in_words


@dataclass(frozen=True)
class Question:
    """A reading that the file cannot settle. The answer goes in one field of `ReadOptions`."""

    text: str
    option: Literal["decimal_mark", "date_order", "missing_values", "keep_rows", "row_names"]
    answers: Mapping[Any, str]
    """Each value of the option, with what it would make of the example."""

    def unanswered(self) -> DataError:
        choices = " or ".join(map(repr, self.answers))
        return DataError(f"{self.text} Set {self.option} to {choices}.")


@dataclass(frozen=True, eq=False)
class SetAside:
    """Rows with numbers that are in no fit, until `ReadOptions.keep_rows` puts them back."""

    reason: str
    """It follows "2 rows", as in "of totals or averages"."""
    rows: Rows
    """Where they are in the file, from 0."""
    column: str | None = None
    """If only one column's cells are set aside, and other columns can still use the rows."""

    @property
    def sentence(self) -> str:
        return f"Set aside {rows_in_words(self.rows, self.reason)}."


@dataclass(frozen=True, eq=False)
class Column:
    kind: Literal["number", "date", "text"]
    notes: tuple[str, ...] = ()
    """What anyone who fits this column should know."""
    question: Question | None = None
    """The column cannot be used until this is answered."""
    unit: str = ""
    """From a row under the names that describes the columns."""
    unread: tuple[Rows, Cells] | None = None
    """The cells that say something but gave no number: where they are in the frame, and what."""


@dataclass(frozen=True)
class Points:
    x: Floats
    y: Floats
    rows: Rows
    """Where each point is in the table's frame."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    """Numbers and dates as float64, with NaN where there is none. Other columns are text."""
    columns: Mapping[str, Column]
    layout_notes: tuple[str, ...] = ()
    """The encoding, separator, header and so on."""
    cautions: tuple[str, ...] = ()
    """Judgements about rows and names that anyone who fits the table should know of."""
    set_aside: tuple[SetAside, ...] = ()
    question: Question | None = None
    """About its rows or its header. No column can be used until this is answered."""
    other_tables: tuple[int, ...] = ()
    """The `header_row` that would read each other table in the file."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    """The options that were used, whether given or worked out. They read the same table again."""
    file_rows: Rows = field(default_factory=lambda: np.arange(0))
    """Where each row of the frame is in the file, from 0. Empty if it came from no file."""
    header_at: int | None = None
    """Where the names are in the file, from 0."""
    sheets: tuple[str, ...] = ()
    written: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """Rows that are not in the frame, by their place in the file: the first few of each run."""

    @property
    def row_notes(self) -> tuple[str, ...]:
        """Rows of the file that are in no fit, and why."""
        return (*(one.sentence for one in self.set_aside if not one.column), *self.cautions)

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything about how the file was read."""
        return (
            *self.layout_notes,
            *self.row_notes,
            *(note for column in self.columns.values() for note in column.notes),
            *(question.text for question in self.questions),
        )

    @property
    def questions(self) -> tuple[Question, ...]:
        asked = (self.question, *(column.question for column in self.columns.values()))
        return tuple({one.text: one for one in asked if one}.values())

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        """Those that can be x or y, dates included."""
        return tuple(name for name, column in self.columns.items() if column.kind != "text")

    def question_about(self, name: str) -> Question | None:
        """What must be answered before this column can be used."""
        return self.question or (self.columns[name].question if name in self.columns else None)

    def numbers(self, name: str) -> Floats:
        """One numeric column, gaps included."""
        if name not in self.columns:
            raise DataError(f"The table has no column named {quoted(name)}.")
        if question := self.question_about(name):
            raise question.unanswered()
        if self.columns[name].kind == "text":
            raise DataError(f"{quoted(name)} holds text, not numbers. Choose another column.")
        return self.frame[name].to_numpy(dtype=np.float64)

    def points(self, x_column: str, y_column: str) -> Points:
        """The rows that have a number in both columns."""
        x, y = self.numbers(x_column), self.numbers(y_column)
        rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        names = dict.fromkeys((x_column, y_column))
        if len(rows) == 0:
            raise DataError(f"No row has numbers in both {' and '.join(map(quoted, names))}.")
        notes = []
        if left_out := len(x) - len(rows):
            gappy = (quoted(name) for name in names if np.isnan(self.numbers(name)).any())
            notes.append(
                f"{count_of(left_out, 'row')} of {len(x):,} {'was' if left_out == 1 else 'were'} "
                f"left out for having no number in {' or '.join(gappy)}."
            )
        notes += [*self.columns[name].notes for name in names]
        return Points(x[rows], y[rows], rows, (*notes, *self.row_notes))

    def suggested_columns(self) -> tuple[str, str]:
        """The x and y to offer first: measurements rather than IDs, and y the likely outcome."""
        return self._suggestion

    @cached_property
    def _suggestion(self) -> tuple[str, str]:
        names = self.numeric_columns
        if len(names) < 2:
            for question in self.questions:
                raise question.unanswered()
            raise DataError("A line needs two columns of numbers, and this table has only one.")
        dates = {name for name in names if self.columns[name].kind == "date"}
        return suggest_pair({name: self.frame[name].to_numpy() for name in names}, dates)
