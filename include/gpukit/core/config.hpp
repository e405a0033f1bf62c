/// \file
/// Chooses the back end, checks the compiler's flags and defines the function annotations.
#pragma once

#if defined(_WIN32) || defined(__CYGWIN__)
#error "gpukit runs on Linux and macOS. On Windows, use it inside WSL2: wsl --install"
#elif __cplusplus < 202002L
#error "gpukit needs C++20: add -std=c++20"
#endif

#if defined(GPUKIT_COMMAND) && defined(__CUDACC__)
#error "gpukit: under the gpukit command, include <gpukit/gpukit.hpp> rather than its parts"
#elif defined(__NVCC__) && defined(__CUDACC__)
#if !defined(__CUDACC_EXTENDED_LAMBDA__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "gpukit needs two more nvcc flags: add --extended-lambda --expt-relaxed-constexpr"
#elif !defined(__CUDACC_EXTENDED_LAMBDA__)
#error "gpukit needs one more nvcc flag: add --extended-lambda"
#elif !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "gpukit needs one more nvcc flag: add --expt-relaxed-constexpr"
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700  // as it is by default before CUDA 13
#error \
    "gpukit needs sm_70 or newer: add -arch=sm_70 or your card's, or set CMAKE_CUDA_ARCHITECTURES"
#endif
#endif

#include <source_location>
#include <string_view>

#if defined(__NVCC__) || defined(__CUDACC__) || defined(GPUKIT_BACKEND_CUDA)
/// 1 on the CUDA back end, 0 on the CPU back end.
#define GPUKIT_CUDA 1
#else
/// 1 on the CUDA back end, 0 on the CPU back end.
#define GPUKIT_CUDA 0
#endif

#if defined(__CUDACC__) || defined(GPUKIT_COMMAND)
/// Marks a lambda or function that both the host and the device can call.
#define GPUKIT_FN __host__ __device__
#else
/// Marks a lambda or function that both the host and the device can call.
#define GPUKIT_FN
#endif

/// \cond
// The back end's inline namespace, which makes a program that mixes the two fail to link.
#if GPUKIT_CUDA
#define GPUKIT_ABI on_cuda
namespace gpukit {
inline namespace [[gnu::abi_tag("cuda")]] on_cuda {}
}  // namespace gpukit
#else
#define GPUKIT_ABI on_cpu
namespace gpukit {
inline namespace [[gnu::abi_tag("cpu")]] on_cpu {}
}  // namespace gpukit
#endif

// 1 where this file can hold kernels, 0 in a plain `.cpp` file of a CUDA build.
#if defined(__CUDACC__) || !GPUKIT_CUDA
#define GPUKIT_HAS_KERNELS 1
#else
#define GPUKIT_HAS_KERNELS 0
#endif

#ifdef __CUDA_ARCH__
#define GPUKIT_UNROLL _Pragma("unroll")
#define GPUKIT_NO_UNROLL _Pragma("unroll 1")
#else
#define GPUKIT_UNROLL
#define GPUKIT_NO_UNROLL
#endif

#define GPUKIT_ALWAYS_INLINE inline __attribute__((always_inline))

// For the parts of a kernel. AddressSanitizer instruments each inlined copy, which slows its
// builds.
#if !GPUKIT_CUDA && defined(__SANITIZE_ADDRESS__)
#define GPUKIT_INLINE inline
#else
#define GPUKIT_INLINE GPUKIT_ALWAYS_INLINE
#endif

// One copy in the process, even among shared libraries built with hidden visibility.
#define GPUKIT_SHARED_STATE __attribute__((visibility("default")))
/// \endcond

/// Everything that the library offers.
namespace gpukit::inline GPUKIT_ABI {

/// The back end that this file is compiled for: "cuda" or "cpu".
inline constexpr std::string_view backend_name = GPUKIT_CUDA != 0 ? "cuda" : "cpu";

/// The type of every function's last parameter, `caller`, which lets an error name the calling
/// line. Leave it at its default.
using source_location = std::source_location;

}  // namespace gpukit::inline GPUKIT_ABI
