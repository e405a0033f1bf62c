"""The reference's topics, and which headers belong to each."""

from dataclasses import dataclass
from fnmatch import fnmatch


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    about: str
    headers: str  # Patterns under include/gpukit. The longest that matches a header wins.

    @property
    def url(self) -> str:
        return f"group__{self.name}.html"


def opt_in(name: str, title: str) -> Topic:
    return Topic(name, title, f"From `<gpukit/{name}.hpp>`.", f"{name}.hpp libraries/{name}/*")


TOPICS = (
    Topic("containers", "Containers and views", "Arrays, and copies between them.", "memory/*"),
    Topic(
        "devices",
        "Devices and streams",
        "Devices, their memory pools, streams, events and graphs.",
        "runtime/* backend/* memory/pool*",
    ),
    Topic("launching", "Launching", "Running a kernel of your own.", "launch/*"),
    Topic("kernel", "Inside kernels", "Indices, atomics, collectives and assertions.", "kernel/*"),
    Topic("lazy", "Expressions", "Lazy operators and functions, and new arrays.", "elementwise/*"),
    Topic(
        "tensor",
        "Tensors",
        "Arrays of any rank, and their slices, shifts and joins.",
        "memory/device_tensor* memory/tensor_view* core/axes* elementwise/views* "
        "elementwise/slicing* elementwise/boundary* elementwise/shift* elementwise/take* "
        "elementwise/join*",
    ),
    Topic(
        "neighbours",
        "Stencils and filters",
        "Elements that are made from their neighbours.",
        "elementwise/stencil* elementwise/convolve* kernel/window*",
    ),
    Topic(
        "randomness",
        "Random numbers",
        "Random arrays, and a generator for kernels.",
        "elementwise/random* kernel/random*",
    ),
    Topic(
        "algorithm",
        "Algorithms",
        "Elementwise calls, reductions, scans, searching and histograms.",
        "algorithm/* elementwise/transform* elementwise/for_each*",
    ),
    Topic("products", "Matrix products", "Dense products and their options.", "algorithm/matmul*"),
    Topic(
        "numbers",
        "Element types",
        "16-bit and complex numbers, and tuples.",
        "core/half* core/complex* core/tuple*",
    ),
    Topic("measure", "Measuring", "Timing, tuning and comparing.", "measure/*"),
    Topic("exceptions", "Errors", "What calls throw.", "core/error* backend/cuda/status*"),
    Topic("basics", "Macros and sizes", "The back end, the version and checked sizes.", "core/*"),
    opt_in("linalg", "Linear algebra"),
    opt_in("fft", "Fourier transforms"),
    opt_in("sparse", "Sparse matrices"),
    opt_in("sort", "Order and groups"),
    opt_in("npy", "NumPy's files"),
    opt_in("dlpack", "DLPack"),
    opt_in("distributed", "Several GPUs"),
)


def topic_of(header: str) -> Topic | None:
    matches = {p: t for t in TOPICS for p in t.headers.split() if fnmatch(header, p)}
    return matches[max(matches, key=len)] if matches else None
