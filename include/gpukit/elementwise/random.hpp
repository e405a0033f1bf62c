/// \file
/// Random expressions. An element depends only on the seed and its index, so it is the same each
/// time that it is read. Integers and uniform values have the same bits on both back ends.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/type_name.hpp>
#include <gpukit/elementwise/generators.hpp>
#include <gpukit/kernel/random.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Draw `i` of `random::engine(seed)`, of one word or two.
template <class T>
__device__ GPUKIT_INLINE random_bits<T> draw_at(std::uint64_t seed, std::size_t i) {
  if constexpr (sizeof(T) > 4) {
    return philox(seed, 0, i / 2).pair(i);
  } else {
    return philox(seed, 0, i / 4).word(i);
  }
}

template <class T>
struct uniform_at {
  std::uint64_t seed;
  __device__ GPUKIT_INLINE T operator()(std::size_t i) const {
    return uniform_from<T>(draw_at<T>(seed, i));
  }
};

template <class T>
struct normal_at {
  static constexpr unsigned per_block = sizeof(T) > 4 ? 2 : 4;
  std::uint64_t seed;
  __device__ GPUKIT_INLINE T operator()(std::size_t i) const {
    const normal_pair<T> both = pair_in(philox(seed, 0, i / per_block), i);
    return i % 2 == 0 ? both.first : both.second;
  }

  /// `i` is a multiple of `N`. Neighbours share their random bits and their logarithm.
  template <unsigned N>
    requires(N % per_block == 0)
  [[nodiscard]] __device__ GPUKIT_INLINE pack<T, N> load(std::size_t i) const {
    pack<T, N> values;
    GPUKIT_UNROLL for (unsigned block = 0; block < N / per_block; ++block) {
      const philox_block bits = philox(seed, 0, i / per_block + block);
      GPUKIT_UNROLL for (unsigned k = 0; k < per_block; k += 2) {
        const normal_pair<T> both = pair_in(bits, k);
        values[block * per_block + k] = both.first;
        values[block * per_block + k + 1] = both.second;
      }
    }
    return values;
  }

  /// The pair that element `i` belongs to.
  __device__ GPUKIT_INLINE static normal_pair<T> pair_in(const philox_block& bits, std::size_t i) {
    if constexpr (sizeof(T) > 4) {
      return normals_from<T>(bits.pair(0), bits.pair(1));
    } else {
      return normals_from<T>(bits.word(i / 2 * 2), bits.word(i | 1));
    }
  }
};

template <class T>
struct integer_at {
  std::uint64_t seed;
  __device__ GPUKIT_INLINE T operator()(std::size_t i) const {
    const auto bits = draw_at<T>(seed, i);
    return static_cast<T>(std::is_same_v<T, bool> ? bits % 2 : bits);
  }
};

/// Scales twice as many bits as the range needs, which leaves a bias below 2^-32 without any retry.
template <class T>
struct bounded_at {
  std::uint64_t seed;
  std::uint64_t low;
  std::uint64_t count;  ///< 0 stands for 2^64.

  __device__ GPUKIT_INLINE T operator()(std::size_t i) const {
    if constexpr (sizeof(T) <= 4) {
      return static_cast<T>(low + __umul64hi(draw_at<std::uint64_t>(seed, i), count));
    } else {
      const philox_block bits = philox(seed, 0, i);
      if (count == 0) return static_cast<T>(bits.pair(1));
      const std::uint64_t middle = bits.pair(1) * count;
      const bool carry = middle + __umul64hi(bits.pair(0), count) < middle;
      return static_cast<T>(low + __umul64hi(bits.pair(1), count) + (carry ? 1 : 0));
    }
  }
};

template <class T, integer Low, integer High>
bounded_at<T> bounded(std::uint64_t seed, Low low, High high, source_location caller) {
  if (!fits<T>(low) || !fits<T>(high) || static_cast<T>(high) < static_cast<T>(low)) {
    refuse(caller,
           {"the bounds ", +low, " and ", +high, " must be in order, and fit ", type_name<T>()});
  }
  const auto least = static_cast<std::uint64_t>(low);
  return {seed, least, static_cast<std::uint64_t>(high) - least + 1};
}

}  // namespace detail

