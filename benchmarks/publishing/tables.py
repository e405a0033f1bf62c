"""Rounds figures, and lays rows out as Markdown tables."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .results import Row


def number(value: float) -> str:
    if round(value, 1) >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 0.995 else f"{value:#.2g}"


def figure(row: Row, seconds: float) -> str:
    """A rate if the row has a unit, and otherwise a time."""
    if row.unit:
        return f"{number(row.amount / seconds)} {row.unit}"
    if seconds < 1e-3:
        return f"{number(seconds * 1e6)} us"
    return f"{number(seconds * 1e3)} ms" if seconds < 5 else f"{number(seconds)} s"


def ratio(row: Row) -> str:
    """Bold if it misses, and with the digits that keep it on its own side of the Must."""
    decimals = 2 if row.ratio < 10 else 1
    while (round(row.ratio, decimals) < row.must) != row.missed:
        decimals += 1
    text = f"{row.ratio:.{decimals}f}"
    return f"**{text}**" if row.missed else text


def bound(must: float) -> str:
    return f"{must:g}" if must else ""


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def table(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, body)])


def plain_table(rows: Iterable[Row]) -> str:
    def cells(row: Row) -> list[str]:
        figures = [figure(row, row.peer_seconds), figure(row, row.gpukit_seconds)]
        return [row.work, row.peer, *figures, ratio(row), bound(row.must)]

    return table(["Work", "Peer", "Peer's", "gpukit's", "Ratio", "Must"], map(cells, rows))


@dataclass(frozen=True)
class Pivot:
    """Rows by line and column, both in the order in which they were measured."""

    cells: dict[tuple[str, str], Row]

    @property
    def lines(self) -> list[str]:
        return list(dict.fromkeys(line for line, _ in self.cells))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for _, column in self.cells))

    def column(self, name: str) -> dict[str, Row]:
        return {line: row for (line, column), row in self.cells.items() if column == name}

    def across(self, line: str, show: Callable[[Row], str]) -> list[str]:
        rows = (self.cells.get((line, column)) for column in self.columns)
        return [show(row) if row else "" for row in rows]

    def musts(self, label: Callable[[str], str] = str) -> str:
        """A sentence if all cells have one Must, else a table that merges lines that agree."""
        values = {row.must for row in self.cells.values()}
        if len(values) == 1:
            must = values.pop()
            return f"The Must is {bound(must)}." if must else ""
        groups: dict[tuple[str, ...], list[str]] = {}
        for line in self.lines:
            bounds = tuple(self.across(line, lambda row: bound(row.must)))
            if any(bounds):
                groups.setdefault(bounds, []).append(label(line))
        body = ([listed(lines), *bounds] for bounds, lines in groups.items())
        return table(["Must at", *self.columns], body)


def claim(
    rows: Iterable[Row], pattern: str, fits: Callable[[Row], bool]
) -> tuple[Pivot, list[Row]]:
    """Pivots rows that fit on the pattern's groups "line" and "column", and returns the rest.

    A second row for one cell is among the rest, so no row is ever lost.
    """
    cells: dict[tuple[str, str], Row] = {}
    rest = []
    for row in rows:
        match = re.fullmatch(pattern, row.work)
        if match and fits(row) and (key := (match["line"], match["column"])) not in cells:
            cells[key] = row
        else:
            rest.append(row)
    return Pivot(cells), rest
