"""The colours and shapes that the plots share."""

from collections.abc import Iterable
from html import escape

# Mid-tones on no background. An image can ask for the system's theme, but not for the page's.
INK = "#777c84"
GPUKIT = "#2383e2"
PEER = "#d0700f"


def document(width: int, height: int, title: str, parts: Iterable[str]) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join(
        [opening, f"<title>{escape(title, quote=False)}</title>", *parts, "</svg>", ""]
    )


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def rule(path: str, opacity: float) -> str:
    return f'<path d="{path}" stroke="{INK}" stroke-opacity="{opacity}"/>'


def line(points: list[tuple[float, float]], colour: str, dashes: str) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return (
        f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2" '
        f'stroke-dasharray="{dashes}"/>'
    )


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{colour}"/>'


def ring(x: float, y: float, colour: str) -> str:
    return (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="none" stroke="{colour}" '
        'stroke-width="1.5"/>'
    )
