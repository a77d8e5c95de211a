"""Pieces of the sentences that say how a file was read."""

from collections.abc import Iterable
from itertools import islice

from regression_core.tables.cells import Rows

EXAMPLES = 3


def count_of(count: int, noun: str) -> str:
    """
    >>> count_of(1, "row"), count_of(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A user's text on one line, cut short if it is long."""
    line = " ".join(text[:200].split())
    return f"“{line if len(line) <= 60 else line[:59] + '…'}”"


def some_of(examples: Iterable[object], count: int) -> str:
    """
    >>> some_of(range(1, 9), 8)
    '1, 2, 3 and 5 more'
    """
    shown = ", ".join(map(str, islice(examples, EXAMPLES)))
    return shown if count <= EXAMPLES else f"{shown} and {count - EXAMPLES:,} more"


def rows_in_words(rows: Rows, reason: str) -> str:
    """`rows` are counted from 0."""
    listed = f"row{'s' * (len(rows) > 1)} {some_of(rows + 1, len(rows))}"
    return f"{count_of(len(rows), 'row')} {reason} ({listed})"
