"""Uses the gpukit command as a person would. GPUKIT names it."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
COMMAND = os.environ["GPUKIT"]

HELLO = """#include <stdio.h>
#include "value.h"
__global__ void hello() { printf("%d\\n", VALUE); }
int main(int argc, char** argv) {
  hello<<<1, 1>>>();
  cudaDeviceSynchronize();
  for (int i = 1; i < argc; ++i) puts(argv[i]);
  return argc - 1;
}
"""


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a 'b' $c ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {**os.environ, "GPUKIT_CACHE": str(self.folder / "cache")}

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())
        return name

    def call(self, *words, **variables):
        return subprocess.run(
            words,
            cwd=self.folder,
            env={**self.environment, **variables},
            capture_output=True,
            text=True,
            check=False,
            timeout=120,
        )

    def run_source(self, text, *flags):
        return self.call(COMMAND, "run", *flags, self.write("p.cu", text))

    def assert_prints(self, result, text, status=0):
        self.assertEqual((result.stdout, result.stderr, result.returncode), (text, "", status))

    def assert_refuses(self, result, start, words):
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        self.assertTrue(result.stderr.startswith(f"{start}gpukit: "), result.stderr)
        self.assertIn(words, result.stderr)


class Building(Case):
    def test_files_as_windows_saves_them_with_names_that_a_shell_would_read(self):
        self.write("value.h", "\ufeff#define VALUE \\\r\n 4\r\n")
        name = self.write('é $(touch x); "y".cu', "\ufeff" + HELLO.replace("\n", "\r\n"))
        result = self.call(COMMAND, "run", name, "--", "a b", "--help", "$HOME")
        self.assert_prints(result, "4\na b\n--help\n$HOME\n", 3)
        self.assertFalse((self.folder / "x").exists())

    def test_a_second_run_builds_only_what_has_changed(self):
        def run(*flags):
            result = self.call(COMMAND, "run", "-v", "hello.cu", "other.c", *flags)
            return result.stdout, result.stderr.count(" -c "), result.stderr.count("#$") > 0

        self.write("hello.cu", HELLO)
        self.write("other.c", "int other;")
        self.write("value.h", "#define VALUE 1")
        self.assertEqual(run(), ("1\n", 2, True))
        self.assertEqual(run(), ("1\n", 0, False))
        self.write("value.h", "#ifndef VALUE\n#define VALUE 2\n#endif")
        self.assertEqual(run(), ("2\n", 1, True))
        self.assertEqual(run("-DVALUE=3")[0], "3\n")

    def test_a_makefile_and_a_link_by_the_host_compiler(self):
        shutil.copytree(HERE / "project", self.folder, dirs_exist_ok=True)
        self.assert_prints(self.call("make", "--silent", f"NVCC='{COMMAND}' nvcc"), "")
        self.assert_prints(self.call("./program"), "121\n")
        self.assertIn("kernels.o: kernels.cu", (self.folder / "kernels.d").read_text())
        libraries = Path(COMMAND).parent.parent / "lib/gpukit"
        objects = ["main.o", "kernels.o", "helper.o", "buffers.o"]
        self.assert_prints(self.call("cc", *objects, f"-L{libraries}", "-lcudart"), "")
        self.assert_prints(self.call("./a.out"), "121\n")

    def test_files_keep_their_own_device_variables_and_may_lack_a_return(self):
        self.write(
            "b.cu", "__constant__ int scale[1] = {2}; __device__ int n; int set(int* x) { *x = 5; }"
        )
        source = """__constant__ int scale[1] = {3}; __device__ int n; int set(int*);
                    int main() { int x = 0; set(&x); return x; }"""
        self.assert_prints(self.run_source(source, "-w", "b.cu"), "", 5)

    def test_flags_mean_what_they_do_to_nvcc(self):
        source = """#include <stdio.h>
            __global__ void k(float big) { printf("%s %d %g", S, A + B, (big + 1) - big); }
            void k(int, char** argv) { k<<<1, 1>>>(atof(argv[2])); cudaDeviceSynchronize(); }
            int main(int count, char** argv) { k(count, argv); }"""
        flags = ["-DA=1,B=2", '-DS="a,b"', "-Xcompiler=-std=c++11,-ffast-math", "-run"]
        (self.folder / "nvcc").symlink_to(COMMAND)
        result = self.call("./nvcc", self.write("p.cu", source), *flags, "-run-args=x,1e9")
        self.assert_prints(result, "a,b 3 0")

    def test_a_program_that_uses_gpukit(self):
        source = """#include <gpukit/gpukit.hpp>
            __global__ void twice(int* x) { x[threadIdx.x] *= 2; __syncthreads(); }
            int main() {
              gpukit::device_vector<int> x{1, 2, 3};
              twice<<<1, 3>>>(x.data());
              gpukit::launch(twice, {1, 2}, x);
              return gpukit::sum(x);
            }"""
        self.assert_prints(self.run_source(source, "-G"), "", 18)

    def test_an_installation_works_after_a_move(self):
        build = Path(COMMAND).parent.parent
        self.call(os.environ["CMAKE"], "--install", build, "--prefix", "first")
        (self.folder / "first").rename(self.folder / "second")
        self.write("p.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); return 7; }")
        result = self.call("second/bin/gpukit", "run", "-v", "p.cu")
        self.assertEqual(result.returncode, 7)
        self.assertNotIn(str(build), result.stderr)


class Messages(Case):
    def test_errors_and_debug_information_name_the_users_line(self):
        source = "__global__ void k(int) {}\nint main() {\n  k<<<1,\n 1>>>(\n1);\n  %s;\n}\n"
        result = self.run_source(source % "missing")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"p\.cu:6:\d+: error: .*missing")
        self.call(COMMAND, "nvcc", "-g", "-G", "-c", self.write("p.cu", source % "return 3"))
        self.assertRegex(self.call("objdump", "--dwarf=decodedline", "p.o").stdout, r"p\.cu +6 ")

    def test_each_missing_feature_is_one_sentence(self):
        for line, words in {
            "texture<float, 2> image;": "textures",
            "__global__ void k(cudaTextureObject_t t) {}": "textures",
            '__global__ void k(int* x) { asm("mov.u32 %0, %%laneid;" : "=r"(*x)); }': "inline PTX",
            "#include <mma.h>": "wmma",
            "#include <cuda/std/barrier>": "other than cuda::barrier",
            "__global__ void k() { k<<<1, 1>>>(); }": "launches from kernels",
            "#include <cublas_v2.h>": "cuBLAS",
            "#include <cub/cub.cuh>": "CUB",
            "int start() { return cuInit(0); }": "driver API",
            "void f() { <<<1, 1>>>(); }": "no kernel",
            "void f() { k<<<1, 1>>(); }": "lacks its >>>",
            "void f() { k<<<1, 1>>>; }": "its arguments",
            "void f() { k<<<1>>>(); }": "blocks and threads",
            "extern __shared__ float* cells;": "an array",
            "__global__ void k() { __shared__ int n = 0; }": "initialiser",
            "template <int> __global__ void k() {} void f() { k<1>(); }": "needs a launch",
            "__device__ unsigned f() { return __vadd4(1, 2); }": "packed bytes",
        }.items():
            with self.subTest(line):
                self.assert_refuses(self.run_source(f"\n{line}\n"), "p.cu:2: ", words)

    def test_a_wrong_command_line_is_one_sentence(self):
        self.write("p.cu", "int main() {}")
        self.write("notes.txt", "")
        (self.folder / "wide.cu").write_text("int main() {}", encoding="utf-16")
        for words, answer in {
            "run absent.cu": "no file absent.cu",
            "run": "no source file",
            "run notes.txt": "-x cu",
            "run --fast p.cu": "--fast is not supported",
            "run p.cu -I": "-I needs a value",
            "run -std=c++99 p.cu": "c++99",
            "run -ccbin absent p.cu": "absent was not found",
            "run -c p.cu": "gpukit nvcc",
            "nvcc -ptx p.cu": "GPU code",
            "nvcc -c p.cu p.cu -o x": "only one file",
            "nvcc p.cu -o p.cu": "overwrite",
            "run p.cu -o p.cu": "overwrite",
            "run p.cu -o absent/p": "no folder absent",
            "run p.cu 1000": "after --",
            "run .": "is a folder",
            "run -x cuda p.cu": "not cuda",
            "run wide.cu": "UTF-16",
            "walk p.cu": "no command walk",
        }.items():
            with self.subTest(words):
                self.assert_refuses(self.call(COMMAND, *words.split()), "", answer)
        self.assert_refuses(self.call(COMMAND, "run", "p.cu", PATH="."), "", "no C++ compiler")
        self.assert_refuses(
            self.call(COMMAND, "run", "p.cu", GPUKIT_CACHE="p.cu"), "", "GPUKIT_CACHE"
        )

    def test_a_launch_in_a_cpp_file_and_an_unknown_call_are_explained(self):
        result = self.call(COMMAND, "run", self.write("p.cpp", "void k();\nint x = k<<<1, 1>>>();"))
        self.assert_refuses(result, "p.cpp:2: ", "-x cu")
        result = self.run_source("int main() { cudaGetExportTable(0, 0); }")
        self.assertRegex(result.stderr, r"(?s)error: .*\np\.cu:1: gpukit: note: .*not supported")

    def test_a_choice_of_side_that_cannot_be_kept_is_named(self):
        result = self.run_source(
            "#ifdef __CUDA_ARCH__\nconst int side = 1;\n#else\nconst int side = 2;\n#endif\n"
            "int main() { return side; }"
        )
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"^p\.cu:4: gpukit: warning: .*__CUDA_ARCH__.*\n$")

    def test_arithmetic_that_a_gpu_does_otherwise_is_named_once(self):
        result = self.run_source(
            """__device__ unsigned out;
            __global__ void k(unsigned by, float big) {
              out += 1U << by;
              out += (unsigned)big;
              out += (unsigned char)(big / 1e7F);
            }
            int main(int count, char**) { k<<<1, 9>>>(32, 1e10F); return 1 << (count + 31); }"""
        )
        self.assertRegex(result.stderr, r"^p\.cu:3: .* shift.*\np\.cu:4: .* conversion.*\n$")

    def test_a_kernel_that_cannot_end_is_stopped(self):
        self.write(
            "p.cu",
            """#include <cooperative_groups.h>
            __device__ int arrived;
            __global__ void meet(int wanted) {
              if (threadIdx.x != 0) return;
              for (atomicAdd(&arrived, 1); atomicAdd(&arrived, 0) < wanted;) {}
            }
            __global__ void whole() { cooperative_groups::this_grid().sync(); }
            __global__ void divide(int by) { arrived = 7 % by; }
            int main(int, char** argv) {
              if (*argv[1] == 'b') meet<<<265, 1024>>>(265);
              if (*argv[1] == 'h') meet<<<2, 1>>>(3);
              if (*argv[1] == 'g') whole<<<2, 1>>>();
              if (*argv[1] == 'd') divide<<<1, 1>>>(argv[1][1]);
              return cudaDeviceSynchronize() != cudaSuccess;
            }""",
        )
        for way, words in {
            "b": "p.cu:10: .* a GPU holds only so many",
            "h": "p.cu:11: .* cannot wait for the host",
            "g": "p.cu:12: .* p.cu:7 needs cudaLaunchCooperativeKernel",
            **({"d": "p.cu:13: .* divided by zero"} if os.uname().machine == "x86_64" else {}),
        }.items():
            with self.subTest(way):
                result = self.call(COMMAND, "run", "p.cu", "--", way)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, words)
