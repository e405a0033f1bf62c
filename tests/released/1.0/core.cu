// Uses each public name of gpukit.hpp. The parts are headers, so that the library is parsed once.
#include <gpukit/gpukit.hpp>

#include "core/algorithms.hpp"
#include "core/cuda_device_code.hpp"
#include "core/cuda_runtime_calls.hpp"
#include "core/expressions.hpp"
#include "core/kernels.hpp"
#include "core/measuring.hpp"
#include "core/memory.hpp"
#include "core/numbers.hpp"
#include "core/runtime.hpp"

static_assert(GPUKIT_VERSION_MAJOR == 1 && GPUKIT_VERSION_MINOR + GPUKIT_VERSION_PATCH >= 0);
static_assert(gpukit::backend_name == (GPUKIT_CUDA == 1 ? "cuda" : "cpu"));

int main() {
  released::use_numbers();
  released::use_memory();
  released::use_runtime();
  released::use_kernels();
  released::use_expressions();
  released::use_algorithms();
  released::use_measuring();
  released::use_cuda_device_code();
  released::use_cuda_runtime_calls();
}
