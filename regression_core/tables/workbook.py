"""From an XLSX, XLS or ODS workbook to a grid of cells."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, chain, islice, pairwise
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
lazy from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from regression_core.errors import DataError
from regression_core.tables.cells import Grid
from regression_core.tables.options import MAX_UNPACKED_BYTES, require_room

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ROWS_AT_A_TIME = 2_000
_ODS, _WIDEST_GAP = "content.xml", 1_000
_ODS_GAP = re.compile(rb'(number-rows-repeated=")\d{5,}(?="[^<>]*>(?:<(?![^<>]*value)[^<>]*/>)*</)')
_XLSX_PLACE = re.compile(rb'(<(?:\w+:)?(?:c|row) [^<>]*?\br="[A-Z]*)(\d{1,12})')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_ODS_REPEATS = re.compile(rb"""-repeated\s*=\s*["'](\d{1,12})""")
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]+)(\d+)"[^<>]*(?<!/)>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _as_data_errors():
            if data.startswith(_ZIP):
                archive = zipfile.ZipFile(io.BytesIO(data))
                if sparse := _check_archive(archive):
                    data = _with_gaps_closed(archive, sparse)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)
        """Hidden ones last."""

    def grid(self, name: str) -> Grid:
        with _as_data_errors():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end is None:
            return Grid([])
        require_room(sheet.end[0] + 1, sheet.width)
        rows = sheet.iter_rows(preserve_errors=True)
        batches, as_text = [], set[str]()
        # In batches, so that a large sheet is never all in Python objects at once.
        with _as_data_errors():
            while batch := list(islice(rows, _ROWS_AT_A_TIME)):
                columns = zip(*batch, strict=True)
                cells: Iterator[object] = chain.from_iterable(batch)  # type: ignore[arg-type]
                as_text.update(cell for cell in cells if type(cell) is str and cell.isdigit())
                batches.append([pa.array(map(_as_text, each), pa.string()) for each in columns])
        whole = (pa.concat_arrays(parts) for parts in zip(*batches, strict=True))
        return Grid(list(map(pc.utf8_trim_whitespace, whole)), typed_as_text=frozenset(as_text))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # The workbook knows that 1.125 is not 1125. A fourth decimal keeps that certain.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if isinstance(cell, str) and cell.startswith("PT"):  # How ODS writes a day or more.
        return re.sub(r"^PT(\d+)H(\d\d)M([\d.]+)S$", r"\1:\2:\3", cell)
    return str(getattr(cell, "value", cell))


def _check_archive(archive: zipfile.ZipFile) -> set[str]:
    """The parts whose cells are spread over far more rows than they fill."""
    parts = archive.infolist()
    if not {"xl/workbook.xml", "content.xml"} & {part.filename for part in parts}:
        raise DataError(
            "This file is a zip archive or a document, not an XLSX or ODS workbook. "
            "Save the table as CSV or XLSX and try again."
        )
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise DataError(
            f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB, which is the "
            "limit. Save the sheet as CSV."
        )
    sparse = set()
    for part in parts:
        # Reading each part to its end also checks that it is as long as it claims to be.
        with archive.open(part) as file:
            # A sheet is held as a full rectangle, so one far-off cell could fill all memory.
            rows = (_check_ods if part.filename == _ODS else _check_xlsx)(_chunks(file))
        # A row with anything in it takes more than ten bytes to write.
        if rows > 10 * _WIDEST_GAP + part.file_size // 10:
            sparse.add(part.filename)
    return sparse


def _with_gaps_closed(archive: zipfile.ZipFile, sparse: set[str]) -> bytes:
    """A copy with no run of blank rows longer than _WIDEST_GAP. Every cell is still in it."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as packed:
        for name in archive.namelist():
            xml = archive.read(name)
            if name in sparse:
                xml = (
                    _ODS_GAP.sub(rb"\g<1>%d" % _WIDEST_GAP, xml) if name == _ODS else _moved_up(xml)
                )
            packed.writestr(name, xml)
    return copy.getvalue()


def _moved_up(xml: bytes) -> bytes:
    rows = sorted({int(row) for _, row in _XLSX_PLACE.findall(xml)})
    steps = (min(row - above, _WIDEST_GAP) for above, row in pairwise([0, *rows]))
    moved = dict(zip(rows, accumulate(steps), strict=True))
    return _XLSX_PLACE.sub(lambda place: b"%b%d" % (place[1], moved[int(place[2])]), xml)


def _chunks(xml: IO[bytes]) -> Iterator[bytes]:
    """Pieces that end between tags."""
    rest = b""
    while chunk := xml.read(100_000):
        whole, end, rest = (rest[-10_000:] + chunk).rpartition(b">")
        yield whole + end


def _check_xlsx(chunks: Iterator[bytes]) -> int:
    rows = columns = 0
    for chunk in chunks:
        cells = _XLSX_CELL.findall(chunk)
        rows = max([rows, *(int(row[:12]) for _, row in cells)])
        for letters in {letters[:4] for letters, _ in cells}:
            columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(letters[::-1])))
        require_room(rows, columns)
    return rows


def _check_ods(chunks: Iterator[bytes]) -> int:
    """ODS writes a run of equal rows or cells once, and all its sheets are loaded together."""
    row = column = rows = columns = earlier_cells = longest = 0
    for chunk in chunks:
        for part, attributes in _ODS_TAG.findall(chunk):
            repeats = _ODS_REPEATS.search(attributes)
            count = int(repeats[1]) if repeats else 1
            if part == b"-row":
                row, column = row + count, 0
            elif part == b"-cell":
                column += count
                if b"value" in attributes:
                    rows, columns, longest = row, max(columns, column), max(longest, row)
            else:
                require_room(rows, columns, earlier_cells)
                earlier_cells += rows * columns
                row = rows = columns = 0
    require_room(rows, columns, earlier_cells)
    return longest


@contextmanager
def _as_data_errors() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except PasswordError as error:
        raise DataError("The workbook has a password. Save a copy without one.") from error
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError)
        # A Rust panic is not an Exception, and its class cannot be imported.
        if isinstance(error, (*damage, RuntimeError)) or type(error).__name__ == "PanicException":
            raise DataError(
                "The workbook is damaged and cannot be read. Open it and save it again."
            ) from error
        raise
