#!/usr/bin/env python3
"""Times PyTorch, torch.compile, JAX and CuPy, and then runs a benchmark beside the best of them.

    python_peers.py PROGRAM [ARGUMENT...]

A library that is not installed is skipped with a message.
"""

import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Work:
    """A statement on one array of floats. `array_api` gets NumPy, JAX's NumPy or CuPy first."""

    shape: tuple[int, ...]
    array_api: Callable[[Any, Any], Any]
    torch: Callable[[Any], Any]


def scan(rows: int, cols: int, axis: int) -> Work:
    return Work((rows, cols), lambda api, x: api.cumsum(x, axis), lambda x: x.cumsum(axis))


# The names are those of the benchmarks' rows.
WORKS = {
    "permute {2, 1, 0}, 512^3": Work(
        (512, 512, 512),
        lambda api, x: api.array(x.transpose(2, 1, 0), order="K" if "jax" in api.__name__ else "C"),
        lambda x: x.permute(2, 1, 0).contiguous(),
    ),
    "scan along rows, 65,536 x 1,000": scan(65_536, 1_000, 1),
    "scan down columns, 65,536 x 1,000": scan(65_536, 1_000, 0),
    "scan down columns, 4e6 x 10": scan(4_000_000, 10, 0),
}


@dataclass(frozen=True)
class Peer:
    """One library's form of a work: `call` queues it, and `wait` waits for what that returned."""

    name: str
    call: Callable[[], Any]
    wait: Callable[[Any], object]
    to_numpy: Callable[[Any], Any]


def torch_peers(torch: Any, work: Work, data: Any) -> Iterator[Peer]:
    x = torch.from_numpy(data).cuda()
    compiled = torch.compile(work.torch, dynamic=False)
    forms = {"PyTorch": lambda: work.torch(x), "torch.compile": lambda: compiled(x)}
    for name, call in forms.items():
        yield Peer(name, call, lambda _: torch.cuda.synchronize(), lambda y: y.cpu().numpy())


def jax_peers(jax: Any, work: Work, data: Any) -> Iterator[Peer]:
    x = jax.device_put(data)
    compiled = jax.jit(lambda array: work.array_api(jax.numpy, array))
    yield Peer("JAX", lambda: compiled(x), jax.block_until_ready, jax.device_get)


def cupy_peers(cupy: Any, work: Work, data: Any) -> Iterator[Peer]:
    x = cupy.asarray(data)
    yield Peer(
        "CuPy",
        lambda: work.array_api(cupy, x),
        lambda _: cupy.cuda.Device().synchronize(),
        cupy.asnumpy,
    )


LIBRARIES = {"torch": torch_peers, "jax": jax_peers, "cupy": cupy_peers}


def seconds_of(peer: Peer) -> float:
    """The time of one call among many in a row, which hides Python's own time."""

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            peer.call()
        peer.wait(peer.call())
        return (time.perf_counter() - start) / calls

    # The first calls may wait for a library's pool to grow.
    once = min(sample(1) for _ in range(3))
    return once if once > 0.02 else min(once, statistics.median(sample(30) for _ in range(5)))


def best_times() -> Iterator[str]:
    """For each work, its name, the fastest library's and that one's seconds, between tabs."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    installed = {}
    for name in LIBRARIES:
        if importlib.util.find_spec(name) is None:
            print(f"python_peers.py: skipping {name}, which is not installed", flush=True)
        else:
            installed[name] = importlib.import_module(name)
    for name, work in WORKS.items() if installed else ():
        numpy = importlib.import_module("numpy")
        # Small whole numbers, so that every order of adding them is exact.
        data = numpy.random.default_rng(1).integers(-4, 5, work.shape, "int8").astype("float32")
        expected = work.array_api(numpy, data)
        times = {}
        for library, module in installed.items():
            for peer in LIBRARIES[library](module, work, data):
                if not numpy.array_equal(peer.to_numpy(peer.call()), expected):
                    sys.exit(f"python_peers.py: wrong result from {peer.name}: {name}")
                times[peer.name] = seconds_of(peer)
                print(f"{name:40} {peer.name:14} {times[peer.name] * 1e6:10.1f} us", flush=True)
        best = min(times, key=times.__getitem__)
        yield f"{name}\t{best}\t{times[best]}\n"


def main(command: list[str]) -> int:
    if not command or command[0].startswith("-"):
        print(__doc__, file=sys.stderr)
        return 2
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(best_times())
        file.flush()
        return subprocess.run([*command, "--peers", file.name], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
