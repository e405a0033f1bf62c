/// \file
/// CUDA's keywords, for a compiler that does not know them.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>

/// \cond
// `__noinline__` is missing on purpose: libstdc++ uses that word inside attributes.
#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

// An OS thread runs one block at a time, so what is its own is the block's.
#define __shared__ thread_local

// Gathered in one section, so that their addresses can be told from ordinary globals'.
#define __managed__ __attribute__((section("gpukit_managed")))

namespace gpukit::inline GPUKIT_ABI::detail::backend {

// The linker defines these in each program or shared library that has the section.
[[gnu::weak, gnu::visibility("hidden")]] extern char managed_begin[] asm("__start_gpukit_managed");
[[gnu::weak, gnu::visibility("hidden")]] extern char managed_end[] asm("__stop_gpukit_managed");

[[gnu::visibility("hidden")]] inline bool register_managed_variables() noexcept {
  const char* const begin = managed_begin;
  const char* const end = managed_end;
  return begin != nullptr &&
         addresses().add(begin, static_cast<std::size_t>(end - begin), {memory_kind::managed});
}

[[gnu::visibility("hidden")]] inline const bool has_managed_variables =
    register_managed_variables();

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
/// \endcond
