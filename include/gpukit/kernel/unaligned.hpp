/// \file
/// Loads a pack from any address, touching no byte outside it.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Whether elements of this size are too small to reach full bandwidth one at a time.
GPUKIT_FN constexpr bool is_narrow(std::size_t element_bytes) { return element_bytes < 4; }

/// Reads the whole 4-byte words inside the pack, gathers the 4 bytes around them into one more, and
/// shifts them all into place.
template <unsigned N, class T>
__device__ GPUKIT_INLINE pack<T, N> load_by_shifting(const T* from) {
  constexpr unsigned bytes = N * sizeof(T);
  constexpr unsigned count = bytes / 4;
  using piece = word<alignof(T)>;
  const char* const first = reinterpret_cast<const char*>(from);
  const auto skew = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(from) % 4);

  std::uint32_t words[count] = {};
  GPUKIT_UNROLL for (unsigned b = 0; b < 4; b += sizeof(piece)) {
    const auto edge = backend::load_word<piece>(first + (b < skew ? bytes + b - skew : b - skew));
    words[0] |= std::uint32_t{edge.parts[0]} << 8 * b;
  }
  GPUKIT_UNROLL for (unsigned w = 1; w < count; ++w) {
    words[w] = backend::load_word<word<4>>(first + (4 * w - skew)).parts[0];
  }
  std::uint32_t shifted[count];
  GPUKIT_UNROLL for (unsigned w = 0; w < count; ++w) {
    const std::uint64_t both = std::uint64_t{words[(w + 1) % count]} << 32 | words[w];
    shifted[w] = static_cast<std::uint32_t>(both >> 8 * skew);
  }
  pack<T, N> values;
  __builtin_memcpy(static_cast<void*>(values.items), shifted, bytes);
  return values;
}

/// Loads a pack from any address. It does not test for alignment, since a branch would keep several
/// loads from being in flight.
template <unsigned N, class T>
__device__ GPUKIT_INLINE pack<T, N> load_unaligned(const T* from) {
  if constexpr (is_narrow(sizeof(T)) && N * sizeof(T) % 4 == 0) {
    return load_by_shifting<N>(from);
  } else {
    pack<T, N> values;
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      values[k] = from[k];
    return values;
  }
}

/// The elements from `address` to the next place where a pack of `N` is aligned, if there is one.
template <unsigned N, class T>
__device__ GPUKIT_INLINE unsigned elements_to_alignment(const T* address) {
  constexpr std::size_t even = word_bytes(sizeof(T));
  constexpr std::size_t odd = sizeof(T) / even;
  constexpr std::size_t period = pack<T, N>::alignment / even;
  // Modulo 16, an odd number's cube is its inverse.
  return static_cast<unsigned>((0 - reinterpret_cast<std::uintptr_t>(address) / even) * odd * odd *
                               odd % period);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
