/// \file
/// Turns matmul()'s arguments into a product in device memory.
#pragma once

#include <gpukit/algorithm/matmul/dispatch.hpp>
#include <gpukit/algorithm/matmul/epilogue.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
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

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class A, class B>
using product_of_arrays = product_of<value_of<A>, value_of<B>>;

template <class A, class B, class C>
using options_for = matmul_options<scale_of<product_of_arrays<A, B>, value_of<C>>>;

/// The options of a call that returns its product.
template <class A, class B>
using own_options_for = matmul_options<scale_of<product_of_arrays<A, B>, product_of_arrays<A, B>>>;

/// Anything that could only be meant as a semiring, so that a wrong one gets its own message.
template <class S>
concept meant_as_semiring =
    (std::is_class_v<S> || std::is_same_v<S, precision>) && !array<S> &&
    !std::is_same_v<S, source_location> && !instance_of_any<S, matmul_options>;

template <class A, class B, class C, template <class, class> class Epilogue>
using ordinary_rules =
    product_rules<value_of<A>, value_of<B>, ordinary_ring<value_of<A>, value_of<B>>,
                  Epilogue<product_of_arrays<A, B>, C>>;

template <class A, class B, class C>
ordinary_rules<A, B, C, plain_epilogue> rules_for(source_location /*caller*/) {
  return {};
}

template <class A, class B, class C, class Scale>
ordinary_rules<A, B, C, options_epilogue> rules_for(source_location caller,
                                                    const matmul_options<Scale>& options) {
  return {{}, options_epilogue<product_of_arrays<A, B>, C>::of(options, caller), options.precision};
}

template <class A, class B, class C, meant_as_semiring S>
auto rules_for([[maybe_unused]] source_location caller, const S& semiring) {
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
    using ring = custom_ring<S, value_of<A>, value_of<B>, C>;
    return product_rules<value_of<A>, value_of<B>, ring, plain_epilogue<C, C>>{
        .ring = {for_device(semiring)}, .runs_user_code = !is_min_plus};
  } else {
    return rules_for<A, B, C>(caller);  // Keeps the assertion above the only error.
  }
}

/// The shape of the product of `left` and `right`, which may be a vector. Axes before a matrix's
/// two are broadcast, as in NumPy.
[[gnu::noinline]] inline shape product_shape(const shape& left, const shape& right,
                                             source_location caller) {
  const auto refuse_for = [&](const std::string& reason) {
    refuse(caller, {"cannot multiply ", shape_text(left), " by ", shape_text(right), ": ", reason});
  };
  const std::size_t inner = right[larger(right.rank - 2, 0)];
  if (left.last() != inner) {
    refuse_for(
        text({"the first has ", left.last(), " columns, but the second has ", inner, " rows"}));
  }
  const int rank = larger(left.rank, right.rank);
  shape result;
  for (int axis = 0; axis < rank - 2; ++axis) {
    const std::size_t x = left.aligned(axis, rank);
    const std::size_t y = right.aligned(axis, rank);
    if (x != y && x != 1 && y != 1) {
      refuse_for(text({"their batches do not broadcast, since axis ", axis - rank, " has extents ",
                       x, " and ", y, ", which must be equal or 1"}));
    }
    result.append(x == 1 ? y : x);
  }
  result.append(left[larger(left.rank - 2, 0)]);
  if (right.rank > 1) result.append(right.last());
  return checked_shape(result, caller);
}

template <class A, class B>
shape shape_of_product(const A& a, const B& b, source_location caller) {
  static_assert(rank_of<A>() >= 2,
                "gpukit: matmul's first operand must be a matrix; see a vector as one with "
                "as_matrix(x, rows, cols)");
  return product_shape(shape_of(a, caller), shape_of(b, caller), caller);
}

template <class A, class B>
inline constexpr int rank_of_product =
    rank_of<B>() == 1 ? rank_of<A>() - 1 : larger(rank_of<A>(), rank_of<B>());

/// The operand for one of a product's three arrays. A tensor's view that runs backwards, or whose
/// elements are fields, is copied.
template <class A>
operand product_operand(const A& a, access use, source_location caller) {
  if constexpr (tensor<A> && strided_array<A>) {
    return whole_operand<has_forward_strides>(a, use, caller);
  } else {
    return whole_operand(a, use, caller);
  }
}

