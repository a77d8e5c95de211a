"""Which two columns to offer first."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from regression_core.arrays import Floats

_MEASURE = re.compile(r"(?i)^(x|t)\b|time|day|week|month|year|hour|\(.+\)")
_PART_OF_YEAR = re.compile(r"(?i)month|mo|mm|day|dy|dd|decimal.date")
_LABEL = re.compile(
    r"(?i:^(#|no|nr|n[°º]|s\.? ?no|obs|observation|row ?(names?|number)?|index|idx|case|subject"
    r"|(student|pupil|participant|roll|sample|trial)([ _]?(number|no|#))?|rank|record"
    r"|((tele)?phone|mobile|tel|fax)([ _]?(number|no|#))?|serial|unnamed: \d+)\.?$"
    r"|(^|[\W_])(id|code|zip|postcode)$|^id[\W_])|[a-z](Id|ID)$"
)
_OUTCOME = re.compile(
    r"(?i)^y\b|(?<![a-z])(sales?|price|score|marks?|grade|salary|revenue|profit|yield|target"
    r"|outcome|response|result)(?![a-z])"
)


def suggest_pair(columns: Mapping[str, Floats], dates: Collection[str]) -> tuple[str, str]:
    names = list(columns)
    called = {name.casefold(): name for name in names}
    if "x" in called and "y" in called:
        return called["x"], called["y"]
    times = {name for name in names if name in dates or name.casefold() in ("year", "yyyy")}
    drawbacks = {name: _drawback(name, columns[name], times) for name in names}
    ranked = sorted(names, key=drawbacks.__getitem__)
    outcomes = [n for n in names if _OUTCOME.search(n) and n not in times and drawbacks[n] < 2]
    outcome = called.get("y") or next(reversed(outcomes), None)

    first = outcome or ranked[0]
    others, present = [name for name in ranked if name != first], np.isfinite(columns[first])
    second = next((n for n in others if np.isfinite(columns[n])[present].sum() > 1), others[0])
    if outcome:
        return second, outcome
    x, y = sorted((first, second), key=lambda name: (name not in times, names.index(name)))
    return x, y


def _drawback(name: str, column: Floats, times: set[str]) -> int:
    """0 for an ordinary measurement, and more the less a column is worth fitting."""
    values = column[np.isfinite(column)]
    if len(values) < 2 or values.min() == values.max():
        return 4
    if _LABEL.search(name) or 2 * len(values) < len(column):
        return 3
    if _PART_OF_YEAR.fullmatch(name) and times - {name}:
        return 1
    start = values[0]
    counts_up = (values == start + np.arange(len(values))).all()
    like_an_id = start in (0, 1) or 100 <= start < 1500 or start > 2100
    if counts_up and like_an_id and not (name in times or _MEASURE.search(name)):
        return 2
    is_flag = ((values == values.min()) | (values == values.max())).all()
    return int(is_flag)
