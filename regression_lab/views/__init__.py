"""A package for each page that has a picture, and in it a file for each view.

None of them imports Streamlit, or another page.
"""

from importlib import import_module

from regression_core import DataError
from regression_lab.ui.page import Page

PAGES = ("fit", "descent", "outliers", "assumptions", "significance", "predictors", "data")


def find_page(name: str) -> Page:
    """Imported on first use, so that no page delays the first one."""
    if name not in PAGES:
        raise DataError(f"There is no page called {name!r}. The pages are {', '.join(PAGES)}.")
    page: Page = import_module(f"{__name__}.{name}").PAGE
    return page
