/// \file
/// Moves several neighbouring elements of any size as words of up to 16 bytes.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The widest word that divides `bytes`.
GPUKIT_FN constexpr std::size_t word_bytes(std::size_t bytes) {
  return smaller<std::size_t>(bytes & (~bytes + 1), 16);
}

/// The fewest elements that fill whole 16-byte words: 4 floats, or 16 three-byte pixels. Where
/// those would take over 64 registers, it is fewer, and the words are narrower.
GPUKIT_FN constexpr unsigned pack_length(std::size_t element_bytes) {
  std::size_t length = 16 / word_bytes(element_bytes);
  while (length > 1 && length * element_bytes > 256) length /= 2;
  return static_cast<unsigned>(length);
}

template <std::size_t Bytes>
struct alignas(Bytes) word {
  using part = std::conditional_t<Bytes == 1, std::uint8_t,
                                  std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  part parts[Bytes / sizeof(part)];
};

/// `N` elements in registers. Its constructor is trivial even if `T`'s is not: under `-G`, nvcc
/// builds an array through a function pointer, and then cannot size the kernel's stack.
template <class T, unsigned N>
struct pack {
  static constexpr std::size_t alignment = word_bytes(N * sizeof(T));

  struct alignas(T) raw_element {
    unsigned char bytes[sizeof(T)];
  };
  std::conditional_t<std::is_trivially_default_constructible_v<T>, T, raw_element> items[N];

  __device__ T& operator[](unsigned i) { return reinterpret_cast<T&>(items[i]); }
  __device__ const T& operator[](unsigned i) const { return reinterpret_cast<const T&>(items[i]); }

  GPUKIT_FN static bool is_aligned(const T* address) {
    return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
  }

  /// `from` must be aligned.
  __device__ static GPUKIT_INLINE pack load(const T* from) {
    words moved;
    GPUKIT_UNROLL for (std::size_t i = 0; i < word_count; ++i) {
      moved.all[i] = backend::load_word<unit>(reinterpret_cast<const char*>(from) + i * alignment);
    }
    pack loaded;
    __builtin_memcpy(static_cast<void*>(loaded.items), &moved, sizeof moved);
    return loaded;
  }

  /// `to` must be aligned. Set `IsGlobal` for global memory, so that nvcc does not split the words.
  template <bool IsGlobal = false>
  __device__ GPUKIT_INLINE void store(T* to) const {
    words moved;
    __builtin_memcpy(&moved, static_cast<const void*>(items), sizeof moved);
    GPUKIT_UNROLL for (std::size_t i = 0; i < word_count; ++i) {
      char* const place = reinterpret_cast<char*>(to) + i * alignment;
      if constexpr (IsGlobal) {
        backend::store_global_word(place, moved.all[i]);
      } else {
        backend::store_word(place, moved.all[i]);
      }
    }
  }

 private:
  using unit = word<alignment>;
  static constexpr std::size_t word_count = N * sizeof(T) / alignment;
  struct words {
    unit all[word_count];
  };
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
