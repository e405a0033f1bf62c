/// \file
/// The matrix product.
#pragma once

#include <gpukit/algorithm/matmul/dispatch.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_matrix.hpp>
#include <gpukit/memory/device_vector.hpp>
#include <gpukit/memory/operation.hpp>

#include <concepts>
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

}  // namespace detail

/// Makes matmul() compute `c = alpha * a * b + beta * c`. Write it in the call:
/// `matmul(a, b, c, {.alpha = 2, .beta = 1})`.
template <class T>
struct matmul_options {
  detail::factor<T> alpha{};  ///< Any value that converts to `T`. It is 1 if left out.
  detail::factor<T> beta{};   ///< The same, but 0 if left out. With 0, `c` is never read.
};

namespace detail {

template <class A, class B>
using product_of_arrays = product_of<value_of<A>, value_of<B>>;

template <class A, class B, class C>
using options_for = matmul_options<scale_of<product_of_arrays<A, B>, value_of<C>>>;

template <class A, class B>
shape product_shape(const A& a, const B& b, source_location caller) {
  static_assert(rank_of<A>() == 2,
                "gpukit: matmul's first operand must be a matrix; see a vector as one with "
                "as_matrix(x, rows, cols)");
  const shape left = shape_of(a, caller);
  const shape right = shape_of(b, caller);
  if (left.cols != right.rows) {
    refuse(caller,
           {"cannot multiply ", shape_text(left), " by ", shape_text(right), ": the first has ",
            left.cols, " columns, but the second has ", right.rows, " rows"});
  }
  checked_product(left.rows, right.cols, "elements", caller);
  return {left.rows, right.cols, right.rank};
}

/// Each element is read many times, so an expression is evaluated first.
template <class A>
region operand_on_device(operation& call, const A& a) {
  if constexpr (lazy_array<A>) {
    const shape dims = shape_of(a, call.caller());
    const region values = call.room_for({nullptr, sizeof(value_of<A>), dims, dims.cols, 1, {}});
    assign_region<value_of<A>, false>(a.node(), values, call.caller(), waiting::as_needed);
    return values;
  } else {
    return call.input(region_of(a), reading::at_random);
  }
}

template <class A, class B, class C>
void multiply(const A& a, const B& b, C& c, const options_for<A, B, C>& options,
              source_location caller) {
  static_assert(valid_output<C>());
  using problem = matmul_problem<value_of<A>, value_of<B>, value_of<C>>;
  static_assert(std::is_convertible_v<typename problem::product, value_of<C>>,
                "gpukit: the product's elements do not convert to the output's");
  const shape dims = product_shape(a, b, caller);
  const region target = region_of(c);
  common_shape(matrix_shape(dims.rows, dims.cols), target.dims, caller);
  if (target.empty()) return;

  operation call(caller);
  const bool reads_c = options.beta.given && !options.beta.is_zero;
  const region out = call.output(target, reads_c).shaped_as(dims);
  const region left = operand_on_device(call, a);
  const region right = operand_on_device(call, b);
  enqueue_matmul(
      call, problem{{left.data_as<value_of<A>>(), dims.rows, left.row_stride, left.col_stride},
                    {right.data_as<value_of<B>>(), dims.cols, right.col_stride, right.row_stride},
                    left.dims.cols,
                    out.data_as<value_of<C>>(),
                    out.row_stride,
                    out.col_stride,
                    {options.alpha.given, reads_c, options.alpha.scale, options.beta.scale}});
  call.finish();
}

}  // namespace detail

/// Writes the product of the matrix `a` and the matrix or vector `b` to `c`.
///
/// The operands are containers, views with any strides, expressions or host ranges, and `c` may
/// alias them. Products are summed in their own type, `decltype(a * b)`, starting from `T{}`;
/// 16-bit floats are summed as `float`, and integers wrap. It waits only if the host can touch an
/// operand. Throws argument_error if the shapes do not fit.
template <detail::array A, detail::array B, detail::array C>
void matmul(const A& a, const B& b, C&& c, source_location caller = source_location::current()) {
  detail::multiply(a, b, c, {}, caller);
}

/// The same, but `c = alpha * a * b + beta * c`.
template <detail::array A, detail::array B, detail::array C>
void matmul(const A& a, const B& b, C&& c, const detail::options_for<A, B, C>& options,
            source_location caller = source_location::current()) {
  static_assert(
      detail::scalable<detail::scale_of<detail::product_of_arrays<A, B>, detail::value_of<C>>>,
      "gpukit: alpha and beta need an output element type that can be multiplied by itself");
  detail::multiply(a, b, c, options, caller);
}

/// The product of `a` and `b`, as a device_matrix, or as a device_vector if `b` is a vector.
template <detail::array A, detail::array B>
[[nodiscard]] auto matmul(const A& a, const B& b,
                          source_location caller = source_location::current()) {
  using product = detail::product_of_arrays<A, B>;
  const detail::shape dims = detail::product_shape(a, b, caller);
  if constexpr (detail::rank_of<B>() == 2) {
    device_matrix<product> c(dims.rows, dims.cols, no_init, caller);
    detail::multiply(a, b, c, {}, caller);
    return c;
  } else {
    device_vector<product> c(dims.rows, no_init, caller);
    detail::multiply(a, b, c, {}, caller);
    return c;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI
