"""What each benchmark's region of the page says."""

import re
import statistics
import textwrap
from collections.abc import Callable, Iterable

from .results import Results, Row
from .tables import Pivot, claim, listed, number, plain_table, ratio, table

PLOT_FILE = "matmul.svg"
ACCURACY_SHAPES = ("256", "4096", "long k")


def plain(results: Results) -> str:
    return _region(results, [plain_table(results.rows)])


def arrays(results: Results) -> str:
    def beside_copy(row: Row) -> bool:
        return row.peer == "a device copy" and row.unit == "GB/s"

    def with_commas(shape: str) -> str:
        return re.sub(r"\d+", lambda digits: f"{int(digits[0]):,}", shape)

    matrices, rest = claim(results.rows, r"(?P<column>.+), (?P<line>\d+ x \d+)", beside_copy)
    unaligned, rest = claim(rest, r"(?P<line>.+), (?P<column>floats|\d+-bit|bytes)", beside_copy)
    return _region(
        results,
        [
            plain_table(rest) if rest else "",
            *_shares_of_copy(matrices, "Matrices of floats", "Shape", with_commas),
            *_shares_of_copy(unaligned, "Operands that do not start on a 16-byte word", "Work"),
        ],
    )


def products(results: Results) -> tuple[Pivot, list[Row]]:
    """Matmul's rows by shape and mode, and those that are something else."""
    pattern = r"(?P<column>[^,]+), (?P<line>[^,]+)"
    return claim(results.rows, pattern, lambda row: row.unit in ("TFLOP/s", "TOP/s"))


def matmul(results: Results) -> str:
    pivot, rest = products(results)
    blocks = [*_speeds(pivot), *_accuracy(pivot)] if pivot.cells else []
    return _region(results, [*blocks, plain_table(rest) if rest else ""])


def _region(results: Results, blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, [f"Measured on {results.machine}.", *blocks]))


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def _shares_of_copy(
    pivot: Pivot, subject: str, corner: str, label: Callable[[str], str] = str
) -> list[str]:
    if not pivot.cells:
        return []
    bandwidth = number(statistics.median(row.peer_rate for row in pivot.cells.values()))
    header = [corner, *(column[0].upper() + column[1:] for column in pivot.columns)]
    return [
        _paragraph(f"{subject}, as a share of a device copy's bandwidth (about {bandwidth} GB/s):"),
        table(header, ([label(line), *pivot.across(line, ratio)] for line in pivot.lines)),
    ]


def _speeds(pivot: Pivot) -> list[str]:
    def cell(row: Row) -> str:
        return f"{number(row.gpukit_rate)} ({ratio(row)})"

    def by_mode(value: Callable[[Row], str]) -> str:
        """The first mode's value, and then the exceptions: "cuBLAS (int: a kernel)"."""
        modes: dict[str, dict[str, None]] = {}
        for (_, mode), row in pivot.cells.items():
            modes.setdefault(value(row), {})[mode] = None
        usual, *others = modes
        exceptions = "; ".join(f"{listed(list(modes[other]))}: {other}" for other in others)
        return f"{usual} ({exceptions})" if others else usual

    body = ([line, *pivot.across(line, cell)] for line in pivot.lines)
    return [
        f"![The rate of square products against their size, in each mode]({PLOT_FILE})",
        _paragraph(
            f"Each cell is gpukit's rate in {by_mode(lambda row: row.unit)}, "
            f"then its ratio to {by_mode(lambda row: row.peer)}."
        ),
        table(["Shape", *pivot.columns], body),
    ]


def _accuracy(pivot: Pivot) -> list[str]:
    measured = Pivot(
        {
            (mode, shape): row
            for (shape, mode), row in pivot.cells.items()
            if shape in ACCURACY_SHAPES and (row.peer_error or row.gpukit_error)
        }
    )
    if not measured.cells:
        return []

    def cell(row: Row) -> str:
        return f"{row.gpukit_error:.1e} ({row.peer_error:.1e})"

    peers = listed(sorted({row.peer for row in measured.cells.values()}))
    body = ([mode, *measured.across(mode, cell)] for mode in measured.lines)
    return [
        f"gpukit's relative error, then that of {peers}:",
        table(["Mode", *measured.columns], body),
    ]
