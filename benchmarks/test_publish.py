"""Run with: python3 -m unittest discover -s benchmarks"""

import contextlib
import io
import json
import tempfile
import unittest
from dataclasses import asdict, replace
from pathlib import Path
from xml.etree import ElementTree

import publish
from publishing import overview, plot, sections, svg, tables
from publishing.results import Results, Row


def timed(ratio: float) -> Row:
    return Row("work", "peer", ratio, 1)


def beside_copy(work: str, ratio: float = 1) -> Row:
    return Row(work, "a device copy", ratio, 1, 3000, "GB/s")


def product(work: str) -> Row:
    return Row(work, "cuBLAS", 0.98, 1, 756, "TFLOP/s", 2e-3, 1e-3)


def as_json(*rows: Row, machine: str = "a card") -> str:
    return json.dumps({"machine": machine, "rows": [asdict(row) for row in rows]})


class Figures(unittest.TestCase):
    def test_ratios(self) -> None:
        ratios = [tables.ratio(timed(ratio)) for ratio in (0.799, 1.234, 9.999, 22.84)]
        self.assertEqual(ratios, ["0.80", "1.23", "10.0", "22.8"])

    def test_rates_and_times(self) -> None:
        self.assertEqual(tables.figure(beside_copy("work"), 1), "3,000 GB/s")
        times = [tables.figure(timed(1), seconds) for seconds in (8.21e-6, 0.1514, 14.62)]
        self.assertEqual(times, ["8.2 us", "151 ms", "14.6 s"])


