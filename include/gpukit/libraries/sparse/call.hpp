/// \file
/// Turns a sparse matmul()'s arguments into a product that the back end can take.
#pragma once

#include <gpukit/algorithm/matmul/call.hpp>
#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/make.hpp>
#include <gpukit/libraries/sparse/csr_matrix.hpp>
#include <gpukit/libraries/sparse/product.hpp>
#include <gpukit/libraries/sparse/steps.hpp>
#include <gpukit/libraries/sparse/transpose.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/operation.hpp>

#include <concepts>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::sparse {

template <class A>
concept matrix = std::same_as<A, csr_matrix<typename A::value_type>> ||
                 std::same_as<A, transposed_csr_view<typename A::value_type>>;

template <class A, class B>
shape result_shape(const A& a, const B& b, source_location caller) {
  const shape right = shape_of(b, caller);
  if (a.cols() != right.rows) {
    refuse(caller, {"cannot multiply ", shape_text(matrix_shape(a.rows(), a.cols())), " by ",
                    shape_text(right), ": the first has ", a.cols(),
                    " columns, but the second has ", right.rows, " rows"});
  }
  return {a.rows(), checked_count(right.cols, "columns", caller), right.rank};
}

/// `c = alpha * a * b + beta * c`, for `b` and `c` on the device in any layout.
template <class T>
void queue_in_any_layout(operation& call, product<T> p, const csr_matrix<T>& a) {
  const region b = p.b;
  const region c = p.c;
  if (!has_library_layout(b)) {
    p.b = call.room_for(b);
    queue_copy<T>(b, p.b, call.caller());
  }
  const bool direct = has_library_layout(c) && !may_overlap(c, region_of(a.values()));
  if (!direct) {
    p.c = call.room_for(c);
    if (p.beta != T{}) queue_copy<T>(c, p.c, call.caller());
  }
  queue_product(call, p, csr_access::plans(a));
  if (!direct) queue_copy<T>(p.c, c, call.caller());
}

template <class T>
const csr_matrix<T>* stored(const csr_matrix<T>& a) {
  return &a;
}

template <class T>
const csr_matrix<T>* stored(transposed_csr_view<T> a) {
  return &a.original();
}

template <class A, class B, class C>
void write_product(const A& a, const B& b, C& c,
                   const matmul_options<typename A::value_type>& options, source_location caller) {
  using number = typename A::value_type;
  static_assert(valid_output<C>());
  static_assert(std::is_same_v<value_of<B>, number> && std::is_same_v<value_of<C>, number>,
                "gpukit: a sparse product needs one element type for all three arrays; convert "
                "with cast<T>");
  const shape dims = result_shape(a, b, caller);
  const region target = region_of(c, caller);
  common_shape(matrix_shape(dims.rows, dims.cols), target.dims, caller);
  if (target.empty()) return;

  const number alpha = options.alpha.given ? options.alpha.scale.value : number(1);
  const number beta = options.beta.given ? options.beta.scale.value : number{};
  operation call(caller);
  const csr_arrays<number> left = csr_access::arrays(*stored(a), call);
  const region out = call.output(target, beta != number{}).shaped_as(dims);
  const region right = operand_on_device(call, b);
  if (left.nonzeros == 0) {
    queue_scaling(out, beta, caller);
  } else {
    constexpr bool transposed = std::is_same_v<A, transposed_csr_view<number>>;
    queue_in_any_layout<number>(call, {left, transposed, right, out, alpha, beta}, *stored(a));
  }
  call.finish();
}

/// A device_matrix, or a device_vector if `b` is a vector.
template <class A, class B>
auto returned_product(const A& a, const B& b, const matmul_options<typename A::value_type>& options,
                      source_location caller) {
  auto c = make_container<typename A::value_type, rank_of<B>()>(result_shape(a, b, caller), caller);
  write_product(a, b, c, options, caller);
  return c;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sparse
