"""Clock times and durations as plain numbers."""

import numpy as np
import pyarrow.compute as pc

from regression_core.arrays import Floats
from regression_core.tables.cells import Cells, Parsed, as_mask, is_blank, or_zero, parts_of
from regression_core.tables.wording import quoted

CLOCK = (
    r"(?i:(?P<hour>\d{1,6}):(?P<minute>[0-5]\d(?:\.\d+)?)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?)"
)
_UNITS = {1: "seconds", 60: "minutes", 3600: "hours"}


def read_clock_times(cells: Cells, name: str) -> Parsed:
    parts = parts_of(pc.ascii_lower(cells), CLOCK)
    seconds = np.where(is_blank(parts["hour"]), np.nan, seconds_of(parts))
    found, long = ~np.isnan(seconds), ~is_blank(parts["second"])
    short, unit = found & ~long, 3600
    # Alone, 12:30 is 12.5 of hours or of minutes. Beside 1:02:03 it is whichever lies nearer.
    if short.any() and long.any():
        as_hours, usual = np.median(seconds[short]), np.median(seconds[long])
        if as_hours**2 / 60 > usual**2:
            seconds[short], unit = seconds[short] / 60, 60
    how = "read so that 12:30 is 12.5"
    if long.any():
        how = f"with 12:30 read as {'hours and minutes' if unit > 60 else 'minutes and seconds'}, "
        unit = 1 if long.sum() > short.sum() else unit
        how = how * bool(short.any()) + f"counted in {_UNITS[unit]}"
    # A log that runs past midnight goes on in short steps, and for less than a day.
    times = seconds[found]
    steps = np.diff(times) % 86400
    in_short_steps = len(steps) > 2 and steps.max() <= 3 * 3600 and steps.sum() < 86400
    if in_short_steps and times[-1] < times[0] < 86400:
        seconds[found] += 86400 * (times < times[0])
        how += ", and going on past 24:00 after midnight"
    return Parsed(seconds / unit, (f"{quoted(name)} holds times, {how}.",))


def seconds_of(parts: dict[str, Cells]) -> Floats:
    """From the named parts of CLOCK."""
    hour, afternoon = or_zero(parts["hour"]), as_mask(pc.equal(parts["half"], "pm"))
    hour = np.where(is_blank(parts["half"]), hour, hour % 12 + 12 * afternoon)
    return 3600 * hour + 60 * or_zero(parts["minute"]) + or_zero(parts["second"])
