#!/usr/bin/env python3
"""Times PyTorch, torch.compile, JAX and CuPy, and then runs a benchmark beside the best of them.

    python_peers.py PROGRAM [ARGUMENT...]

PROGRAM is benchmark_tensors, benchmark_fusion or benchmark_analysis. A library that is not
installed is skipped with a message.
"""

import functools
import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from python_works import WORKS, Work


@dataclass(frozen=True)
class Peer:
    """One library's form of a work: `call` queues it, and `wait` waits for what that returned."""

    name: str
    call: Callable[[], Any]
    wait: Callable[[Any], object]
    to_numpy: Callable[[Any], Any]


def torch_peers(torch: Any, work: Work, data: Any) -> Iterator[Peer]:
    arrays = [torch.from_numpy(each).cuda() for each in data]
    plain = functools.partial(work.torch or work.array_api, torch)
    torch.compiler.reset()  # Or works that share a function would use up its recompilations.
    for name, form in {
        "PyTorch": plain,
        "torch.compile": torch.compile(plain, dynamic=False),
    }.items():
        yield Peer(
            name,
            functools.partial(form, *arrays),
            lambda _: torch.cuda.synchronize(),
            lambda y: y.cpu().numpy(),
        )


def jax_peers(jax: Any, work: Work, data: Any) -> Iterator[Peer]:
    arrays = jax.device_put(data)
    compiled = jax.jit(functools.partial(work.array_api, jax.numpy))
    yield Peer("JAX", lambda: compiled(*arrays), jax.block_until_ready, jax.device_get)


def cupy_peers(cupy: Any, work: Work, data: Any) -> Iterator[Peer]:
    arrays = [cupy.asarray(each) for each in data]
    yield Peer(
        "CuPy",
        lambda: work.array_api(cupy, *arrays),
        lambda _: cupy.cuda.Device().synchronize(),
        cupy.asnumpy,
    )


LIBRARIES = {"torch": torch_peers, "jax": jax_peers, "cupy": cupy_peers}


def seconds_of(peer: Peer, work: Work) -> float:
    """The time of one call among many in a row, which hides Python's own time."""

    def call() -> Any:
        return peer.to_numpy(peer.call()) if work.is_fetched else peer.call()

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            call()
        result = call()
        if not work.is_fetched:
            peer.wait(result)
        return (time.perf_counter() - start) / calls

    # The first calls may wait for a library's pool to grow.
    once = min(sample(1) for _ in range(3))
    return once if once > 0.02 else min(once, statistics.median(sample(30) for _ in range(5)))


def samples_of(result: Any, to_numpy: Callable[[Any], Any]) -> list[Any]:
    """Up to about 100,000 elements from all over each array of a result."""
    flat = [each.reshape(-1) for each in (result if isinstance(result, tuple) else (result,))]
    return [to_numpy(each[:: len(each) // 100_003 | 1]) for each in flat]


def is_right(numpy: Any, found: list[Any], expected: list[Any] | None) -> bool:
    """With nothing `expected`, the numbers must be standard normal ones."""
    if expected is None:
        return bool(abs(found[0].mean()) < 0.02 and abs(found[0].var() - 1) < 0.02)
    return all(numpy.allclose(a, b, 1e-3, 1e-3) for a, b in zip(found, expected, strict=True))


def inputs_and_answer(numpy: Any, work: Work) -> tuple[Any, list[Any] | None]:
    random = numpy.random.default_rng(1)
    # Small whole numbers, so that every order of adding them is exact.
    drawn = (random.integers(-4, 5, shape, "int8").astype("float32") for shape in work.shapes)
    data = work.prepare(*drawn)
    return data, None if work.is_random else samples_of(work.array_api(numpy, *data), numpy.copy)


def best_times(works: dict[str, Work]) -> Iterator[str]:
    """For each work, its name, the fastest library's and that one's seconds, between tabs."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    installed = {}
    for name in LIBRARIES:
        if importlib.util.find_spec(name) is None:
            print(f"python_peers.py: skipping {name}, which is not installed", flush=True)
        else:
            installed[name] = importlib.import_module(name)
    if not installed:
        return
    # NumPy takes seconds over each answer, so all are worked out at once, before any timing.
    numpy = importlib.import_module("numpy")
    with ThreadPoolExecutor() as pool:
        cases = list(pool.map(functools.partial(inputs_and_answer, numpy), works.values()))
    for (name, work), (data, expected) in zip(works.items(), cases, strict=True):
        times = {}
        for library in filter(installed.__contains__, work.libraries):
            for peer in LIBRARIES[library](installed[library], work, data):
                if not is_right(numpy, samples_of(peer.call(), peer.to_numpy), expected):
                    sys.exit(f"python_peers.py: wrong result from {peer.name}: {name}")
                times[peer.name] = seconds_of(peer, work)
                print(f"{name:44} {peer.name:14} {times[peer.name] * 1e6:10.1f} us", flush=True)
        if times:
            best = min(times, key=times.__getitem__)
            yield f"{name}\t{best}\t{times[best]}\n"


def main(command: list[str]) -> int:
    if not command or Path(command[0]).name not in WORKS:
        print(__doc__, file=sys.stderr)
        return 2
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(best_times(WORKS[Path(command[0]).name]))
        file.flush()
        return subprocess.run([*command, "--peers", file.name], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
