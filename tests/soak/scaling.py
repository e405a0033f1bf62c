#!/usr/bin/env python3
"""Runs each example at a base size and at ten times its elements, and prints a Markdown table.

Exits with 1 if an example fails, or if its time or memory clearly grows by more than its work.
"""

import argparse
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from example_run import RunFailed, run_example
from growth import MIB, PLANS, Cost, Plan, excesses

HEADING = """\
| Example | `--size` | Seconds | Ratio | Expected | Device MiB | Ratio | Resident MiB | Ratio \
| Expected | Result |
|---|---|---|---|---|---|---|---|---|---|---|"""


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    costs: tuple[Cost, Cost] | None = None
    faults: list[str] = field(default_factory=list)


class Examples:
    """The examples of one build."""

    def __init__(self, folder: Path, timeout: float) -> None:
        self.folder = folder
        self.timeout = timeout
        self.start_up = run_example(folder / "01_hello", 1, timeout)
        # A CUDA context's resident memory would hide growth. Without one there is little to take
        # off, and no way to see it: Linux starts a child's peak at the size of its parent.
        has_context = self.start_up.backend == "cuda"
        self.context_bytes = self.start_up.cost.resident_bytes if has_context else 0

    def cost(self, plan: Plan, size: int) -> Cost:
        whole = run_example(self.folder / plan.name, size, self.timeout).cost
        return replace(whole, resident_bytes=max(whole.resident_bytes - self.context_bytes, 0))

    def measure(self, plan: Plan) -> Outcome:
        if not (self.folder / plan.name).exists():
            return Outcome(plan)
        backend = self.start_up.backend
        try:
            base, large = (self.cost(plan, size) for size in plan.sizes(backend))
        except RunFailed as failure:
            return Outcome(plan, faults=[str(failure)])
        return Outcome(plan, (base, large), excesses(plan, backend, base, large))

    def measure_all(self, plans: list[Plan], jobs: int) -> list[Outcome]:
        with ThreadPoolExecutor(jobs) as pool:
            outcomes = list(pool.map(self.measure, plans))
        # Programs that share a GPU take turns, so a slow one gets another try by itself.
        return [self.measure(one.plan) if one.faults == ["time"] else one for one in outcomes]


def ratio(base: float, large: float) -> str:
    return f"{large / base:.1f}" if base else "-"


def row(outcome: Outcome, backend: str) -> str:
    plan = outcome.plan
    result = "FAILED: " + ", ".join(outcome.faults) if outcome.faults else "ok"
    cells = [f"`{plan.name}`", "{:,} → {:,}".format(*plan.sizes(backend))]
    if outcome.costs is None:
        cells += [""] * 8 + [result if outcome.faults else "not built"]
    else:
        base, large = outcome.costs
        cells += [f"{base.seconds:.3f} → {large.seconds:.3f}", ratio(base.seconds, large.seconds)]
        cells.append(f"{plan.time:.0f}")
        for before, after in (
            (base.device_bytes, large.device_bytes),
            (base.resident_bytes, large.resident_bytes),
        ):
            cells += [f"{before / MIB:.1f} → {after / MIB:.1f}", ratio(before, after)]
        cells += [f"{plan.memory:.0f}", result]
    return "| " + " | ".join(cells) + " |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory, such as build/demo")
    parser.add_argument("--only", default="", help="only the examples whose names contain this")
    cores = len(os.sched_getaffinity(0))
    parser.add_argument("--jobs", type=int, default=min(4, max(1, cores // 4)), help="run at once")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for each run")
    options = parser.parse_args()
    folder = options.build / "examples"
    plans = [plan for plan in PLANS if options.only in plan.name]
    if not (folder / "01_hello").exists():
        parser.error(f"there is no {folder / '01_hello'}. Build the examples first")
    if not plans:
        parser.error(f"no example's name contains {options.only!r}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")

    start = time.monotonic()
    try:
        examples = Examples(folder, options.timeout)
    except RunFailed as failure:
        sys.exit(f"01_hello failed: {failure}")
    outcomes = examples.measure_all(plans, options.jobs)
    idle = examples.start_up
    print(HEADING, *(row(outcome, idle.backend) for outcome in outcomes), sep="\n")
    print(
        f"\nOn {idle.device}, {options.jobs} at a time, in {time.monotonic() - start:.0f} s. Times"
        " include the examples' host loops. Resident memory leaves out"
        f" {examples.context_bytes / MIB:.0f} MiB for the device's context."
    )
    return 1 if any(outcome.faults for outcome in outcomes) else 0


if __name__ == "__main__":
    sys.exit(main())
