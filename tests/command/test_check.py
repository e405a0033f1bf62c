"""Runs `gpukit check` on the gallery. GPUKIT names the command, and CXX the compiler."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from test_command import COMMAND, HERE, Case

BROKEN = HERE.parent.parent / "examples/broken"
COMPILER = ("-ccbin", os.environ["CXX"])

KINDS = {
    "race": "missing_barrier overwritten_tile plain_sum volatile_sum distant_blocks bytes_in_place "
    "read_after_atomics missing_fence flag_without_fence lock_without_fence missing_syncwarp",
    "lanes_in_step": "lanes_in_step",
    "stream_race": "two_streams",
    "early_free": "early_free",
    "missing_wait": "missing_wait early_read early_overwrite",
    "out_of_bounds": "one_byte_past far_past into_the_next past_shared past_dynamic_shared "
    "past_variable",
    "use_after_free": "use_after_free",
    "misaligned": "misaligned",
    "refused_call": "oversized_copy",
    "host_pointer": "host_pointer pointer_in_struct captured_this",
    "device_pointer": "device_pointer",
    "unwritten": "unwritten_global unwritten_shared unwritten_counter fresh_managed",
    "unwritten_copy": "unwritten_copy",
    "divided_barrier": "divided_barrier",
    "failed_kernel": "wrong_mask",
    "absent_lane": "absent_lane",
    "refused_launch": "zero_blocks too_many_threads too_much_shared",
    "refused_launch unread_status": "unread_status",
    "leak": "leak",
    "": "same_value",
}
only_on_linux = unittest.skipUnless(sys.platform == "linux", "it uses Linux's limits and counts")

EXPECTED = {name: kinds.split() for kinds, names in KINDS.items() for name in names.split()}
SHAPES = [("4", "64"), ("3x3", "16x6"), ("2x2x2", "8x8x16")]
SETTINGS = [
    ("--grid", grid, "--block", block, *roles)
    for grid, block in SHAPES
    for roles in ((), ("--mirrored",))
]


class Gallery(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = Path(folder.name) / "plain"
        build = [
            COMMAND,
            "nvcc",
            "--gpukit-check",
            *COMPILER,
            "-Xcompiler",
            "-Wall,-Wextra,-Werror",
        ]
        subprocess.run([*build, BROKEN / "plain.cu", "-o", cls.program], check=True)

    def report(self, *words, before=()):
        result = self.call(*before, self.program, *words, GPUKIT_JSON="report.json")
        return result.returncode, json.loads((self.folder / "report.json").read_text())

    def test_every_mistake_is_listed_here(self):
        self.assertCountEqual(self.call(self.program).stdout.splitlines()[1:], EXPECTED)

    def test_each_is_reported_once_at_lines_of_the_gallery_on_any_grid(self):
        for name, kinds in EXPECTED.items():
            for setting in SETTINGS:
                with self.subTest(name, setting=setting):
                    status, report = self.report(name, *setting)
                    self.assertEqual([each["kind"] for each in report["mistakes"]], kinds)
                    self.assertEqual(len(report["notes"]), 0 if kinds else 1)
                    self.assertEqual(status, 66 if kinds else 0)
                    for place in (p for each in report["mistakes"] for p in each["places"]):
                        self.assertEqual(Path(place["file"]).parent, BROKEN / "plain")

    def test_the_cures_are_silent(self):
        for setting in SETTINGS:
            self.assert_prints(self.call(self.program, *EXPECTED, "--mended", *setting), "")

    @only_on_linux
    def test_one_run_finds_every_kind_whatever_the_cores(self):
        status, report = self.report(*EXPECTED, "--mirrored")
        found = {each["kind"] for each in report["mistakes"]}
        self.assertEqual(found, {kind for kinds in EXPECTED.values() for kind in kinds})
        one_core = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
        self.assertEqual(self.report(*EXPECTED, "--mirrored", before=one_core), (status, report))

    @only_on_linux
    def test_ten_million_threads_take_the_stated_memory(self):
        grid = ("--grid", "40000", "--block", "256")
        self.assertEqual(self.report("distant_blocks", *grid)[0], 66)
        child = subprocess.Popen([self.program, "two_streams", "--mended", *grid])
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss * 1024, (1 + 6.125) * 2 * 40000 * 256 * 4)

    @only_on_linux
    def test_too_little_address_space_is_explained(self):
        limit = f"import os, resource; resource.setrlimit({resource.RLIMIT_AS}, (2**34, 2**34))"
        start = f"{limit}; os.execv({str(self.program)!r}, ['plain'])"
        self.assert_refuses(self.call(sys.executable, "-c", start), "", "ulimit -v")


class Reports(Case):
    def check(self, text, *flags):
        return self.call(COMMAND, "check", *COMPILER, *flags, self.write("p.cu", text))

    def kinds(self, text, *flags):
        self.check(text, "--json", "r.json", *flags)
        report = json.loads((self.folder / "r.json").read_text())
        return [(each["kind"], each["places"][0]["line"]) for each in report["mistakes"]]

    def test_correct_idioms_are_silent(self):
        self.assert_prints(self.call(COMMAND, "check", *COMPILER, HERE / "programs/idioms.cu"), "")

    def test_the_manual_shows_a_real_report(self):
        manual = (HERE.parent.parent / "docs/checking.md").read_text()
        source, report = (
            (BROKEN / "reverse.cu").read_text(),
            manual.split("```text\n")[1].split("```")[0],
        )
        result = self.call(COMMAND, "check", *COMPILER, self.write("reverse.cu", source))
        self.assertEqual((result.stderr, result.returncode), (report, 66))

    def test_a_correct_program_keeps_its_output_and_status(self):
        self.assert_prints(
            self.check('#include <cstdio>\nint main() { puts("a"); return 3; }'), "a\n", 3
        )

    def test_host_code_in_any_language_and_a_crash_after_it(self):
        self.write("h.c", "int first(const int* x) { return *x; }")
        text = """extern "C" int first(const int*);
        int main() {
          int* x; cudaMalloc(&x, 4); cudaMemset(x, 0, 4);
          int sum = first(x);
          cudaFree(x); cudaFree(x);
          return sum + first(nullptr);
        }"""
        self.assertEqual(self.kinds(text, "h.c"), [("device_pointer", 1), ("refused_call", 5)])

    def test_mistakes_that_look_like_correct_idioms(self):
        text = """__device__ int on_device[4]; int on_host[4];
        __global__ void follow(int* x) { x[threadIdx.x] = 1; }
        __global__ void late_zero(int* x) { if (threadIdx.x == 63) *x = 0; atomicAdd(x, 1); }
        __global__ void every_other(int* x) { x[2 * threadIdx.x] = 1; }
        __global__ void fence_alone(int* x) { x[blockIdx.x + 1] = x[blockIdx.x]; __threadfence(); }
        __global__ void vote(int* x) { x[threadIdx.x] = 1; if (__any_sync(~0U, 1)) x[40] = *x; }
        __global__ void large(int* x) { __shared__ int s[9000]; s[*x] = 1; x[1] = s[*x]; }
        int main() {
          int *x, *y, host[64];
          cudaStream_t a, b; cudaStreamCreate(&a); cudaStreamCreate(&b);
          cudaMalloc(&x, 256); cudaMemset(x, 0, 256); cudaMallocAsync(&y, 256, a);
          large<<<1, 1, 20000, b>>>(x);
          every_other<<<1, 32, 0, b>>>(y);
          cudaMemcpy(host, y, 256, cudaMemcpyDeviceToHost);
          follow<<<1, 4>>>(on_host);
          late_zero<<<1, 64>>>(x);
          fence_alone<<<2, 1>>>(x);
          vote<<<1, 32>>>(x);
          follow<<<1, 4>>>(on_device);
          std::copy(x, x + 8, host); printf("%d", host[*on_host]);
          cudaDeviceReset();
        }"""
        expected = [("refused_launch", 12), ("early_use", 4), ("unwritten_copy", 14)]
        expected += [("host_pointer", 2), ("race", 3), ("race", 5), ("race", 6)]
        expected += [("host_pointer", 19), ("device_pointer", 20)]
        self.assertEqual(self.kinds(text, "-include", "algorithm"), expected)

    def test_lanes_may_shuffle_a_variable_that_only_the_leader_has_set(self):
        text = """__device__ int count, slots[64];
        __global__ void draw() {
          int first;
          if (threadIdx.x % 32 == 0) first = atomicAdd(&count, 32);
          slots[__shfl_sync(~0U, first, 0) + threadIdx.x % 32] = 1;
        }
        int main() { draw<<<1, 64>>>(); int n; cudaMemcpyFromSymbol(&n, count, 4); return n; }"""
        self.assert_prints(self.check(text), "", 64)

    def test_a_last_element_is_not_padding(self):
        text = """__global__ void most(int* x) { if (threadIdx.x % 16 < 15) x[threadIdx.x] = 1; }
        __global__ void in_shared(int* x) {
          __shared__ int s[8]; if (threadIdx.x < 7) s[threadIdx.x] = 1; __syncthreads();
          x[threadIdx.x] = s[threadIdx.x];
        }
        int main() {
          int *x, host[64]; cudaMalloc(&x, 256); most<<<1, 64>>>(x);
          cudaMemcpy(host, x, 256, cudaMemcpyDeviceToHost);
          in_shared<<<1, 8>>>(x); cudaFree(x);
        }"""
        self.assertEqual(self.kinds(text), [("unwritten_copy", 8), ("unwritten", 4)])

    def test_stray_addresses_are_explained(self):
        text = """__device__ int table[4];
        __global__ void left(int* x) { x[1] = x[threadIdx.x - 1]; }
        __global__ void left_of_table(int* x) { table[threadIdx.x - 1] = *x; }
        __global__ void no_size(int* x) { extern __shared__ int s[]; s[*x] = 1; }
        __global__ void heap(int** x) { *x = new int[4]; }
        __global__ void past(int** x) { x[0][4] = 1; }
        int main() {
          int *x, *y, **z; cudaMalloc(&x, 8); cudaMemset(x, 0, 8); cudaMallocHost(&y, 8);
          left_of_table<<<1, 1>>>(x); no_size<<<1, 1>>>(x); left<<<1, 1>>>(x);
          cudaMalloc(&z, 8); heap<<<1, 1>>>(z); past<<<1, 1>>>(z);
          cudaFree(y);
          cudaFree(z); cudaFree(z);
          free(x);
          cudaStream_t s; cudaStreamCreate(&s); cudaStreamDestroy(s); left<<<1, 1, 0, s>>>(y);
        }"""
        said = self.check(text).stderr
        for words in (
            "p.cu:2: error: an unsigned index has gone below zero",
            "byte -4 of 8 bytes of device memory",
            "byte -4 of `table`",
            "as the third value in <<<>>>",
            "byte 16 of 16 bytes of heap memory",
            "p.cu:11: error: cudaFreeHost() is for pinned memory",
            "p.cu:12: error: this memory has been freed already",
            "p.cu:13: error: free() and delete cannot",
            "p.cu:14: error: this launch's stream has been destroyed",
            "found 8 mistakes",
        ):
            self.assertIn(words, said)

    def test_report_files_are_refused_before_the_build(self):
        self.assert_refuses(self.check("", "--html", "r.html"), "", "--html is for gpukit profile")
        self.assert_refuses(self.check("", "--json", "no/r.json"), "", "cannot write no/r.json")
        self.assert_refuses(self.check("", "--json", "p.cu"), "", "would overwrite the input")
        self.assert_refuses(self.run_source("", "--json", "r.json"), "", "--json is for")
