"""Run with: python3 -m unittest discover -s tests/soak"""

import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from example_run import Run, RunFailed, read_report, run_example
from growth import MIB, PLANS, Cost, Plan, excesses
from scaling import Examples, Outcome, row

LINEAR = Plan("linear", 1000, 10)
BASE = Cost(1, 100 * MIB, 200 * MIB)
TENFOLD = Cost(10, 1000 * MIB, 2000 * MIB)


class Judging(unittest.TestCase):
    def test_growth_in_proportion_or_slower_passes(self) -> None:
        self.assertEqual(excesses(LINEAR, "cuda", BASE, TENFOLD), [])
        self.assertEqual(excesses(LINEAR, "cuda", BASE, BASE), [])

    def test_each_cost_that_grows_as_the_square_is_named(self) -> None:
        for name, large in (
            ("time", replace(TENFOLD, seconds=100)),
            ("device memory", replace(TENFOLD, device_bytes=10_000 * MIB)),
            ("resident memory", replace(TENFOLD, resident_bytes=20_000 * MIB)),
        ):
            for backend in ("cuda", "cpu"):
                self.assertEqual(excesses(LINEAR, backend, BASE, large), [name])

    def test_the_plan_sets_what_is_expected(self) -> None:
        slow = replace(TENFOLD, seconds=100)
        self.assertEqual(excesses(replace(LINEAR, time=100), "cuda", BASE, slow), [])
        self.assertEqual(
            excesses(replace(LINEAR, memory=1), "cuda", BASE, TENFOLD),
            ["device memory", "resident memory"],
        )

    def test_from_nothing_only_a_little_may_appear(self) -> None:
        nothing = Cost(0, 0, 0)
        self.assertEqual(excesses(LINEAR, "cpu", nothing, Cost(0.01, 1024, MIB)), [])
        self.assertEqual(len(excesses(LINEAR, "cpu", nothing, BASE)), 3)

    def test_a_context_hides_only_a_little(self) -> None:
        hidden = replace(BASE, resident_bytes=MIB)
        for mebibytes, expected in ((166, []), (1200, ["resident memory"])):
            large = replace(TENFOLD, resident_bytes=mebibytes * MIB)
            self.assertEqual(excesses(LINEAR, "cuda", hidden, large), expected)

    def test_a_side_grows_by_the_root_of_ten(self) -> None:
        self.assertEqual(LINEAR.sizes("cpu"), (10, 100))
        self.assertEqual(replace(LINEAR, dimensions=2).sizes("cuda"), (1000, 3162))

    def test_every_example_with_a_size_has_a_plan(self) -> None:
        sources = (Path(__file__).resolve().parents[2] / "examples").glob("*.cu")
        names = sorted(source.stem for source in sources if "example::run" in source.read_text())
        self.assertEqual([plan.name for plan in PLANS], names)

    def test_a_row_tells_absent_from_failed(self) -> None:
        self.assertTrue(row(Outcome(LINEAR), "cpu").endswith("| not built |"))
        self.assertIn("FAILED: time", row(Outcome(LINEAR, (BASE, TENFOLD), ["time"]), "cpu"))


class Running(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def script(self, name: str, body: str) -> Path:
        path = self.folder / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def test_the_report_is_read(self) -> None:
        output = "  cuda back end on H100, 5 rows\n  took 0.25 s, and at most 40 bytes\nPassed\n"
        self.assertEqual(read_report(output, 7), Run("cuda", "H100", Cost(0.25, 40, 7)))
        self.assertRaises(RunFailed, read_report, "Passed\n", 7)

    def test_a_failure_or_a_hang_is_reported(self) -> None:
        with self.assertRaisesRegex(RunFailed, "status 1 at size 5: wrong"):
            run_example(self.script("fails", "echo wrong; exit 1"), 5, 60)
        with self.assertRaisesRegex(RunFailed, "took over"):
            run_example(self.script("hangs", "exec sleep 60"), 5, 0.05)

    def test_an_example_that_grows_as_the_square_fails(self) -> None:
        report = 'echo "cpu back end on it, took $(($2 * $2)) s, and 0 bytes"'
        self.script("01_hello", report)
        self.script(LINEAR.name, report)
        outcomes = Examples(self.folder, 60).measure_all([LINEAR], 2)
        self.assertEqual(outcomes[0].faults, ["time"])
