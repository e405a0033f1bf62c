/// \file
/// Reductions that ask a question of every element.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/reduce/by_axis.hpp>
#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/run.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/elementwise/functions.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/kernel/operators.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// The test that is used when none is given.
using is_true = converted<bool>;

/// The node whose element i is `f(in[i])`, as a `bool`.
template <class In, class F>
auto answers(const In& in, const F& f) {
  return make_map<bool>(f, node_of(in));
}

/// A callable that applies answers() to an array, as fold_by() takes it.
template <class F>
auto answers_to(const F& f) {
  return [&f]<class In>(In&& in) { return make_map<bool>(f, node_of(std::forward<In>(in))); };
}

struct equality_tests {
  source_location caller;

  template <class A, class B>
  auto operator()(A&& a, B&& b) const {
    shared_shape(caller, a, b);
    return combine<equal_to>(expression(node_of(std::forward<A>(a))), std::forward<B>(b)).node();
  }
};

inline constexpr operator_fold<std::size_t, plus> counting{{}, 0};
inline constexpr operator_fold<bool, both> all_true{{}, true};
inline constexpr operator_fold<bool, either> any_true{{}, false};

}  // namespace detail

/// How many elements satisfy `test`. It waits.
template <detail::array In, detail::meant_as_callable Test>
[[nodiscard]] auto count_if(const In& in, const Test& test,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("count_if");
  return detail::run_fold(detail::answers(in, test), detail::counting, caller);
}

/// How many elements satisfy `test` along `axes`, as a lazy tensor expression. With per_row or
/// per_col it is a device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::meant_as_callable Test, detail::axis_choice Axes>
[[nodiscard]] auto count_if(In&& in, const Test& test, const Axes& axes,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("count_if");
  return detail::fold_by(axes, detail::counting, caller, detail::answers_to(test),
                         std::forward<In>(in));
}

/// How many elements are true, as in `count_if(x > 0)`. It waits.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// std::size_t count = gk::count_if(x > 1);  // 2
/// ```
template <detail::array In>
[[nodiscard]] auto count_if(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("count_if");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::counting, caller);
}

/// How many elements are true along `axes`, as a lazy tensor expression. With per_row or per_col it
/// is a device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto count_if(In&& in, const Axes& axes,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("count_if");
  return detail::fold_by(axes, detail::counting, caller, detail::answers_to(detail::is_true{}),
                         std::forward<In>(in));
}

/// Whether every element satisfies `test`; true if there are none. It waits.
template <detail::array In, detail::meant_as_callable Test>
[[nodiscard]] auto all_of(const In& in, const Test& test,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("all_of");
  return detail::run_fold(detail::answers(in, test), detail::all_true, caller);
}

/// Whether every element satisfies `test` along `axes`, as a lazy tensor expression. With per_row
/// or per_col it is a device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::meant_as_callable Test, detail::axis_choice Axes>
[[nodiscard]] auto all_of(In&& in, const Test& test, const Axes& axes,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("all_of");
  return detail::fold_by(axes, detail::all_true, caller, detail::answers_to(test),
                         std::forward<In>(in));
}

/// Whether every element is true, as in `all_of(x > 0)`. It waits.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// bool every = gk::all_of(x > 1);  // false
/// ```
template <detail::array In>
[[nodiscard]] auto all_of(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("all_of");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::all_true, caller);
}

/// Whether every element is true along `axes`, as a lazy tensor expression. With per_row or per_col
/// it is a device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto all_of(In&& in, const Axes& axes,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("all_of");
  return detail::fold_by(axes, detail::all_true, caller, detail::answers_to(detail::is_true{}),
                         std::forward<In>(in));
}

/// Whether some element satisfies `test`; false if there are none. It waits.
template <detail::array In, detail::meant_as_callable Test>
[[nodiscard]] auto any_of(const In& in, const Test& test,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("any_of");
  return detail::run_fold(detail::answers(in, test), detail::any_true, caller);
}

/// Whether some element satisfies `test` along `axes`, as a lazy tensor expression. With per_row or
/// per_col it is a device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::meant_as_callable Test, detail::axis_choice Axes>
[[nodiscard]] auto any_of(In&& in, const Test& test, const Axes& axes,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("any_of");
  return detail::fold_by(axes, detail::any_true, caller, detail::answers_to(test),
                         std::forward<In>(in));
}

/// Whether some element is true, as in `any_of(x > 0)`. It waits.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// bool some = gk::any_of(x > 1);  // true
/// ```
template <detail::array In>
[[nodiscard]] auto any_of(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("any_of");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::any_true, caller);
}

/// Whether some element is true along `axes`, as a lazy tensor expression. With per_row or per_col
/// it is a device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto any_of(In&& in, const Axes& axes,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("any_of");
  return detail::fold_by(axes, detail::any_true, caller, detail::answers_to(detail::is_true{}),
                         std::forward<In>(in));
}

/// Whether `a[i] == b[i]` for every i. It waits. Throws argument_error if the sizes differ.
/// ```cpp
/// gk::device_vector<float> a{1, 2}, b{3, 4};
/// bool same = gk::equal(a, b);  // false
/// ```
template <detail::array A, detail::array B>
[[nodiscard]] bool equal(const A& a, const B& b,
                         source_location caller = source_location::current()) {
  GPUKIT_TRACE("equal");
  return detail::run_fold(detail::equality_tests{caller}(a, b), detail::all_true, caller);
}

/// Whether `a` and `b` are equal along `axes`, as a lazy tensor expression. With per_row or per_col
/// it is a device_vector, and waits only as reduce_into() does.
template <detail::array A, detail::array B, detail::axis_choice Axes>
[[nodiscard]] auto equal(A&& a, B&& b, const Axes& axes,
                         source_location caller = source_location::current()) {
  GPUKIT_TRACE("equal");
  return detail::fold_by(axes, detail::all_true, caller, detail::equality_tests{caller},
                         std::forward<A>(a), std::forward<B>(b));
}

}  // namespace gpukit::inline GPUKIT_ABI
