"""From the bytes of a text file to a grid of cells."""

import csv
import io
import re
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
lazy import chardet

from regression_core.errors import DataError
from regression_core.tables.cells import SAMPLE_ROWS, Cells, Grid, signed_bytes
from regression_core.tables.dialects import as_delimited
from regression_core.tables.looks import look_at
from regression_core.tables.options import ENCODINGS, LIKELY_ENCODINGS, require_room

_SAMPLE_BYTES = 200_000
_BLOCK_BYTES = 2**20
"""Parsed at a time, to stay within the processor's cache. No row may be longer."""
_TRIED_IN_TURN = ("\t", ";", "|", ",", "  ", " ")
_TORN = re.compile(r"(?m)^\d+[^\d\n]?[ \t;|]+-?\d+$")
_KINDS = {"application/pdf": "a PDF", "image": "a picture", "application/gzip": "compressed"}

# A cell among spaces: something quoted, a date with its time, or a word with its (unit).
_SPACED_CELL = {
    " ": r'"[^"\n]*"|\d+-\d+-\d+ \d+:\S+|\S+(?: [(\[][^\d\s][^)\]\t\n]*[)\]])?',
    "  ": r'"[^"\n]*"|\S+(?: \S+)*',
}


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and the name of its encoding."""
    if encoding is None:
        # Old DOS programs end a file with Ctrl-Z.
        data = data.removesuffix(b"\x1a")
        found = chardet.detect(
            data, max_bytes=len(data) + 1, include_encodings=LIKELY_ENCODINGS, compat_names=False
        )
        if (encoding := found["encoding"]) is None:
            mime = found["mime_type"] or ""
            kind = _KINDS.get(mime) or _KINDS.get(mime.split("/")[0], "not text or a workbook")
            raise DataError(f"This file is {kind}. Save the table as CSV or XLSX and try again.")
    try:
        return data.decode(encoding).lstrip("\ufeff"), encoding
    except UnicodeError as error:
        raise DataError(f"This file is not {ENCODINGS[encoding]}. Try another encoding.") from error


def split_cells(text: str, separator: str | None) -> Grid:
    data = text.encode()
    if not re.fullmatch(rb"[^\r\n\x1a]\n", data[-2:]):  # Spares a large file two copies.
        data = data.rstrip(b"\r\n\x1a") + b"\n"
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = data.count(b"\n")
    require_room(lines, 1)
    _refuse_markup(head := _head(data))
    if (rewritten := as_delimited(data, head, separator)) is not data:
        data, head = rewritten, _head(rewritten)
        lines = data.count(b"\n")
    try:
        guessed, separator = separator is None, separator or likeliest_separator(head)
        width = _trial(rows := _sample(head, separator), separator)[1]
        # Spreadsheets may pad rows with thousands of separators, and a title is many words long.
        used = [filled_length(row) for row in rows if separator.strip(" ") or len(row) <= width]
        kept = max([1, *used])
        require_room(lines, kept)
        columns, uneven = _parse(*_regular(data, separator), width, kept)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise DataError(
            "A row is too long to read. Look for a quotation mark that is never closed, "
            "or for missing line ends."
        ) from error
    grid = Grid(columns, separator, width, uneven, 2 * head.count(b'\n"') >= len(rows) - 1)
    if guessed and grid.spaced:
        _refuse_prose(rows, width)
    if len(grid) < lines:
        _refuse_swallowed_rows(grid)
    return grid


def likeliest_separator(data: bytes) -> str:
    head = _head(data)
    return max(_TRIED_IN_TURN, key=lambda each: _trial(_sample(head, each), each)[0])


def _head(data: bytes) -> bytes:
    head = b"".join(islice(io.BytesIO(data[:_SAMPLE_BYTES]), SAMPLE_ROWS))
    return head[: head.rfind(b"\n") + 1] or head.decode(errors="ignore").encode()


def filled_length(row: list[str]) -> int:
    """How many cells a row has, not counting blank ones at its end."""
    return next((len(row) - i for i, cell in enumerate(reversed(row)) if cell.strip()), 0)


def _refuse_markup(head: bytes) -> None:
    for start, kind in (
        (rb"<(\?xml|!doctype|html|table)", "a web page or XML"),
        (rb'\{\s*"|\[\s*[\[{]', "JSON"),
        (rb"\{\\rtf", "a word processor's document"),
    ):
        if re.match(rb"\s*(?:%b)" % start, head, re.IGNORECASE):
            raise DataError(f"This file is {kind}. Save the table as CSV or XLSX and try again.")


def _refuse_prose(rows: list[list[str]], width: int) -> None:
    """Any text splits at its spaces, but only a table's numbers then stand in columns."""
    even = look_at([row for row in rows if len(row) == width])
    numbered = even.value.any(axis=1)
    values, words = even.value[numbered], even.word[numbered]
    least = 3 if len(even.value) < sum(map(any, rows)) else 1  # Two lines may match by chance.
    in_columns = (values.sum(axis=0) >= max(least, 0.75 * len(values))).sum()
    if values.sum() < words.sum() and in_columns < min(2, width - 1):
        raise DataError("This is text, with no columns of numbers. A line needs two of them.")


