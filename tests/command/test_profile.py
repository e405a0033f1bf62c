"""Runs `gpukit profile`. GPUKIT names the command, and CXX the compiler."""

import csv
import json
import os
from html.parser import HTMLParser

from test_command import COMMAND, HERE, Case

ROOT = HERE.parent.parent
COUNTS = [
    ("global_load", "requests"),
    ("global_load", "sectors"),
    ("global_store", "requests"),
    ("global_store", "sectors"),
    ("shared_load", "wavefronts"),
    ("shared_store", "wavefronts"),
]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


class Profiles(Case):
    def profile(self, *words):
        result = self.call(
            COMMAND, "profile", "-ccbin", os.environ["CXX"], "--json", "p.json", *words
        )
        kernels = json.loads((self.folder / "p.json").read_text())["kernels"]
        return result, {each["name"]: each for each in kernels}

    def test_counts_agree_with_nsight_compute(self):
        result, kernels = self.profile(ROOT / "tests/profile/kernels.cu")
        self.assertEqual(result.returncode, 0)
        with (ROOT / "tests/profile/nsight_counts.csv").open() as file:
            rows = list(csv.reader(file))[1:]
        self.assertCountEqual(kernels, [row[0] for row in rows])
        far = {
            name
            for name, *counts in rows
            for (traffic, unit), count in zip(COUNTS, map(int, counts), strict=True)
            if unit != "requests" and abs(kernels[name][traffic][unit] - count) > 0.05 * count
        }
        self.assertEqual(far, {"uneven_loop", "nested_loops"})  # docs/profiling.md says why.
        self.assertEqual(kernels["branch_in_loop"]["global_load"]["requests"], 3072)
        self.assertEqual(kernels["quads_by_cast"]["global_load"]["requests"], 256)
        self.assertEqual(kernels["partial_warps"]["global_load"]["active_lanes"], 32 * 45)

    def test_the_manual_shows_the_real_table(self):
        self.write("transpose.cu", (ROOT / "examples/broken/transpose.cu").read_text())
        result, _ = self.profile("transpose.cu")
        blocks = (ROOT / "docs/profiling.md").read_text().split("```text\n")[1:]
        table = "".join("\n" + each.split("```")[0] for each in blocks)
        self.assertEqual(result.stderr.replace("[Width", "[with int Width"), table)

    def test_source_and_names_stay_text_in_the_page(self):
        name = '<img src=x>&amp; "é".cu'
        line = "template <class T> __global__ void k(T* x) { x[threadIdx.x * 9] = 1; } // <script>"
        main = "int main() { long* x; cudaMalloc(&x, 4096); k<<<1, 32>>>(x); return 5; }"
        result, kernels = self.profile(
            "--html", "p.html", self.write(name, f"\ufeff{line}\r\n{main}")
        )
        self.assertEqual((result.returncode, kernels["k"]["lines"][0]["file"]), (5, name))
        page = Page((self.folder / "p.html").read_text(encoding="utf-8"))
        self.assertFalse({"script", "img", "link"} & set(page.tags))
        self.assertEqual(page.tags.count("svg"), 1)
        self.assertIn(f"1{line}\n", page.text)
        self.assertIn(f"{name}:1 stores 32 sectors a request where 8 would do", page.text)

    def test_atomics_and_sampling(self):
        text = """__global__ void meet(int* x) { atomicAdd(x + threadIdx.x % 4, 1); }
        __global__ void many(int* x, int n) { while (n--) ++x[n * 64 + threadIdx.x]; }
        __global__ void endless(int* x, int n) { while (n--) x[n % 9 * 32 + threadIdx.x] = n; }
        int main() {
          int* x; cudaMalloc(&x, 1 << 20);
          meet<<<2, 64>>>(x); many<<<2001, 64>>>(x, 200); endless<<<1, 32>>>(x, 100000);
        }"""
        result, kernels = self.profile(self.write("p.cu", text))
        self.assertIn(
            "p.cu:1 updates atomically in 8 turns a request where 1 would do", result.stderr
        )
        self.assertEqual([each["sampled"] for each in kernels.values()], [False, True, True])
        self.assertEqual(result.stderr.count("Sampled"), 2)
        self.assertEqual(kernels["many"]["global_load"]["sectors"], 2001 * 2 * 200 * 4)
        self.assertEqual(kernels["endless"]["global_store"]["requests"], 100000)

    def test_each_launch_goes_by_its_own_types(self):
        text = """__device__ float4 table[32];
        __device__ float sum(const float4& v) { return v.x + v.y + v.z + v.w; }
        __global__ void variable(float* y) { y[threadIdx.x] = sum(table[threadIdx.x]); }
        __global__ void wide(float4* x, float* y) { y[threadIdx.x] = sum(x[threadIdx.x]); }
        __global__ void narrow(float* x, float* y) {
          y[threadIdx.x] = x[2 * threadIdx.x] + x[2 * threadIdx.x + 1];
        }
        int main() {
          float *x, *y; cudaMalloc(&x, 512); cudaMalloc(&y, 128);
          variable<<<1, 32>>>(y); wide<<<1, 32>>>((float4*)x, y); narrow<<<1, 32>>>(x, y);
        }"""
        _, kernels = self.profile(self.write("p.cu", text))
        self.assertEqual([each["global_load"]["requests"] for each in kernels.values()], [1, 1, 2])
