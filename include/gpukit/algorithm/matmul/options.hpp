/// \file
/// What a caller can ask of matmul() besides its operands.
#pragma once

#include <gpukit/algorithm/matmul/activation.hpp>
#include <gpukit/algorithm/matmul/bias.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/error.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// An alpha or beta that may be left out, so that an element type needs neither a one nor `==`.
template <class T>
struct factor {
  bool given = false;
  bool is_zero = false;
  uninitialized<T> scale{};

  factor() { scale.value = zero_bits<T>(); }  // It is copied even when it is left out.
  template <std::convertible_to<T> U>
  factor(const U& value) : given(true) {
    static_assert(!(std::is_integral_v<T> && std::is_floating_point_v<U>),
                  "gpukit: alpha and beta of an integer product must be integers");
    scale.value = convert<T>(value);
    if constexpr (std::equality_comparable<U> && std::default_initializable<U>) {
      is_zero = value == U{};
    }
  }
};

/// The caller's place, in an overload whose neighbour has options in the same position. Unlike a
/// source_location it cannot be made from `{}`, which therefore means the default options.
class caller_place {
 public:
  constexpr caller_place(source_location caller) : caller_(caller) {}
  constexpr operator source_location() const { return caller_; }

 private:
  source_location caller_;
};

}  // namespace detail

/// How matmul() may multiply two `float` matrices. It means nothing for other types. Where the
/// hardware for a mode is missing, or `ieee` would be faster, `ieee` is used.
enum class precision : std::uint8_t {
  ieee,   ///< IEEE multiply-add.
  split,  ///< As accurate, on tensor cores: each value is split into three `bfloat16` pieces.
  tf32,   ///< Inputs rounded to 11 bits, on tensor cores: about three correct digits.
};

/// Makes matmul() compute `c = activation(alpha * a * b + beta * c + bias)`. Write it in the call:
/// `matmul(a, b, c, {.alpha = 2, .beta = 1})`. `{}` gives the defaults.
template <class T>
struct matmul_options {
  detail::factor<T> alpha{};  ///< Any value that converts to `T`. It is 1 if left out.
  detail::factor<T> beta{};   ///< The factor of `c`, or 0 if left out. With 0, `c` is never read.
  gpukit::precision precision = gpukit::precision::ieee;  ///< For `float` operands.
  /// Any vector that is as long as the result's last axis. It is added to each row. A named array
  /// is read when the product is made, so it must still exist then.
  detail::bias_vector<T> bias{};
  gpukit::activation activation = gpukit::activation::none;  ///< For real numbers.
};

namespace detail {

/// Throws argument_error for a beta other than 0, in a call that returns its product.
template <class T>
void require_no_beta(const matmul_options<T>& options, source_location caller) {
  if (options.beta.given && !options.beta.is_zero) {
    refuse(caller, {"beta needs a matrix to scale; call matmul(a, b, c, options)"});
  }
}

}  // namespace detail

}  // namespace gpukit::inline GPUKIT_ABI
