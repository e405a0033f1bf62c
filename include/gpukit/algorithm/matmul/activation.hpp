/// \file
/// The functions that matmul() can apply to its results.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/type_name.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// What matmul() applies to each element of its result, after the bias. A NaN stays NaN.
enum class activation : std::uint8_t {
  none,     ///< The element as it is.
  relu,     ///< 0 in place of a negative element. For integers too.
  gelu,     ///< `x * (1 + erf(x / sqrt(2))) / 2`, not its approximation by tanh.
  tanh,     ///< The hyperbolic tangent.
  sigmoid,  ///< `1 / (1 + exp(-x))`.
};

namespace detail {

/// True of gelu, tanh and sigmoid, which take tens of instructions. Only some ways of storing a
/// tile are compiled with those.
GPUKIT_FN constexpr bool is_transcendental(activation function) {
  return function > activation::relu;
}

/// Throws argument_error unless `function` applies to a `T` that is then stored as a `C`.
template <class T, class C>
void require_activation(activation function, source_location caller) {
  if (function > activation::sigmoid) {
    refuse(caller, {static_cast<int>(function), " is not an activation"});
  }
  if (function != activation::none && !std::is_arithmetic_v<T>) {
    refuse(caller, {"an activation needs real numbers, but the result's elements are ",
                    type_name<C>(), "; apply your own function with transform"});
  }
  if (is_transcendental(function) && std::is_integral_v<C>) {
    refuse(caller, {"gelu, tanh and sigmoid need a floating-point result, but its elements are ",
                    type_name<C>(), "; write to a matrix of float"});
  }
}

template <class T>
__device__ GPUKIT_INLINE T relu(T x) {
  if constexpr (std::is_same_v<T, float>) {
    return backend::larger_or_nan(x, 0);
  } else {
    return x <= 0 ? T{} : x;
  }
}

/// Uses erfc, which keeps its relative accuracy where `1 + erf` would cancel.
template <std::floating_point T>
__device__ GPUKIT_INLINE T gelu(T x) {
  const T share = std::erfc(x * static_cast<T>(-0.70710678118654752440L)) / 2;
  return share == 0 ? T{} : x * share;
}

template <std::floating_point T>
__device__ GPUKIT_INLINE T sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

}  // namespace detail

}  // namespace gpukit::inline GPUKIT_ABI