/// One call of matmul() or plan_matmul(), whose shapes fit.
template <class Rules, bool Batches>
class product_call {
  using element = typename Rules::c_type;
  static_assert(std::is_convertible_v<typename Rules::ring_type::product, element>,
                "gpukit: the product's elements do not convert to the output's");

 public:
  /// The operands of `work` are A, B and any bias.
  product_call(const Rules& rules, const shape& dims, statement&& work)
      : rules_(rules), dims_(dims), work_(std::move(work)) {
    work_.runs_user_code = rules_.runs_user_code;
  }

  [[nodiscard]] const shape& dims() const { return dims_; }

  template <class Out>
  void write_to(Out& c) {
    operand out =
        product_operand(c, rules_.finish.has_beta ? access::update : access::write, work_.caller);
    out.order = visiting::in_step;  // It is written once, so it may be in pinned memory.
    if (!add_output(out)) return;
    operation call(std::move(work_));
    enqueue_matmul<Batches>(call, rules_, layout_in(call));
    call.finish();
  }

  matmul_plan plan_for(const region& target) {
    operand out{target, access::write};
    if (target.data == nullptr || !has_forward_strides(target)) {
      out.memory = fresh_region<element>(target.dims);
      out.kind = operand_kind::computed;
    }
    if (!add_output(out)) return {};
    operation call(work_.caller);
    call.prepare(std::move(work_));
    return plan_of<Batches>(call, rules_, layout_in(call));
  }

 private:
  /// Checks the output's shape and adds it to the statement. False if the output is empty.
  bool add_output(const operand& out) {
    common_shape(dims_.rank == 1 ? matrix_shape(dims_[0], 1) : dims_, out.memory.dims,
                 work_.caller);
    work_.add(out);
    return !out.memory.empty();
  }

  [[nodiscard]] product_layout layout_in(const operation& call) const {
    const std::size_t last = call.operands().size() - 1;
    region c = call[last];
    try_reshape(c, dims_);  // At most its leading ones differ, unless it is a vector.
    product_layout product = lay_out_product(call[0], call[1], c, last == 3 ? &call[2] : nullptr);
    product.commutes = Rules::ring_type::commutes;
    product.reads_c = rules_.finish.has_beta;
    product.has_transcendental = is_transcendental(rules_.finish.function);
    return product;
  }

  Rules rules_;
  shape dims_;
  statement work_;
};

/// The call for an output of `C`s. `how` is nothing, options or a semiring.
template <class C, class A, class B, class... How>
auto describe_product(const A& a, const B& b, source_location caller, const How&... how) {
  auto rules = rules_for<A, B, C>(caller, how...);
  const shape dims = shape_of_product(a, b, caller);
  statement work{
      caller, {product_operand(a, access::read, caller), product_operand(b, access::read, caller)}};
  if constexpr (decltype(rules)::has_options) (how.bias.add_to(work, dims), ...);
  return product_call<decltype(rules), (rank_of<A>() > 2 || rank_of<B>() > 2)>(rules, dims,
                                                                               std::move(work));
}

template <class A, class B, class C, class... How>
void multiply(const A& a, const B& b, C& c, source_location caller, const How&... how) {
  static_assert(valid_output<C>());
  describe_product<value_of<C>>(a, b, caller, how...).write_to(c);
}

/// A new container of `T`.
template <class T, class A, class B, class... How>
auto new_product(const A& a, const B& b, source_location caller, const How&... how) {
  auto product = describe_product<T>(a, b, caller, how...);
  auto c = make_container<T, rank_of_product<A, B>, A, B>(product.dims(), caller);
  product.write_to(c);
  return c;
}

/// The plan for multiply().
template <class A, class B, class C, class... How>
matmul_plan plan_product(const A& a, const B& b, const C& c, source_location caller,
                         const How&... how) {
  return describe_product<value_of<C>>(a, b, caller, how...).plan_for(region_of(c, caller));
}

/// The plan for new_product().
template <class T, class A, class B, class... How>
matmul_plan plan_new_product(const A& a, const B& b, source_location caller, const How&... how) {
  auto product = describe_product<T>(a, b, caller, how...);
  return product.plan_for(fresh_region<T>(product.dims()));
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
