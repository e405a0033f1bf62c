"""The statements that python_peers.py times, as each library's users would write them."""

import functools
import importlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Work:
    """A statement on arrays of floats, which returns one array or a tuple of them."""

    shapes: tuple[tuple[int, ...], ...]
    array_api: Callable[..., Any]  # It gets NumPy, JAX's NumPy or CuPy first.
    torch: Callable[..., Any] | None = None  # It gets torch first. If None, array_api suits that.
    prepare: Callable[..., Any] = lambda *arrays: arrays  # From NumPy's numbers, -4 to 4.
    is_fetched: bool = False  # Each call hands its result to the host.
    is_random: bool = False
    libraries: tuple[str, ...] = ("torch", "jax", "cupy")  # Those that can do it.


def scan(rows: int, cols: int, axis: int) -> Work:
    return Work(((rows, cols),), lambda api, x: api.cumsum(x, axis))


def softmax(rows: int, cols: int) -> Work:
    def by_steps(api: Any, x: Any) -> Any:
        e = api.exp(x - x.max(-1, keepdims=True))
        return e / e.sum(-1, keepdims=True)

    return Work(((rows, cols),), by_steps, lambda _, x: x.softmax(-1))


def normalised(api: Any, x: Any, gain: Any) -> Any:
    return (x - x.mean(-1, keepdims=True)) / api.sqrt(x.var(-1, keepdims=True) + 1e-5) * gain


def torch_normalised(torch: Any, x: Any, gain: Any) -> Any:
    return torch.nn.functional.layer_norm(x, gain.shape, gain)


def layer_norm(rows: int, cols: int) -> Work:
    return Work(((rows, cols), (cols,)), normalised, torch_normalised)


def loss(api: Any, x: Any, wanted: Any) -> Any:
    lowered = x - x.max(-1, keepdims=True)
    return (wanted * (api.log(api.exp(lowered).sum(-1, keepdims=True)) - lowered)).sum()


def cosines(api: Any, a: Any, b: Any) -> Any:
    return (a * b).sum(-1) / api.sqrt((a * a).sum(-1) * (b * b).sum(-1))


def heat_step(api: Any, u: Any) -> Any:
    around = sum(api.roll(u, by, axis) for axis in range(u.ndim) for by in (-1, 1))
    return u + 0.125 * (around - 2 * u.ndim * u)


def box_mean(api: Any, u: Any) -> Any:
    for axis in range(3):
        u = api.roll(u, -1, axis) + u + api.roll(u, 1, axis)
    return u * (1 / 27)


def correlation(api: Any, u: Any, weights: Any) -> Any:
    cells = [(i, j) for i in range(5) for j in range(5)]
    return sum(weights[i, j] * api.roll(u, (2 - i, 2 - j), (0, 1)) for i, j in cells)


def adam(api: Any, p: Any, m: Any, v: Any, g: Any) -> Any:
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    return p - 0.1 * m / (api.sqrt(v) + 1e-8), m, v


def normal(api: Any, seed: Any) -> Any:
    if "jax" not in api.__name__:
        return api.random.standard_normal(LONG, dtype="float32")
    jax = importlib.import_module("jax")
    return jax.random.normal(jax.random.key(seed[0].astype("int32")), LONG)


