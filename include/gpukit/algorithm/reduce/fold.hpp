/// \file
/// A fold tells the reduction kernels what to compute.
///
/// It has a `total_type` and a `result_type`; `start(x, i)` and `add(total, x, i)`, which a thread
/// calls with rising indices; `merge(a, b)`; `finish(total, count)`; and, for the host,
/// `empty(caller)`, the result of no elements. The one here folds by an operator.
#pragma once

#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/kernel/callable.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// For a reduction that starts from its first element, and so refuses to have none.
struct no_initial_value {
  const char* name;

  [[noreturn]] void refuse_empty(source_location caller) const {
    refuse(caller, {name, " needs at least 1 element, but the input is empty"});
  }
};

template <class Total, class Op, class Initial = Total, class Result = Total>
struct operator_fold {
  using total_type = Total;
  using result_type = Result;
  static constexpr bool runs_user_code = is_users_callable<Op>;
  static constexpr bool has_initial = !std::is_same_v<Initial, no_initial_value>;
  Op op;
  Initial initial;

  template <class X>
  __device__ GPUKIT_INLINE Total start(const X& x, std::size_t /*i*/) const {
    return convert<Total>(x);
  }
  template <class X>
  __device__ GPUKIT_INLINE Total add(const Total& total, const X& x, std::size_t i) const {
    return merge(total, start(x, i));
  }
  __device__ GPUKIT_INLINE Total merge(const Total& a, const Total& b) const {
    return convert<Total>(op(a, b));
  }
  __device__ Result finish(const Total& total, std::size_t /*count*/) const {
    if constexpr (has_initial) {
      return convert<Result>(merge(initial, total));
    } else {
      return convert<Result>(total);
    }
  }
  [[nodiscard]] Result empty([[maybe_unused]] source_location caller) const {
    if constexpr (has_initial) {
      return convert<Result>(initial);
    } else {
      initial.refuse_empty(caller);
    }
  }
};

/// Whether a fold's totals hold an element's index. It then has `shifted(total, by)`.
template <class Fold>
concept counts_indices = requires { &Fold::shifted; };

/// `total` as it would be if its elements' indices were greater `by` this much.
template <class Fold, class Total>
__device__ GPUKIT_INLINE Total shifted([[maybe_unused]] const Fold& fold, const Total& total,
                                       [[maybe_unused]] std::size_t by) {
  if constexpr (counts_indices<Fold>) {
    return fold.shifted(total, by);
  } else {
    return total;
  }
}

template <class Fold>
constexpr bool valid_fold() {
  static_assert(sizeof(typename Fold::total_type) <= max_accumulator_bytes,
                "gpukit: a reduction's result can have at most 1,024 bytes");
  return valid_element<typename Fold::total_type>();
}

/// Folds the partial totals of `Fold`. It is also the operator that merges two of them.
template <class Fold>
struct merging {
  using total_type = typename Fold::total_type;
  Fold fold;

  __device__ GPUKIT_INLINE total_type start(const total_type& x, std::size_t /*i*/) const {
    return x;
  }
  __device__ GPUKIT_INLINE total_type add(const total_type& a, const total_type& b,
                                          std::size_t /*i*/) const {
    return fold.merge(a, b);
  }
  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    return fold.merge(a, b);
  }
  __device__ GPUKIT_INLINE total_type operator()(const total_type& a, const total_type& b) const {
    return fold.merge(a, b);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