class Sections(unittest.TestCase):
    def test_arrays_lose_no_row(self) -> None:
        rows = [
            beside_copy("row sums, 16384 x 4"),
            beside_copy("row sums, 16384 x 4", 0.9),
            beside_copy("a + b, odd length, floats"),
            beside_copy("a + b, odd length, bytes", 0.5),
            beside_copy("something new"),
        ]
        text = sections.arrays(Results("a card", rows))
        self.assertIn("Measured on a card.", text)
        self.assertIn("| Shape | Row sums |\n|---|---|\n| 16,384 x 4 | 1.00 |", text)
        self.assertIn("| a + b, odd length | 1.00 | 0.50 |", text)
        self.assertIn("| row sums, 16384 x 4 | a device copy | 3,333 GB/s |", text)
        self.assertIn("| something new | a device copy |", text)

    def test_matmul(self) -> None:
        whole = replace(product("int, 4096"), peer="a kernel", peer_error=0, gpukit_error=0)
        rows = [product("half, 256"), product("half, 4096"), whole, timed(2)]
        text = sections.matmul(Results("a card", rows))
        self.assertIn("cuBLAS (int: a kernel)", text)
        self.assertIn("| 256 | 756 (0.98) |  |\n| 4096 | 756 (0.98) | 756 (0.98) |", text)
        self.assertIn("| half | 1.0e-03 (2.0e-03) | 1.0e-03 (2.0e-03) |\n\n", text)
        self.assertIn("| work | peer |", text)

    def test_overview_shows_losses_and_wins(self) -> None:
        results = {"core": Results("", [timed(4), timed(0.5), timed(1.5)])}
        self.assertIn("| `core` | 0.50 (work) | 4.00 (work) |", overview.section(results))
        dots = ElementTree.fromstring(overview.draw(results)).findall(".//{*}circle")
        self.assertEqual([dot.attrib["fill"] for dot in dots], [svg.GPUKIT, svg.PEER, svg.GPUKIT])
        ends = [float(dot.attrib["cx"]) for dot in dots[:2]]
        self.assertEqual(ends, [overview.RIGHT, overview.LEFT])

    def test_plot_keeps_4097_off_the_line(self) -> None:
        rows = [product(f"half, {shape}") for shape in (256, 4096, 4097, "tall")]
        pivot, _ = sections.products(Results("", rows))
        line = ElementTree.fromstring(plot.draw(pivot, "<a & b>")).findall(".//{*}polyline")[0]
        self.assertEqual(len(line.attrib["points"].split()), 2)


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        for path in (publish.RESULTS, publish.PAGE.parent, "build/benchmarks"):
            (self.root / path).mkdir(parents=True)
        text = "<!-- begin generated: overview -->\n<!-- end generated: overview -->\n"
        for name in publish.BENCHMARKS:
            publish.results_file(self.root, name).write_text(as_json(product("half, 256")))
            text += f"Prose\n<!-- begin generated: {name} -->\n<!-- end generated: {name} -->\n"
        self.page = self.root / publish.PAGE
        self.page.write_text(text)
        self.core = publish.results_file(self.root, "core")

    def expect(self, status: int, message: str, *arguments: str) -> None:
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            self.assertEqual(publish.main(arguments, self.root), status)
        self.assertIn(message, output.getvalue())

    def build(self, name: str, output: str, status: int) -> str:
        program = self.root / "build/benchmarks" / f"benchmark_{name}"
        program.write_text(f"#!/bin/sh\necho '{output}' > \"$2\"\nexit {status}\n")
        program.chmod(0o755)
        return str(self.root / "build")

    def test_check_changes_nothing_and_passes_once_published(self) -> None:
        before = self.page.read_text()
        self.expect(1, "out of date", "--check")
        self.assertEqual(self.page.read_text(), before)
        self.expect(0, "Wrote docs/matmul.svg")
        self.assertEqual(self.page.read_text().count("Prose"), len(publish.BENCHMARKS))
        self.expect(0, "up to date", "--check")
        (self.root / publish.PLOT).unlink()
        self.expect(1, "out of date: docs/matmul.svg", "--check")

    def test_a_missed_target_leaves_no_mark_on_the_page(self) -> None:
        row = {**asdict(timed(0.5)), "must": 0.9, "goal": 1.1}
        self.core.write_text(json.dumps({"machine": "a card", "rows": [row]}))
        self.expect(0, "Wrote docs/performance.md")
        self.assertIn("| work | peer | 500 ms | 1,000 ms | 0.50 |\n", self.page.read_text())
        self.assertNotIn("Must", self.page.read_text())

    def test_bad_results(self) -> None:
        for text, message in [
            ("{", "core.json is not valid JSON"),
            ("[]", "expected a JSON object"),
            (as_json(), "at least one row"),
            ('{"machine": "", "rows": [{}]}', 'row 1: "unit" is missing'),
            (as_json(timed(1), timed(0)), 'row 2: "peer_seconds" must be above zero'),
            (as_json(timed(float("nan"))), "not nan"),
        ]:
            self.core.write_text(text)
            self.expect(1, message)
        self.core.unlink()
        self.expect(1, "lacks core.json")

    def test_bad_markers(self) -> None:
        good, end = self.page.read_text(), "<!-- end generated: core -->"
        for text, message in [
            (good.replace(end, ""), "but has 0"),
            (good + end, "but has 2"),
            (end + good.replace(end, ""), "the next marker"),
            (good.replace(end, "") + end, "the next marker"),
        ]:
            self.page.write_text(text)
            self.expect(1, message)
            self.assertEqual(self.page.read_text(), text)

    def test_only_a_good_run_replaces_results(self) -> None:
        before, fresh = self.core.read_text(), as_json(timed(2), machine="a new card")
        self.expect(1, "exited with 1", "--run", self.build("core", fresh, 1), "core")
        self.expect(1, "not valid JSON", "--run", self.build("core", "{", 0), "core")
        self.assertEqual(self.core.read_text(), before)
        self.expect(1, "cannot run", "--run", self.build("core", fresh, 0), "copies", "core")
        self.assertIn("a new card", self.page.read_text())
        self.expect(0, "up to date", "--run", str(self.root / "build"), "core")
        self.assertEqual(len(list(self.core.parent.iterdir())), len(publish.BENCHMARKS))
