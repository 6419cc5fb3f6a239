"""Prints tables whose figures are the range of several runs."""

import re
from collections.abc import Callable, Sequence

Table = list[list[str]]

_NUMBER = re.compile(r"((?<![\w.])-?\d(?:[\d,]*\d)?(?:\.\d+)?(?:e[-+]\d+)?)")
_made: list[Table] = []


def table(*rows: Sequence[object]) -> None:
    """For a section to call. The first row is the head."""

    def cell(value: object) -> str:
        return f"{value:,.{0 if abs(value) >= 20 else 1}f}" if isinstance(value, float) else str(value)

    _made.append([list(map(cell, row)) for row in rows])


def _ranged(cells: Sequence[str]) -> str:
    """Each number that differs between some texts becomes a range."""
    parts = [_NUMBER.split(each) for each in cells]
    if any(each[::2] != parts[0][::2] for each in parts):
        return " or ".join(dict.fromkeys(cells))

    def ends(texts: Sequence[str]) -> str:
        ordered = sorted(set(texts), key=lambda each: float(each.replace(",", "")))
        return f"{ordered[0]} to {ordered[-1]}"

    return "".join(ends(each) if len(set(each)) > 1 else each[0] for each in zip(*parts, strict=True))


def report(section: Callable[[], None], runs: int) -> None:
    found = []
    for _ in range(runs):
        _made.clear()
        section()
        found.append(list(_made))
    for versions in zip(*found, strict=True):
        rows = [list(map(_ranged, zip(*each, strict=True))) for each in zip(*versions, strict=True)]
        head, *body = ("| " + " | ".join(row) + " |" for row in rows)
        print(head, "|---" * len(rows[0]) + "|", *body, "", sep="\n", flush=True)
