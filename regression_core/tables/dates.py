"""Dates as days since 1970-01-01."""

import calendar
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regression_core.arrays import Floats
from regression_core.tables.cells import (
    Cells,
    Parsed,
    as_mask,
    is_blank,
    matches,
    or_zero,
    parts_of,
    to_floats,
)
from regression_core.tables.times import CLOCK, seconds_of
from regression_core.tables.wording import quoted

_NAMES = [name.lower() for name in calendar.month_name[1:]]
_MONTH = f"(?:{'|'.join(name[:n] for name in _NAMES for n in (9, 4, 3))}|q[1-4])"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ZONE = r" ?(?:z|utc|gmt)?(?:(?P<zone>[-+]\d\d??):?(?P<zone_minutes>\d\d)?)?"
_TIME = rf"(?:(?:t|,? +){CLOCK}{_ZONE})?"
_BREAK = r"(?:st|nd|rd|th)?(?:[-/]|[.,] ?| )"

# Narrow enough to pass over 3.14, or the range 10-20.
DATE = (
    rf"(?i:{_WEEKDAY}(?:\d{{1,4}}[-/]\d\d?[-/]\d{{1,4}}|\d{{4}}\.\d\d?\.\d\d?"
    rf"|\d\d?\. ?\d\d?\. ?(?:\d\d){{1,2}}"
    rf"|(?:\d{{1,4}}{_BREAK})?{_MONTH}(?:{_BREAK}\d{{1,4}}){{1,2}}"
    rf"|\d\d?{_BREAK}{_MONTH}|[12]\d{{3}}(?:[-/m]\d\d?|[- ]?{_MONTH})"
    rf"|(?:\d\d?|[12]\d{{3}})[-–/][12]\d{{3}}|[12]\d{{3}}–\d\d){_TIME})"
)
SEASON = r"(?P<first>[12]\d{3})[-–/](?P<second>\d\d|[12]\d{3})"

_SPREADSHEET_1970 = 25569
# "Start date" names dates. "Sales to date" and "Steps per day" do not.
_DATE_NAME = re.compile(r"(?i)(?:(?!.*\bto.date)(?:.*[\W_])?(?:date|datum|fecha)|day$)(?![a-z])")


# Each date is first spelt in one way, as 3-apr-2020.
_SPELLING = (
    (r"^([a-z]+)\.? \d\d?$", ""),  # A spreadsheet's Mar-20 is a month, but Mar 20 has no year.
    (r"^(\d{4})(?:m(\d)|([a-z]))", r"\1-\2\3"),
    (rf"(\d){_BREAK}", r"\1-"),
    (r"([a-z]{3})[a-z]*\W*", r"\1-"),
    *((f"q{quarter + 1}", _NAMES[3 * quarter][:3]) for quarter in range(4)),
    ("-$", ""),
)
_CLEAR = ("%Y-%m-%d", "%Y-%b-%d", "%d-%b-%Y", "%b-%d-%Y", "%b-%d-%y")
_MONTHS = ("%Y-%m", "%Y-%b", "%m-%Y", "%b-%Y", "%b-%y")
_FORMATS = {
    "dmy": ("%d-%m-%Y", "%d-%m-%y", "%d-%b-%y"),
    "mdy": ("%m-%d-%Y", "%m-%d-%y", "%d-%b-%y"),
    "ymd": ("%d-%m-%Y", "%y-%m-%d", "%y-%b-%d"),
}


def read_dates(cells: Cells) -> dict[str, Floats]:
    """The column under each order of day, month and year."""
    text = pc.ascii_lower(pc.if_else(matches(cells, DATE), cells, ""))
    parts = parts_of(text, rf"{_WEEKDAY}(?P<day>[^:]*?){_TIME}")
    ahead = 3600 * np.abs(or_zero(parts["zone"])) + 60 * or_zero(parts["zone_minutes"])
    ahead *= np.where(as_mask(pc.starts_with(parts["zone"], "-")), -1, 1)
    fraction, days = (seconds_of(parts) - ahead) / 86400, pc.dictionary_encode(parts["day"])
    spelt = days.dictionary
    for pattern, replacement in _SPELLING:
        spelt = pc.replace_substring_regex(spelt, pattern, replacement)
    clear = _days(spelt, *_CLEAR, *_MONTHS)
    return {
        order: np.where(np.isnan(clear), _days(spelt, *formats), clear)[days.indices] + fraction
        for order, formats in _FORMATS.items()
    }