def gelu(api: Any, x: Any) -> Any:
    return 0.5 * x * (1 + api.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def with_indices(x: Any) -> Any:
    numpy = importlib.import_module("numpy")
    return x, numpy.random.default_rng(2).integers(0, x.size, x.size // 10, "int32")


def uniform(_: Any) -> Any:
    return (importlib.import_module("numpy").random.default_rng(3).random(LONG, "float32") * 2 - 1,)


def top_100(api: Any, x: Any) -> Any:
    if "jax" in api.__name__:
        return importlib.import_module("jax").lax.top_k(x, 100)[0]
    return api.sort(api.partition(x, x.size - 100)[-100:])[::-1]


@functools.cache
def scratch_file() -> Any:
    return tempfile.NamedTemporaryFile(suffix=".npy")


def saved(x: Any) -> Any:
    importlib.import_module("numpy").save(scratch_file().name, x)
    return ()


LONG = (100_000_000,)
TABLE = (65_536, 1_000)
ROW_SHAPES = {
    "65,536 x 1,000": TABLE,
    "4,096 x 32,000": (4_096, 32_000),
    "4e6 x 10": (4_000_000, 10),
}

# For each program, the names of its rows.
WORKS = {
    "benchmark_tensors": {
        "permute {2, 1, 0}, 512^3": Work(
            ((512, 512, 512),),
            lambda api, x: api.array(x.T, order="K" if "jax" in api.__name__ else "C"),
            lambda _, x: x.permute(2, 1, 0).contiguous(),
        ),
        "scan along rows, 65,536 x 1,000": scan(*TABLE, 1),
        "scan down columns, 65,536 x 1,000": scan(*TABLE, 0),
        "scan down columns, 4e6 x 10": scan(4_000_000, 10, 0),
    },
    "benchmark_analysis": {
        "top_k, 100 of 1e8 random floats": Work(
            ((1,),), top_100, lambda _, x: x.topk(100).values, uniform
        ),
        "median, 1e8 random floats": Work(
            ((1,),), lambda api, x: api.median(x), prepare=uniform, is_fetched=True
        ),
        "load_npy, 1 GB": Work(
            ((250_000_000,),),
            lambda api: api.load(scratch_file().name),
            prepare=saved,
            libraries=("cupy",),
        ),
    },
    "benchmark_fusion": {
        **{f"softmax, {name}": softmax(*shape) for name, shape in ROW_SHAPES.items()},
        **{f"layer norm, {name}": layer_norm(*shape) for name, shape in ROW_SHAPES.items()},
        "residual add and layer norm, 65,536 x 1,000": Work(
            (TABLE, TABLE, TABLE[1:]),
            lambda api, a, b, gain: normalised(api, a + b, gain),
            lambda torch, a, b, gain: torch_normalised(torch, a + b, gain),
        ),
        "log-softmax loss, 65,536 x 1,000": Work(
            (TABLE, TABLE),
            loss,
            lambda _, x, wanted: -(wanted * x.log_softmax(-1)).sum(),
            lambda x, wanted: (x, abs(wanted)),
        ),
        "cosine similarity, 65,536 x 1,000": Work((TABLE, TABLE), cosines),
        "5-point stencil, 8,192^2": Work(((8_192, 8_192),), heat_step),
        "7-point stencil, 512^3": Work(((512, 512, 512),), heat_step),
        "27-point stencil, 512^3": Work(((512, 512, 512),), box_mean),
        "5 x 5 correlation, 8,192^2": Work(((8_192, 8_192), (5, 5)), correlation),
        "Adam's three updates, 1e8": Work(
            (LONG,) * 4, adam, prepare=lambda p, m, v, g: (p, m, v + 5, g)
        ),
        "summary, 1e8, wall": Work(
            (LONG,),
            lambda api, x: api.stack([x.min(), x.max(), x.mean(), x.var()]),
            is_fetched=True,
        ),
        "random::normal, 1e8": Work(
            ((1,),), normal, lambda torch, _: torch.randn(LONG, device="cuda"), is_random=True
        ),
        "GELU, 1e8": Work(
            (LONG,), gelu, lambda torch, x: torch.nn.functional.gelu(x, approximate="tanh")
        ),
        "gather, 1e7 of 1e8": Work((LONG,), lambda _, x, at: x[at], prepare=with_indices),
        "y += a * x, 10,000, wall": Work(
            ((10_000,), (10_000,)), lambda _, y, x: y + 0.5 * x, lambda _, y, x: y.add(x, alpha=0.5)
        ),
    },
}
