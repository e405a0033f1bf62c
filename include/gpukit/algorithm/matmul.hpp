/// \file
/// The matrix product.
#pragma once

#include <gpukit/algorithm/matmul/call.hpp>
#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/semiring.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/array.hpp>

namespace gpukit::inline GPUKIT_ABI {

/// Writes the product of the matrix `a` and the matrix or vector `b` to `c`.
///
/// Of a tensor, the last two axes are a matrix, and those before them are batches, which broadcast.
///
/// The operands are containers, views with any strides, expressions or host ranges, and `c` may
/// alias them. Products are summed in their own type, `decltype(a * b)`, starting from `T{}`;
/// 16-bit floats are summed as `float`, and integers wrap. It waits only if the host can touch an
/// operand. Throws argument_error if the shapes do not fit.
/// ```cpp
/// gk::matmul(gk::as_matrix(a, n, n), gk::as_matrix(b, n, n), gk::as_matrix(c, n, n));
/// ```
template <detail::array A, detail::array B, detail::array C>
void matmul(const A& a, const B& b, C&& c,
            detail::caller_place caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  detail::multiply(a, b, c, caller);
}

/// Computes `c = activation(alpha * a * b + beta * c + bias)`, in the precision that `options`
/// allows. Throws argument_error if the shapes do not fit, if the bias is not as long as the last
/// axis of `c`, or if the elements of `c` cannot have the activation.
/// ```cpp
/// gk::matmul(gk::transpose(a), b, c, {.alpha = 2, .beta = 1});  // c = 2 a'b + c
/// ```
template <detail::array A, detail::array B, detail::array C>
void matmul(const A& a, const B& b, C&& c, const detail::options_for<A, B, C>& options,
            source_location caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  detail::multiply(a, b, c, caller, options);
}

/// Writes the product of `a` and `b` to `c` in another arithmetic, such as min_plus.
///
/// `semiring` has the const GPUKIT_FN members `zero()`, `add(x, y)` and `multiply(a, b)`. Sums have
/// the type `T` of `c`'s elements, and `zero` may be a template that takes it. `add` must be
/// associative and commutative. With a semiring of your own, the call waits.
template <detail::array A, detail::array B, detail::array C, detail::meant_as_semiring Semiring>
void matmul(const A& a, const B& b, C&& c, const Semiring& semiring,
            source_location caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  detail::multiply(a, b, c, caller, semiring);
}

/// The product of `a` and `b`, as a device_vector, device_matrix or device_tensor by its rank.
/// ```cpp
/// auto c = gk::matmul(a, b);  // a vector if b is a vector
/// ```
template <detail::array A, detail::array B>
[[nodiscard]] auto matmul(const A& a, const B& b,
                          detail::caller_place caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  return detail::new_product<detail::product_of_arrays<A, B>>(a, b, caller);
}

/// The product of `a` and `b` under `options`, as a new container. Throws argument_error if a beta
/// other than 0 is given.
/// ```cpp
/// gk::device_matrix<float> x{{1, 2}, {3, 4}}, w{{1, -1}, {1, -1}};
/// gk::device_vector<float> bias{10, 5};
///
/// auto h = gk::matmul(x, w, {.bias = bias, .activation = gk::activation::relu});  // 13 2, 17 0
/// ```
template <detail::array A, detail::array B>
[[nodiscard]] auto matmul(const A& a, const B& b, const detail::own_options_for<A, B>& options,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  detail::require_no_beta(options, caller);
  return detail::new_product<detail::product_of_arrays<A, B>>(a, b, caller, options);
}

/// The product of `a` and `b` in `semiring`, as a new container that has the element type of `a`.
template <detail::array A, detail::array B, detail::meant_as_semiring Semiring>
[[nodiscard]] auto matmul(const A& a, const B& b, const Semiring& semiring,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  return detail::new_product<detail::value_of<A>>(a, b, caller, semiring);
}

/// Tells which kernel `matmul(a, b, c, options)` would use now, on the current device. It runs and
/// copies nothing. Throws as that call would if the shapes do not fit.
template <detail::array A, detail::array B, detail::array C>
[[nodiscard]] matmul_plan plan_matmul(const A& a, const B& b, const C& c,
                                      const detail::options_for<A, B, C>& options,
                                      source_location caller = source_location::current()) {
  return detail::plan_product(a, b, c, caller, options);
}

/// Tells which kernel `matmul(a, b, c)` would use now, without running it.
template <detail::array A, detail::array B, detail::array C>
[[nodiscard]] matmul_plan plan_matmul(const A& a, const B& b, const C& c,
                                      detail::caller_place caller = source_location::current()) {
  return detail::plan_product(a, b, c, caller);
}

/// Tells which kernel `matmul(a, b, c, semiring)` would use now, without running it.
template <detail::array A, detail::array B, detail::array C, detail::meant_as_semiring Semiring>
[[nodiscard]] matmul_plan plan_matmul(const A& a, const B& b, const C& c, const Semiring& semiring,
                                      source_location caller = source_location::current()) {
  return detail::plan_product(a, b, c, caller, semiring);
}

/// Tells which kernel `matmul(a, b)` would use now, without running it.
template <detail::array A, detail::array B>
[[nodiscard]] matmul_plan plan_matmul(const A& a, const B& b,
                                      detail::caller_place caller = source_location::current()) {
  return detail::plan_new_product<detail::product_of_arrays<A, B>>(a, b, caller);
}

/// Tells which kernel `matmul(a, b, options)` would use now, without running it. Throws
/// argument_error for a beta other than 0.
template <detail::array A, detail::array B>
[[nodiscard]] matmul_plan plan_matmul(const A& a, const B& b,
                                      const detail::own_options_for<A, B>& options,
                                      source_location caller = source_location::current()) {
  detail::require_no_beta(options, caller);
  return detail::plan_new_product<detail::product_of_arrays<A, B>>(a, b, caller, options);
}

/// Tells which kernel `matmul(a, b, semiring)` would use now, without running it.
template <detail::array A, detail::array B, detail::meant_as_semiring Semiring>
[[nodiscard]] matmul_plan plan_matmul(const A& a, const B& b, const Semiring& semiring,
                                      source_location caller = source_location::current()) {
  return detail::plan_new_product<detail::value_of<A>>(a, b, caller, semiring);
}

}  // namespace gpukit::inline GPUKIT_ABI
