"""Sums every benchmark up, wins and losses alike, as a plot and a table."""

import math
from collections.abc import Mapping

from . import svg
from .results import Results, Row
from .tables import ratio, table

PLOT_FILE = "ratios.svg"
WIDTH, LEFT, RIGHT, TOP, LINE_HEIGHT = 760, 110, 740, 30, 38


def section(results: Mapping[str, Results]) -> str:
    def extreme(row: Row) -> str:
        return f"{ratio(row)} ({row.work})"

    def cells(name: str, rows: list[Row]) -> list[str]:
        ranked = sorted(rows, key=lambda row: row.ratio)
        return [f"`{name}`", extreme(ranked[0]), extreme(ranked[-1])]

    body = (cells(name, each.rows) for name, each in results.items())
    header = ["Benchmark", "Lowest ratio", "Highest ratio"]
    return f"![Every row's ratio to its peer, by benchmark]({PLOT_FILE})\n\n{table(header, body)}"


def draw(results: Mapping[str, Results]) -> str:
    """A line for each benchmark and a dot for each row, on a logarithmic axis."""
    powers = [math.log2(row.ratio) for each in results.values() for row in each.rows]
    low, high = min(math.floor(min(powers)), -1), max(math.ceil(max(powers)), 1)
    bottom = TOP + LINE_HEIGHT * len(results)

    def x(power: float) -> float:
        return LEFT + (RIGHT - LEFT) * (power - low) / (high - low)

    parts = [
        svg.text(x(0) - 8, 16, "the peer is faster", "end"),
        svg.text(x(0) + 8, 16, "gpukit is faster"),
    ]
    for power in range(low, high + 1):
        parts.append(svg.rule(f"M{x(power):.1f} {TOP - 6}V{bottom}", 0.3 if power else 1))
        parts.append(svg.text(x(power), bottom + 16, f"{2**power:g}", "middle"))
    for index, (name, each) in enumerate(results.items()):
        middle = TOP + LINE_HEIGHT * (index + 0.5)
        parts.append(svg.text(LEFT - 12, middle + 4, name, "end"))
        for place, row in enumerate(each.rows):
            # Spread over the line's height, so that close ratios stay apart.
            y = middle + (LINE_HEIGHT - 14) * ((place + 0.5) / len(each.rows) - 0.5)
            colour = svg.GPUKIT if row.ratio >= 1 else svg.PEER
            parts.append(svg.dot(x(math.log2(row.ratio)), y, colour))
    return svg.document(WIDTH, bottom + 26, "The peer's time over gpukit's", parts)
