"""One number or date, as a person types it into a field."""

import math
import re

import numpy as np
import pyarrow as pa

from regression_core.errors import DataError
from regression_core.tables.cells import matches
from regression_core.tables.dates import DATE, date_readings, in_words
from regression_core.tables.numbers import NUMBER, take_apart, with_ascii_digits
from regression_core.tables.wording import quoted


def read_number(text: str) -> float:
    """
    >>> [read_number(text) for text in ("2,5", "1/2", "−3", "1 200", "1e-3", "0,125")]
    [2.5, 0.5, -3.0, 1200.0, 0.001, 0.125]
    """
    top, slash, bottom = text.partition("/")
    cells = with_ascii_digits(pa.array([part.strip() for part in (top, bottom)[: 1 + bool(slash)]]))
    numerals = take_apart(cells, "")
    # No field is in per cent, so 5% could be meant as 5 or as 0.05.
    is_number = matches(cells, NUMBER).all() and not re.search("[%‰]", text)
    first, *divisor = numerals.read(".", "").values.tolist()
    if is_number and (numerals.two_ways & matches(cells, ".*,.*")).any():
        either = numerals.example.replace(",", "."), numerals.example.replace(",", "")
        raise DataError(f"{quoted(text)} can be read in two ways. Type {' or '.join(either)}.")
    if not (is_number and all(divisor) and math.isfinite(value := first / math.prod(divisor))):
        raise DataError(f"{quoted(text)} is not a number. Type one such as 2.5, −3 or 1/2.")
    return float(value)


def looks_like_date(text: str) -> bool:
    return bool(matches(pa.array([text.strip()]), DATE)[0])


def read_date(text: str) -> float:
    """Days since 1970-01-01.

    >>> read_date("3 April 2020"), read_date("2020-04-03 06:00")
    (18355.0, 18355.25)
    """
    readings = date_readings(pa.array([text.strip()])) if looks_like_date(text) else {}
    days = list(dict.fromkeys(day for (day,) in readings.values() if not np.isnan(day)))
    if len(days) != 1:
        why = f"could mean {' or '.join(map(in_words, days))}" if days else "is not a date"
        raise DataError(f"{quoted(text)} {why}. Type one such as 2020-04-03 or 3 Apr 2020.")
    return float(days[0])
