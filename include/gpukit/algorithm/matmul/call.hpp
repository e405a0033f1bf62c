/// \file
/// Turns matmul()'s arguments into a product in device memory.
#pragma once

#include <gpukit/algorithm/matmul/dispatch.hpp>
#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/ring.hpp>
#include <gpukit/algorithm/matmul/semiring.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/make.hpp>
#include <gpukit/elementwise/strided_copy.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/memory/array.hpp>

#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class A, class B>
using product_of_arrays = product_of<value_of<A>, value_of<B>>;

template <class A, class B, class C>
using options_for = matmul_options<scale_of<product_of_arrays<A, B>, value_of<C>>>;

/// The same where the product is returned.
template <class A, class B>
using own_options_for = matmul_options<scale_of<product_of_arrays<A, B>, product_of_arrays<A, B>>>;

/// Anything that could only be meant as a semiring, so that a wrong one gets its own message.
template <class S>
concept meant_as_semiring =
    (std::is_class_v<S> || std::is_same_v<S, precision>) && !array<S> &&
    !std::is_same_v<S, source_location> && !instance_of_any<S, matmul_options>;

/// How a call is to multiply. `Mode` is as for choose_matmul().
template <class Ring, class C, class Mode = ieee_only>
struct product_rules {
  Ring ring{};
  epilogue<typename Ring::product, C> finish{};
  Mode mode{};
  bool runs_user_code = false;
};

template <class A, class B, class C>
product_rules<ordinary_ring<value_of<A>, value_of<B>>, C> rules_for() {
  return {};
}

template <class A, class B, class C, class Scale>
product_rules<ordinary_ring<value_of<A>, value_of<B>>, C, precision> rules_for(
    const matmul_options<Scale>& options) {
  static_assert(
      scalable<Scale>,
      "gpukit: alpha and beta need an output element type that can be multiplied by itself");
  const bool reads_c = options.beta.given && !options.beta.is_zero;
  return {{},
          {options.alpha.given, reads_c, options.alpha.scale, options.beta.scale},
          options.precision};
}

template <class A, class B, class C, meant_as_semiring S>
auto rules_for(const S& semiring) {
  constexpr bool is_min_plus = std::is_same_v<S, min_plus>;
  constexpr bool one_type = std::is_same_v<value_of<A>, C> && std::is_same_v<value_of<B>, C>;
  constexpr bool valid =
      is_min_plus ? one_type && plain_number<C> : semiring_for<S, value_of<A>, value_of<B>, C>;
  static_assert(
      valid || !is_min_plus,
      "gpukit: min_plus needs one number type for all three matrices, so that they agree on "
      "infinity");
  static_assert(!std::is_same_v<S, precision>,
                "gpukit: a precision is one of matmul's options; write {.precision = ...}");
  static_assert(valid || is_min_plus || std::is_same_v<S, precision>,
                "gpukit: a semiring needs the const GPUKIT_FN members zero(), add(x, y) and "
                "multiply(a, b), for these element types");
  if constexpr (valid) {
    return product_rules<custom_ring<S, value_of<A>, value_of<B>, C>, C>{
        .ring = {for_device(semiring)}, .runs_user_code = !is_min_plus};
  } else {
    return rules_for<A, B, C>();  // Keeps the assertion above the only error.
  }
}

template <class A, class B>
shape product_shape(const A& a, const B& b, source_location caller) {
  static_assert(at_most_matrix<A>() && at_most_matrix<B>());
  static_assert(rank_of<A>() >= 2,
                "gpukit: matmul's first operand must be a matrix; see a vector as one with "
                "as_matrix(x, rows, cols)");
  const shape left = shape_of(a, caller);
  const shape right = shape_of(b, caller);
  if (left.cols() != right.rows()) {
    refuse(caller,
           {"cannot multiply ", shape_text(left), " by ", shape_text(right), ": the first has ",
            left.cols(), " columns, but the second has ", right.rows(), " rows"});
  }
  checked_product(left.rows(), right.cols(), "elements", caller);
  return with_rows(right, left.rows());
}

