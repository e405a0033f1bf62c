"""Draws matmul's rate against size as SVG, with one panel for each mode."""

import math
from collections.abc import Iterator
from html import escape

from . import svg
from .results import Row
from .svg import GPUKIT, PEER
from .tables import Pivot

PEER_DASHES = "5 3"

PANELS_ACROSS = 4
PANEL_WIDTH, PANEL_HEIGHT = 220, 210
LEFT, RIGHT, TOP, BOTTOM = 38, 202, 44, 176  # The axes, within a panel.


def draw(pivot: Pivot, machine: str) -> str:
    squares = {
        mode: {int(n): row for n, row in pivot.column(mode).items() if n.isdecimal() and int(n)}
        for mode in pivot.columns
    }
    sizes = sorted({size for rows in squares.values() for size in rows})
    # 4097 falls on top of 4096, where a line through both would look like a cliff.
    apart = [size for size in sizes if size - 1 in sizes]
    panels = [_panel(mode, rows, sizes, apart) for mode, rows in squares.items() if rows]
    panels.append(_legend(apart))

    width = PANEL_WIDTH * min(len(panels), PANELS_ACROSS)
    height = PANEL_HEIGHT * math.ceil(len(panels) / PANELS_ACROSS)
    parts = []
    for index, panel in enumerate(panels):
        down, across = divmod(index, PANELS_ACROSS)
        corner = f"{across * PANEL_WIDTH} {down * PANEL_HEIGHT}"
        parts += [f'<g transform="translate({corner})">', *panel, "</g>"]
    return svg.document(width, height, f"Matmul's rate against size on {machine}", parts)


def _panel(mode: str, rows: dict[int, Row], sizes: list[int], apart: list[int]) -> Iterator[str]:
    low = math.floor(math.log2(sizes[0]))
    high = max(math.ceil(math.log2(sizes[-1])), low + 1)
    ticks = _ticks(max(max(row.peer_rate, row.gpukit_rate) for row in rows.values()))

    def x(size: int) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(size) - low) / (high - low)

    def y(rate: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * rate / ticks[-1]

    first = next(iter(rows.values()))
    yield (
        f'<text x="{LEFT}" y="16"><tspan font-size="14" font-weight="bold">{escape(mode)}</tspan>'
        f", {escape(first.unit)}</text>"
    )
    yield f'<text x="{LEFT}" y="32" fill="{PEER}">{escape(first.peer)}</text>'
    for tick in ticks:
        yield svg.rule(f"M{LEFT} {y(tick):.1f}H{RIGHT}", 0.3 if tick else 1)
        yield svg.text(LEFT - 6, y(tick) + 4, f"{tick:g}", "end")
    for power in range(low, high + 1):
        yield svg.rule(f"M{x(2**power):.1f} {BOTTOM}v4", 1)
        if (power - low) % 2 == 0:
            yield svg.text(x(2**power), BOTTOM + 17, str(2**power), "middle")

    peer = {size: (x(size), y(row.peer_rate)) for size, row in sorted(rows.items())}
    ours = {size: (x(size), y(row.gpukit_rate)) for size, row in sorted(rows.items())}
    for points, colour, dashes in ((peer, PEER, PEER_DASHES), (ours, GPUKIT, "none")):
        yield svg.line(
            [point for size, point in points.items() if size not in apart], colour, dashes
        )
        for size, point in points.items():
            yield svg.ring(*point, colour) if size in apart else svg.dot(*point, colour)


def _legend(apart: list[int]) -> Iterator[str]:
    for y, name, colour, dashes in (
        (60, "gpukit", GPUKIT, "none"),
        (82, "peer", PEER, PEER_DASHES),
    ):
        yield svg.line([(LEFT, y), (LEFT + 29, y)], colour, dashes)
        yield svg.text(LEFT + 38, y + 4, name)
    if apart:
        yield svg.ring(LEFT + 8, 104, GPUKIT)
        yield svg.ring(LEFT + 21, 104, PEER)
        yield svg.text(LEFT + 38, 108, "n = " + ", ".join(map(str, apart)))
    yield svg.text(LEFT, 140, "Rate of an n x n product")
    yield svg.text(LEFT, 156, "against n, on a log2 axis")


def _ticks(highest: float) -> list[float]:
    """Round values from zero to `highest` or just above, in at most five steps."""
    decade = 10.0 ** math.floor(math.log10(highest / 5))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if 5 * decade * factor >= highest)
    return [step * i for i in range(math.ceil(highest / step) + 1)]