def _regular(data: bytes, separator: str) -> tuple[bytes, str]:
    """The same table in the form that CSV parsers expect, with its one-character separator."""
    if separator in _SPACED_CELL:
        cell = _SPACED_CELL[separator]
        rules = [
            (r"(?m)^[ \t]*(#?)[ \t]*", r"\1"),
            (rf"(?m)({cell})(?:[ \t]+|$)", "\\1\t"),
            ("\t\n", "\n"),
        ]
        separator = "\t"
    else:
        # A quotation mark in a comment must not open a cell, and one after ", " must.
        rules = [(r'(?m)^(#[^"\n]*)"([^"\n]*)$', r"\1\2")] if b"#" in data and b'"' in data else []
        if b'"' in data and f'{separator} "'.encode() in data:
            rules.append((f'[{separator}] +"', f'{separator}"'))
    if not rules:
        return data, separator
    text = pa.array([data], pa.binary())
    for pattern, replacement in rules:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text[0].as_py(), separator


def _sample(head: bytes, separator: str) -> list[list[str]]:
    data, delimiter = _regular(head, separator)
    return list(csv.reader(io.StringIO(data.decode()), delimiter=delimiter))


def _trial(rows: list[list[str]], separator: str) -> tuple[float, int]:
    """How well a separator makes even rows of numbers, and the width of those rows.

    Sniffers that judge by shape alone take the commas in "Speed, mph;Time, s" over "1,5;2,5".
    """
    widths = [len(row) for row in rows]
    if max(widths, default=1) <= 1:
        return 0, 1
    values = look_at(rows).value.sum(axis=1)
    # Names over perfectly even rows are a table, even if few of its columns can be read.
    is_tidy = separator not in _SPACED_CELL and len(set(widths) - {0}) == 1 and not values[0]
    # It beats spaces too, unless it leaves the numbers that begin a row together in one cell.
    is_named = is_tidy and not re.match(r"\s*[-\d.]+\s+[-\d.]", "".join(rows[-1][:1]))
    worth = np.select(
        [values >= 2, values == 1], [1, 1 if is_tidy else 0.1], 0.95 if is_named else 0.001
    )
    if separator == ",":
        # The commas in "1,5 2,5" leave "5 2" behind: two numbers torn and joined wrongly.
        worth[[bool(_TORN.search("\n".join(row))) for row in rows]] /= 2
    scores = np.bincount(widths, weights=worth)
    width = 2 + int(scores[2:].argmax())
    # Spaces turn up inside cells as well, and cannot show a blank one, so they must do better.
    return scores[width] * (0.9 if separator in _SPACED_CELL else 1), width


def _parse(
    data: bytes, delimiter: str, width: int, kept: int
) -> tuple[list[Cells], dict[int, list[str]]]:
    """The first `kept` columns, and the rows that do not have `width` cells."""
    lines: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        lines[row.number - 1] = row.text
        return "skip"

    names = [str(i) for i in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), include_columns=names[:kept]
        ),
    )
    columns = [column.combine_chunks() for column in table.columns]
    columns += [pa.repeat("", len(table))] * (kept - width)
    uneven = {i: next(csv.reader([line], delimiter=delimiter)) for i, line in lines.items()}
    if uneven:
        order = np.full(len(table) + len(uneven), -1)
        order[list(uneven)] = len(table) + np.arange(len(uneven))
        order[order < 0] = np.arange(len(table))
        for j, column in enumerate(columns):
            cells = pa.array([row[j] if j < len(row) else "" for row in uneven.values()])
            columns[j] = pa.concat_arrays([column, cells]).take(order)
    trim = pc.ascii_trim_whitespace if data.isascii() else pc.utf8_trim_whitespace
    return [trim(column) if _may_be_padded(column) else column for column in columns], uneven


def _may_be_padded(column: Cells) -> bool:
    """Trimming copies a column, and looking at its bytes does not."""
    if column[0].as_py() != (name := column[0].as_py().strip()):
        return True
    # A space inside the column's name is no reason to trim the rest.
    return bool(signed_bytes(column)[len(name.encode()) :].min(initial=127) <= ord(" "))


def _refuse_swallowed_rows(grid: Grid) -> None:
    """A cell may run over lines. When those lines are rows of numbers, a stray quote ate them."""
    between = f"[{grid.separator}]" if (grid.separator or "").strip(" ") else "\t"
    cell = f"[^\\n{between.strip('[]')}]*"
    row = rf"\n(?:{cell}{between}){{{min(grid.width - 1, 999)}}}{cell}(?:\n|$)"
    number = rf"(?:\n|{between}) *-?\d[\d.,]*(?:\n|{between}|$)"
    for column in grid.columns:
        eaten = pc.and_(*(pc.match_substring_regex(column, each) for each in (row, number)))
        if (position := pc.index(eaten, True).as_py()) >= 0:
            raise DataError(
                f"A quotation mark in row {position + 1} is not closed, so it hides the rows "
                "after it. Remove it and try again."
            )
