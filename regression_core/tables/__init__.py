"""Reading tables as people really save them."""

from regression_core.tables.options import MAX_BYTES, ReadOptions
from regression_core.tables.reader import read_table
from regression_core.tables.table import Points, Question, SetAside, Table

__all__ = ["MAX_BYTES", "Points", "Question", "ReadOptions", "SetAside", "Table", "read_table"]
