"""How each example should grow at ten times its elements, and whether a pair of runs did."""

from dataclasses import dataclass

MIB = 2**20
N_TO_THE_1_5 = 10**1.5


@dataclass(frozen=True)
class Plan:
    """An example's base sizes, and the factors by which its work and its memory should grow."""

    name: str
    gpu_size: int
    cpu_size: int
    dimensions: int = 1  # 2 or 3 if --size is the side of a matrix, a picture or a grid
    time: float = 10
    memory: float = 10

    def sizes(self, backend: str) -> tuple[int, int]:
        base = self.gpu_size if backend == "cuda" else self.cpu_size
        return base, round(base * 10 ** (1 / self.dimensions))


# 09 and 12 may run together. Their managed memory is then at most 23 and 153 MiB.
PLANS = (
    Plan("01_hello", 100, 100, memory=1),
    Plan("02_add_arrays", 5_000_000, 300_000),
    Plan("03_shared_memory", 5_000_000, 300_000),
    Plan("04_multiply_vectors", 5_000_000, 500_000),
    Plan("05_add_matrices", 2000, 700, dimensions=2),
    Plan("06_threshold", 3000, 2000, dimensions=2),
    Plan("07_greyscale", 2400, 1200, dimensions=2),
    Plan("08_heavy_loop", 1_000_000, 4000),
    Plan("09_matmul", 316, 100, dimensions=2, time=N_TO_THE_1_5),
    Plan("10_atomics", 1_000_000, 200_000),
    Plan("11_atomic_sum", 10_000_000, 1_000_000, memory=1),
    Plan("12_three_memories", 2_000_000, 400_000),
    Plan("13_adopt", 5_000_000, 500_000),
    Plan("14_arrays", 10_000_000, 2_000_000),
    Plan("15_random", 5_000_000, 300_000),
    Plan("16_fusion", 5_000_000, 300_000),
    Plan("17_regression", 200, 4, memory=1),  # --size counts its steps
    Plan("18_heat", 160, 24, dimensions=2, time=100),  # ten times the steps, too
    Plan("19_kmeans", 25_000, 200),
    Plan("20_monte_carlo", 200_000_000, 600_000, memory=1),
    Plan("21_photo", 1600, 500, dimensions=2),
    Plan("22_shortest_paths", 500, 100, dimensions=2, time=N_TO_THE_1_5),
    Plan("23_block_sizes", 3_000_000, 100_000),
    Plan("24_fit_line", 1_000_000, 10_000),
    Plan("25_lu_solve", 4000, 400, dimensions=2, time=N_TO_THE_1_5),
    Plan("26_fft", 4_800_000, 96_000),
    Plan("27_sparse", 1_000_000, 100_000),
    Plan("28_conjugate_gradients", 600, 32, dimensions=2, time=N_TO_THE_1_5),  # steps grow as n
    Plan("29_regression_ranks", 300_000, 50),
    Plan("30_heat_ranks", 2000, 64, dimensions=2),
    Plan("31_broadcasting", 250_000, 400),
    Plan("32_heat_3d", 112, 16, dimensions=3),
    Plan("33_network", 100_000, 30),
    Plan("34_edges", 1000, 250, dimensions=2),
    Plan("35_by_key", 2_000_000, 50_000),
    Plan("36_pca", 2_000_000, 30_000),
    # Both sides are even: for a real transform of odd length, cuFFT takes more workspace.
    Plan("37_poisson_3d", 130, 28, dimensions=3),
    Plan("38_molecules", 500_000, 3000),
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    device_bytes: int
    resident_bytes: int


@dataclass(frozen=True)
class Allowance:
    """The larger run may cost `factor` times what is expected of it, and `extra` more."""

    factor: float
    extra: float

    def exceeded(self, base: float, large: float, expected: float) -> bool:
        return large > self.factor * expected * base + self.extra


# Growth as the square is ten times what is expected, so each of these would catch it.
TIME = Allowance(3, 0.05)  # the larger run falls out of the caches
# A larger product can get a kernel with scratch, and a larger copy 64 MiB of staging slots.
DEVICE = {"cuda": Allowance(1.5, 16 * MIB), "cpu": Allowance(1.5, MIB / 4)}
RESIDENT = {"cuda": Allowance(2, 128 * MIB), "cpu": Allowance(2, 16 * MIB)}  # vectors double
# A CUDA context's own peak passes as it starts, and hides about this much of what comes after.
LEAST_RESIDENT = {"cuda": 16 * MIB, "cpu": 0}


def excesses(plan: Plan, backend: str, base: Cost, large: Cost) -> list[str]:
    """The names of the costs that clearly grew by more than the plan expects."""
    found = []
    if TIME.exceeded(base.seconds, large.seconds, plan.time):
        found.append("time")
    if DEVICE[backend].exceeded(base.device_bytes, large.device_bytes, plan.memory):
        found.append("device memory")
    base_resident = max(base.resident_bytes, LEAST_RESIDENT[backend])
    if RESIDENT[backend].exceeded(base_resident, large.resident_bytes, plan.memory):
        found.append("resident memory")
    return found
