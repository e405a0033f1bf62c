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
    return f"{row.ratio:.2f}" if round(row.ratio, 2) < 10 else f"{row.ratio:.1f}"


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def table(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, body)])


def plain_table(rows: Iterable[Row]) -> str:
    def cells(row: Row) -> list[str]:
        figures = [figure(row, row.peer_seconds), figure(row, row.gpukit_seconds)]
        return [row.work, row.peer, *figures, ratio(row)]

    return table(["Work", "Peer", "Peer's", "gpukit's", "Ratio"], map(cells, rows))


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
