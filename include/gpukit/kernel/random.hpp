/// \file
/// Random numbers inside a kernel, from the Philox4x32-10 generator of Salmon, Moraes, Dror and
/// Shaw.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

struct philox_block {
  std::uint32_t words[4];

  // Selects rather than indexes, so that the block stays in registers.
  [[nodiscard]] GPUKIT_FN constexpr std::uint32_t word(std::uint64_t i) const {
    if (i % 4 < 2) return i % 2 == 0 ? words[0] : words[1];
    return i % 2 == 0 ? words[2] : words[3];
  }

  /// Words 2i and 2i + 1, the first as the low half.
  [[nodiscard]] GPUKIT_FN constexpr std::uint64_t pair(std::uint64_t i) const {
    return std::uint64_t{word(2 * i + 1)} << 32 | word(2 * i);
  }
};

/// The counter is `block` and then `subsequence`, low words first, as cuRAND has it.
GPUKIT_FN GPUKIT_INLINE constexpr philox_block philox(std::uint64_t key, std::uint64_t subsequence,
                                                      std::uint64_t block) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  const auto high = [](std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32); };
  philox_block x{{low(block), high(block), low(subsequence), high(subsequence)}};
  GPUKIT_UNROLL for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * x.words[0];
    const std::uint64_t third = std::uint64_t{0xCD9E8D57} * x.words[2];
    x = {{high(third) ^ x.words[1] ^ (low(key) + round * 0x9E3779B9U), low(third),
          high(first) ^ x.words[3] ^ (high(key) + round * 0xBB67AE85U), low(first)}};
  }
  return x;
}

/// The random bits that one `T` is made from.
template <class T>
using random_bits = std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>;

/// A number in [0, 1). It uses only as many bits as `T` holds, so that rounding cannot reach 1.
template <real_number T>
GPUKIT_FN constexpr T uniform_from(random_bits<T> bits) {
  constexpr int digits = std::numeric_limits<T>::digits;
  using wide = widened<T>;
  return static_cast<wide>(bits >> (8 * sizeof bits - digits)) /
         static_cast<wide>(random_bits<T>{1} << digits);
}

template <class T>
struct normal_pair {
  T first, second;
};

/// The two normals that Box and Muller's method makes of two draws. The logarithm's argument
/// is in (0, 1], so they are finite.
template <real_number T>
GPUKIT_FN GPUKIT_INLINE normal_pair<T> normals_from(random_bits<T> radial, random_bits<T> angular) {
  using wide = widened<T>;
  constexpr wide unit = sizeof radial == 8 ? 0x1p-64F : 0x1p-32F;
  const wide radius = std::sqrt(-2 * std::log((static_cast<wide>(radial) + 1) * unit));
  const wide turns = uniform_from<wide>(angular);
  wide sine = 0;
  wide cosine = 0;
#ifdef __CUDA_ARCH__
  sincospi(2 * turns, &sine, &cosine);  // It has no slow path for large angles.
#else
  sine = std::sin(turns * static_cast<wide>(6.283185307179586));
  cosine = std::cos(turns * static_cast<wide>(6.283185307179586));
#endif
  return {static_cast<T>(radius * cosine), static_cast<T>(radius * sine)};
}

}  // namespace detail

/// Random numbers that depend only on a seed and a position.
namespace random {

/// A stream of random 32-bit words, for the host or a kernel. It has the same words as cuRAND's
/// `curand_init(seed, subsequence, 0, &philox_state)`, and suits the standard distributions.
/// ```cpp
/// gk::random::engine engine(/*seed=*/1);
/// float u = engine.uniform();  // in [0, 1)
/// ```
class engine {
 public:
  using result_type = std::uint32_t;  ///< One word.

  /// Give each thread its own `subsequence`, such as global_index(): they never overlap.
  GPUKIT_FN constexpr explicit engine(std::uint64_t seed, std::uint64_t subsequence = 0)
      : seed_(seed), subsequence_(subsequence) {}

  /// The least word.
  GPUKIT_FN static constexpr result_type min() { return 0; }
  /// The greatest word.
  GPUKIT_FN static constexpr result_type max() { return UINT32_MAX; }

  /// The next word.
  GPUKIT_FN constexpr result_type operator()() {
    if (position_ % 4 == 0) block_ = detail::philox(seed_, subsequence_, position_ / 4);
    return block_.word(position_++);
  }

  /// Skips `words` words, in constant time.
  GPUKIT_FN constexpr void discard(std::uint64_t words) {
    position_ += words;
    if (position_ % 4 != 0) block_ = detail::philox(seed_, subsequence_, position_ / 4);
  }

  /// A number in [0, 1). It takes one word, or two for a `double`.
  template <detail::real_number T = float>
  GPUKIT_FN constexpr T uniform() {
    return detail::uniform_from<T>(draw<T>());
  }

  /// A number of mean 0 and variance 1. It takes twice the words that uniform() does.
  template <detail::real_number T = float>
  GPUKIT_FN T normal() {
    const auto radial = draw<T>();
    return detail::normals_from<T>(radial, draw<T>()).first;
  }

 private:
  template <class T>
  GPUKIT_FN constexpr detail::random_bits<T> draw() {
    detail::random_bits<T> bits = (*this)();
    if constexpr (sizeof bits == 8) bits |= std::uint64_t{(*this)()} << 32;
    return bits;
  }

  std::uint64_t seed_;
  std::uint64_t subsequence_;
  std::uint64_t position_ = 0;
  detail::philox_block block_{};
};

}  // namespace random
}  // namespace gpukit::inline GPUKIT_ABI
