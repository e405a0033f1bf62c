"""Runs one example, and finds out what it cost."""

import os
import re
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from growth import Cost

REPORT = re.compile(r"(cuda|cpu) back end on (.*?), .*took ([\d.]+) s.* (\d+) bytes", re.DOTALL)

# A rank that is alone needs no daemon and no network. Other MPIs than Open MPI ignore these.
ONE_RANK = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Run:
    backend: str
    device: str
    cost: Cost


def read_report(output: str, resident_bytes: int) -> Run:
    found = REPORT.search(output)
    if not found:
        raise RunFailed("it did not report its time and memory")
    return Run(found[1], found[2], Cost(float(found[3]), int(found[4]), resident_bytes))


def wait_for(process: subprocess.Popen[bytes], timeout: float) -> int:
    """Returns its peak resident bytes, which Popen's own wait would throw away."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
        if ended:
            process.returncode = os.waitstatus_to_exitcode(status)
            return usage.ru_maxrss * 1024
        time.sleep(0.01)
    process.send_signal(signal.SIGKILL)
    process.wait()
    raise RunFailed(f"it took over {timeout:g} s")


def run_example(program: Path, size: int, timeout: float) -> Run:
    """It runs in a folder of its own, since some examples write pictures."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [program.resolve(), "--size", str(size)],
            cwd=folder,
            env=ONE_RANK | dict(os.environ),
            stdout=log,
            stderr=log,
        )
        resident_bytes = wait_for(process, timeout)
        log.seek(0)
        output = log.read().decode(errors="replace")
    if process.returncode != 0:
        last_line = output.strip().rpartition("\n")[2]
        raise RunFailed(f"it ended with status {process.returncode} at size {size}: {last_line}")
    return read_report(output, resident_bytes)
