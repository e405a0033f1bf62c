/// \file
/// Reductions that ask a question of every element.
#pragma once

#include <gpukit/algorithm/axis.hpp>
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

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// With no predicate, an element is its own answer.
using is_true = converted<bool>;

template <class In, class F>
auto answers(const In& in, const F& f) {
  return make_map<bool>(f, node_of(in));
}

template <class A, class B>
auto agreements(const A& a, const B& b, source_location caller) {
  shared_shape(caller, a, b);
  return combine<equal_to>(expression(node_of(a)), b).node();
}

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

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, detail::meant_as_callable Test, bool PerRow>
[[nodiscard]] auto count_if(const In& in, const Test& test, axis<PerRow> along,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("count_if");
  return detail::run_fold(detail::answers(in, test), detail::counting, along, caller);
}

/// How many elements are true, as in `count_if(x > 0)`. It waits.
template <detail::array In>
[[nodiscard]] auto count_if(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("count_if");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::counting, caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, bool PerRow>
[[nodiscard]] auto count_if(const In& in, axis<PerRow> along,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("count_if");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::counting, along, caller);
}

/// Whether every element satisfies `test`; true if there are none. It waits.
template <detail::array In, detail::meant_as_callable Test>
[[nodiscard]] auto all_of(const In& in, const Test& test,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("all_of");
  return detail::run_fold(detail::answers(in, test), detail::all_true, caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, detail::meant_as_callable Test, bool PerRow>
[[nodiscard]] auto all_of(const In& in, const Test& test, axis<PerRow> along,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("all_of");
  return detail::run_fold(detail::answers(in, test), detail::all_true, along, caller);
}

/// Whether every element is true, as in `all_of(x > 0)`. It waits.
template <detail::array In>
[[nodiscard]] auto all_of(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("all_of");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::all_true, caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, bool PerRow>
[[nodiscard]] auto all_of(const In& in, axis<PerRow> along,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("all_of");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::all_true, along, caller);
}

/// Whether some element satisfies `test`; false if there are none. It waits.
template <detail::array In, detail::meant_as_callable Test>
[[nodiscard]] auto any_of(const In& in, const Test& test,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("any_of");
  return detail::run_fold(detail::answers(in, test), detail::any_true, caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, detail::meant_as_callable Test, bool PerRow>
[[nodiscard]] auto any_of(const In& in, const Test& test, axis<PerRow> along,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("any_of");
  return detail::run_fold(detail::answers(in, test), detail::any_true, along, caller);
}

/// Whether some element is true, as in `any_of(x > 0)`. It waits.
template <detail::array In>
[[nodiscard]] auto any_of(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("any_of");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::any_true, caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, bool PerRow>
[[nodiscard]] auto any_of(const In& in, axis<PerRow> along,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("any_of");
  return detail::run_fold(detail::answers(in, detail::is_true{}), detail::any_true, along, caller);
}

/// Whether `a[i] == b[i]` for every i. It waits. Throws argument_error if the sizes differ.
template <detail::array A, detail::array B>
[[nodiscard]] bool equal(const A& a, const B& b,
                         source_location caller = source_location::current()) {
  GPUKIT_TRACE("equal");
  return detail::run_fold(detail::agreements(a, b, caller), detail::all_true, caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array A, detail::array B, bool PerRow>
[[nodiscard]] auto equal(const A& a, const B& b, axis<PerRow> along,
                         source_location caller = source_location::current()) {
  GPUKIT_TRACE("equal");
  return detail::run_fold(detail::agreements(a, b, caller), detail::all_true, along, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
