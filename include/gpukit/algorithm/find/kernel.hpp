/// \file
/// The kernel that finds the first true element of a reader.
#pragma once

#include <gpukit/algorithm/find/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The first match among a thread's packs, which start at `first`, or else SIZE_MAX.
template <unsigned N, class Reader>
__device__ GPUKIT_INLINE std::size_t match_in_packs(const Reader& in, std::size_t first) {
  std::size_t match = SIZE_MAX;
  GPUKIT_UNROLL for (unsigned p = find_batch; p > 0; --p) {
    const std::size_t at = first + (p - 1) * find_threads * N;
    const auto answers = in.template load<N>(at);
    GPUKIT_UNROLL for (unsigned k = N; k > 0; --k) {
      if (answers[k - 1]) match = at + k - 1;
    }
  }
  return match;
}

/// The first match among a thread's elements before `end`, or else SIZE_MAX. It needs no alignment.
template <unsigned N, class Reader>
__device__ GPUKIT_INLINE std::size_t match_singly(const Reader& in, std::size_t first,
                                                  std::size_t end) {
  std::size_t match = SIZE_MAX;
  for (unsigned k = 0; k < find_batch * N; ++k) {
    const std::size_t at = first + k / N * find_threads * N + k % N;
    if (at < end && in[at]) match = smaller(match, at);
  }
  return match;
}

/// Each block reads one tile at a time, in order. A thread stops once a match is known at an
/// earlier index.
template <unsigned N, class Reader>
__global__ void __launch_bounds__(find_threads)
    find_kernel(const Reader in, std::size_t begin, std::size_t end, bool packed,
                std::uint64_t* first_match) {
  constexpr std::size_t step = std::size_t{find_threads} * N;
  for (std::size_t i = begin + blockIdx.x * step * find_batch + threadIdx.x * N; i < end;
       i += gridDim.x * step * find_batch) {
    const std::uint64_t known = backend::observe(first_match);
    const std::size_t match = packed && i + (find_batch - 1) * step + N <= end
                                  ? match_in_packs<N>(in, i)
                                  : match_singly<N>(in, i, end);
    if (match < known) atomic_min(first_match, match);
    if (match != SIZE_MAX || known < i) return;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