namespace random {

/// `size` numbers in [0, 1): those that `engine(seed).uniform<T>()` gives in turn.
/// ```cpp
/// gk::device_vector<float> x = gk::random::uniform(n, /*seed=*/1);
/// ```
template <detail::real_number T = float>
auto uniform(any_size size, std::uint64_t seed,
             source_location caller = source_location::current()) {
  return detail::generated_vector<T>(size, detail::uniform_at<T>{seed}, caller);
}

/// A matrix of numbers in [0, 1). Row after row, they are those of a vector of that size.
template <detail::real_number T = float>
auto uniform(any_size rows, any_size cols, std::uint64_t seed,
             source_location caller = source_location::current()) {
  return detail::generated_matrix<T>(rows, cols, detail::uniform_at<T>{seed}, caller);
}

/// A tensor of numbers in [0, 1). Row after row, they are those of a vector of that size.
template <detail::real_number T = float, std::size_t Rank>
  requires(Rank > 1)
auto uniform(const any_size (&extents)[Rank], std::uint64_t seed,
             source_location caller = source_location::current()) {
  return detail::generated_tensor<T>(extents, detail::uniform_at<T>{seed}, caller);
}

/// A tensor of numbers in [0, 1), with the extents that a tensor's shape() gives.
template <detail::real_number T = float, std::size_t Rank>
auto uniform(const std::array<std::size_t, Rank>& extents, std::uint64_t seed,
             source_location caller = source_location::current()) {
  return detail::generated_tensor<T>(extents, detail::uniform_at<T>{seed}, caller);
}

/// `size` finite numbers of mean 0 and variance 1. The back ends agree to within rounding.
/// ```cpp
/// x = gk::random::normal(n, 2);  // refills x in place
/// ```
template <detail::real_number T = float>
auto normal(any_size size, std::uint64_t seed,
            source_location caller = source_location::current()) {
  return detail::generated_vector<T>(size, detail::normal_at<T>{seed}, caller);
}

/// A matrix of normal numbers of mean 0 and variance 1. Row after row, they are those of a vector
/// of that size.
template <detail::real_number T = float>
auto normal(any_size rows, any_size cols, std::uint64_t seed,
            source_location caller = source_location::current()) {
  return detail::generated_matrix<T>(rows, cols, detail::normal_at<T>{seed}, caller);
}

/// A tensor of normal numbers of mean 0 and variance 1. Row after row, they are those of a vector
/// of that size.
template <detail::real_number T = float, std::size_t Rank>
  requires(Rank > 1)
auto normal(const any_size (&extents)[Rank], std::uint64_t seed,
            source_location caller = source_location::current()) {
  return detail::generated_tensor<T>(extents, detail::normal_at<T>{seed}, caller);
}

/// A tensor of normal numbers of mean 0 and variance 1, with the extents that a tensor's shape()
/// gives.
template <detail::real_number T = float, std::size_t Rank>
auto normal(const std::array<std::size_t, Rank>& extents, std::uint64_t seed,
            source_location caller = source_location::current()) {
  return detail::generated_tensor<T>(extents, detail::normal_at<T>{seed}, caller);
}

/// `size` integers from the whole of `T`'s range.
template <std::integral T = int>
auto integers(any_size size, std::uint64_t seed,
              source_location caller = source_location::current()) {
  return detail::generated_vector<T>(size, detail::integer_at<T>{seed}, caller);
}

/// A matrix of integers from the whole of `T`'s range. Row after row, they are those of a vector of
/// that size.
template <std::integral T = int>
auto integers(any_size rows, any_size cols, std::uint64_t seed,
              source_location caller = source_location::current()) {
  return detail::generated_matrix<T>(rows, cols, detail::integer_at<T>{seed}, caller);
}

/// A tensor of integers from the whole of `T`'s range. Row after row, they are those of a vector of
/// that size.
template <std::integral T = int, std::size_t Rank>
  requires(Rank > 1)
auto integers(const any_size (&extents)[Rank], std::uint64_t seed,
              source_location caller = source_location::current()) {
  return detail::generated_tensor<T>(extents, detail::integer_at<T>{seed}, caller);
}

/// A tensor of integers from the whole of `T`'s range, with the extents that a tensor's shape()
/// gives.
template <std::integral T = int, std::size_t Rank>
auto integers(const std::array<std::size_t, Rank>& extents, std::uint64_t seed,
              source_location caller = source_location::current()) {
  return detail::generated_tensor<T>(extents, detail::integer_at<T>{seed}, caller);
}

/// `size` integers from `low` to `high`, both included. Throws argument_error unless they are in
/// order and fit `T`.
/// ```cpp
/// gk::device_vector<int> dice = gk::random::integers(100, /*seed=*/1, 1, 6);
/// ```
template <std::integral T = int, detail::integer Low, detail::integer High>
auto integers(any_size size, std::uint64_t seed, Low low, High high,
              source_location caller = source_location::current()) {
  return detail::generated_vector<T>(size, detail::bounded<T>(seed, low, high, caller), caller);
}

/// A matrix of integers from `low` to `high`, both included. Row after row, they are those of a
/// vector of that size.
template <std::integral T = int, detail::integer Low, detail::integer High>
auto integers(any_size rows, any_size cols, std::uint64_t seed, Low low, High high,
              source_location caller = source_location::current()) {
  return detail::generated_matrix<T>(rows, cols, detail::bounded<T>(seed, low, high, caller),
                                     caller);
}

/// A tensor of integers from `low` to `high`, both included. Row after row, they are those of a
/// vector of that size.
template <std::integral T = int, detail::integer Low, detail::integer High, std::size_t Rank>
  requires(Rank > 1)
auto integers(const any_size (&extents)[Rank], std::uint64_t seed, Low low, High high,
              source_location caller = source_location::current()) {
  return detail::generated_tensor<T>(extents, detail::bounded<T>(seed, low, high, caller), caller);
}

/// A tensor of integers from `low` to `high`, both included, with the extents that a tensor's
/// shape() gives.
template <std::integral T = int, detail::integer Low, detail::integer High, std::size_t Rank>
auto integers(const std::array<std::size_t, Rank>& extents, std::uint64_t seed, Low low, High high,
              source_location caller = source_location::current()) {
  return detail::generated_tensor<T>(extents, detail::bounded<T>(seed, low, high, caller), caller);
}

}  // namespace random
}  // namespace gpukit::inline GPUKIT_ABI