def _days(text: Cells, *formats: str) -> Floats:
    """By the first of `formats` that each cell fits, or NaN."""
    cells, days = text.to_numpy(zero_copy_only=False), np.full(len(text), np.nan)
    for form in formats:
        if not (left := np.isnan(days)).any():
            break
        dates = pd.to_datetime(cells[left], format=form, errors="coerce")
        if "%y" in form:
            # Years such as 55 show that the dates are old, and then 45 is 1945.
            last = 2029 if (dates.year // 10 == 205).any() else 2049
            dates = dates.where(dates.year <= last, dates - pd.DateOffset(years=100))
        days[left] = (dates.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(
            1, "D"
        )
    return days


def date_readings(cells: Cells) -> dict[str, Floats]:
    """The column under each order that it allows. More than one means that they differ."""
    with suppress(pa.ArrowInvalid):  # ISO dates, the usual kind, need no patterns.
        moments = pc.cast(pc.if_else(is_blank(cells), None, cells), pa.timestamp("us"))
        return {"ymd": pc.cast(moments, "int64").to_numpy(zero_copy_only=False) / 86_400e6}
    readings = read_dates(cells)
    valid = {order: np.isfinite(days) for order, days in readings.items()}
    if not any(cells_read.any() for cells_read in valid.values()):
        return {}
    if matches(cells, r"\d+\..*|\D*").all() and valid["dmy"].sum() >= valid["mdy"].sum():
        del readings["mdy"]  # Nobody writes 12.31.2020 unless the dates themselves say so.
    # An order is out when another reads all that it does and more.
    kept = {
        order: days
        for order, days in readings.items()
        if not any((valid[rival] >= valid[order]).all() and valid[rival].sum() > valid[order].sum()
                   for rival in readings)
    }  # fmt: skip
    # 13/01/20 can always be read year first. That is worth asking only if it bunches the dates.
    spans = {order: np.nanmax(days) - np.nanmin(days) for order, days in kept.items()}
    if "ymd" in kept and any(spans[order] <= spans["ymd"] for order in kept.keys() - {"ymd"}):
        del kept["ymd"]
    first = next(iter(kept))
    if all(np.array_equal(days, kept[first], equal_nan=True) for days in kept.values()):
        return {first: kept[first]}
    return kept


def numbers_as_dates(values: Floats, name: str) -> Floats | None:
    """Days, if the numbers are all dates such as 20200131, 202001 or a spreadsheet's day counts."""
    if (values[:50] < _SPREADSHEET_1970).any() or not len(present := values[np.isfinite(values)]):
        return None
    low, high = present.min(), present.max()
    is_named = _DATE_NAME.match(name)
    if is_named and _SPREADSHEET_1970 <= low <= high < _SPREADSHEET_1970 + 36525:
        return values - _SPREADSHEET_1970
    if is_named and 180001 <= low <= high <= 210012:
        values = 100 * values + 1
    elif low < 18000101 or high > 21001231 or not (is_named or _run_like_dates(present)):
        return None
    days = _days(pc.cast(pa.array(values), pa.string()), "%Y%m%d")
    return days if np.isfinite(days).sum() == len(present) else None


def _run_like_dates(values: Floats) -> bool:
    """In order, unlike populations, and on past a month's end, unlike serial numbers."""
    in_order = len(values) > 5 and (np.diff(values) >= 0).all()
    return bool(in_order and values[0] // 100 != values[-1] // 100)


def read_seasons(cells: Cells, name: str) -> Parsed:
    parts = parts_of(cells, SEASON)
    note = f"{quoted(name)} holds seasons, each counted as its first year."
    return Parsed(to_floats(parts["first"], ~is_blank(parts["first"])), (note,))


def are_seasons(cells: Cells) -> bool:
    """Whether 2009-10 is followed by 2010-11 and so on, and is not October 2009."""
    parts = parts_of(cells, SEASON)
    steps = (or_zero(parts["second"]) - or_zero(parts["first"])) % 100
    return len(cells) > 1 and bool((steps == 1).mean() > 0.8)


def date_note(name: str, days: Floats) -> str:
    first, last = (in_words(day) for day in (np.nanmin(days), np.nanmax(days)))
    return (
        f"{quoted(name)} holds dates from {first} to {last}, "
        "counted in days since 1 January 1970 (1970-01-01)."
    )


def in_words(days: float) -> str:
    """
    >>> in_words(18355)
    '3 April 2020'
    """
    year, month, day = str(np.datetime64(int(days // 1), "D")).rsplit("-", 2)
    return f"{int(day)} {_NAMES[int(month) - 1].title()} {year}"
