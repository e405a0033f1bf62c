#!/usr/bin/env python3
"""Writes the tables and plots of docs/performance.md from benchmarks/results."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from publishing import overview, plot, sections
from publishing.results import PublishError, Results, load, read_text

ROOT = Path(__file__).resolve().parent.parent
RESULTS = Path("benchmarks/results")
PAGE = Path("docs/performance.md")
PLOT = PAGE.with_name(sections.PLOT_FILE)
OVERVIEW = PAGE.with_name(overview.PLOT_FILE)

# Each NAME is a program benchmark_NAME, a file NAME.json and a region of the page.
BENCHMARKS: dict[str, Callable[[Results], str]] = {
    "copies": sections.plain,
    "core": sections.plain,
    "arrays": sections.arrays,
    "tensors": sections.arrays,
    "fusion": sections.plain,
    "matmul": sections.matmul,
    "libraries": sections.plain,
    "analysis": sections.plain,
    "cpu_backend": sections.plain,
    "command": sections.plain,
    "distributed": sections.plain,
    "compile_time": sections.plain,
}

WITH_PYTHON_PEERS = [sys.executable, str(ROOT / "benchmarks/python_peers.py")]
# What goes before a program that does not start by itself.
LAUNCHERS = {
    "benchmark_distributed": ["mpiexec", "-n", "2"],
    "benchmark_tensors": WITH_PYTHON_PEERS,
    "benchmark_fusion": WITH_PYTHON_PEERS,
    "benchmark_analysis": WITH_PYTHON_PEERS,
}


def results_file(root: Path, name: str) -> Path:
    return root / RESULTS / f"{name}.json"


def rerun(program: Path, destination: Path) -> None:
    """Runs a benchmark, and replaces `destination` only with the readable results of a success."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as folder:
        fresh = Path(folder, destination.name)
        command = [*LAUNCHERS.get(program.name, []), str(program), "--json", str(fresh)]
        try:
            status = subprocess.run(command, check=False).returncode
        except OSError as error:
            raise PublishError(f"cannot run {command[0]}: {error.strerror}") from error
        if status != 0:
            ending = f"exited with {status}" if status > 0 else f"was killed by signal {-status}"
            raise PublishError(f"{program} {ending}")
        load(fresh)
        fresh.replace(destination)


def rerun_all(root: Path, build: Path, names: Sequence[str]) -> list[str]:
    """Runs every benchmark named, even after a failure, and returns those that failed."""
    failed = []
    for place, name in enumerate(names, 1):
        print(f"=== [{place}/{len(names)}] {name}", flush=True)
        try:
            rerun(build / "benchmarks" / f"benchmark_{name}", results_file(root, name))
        except PublishError as error:
            complain(str(error))
            failed.append(name)
    return failed


def replace_region(page: str, name: str, content: str) -> str:
    begin, end = f"<!-- begin generated: {name} -->", f"<!-- end generated: {name} -->"
    for marker in (begin, end):
        if (count := page.count(marker)) != 1:
            raise PublishError(f"{PAGE} must have the marker {marker} once, but has {count}")
    before, _, rest = page.partition(begin)
    old, found, after = rest.partition(end)
    if not found or "<!-- begin generated:" in old or "<!-- end generated:" in old:
        raise PublishError(f"{PAGE}: the next marker after {begin} must be {end}")
    return f"{before}{begin}\n\n{content}\n\n{end}{after}"


def generate(root: Path) -> dict[Path, str]:
    """What each generated file should hold."""
    if missing := [name for name in BENCHMARKS if not results_file(root, name).exists()]:
        raise PublishError(
            f"{RESULTS} lacks {', '.join(f'{name}.json' for name in missing)}. "
            f"Measure with: benchmarks/publish.py --run BUILD_DIR {' '.join(missing)}"
        )
    results = {name: load(results_file(root, name)) for name in BENCHMARKS}
    page = replace_region(read_text(root / PAGE), "overview", overview.section(results))
    for name, section in BENCHMARKS.items():
        page = replace_region(page, name, section(results[name]))
    products, _ = sections.products(results["matmul"])
    return {
        PAGE: page,
        PLOT: plot.draw(products, results["matmul"].machine),
        OVERVIEW: overview.draw(results),
    }


def publish(root: Path, *, check: bool) -> None:
    stale = {
        path: text
        for path, text in generate(root).items()
        if not (root / path).exists() or read_text(root / path) != text
    }
    if not stale:
        print("The docs are up to date.")
    elif check:
        raise PublishError(f"out of date: {', '.join(map(str, stale))}. Run benchmarks/publish.py")
    for path, text in stale.items():
        (root / path).write_text(text, encoding="utf-8")
        print(f"Wrote {path}")


def complain(message: str) -> None:
    print(f"publish.py: {message}", file=sys.stderr)


def main(arguments: Sequence[str], root: Path = ROOT) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, usage="%(prog)s [--check | --run BUILD_DIR [NAME...]]"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check", action="store_true", help="change nothing, and fail if the docs are out of date"
    )
    mode.add_argument(
        "--run", type=Path, metavar="BUILD_DIR", help="first rerun the benchmarks built there"
    )
    known = ", ".join(BENCHMARKS)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"rerun only these, of: {known}")
    options = parser.parse_args(arguments)
    if options.names and not options.run:
        parser.error("a NAME needs --run BUILD_DIR")
    for name in options.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark is named {name}. The names are: {known}")

    failed = []
    try:
        if options.run:
            failed = rerun_all(root, options.run, options.names or list(BENCHMARKS))
        publish(root, check=options.check)
    except (PublishError, OSError) as error:
        complain(str(error))
        return 1
    finally:
        if failed:
            complain(f"these runs failed, so their results were not replaced: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