/// The operand for a factor of a product or a system.
template <class A>
operand matrix_operand(const A& a, source_location caller, access use = access::read) {
  if constexpr (tensor<A> && strided_array<A>) {
    return whole_operand<has_matrix_layout>(a, use, caller);
  } else {
    return whole_operand(a, use, caller);
  }
}

/// The operand for a product or a solution, which is written once and may be in pinned memory.
template <class C>
operand matrix_result(const C& c, access use, source_location caller,
                      visiting order = visiting::in_step) {
  static_assert(at_most_matrix<C>());
  operand result = matrix_operand(c, caller, use);
  result.order = order;
  return result;
}

template <class A, class B, class Ring, class C, class Mode>
matmul_problem<value_of<A>, value_of<B>, C, Ring> problem_of(
    const region& a, const region& b, const region& c, const product_rules<Ring, C, Mode>& rules) {
  static_assert(std::is_convertible_v<typename Ring::product, C>,
                "gpukit: the product's elements do not convert to the output's");
  return {
      {a.data_as<value_of<A>>(), c.dims.rows(), a.row_stride(), a.col_stride()},
      {b.data_as<value_of<B>>(), c.dims.cols(), b.col_stride(), b.row_stride()},
      a.dims.cols(),
      {c.data_as<C>(), c.dims.rows(), c.dims.cols(), c.row_stride(), c.col_stride(), rules.finish},
      rules.ring};
}

/// `how` is nothing, options or a semiring.
template <class A, class B, class C, class... How>
void multiply(const A& a, const B& b, C& c, source_location caller, const How&... how) {
  static_assert(valid_output<C>());
  const auto rules = rules_for<A, B, value_of<C>>(how...);
  const shape dims = product_shape(a, b, caller);
  const region target = region_of(c, caller);
  common_shape(matrix_shape(dims.rows(), dims.cols()), target.dims, caller);
  if (target.empty()) return;

  const operand out =
      matrix_result(c, rules.finish.has_beta ? access::update : access::write, caller);
  operation call({.caller = caller,
                  .operands = {matrix_operand(a, caller), matrix_operand(b, caller), out},
                  .runs_user_code = rules.runs_user_code});
  enqueue_matmul(call, problem_of<A, B>(call[0], call[1], shaped_as(call[2], dims), rules),
                 rules.mode);
  call.finish();
}

/// A device_matrix of `T`, or a device_vector if `b` is a vector.
template <class T, class A, class B, class... How>
auto new_product(const A& a, const B& b, source_location caller, const How&... how) {
  auto c = make_container<T, rank_of<B>(), A, B>(product_shape(a, b, caller), caller);
  detail::multiply(a, b, c, caller, how...);
  return c;
}

/// The plan for writing the product to `target`, whose elements are `T`s.
template <class T, class A, class B, class... How>
matmul_plan foresee(const A& a, const B& b, const region& target, source_location caller,
                    const How&... how) {
  const auto rules = rules_for<A, B, T>(how...);
  const shape dims = product_shape(a, b, caller);
  common_shape(matrix_shape(dims.rows(), dims.cols()), target.dims, caller);
  if (target.empty()) return {};

  operation call(caller);
  operand out{target, access::write};
  if (target.data == nullptr || !has_matrix_layout(target)) {
    out.memory = fresh_region<T>(target.dims);
    out.kind = operand_kind::computed;
  }
  call.prepare({caller, {matrix_operand(a, caller), matrix_operand(b, caller), out}});
  return plan_of(call, problem_of<A, B>(call[0], call[1], shaped_as(call[2], dims), rules),
                 rules.mode);
}

/// The same for a product that new_product() would return.
template <class T, class A, class B, class... How>
matmul_plan foresee_new(const A& a, const B& b, source_location caller, const How&... how) {
  return foresee<T>(a, b, fresh_region<T>(product_shape(a, b, caller)), caller, how...);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
