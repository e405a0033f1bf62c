/// \file
/// Shared memory whose size is set at launch.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI {

/// The block's `launch_config::shared_bytes` of shared memory from `byte_offset` on, as `T`s. It
/// starts at a multiple of 16 bytes and holds garbage. Unlike `extern __shared__`, this works in
/// templates and on both back ends.
/// ```cpp
/// float* tile = gk::dynamic_shared<float>();
/// tile[threadIdx.x] = x[threadIdx.x];
/// __syncthreads();
/// ```
template <class T>
__device__ GPUKIT_INLINE T* dynamic_shared(std::size_t byte_offset = 0) {
  static_assert(detail::valid_element<T>());
  static_assert(alignof(T) <= 16, "gpukit: dynamic shared memory is aligned to only 16 bytes");
  return reinterpret_cast<T*>(detail::backend::dynamic_shared_base() + byte_offset);
}

}  // namespace gpukit::inline GPUKIT_ABI
