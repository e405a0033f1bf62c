/// \file
/// Turns a sparse matmul()'s arguments into a product that the back end can take.
#pragma once

#include <gpukit/algorithm/matmul/epilogue.hpp>
#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/make.hpp>
#include <gpukit/elementwise/strided_copy.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/libraries/sparse/csr_matrix.hpp>
#include <gpukit/libraries/sparse/product.hpp>
#include <gpukit/libraries/sparse/steps.hpp>
#include <gpukit/libraries/sparse/transpose.hpp>
#include <gpukit/memory/array.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::sparse {

template <class A>
concept matrix = std::same_as<A, csr_matrix<typename A::value_type>> ||
                 std::same_as<A, transposed_csr_view<typename A::value_type>>;

template <class A, class B>
shape result_shape(const A& a, const B& b, source_location caller) {
  static_assert(at_most_matrix<B>());
  const shape right = shape_of(b, caller);
  if (a.cols() != right.rows()) {
    refuse(caller, {"cannot multiply ", shape_text(matrix_shape(a.rows(), a.cols())), " by ",
                    shape_text(right), ": the first has ", a.cols(),
                    " columns, but the second has ", right.rows(), " rows"});
  }
  checked_count(right.cols(), "columns", caller);
  return with_rows(right, a.rows());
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
  static_assert(valid_output<C>() && at_most_matrix<C>());
  static_assert(std::is_same_v<value_of<B>, number> && std::is_same_v<value_of<C>, number>,
                "gpukit: a sparse product needs one element type for all three arrays; convert "
                "with cast<T>");
  const shape dims = result_shape(a, b, caller);
  const region target = region_of(c, caller);
  common_shape(matrix_shape(dims.rows(), dims.cols()), target.dims, caller);
  const auto finish = options_epilogue<number, number>::of(options, caller);
  statement work{caller, {{region_of(stored(a)->row_offsets())}}};
  options.bias.add_to(work, dims);
  if (target.empty()) return;

  const number alpha = options.alpha.given ? options.alpha.scale.value : number(1);
  const number beta = options.beta.given ? options.beta.scale.value : number{};
  const region values = region_of(stored(a)->values());
  operand written = whole_operand<has_library_layout>(
      c, beta != number{} ? access::update : access::write, caller);
  written.order = visiting::in_step;
  // cuSPARSE's plans hold the address of the values, so on an overlap the output gets a temporary.
  if (may_overlap(target, values)) written.suits = [](const region&) { return false; };
  const std::size_t dense = work.operands.size();
  work.add(whole_operand<has_library_layout>(b, access::read, caller));
  work.add(written);
  operation call(std::move(work));
  const region out = shaped_as(call[dense + 1], dims);
  if (values.empty()) {
    queue_scaling(out, beta, caller);
  } else {
    constexpr bool transposed = std::is_same_v<A, transposed_csr_view<number>>;
    queue_product<number>(
        call, {csr_access::arrays(*stored(a)), transposed, call[dense], out, alpha, beta},
        csr_access::plans(*stored(a)));
  }
  if (finish.bias != bias_format::absent || finish.function != activation::none) {
    queue_finishing(out, dims.rank, call[1], finish, caller);
  }
  call.finish();
}

/// A device_matrix, or a device_vector if `b` is a vector.
template <class A, class B>
auto returned_product(const A& a, const B& b, const matmul_options<typename A::value_type>& options,
                      source_location caller) {
  auto c =
      make_container<typename A::value_type, rank_of<B>(), B>(result_shape(a, b, caller), caller);
  write_product(a, b, c, options, caller);
  return c;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sparse
