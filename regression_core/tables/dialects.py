"""Tables that are not written as delimited text, rewritten with tabs or commas."""

import re

import numpy as np

_NUMBER = r"[-−+]?[\d.]+(?:[eE][-+]?\d+)?"
_LIST = re.compile(
    r"([^\W\d][^\n:=<;]{0,40}?) *(?::|=|<-) *(?:[\w.]*[\[({]+ *)?"
    rf"({_NUMBER}(?:[,; \t]+{_NUMBER}){{2,}})"
)


def as_delimited(data: bytes, head: bytes, separator: str | None) -> bytes:
    """`head` is the first few hundred lines."""
    # Eurostat flags a value as in "6.2 p", for provisional, which is not a unit.
    if re.match(rb"[^\t\n]*\\(TIME_PERIOD|time)\t", head):
        return re.sub(rb"(?<=[\d:]) [a-z]+(?=[\t\n])", b"", data)
    # Points as a textbook lists them: (1, 2), (3, 4).
    if re.match(rb"\s*\([-\d. ]+,[-\d. ]+\)[,;\s]*\(", head):
        return re.sub(rb"\(([^()]*)\)[,;\s]*", rb"\1\n", data)
    is_open = separator in (None, "\t") and len(head) == len(data)
    if is_open and (rows := _listed(head.decode()) or _aligned(head.decode())):
        return "".join("\t".join(row) + "\n" for row in rows).encode()
    return data


def _listed(text: str) -> list[list[str]]:
    """x = 1, 2, 3 and y = 2, 4, 5, with at most a title around them."""
    lists = _LIST.findall(text) if text.count("\n") <= 10 else []
    if not 2 <= len(lists) <= 3 or len(re.findall(r"\d+", _LIST.sub("", text))) > 2:
        return []
    return [[name, *re.split(_between(values), values.rstrip("."))] for name, values in lists]


def _between(values: str) -> str:
    return " *; *" if ";" in values else r",?\s+" if re.search(r"\s", values) else ","


def _aligned(text: str) -> list[list[str]]:
    """Columns lined up on the right, as R prints them, where some row's name has spaces in it."""
    lines = [line.rstrip() for line in text.splitlines()]
    words = {len(line.split()) for line in lines[1:]}
    if len(words) < 2 or len(set(map(len, lines))) > 1 or re.search(r'[\t,;|"]', text):
        return []
    blank = np.array([[letter == " " for letter in f"{line} "] for line in lines])
    # A column ends where every line has a space, and some row has just finished a word.
    cuts = np.flatnonzero(blank[:, 1:].all(axis=0) & (~blank[1:, :-1]).any(axis=0)) + 1
    spans = list(zip([0, *cuts], cuts, strict=False))
    return [[line[start:stop].strip() for start, stop in spans] for line in lines] * (len(cuts) > 1)
