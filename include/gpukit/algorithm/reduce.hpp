/// \file
/// Reductions of a whole array, in one launch, or along some of its axes.
///
/// The input is a container, view, expression or host range. The operator must be associative and
/// commutative, and take two values of the type that `op(init, x)` has, to which each element is
/// converted. sum(), min() and max() reduce each array of a zip, and give a tuple. The order of the
/// operations depends only on the shape, layout and types.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/reduce/accumulation.hpp>
#include <gpukit/algorithm/reduce/by_axis.hpp>
#include <gpukit/algorithm/reduce/finish.hpp>
#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/run.hpp>
#include <gpukit/algorithm/reduce/workspace.hpp>
#include <gpukit/algorithm/reduce/zipped_fold.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// The fold of `op` from `init`. Its result is stored as a `Target`, or returned if that is `void`.
template <class In, class Target = void, class Init, class Op>
auto fold_from(const Init& init, const Op& op) {
  using own = total_of<Op, Init, In>;
  using total = accumulator_of<Op, own, std::conditional_t<std::is_void_v<Target>, own, Target>>;
  using result = std::conditional_t<std::is_void_v<Target>, own, total>;
  static_assert(valid_accumulation<total, Op, In>());
  // NOLINTNEXTLINE(modernize-use-transparent-functors): this is the type that the user gave
  return operator_fold<total, device_callable<Op>, total, result>{for_device(op),
                                                                  convert<total>(init)};
}

/// Like detail::extreme, but a NaN need not keep its bits. That makes it one instruction for
/// `float`s.
template <bool Greater>
struct quick_extreme : library_operator {
  template <class T>
  GPUKIT_DEVICE_ONLY T operator()(const T& a, const T& b) const {
    if constexpr (std::is_same_v<T, float> && backend::has_nan_extremes) {
      return backend::nan_extreme<Greater>(a, b);
    } else {
      return extreme<Greater>{}(a, b);
    }
  }
};

template <bool Greater>
struct extreme_reduction {
  const char* name = Greater ? "max" : "min";

  template <class T>
  [[nodiscard]] operator_fold<T, quick_extreme<Greater>, no_initial_value> fold() const {
    return {{}, {name}};
  }
};

template <class Target>
region one_element(Target& target, source_location caller) {
  static_assert(valid_output<Target>());
  const region r = region_of(target, caller);
  if (r.size() != 1) {
    refuse(caller, {"the target must have exactly 1 element, but has ", r.size()});
  }
  return r;
}

template <class T>
struct sum_type {
  using type = result_of<plus, widened<T>, widened<T>>;
};
template <class T>
  requires(std::is_integral_v<T> && sizeof(T) <= 8)
struct sum_type<T> {
  using type = std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>, std::int64_t,
                                  std::uint64_t>;
};

struct sum_reduction {
  template <class T>
  static auto fold() {
    return fold_from<device_span<T>>(zero<typename sum_type<T>::type>(), plus{});
  }
};

template <class In>
auto sum_fold() {
  return fold_for<In>(sum_reduction{});
}

}  // namespace detail

/// `init` combined with every element by `op`, which is `init` if there are none. It waits.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// float total = gk::reduce(x, 10.0f, std::plus<>{});  // 16
/// ```
template <detail::array In, class Init, class Op>
[[nodiscard]] auto reduce(const In& in, const Init& init, const Op& op,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("reduce");
  return detail::run_fold(detail::node_of(in), detail::fold_from<In>(init, op), caller);
}

/// `init` combined by `op` with the elements along `axes`, as a lazy tensor expression. With
/// per_row or per_col it is a device_vector, and waits only as reduce_into() does.
template <detail::array In, class Init, class Op, detail::axis_choice Axes>
[[nodiscard]] auto reduce(In&& in, const Init& init, const Op& op, const Axes& axes,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("reduce");
  return detail::fold_each(std::forward<In>(in), detail::fold_from<In>(init, op), axes, caller);
}

/// Combines `init` with every element by `op`, and writes the result to `target`, an array of one
/// element, which may be part of `in`. It waits only if `op` or `in` runs your code, or the host
/// can touch an operand.
/// ```cpp
/// gk::device_vector<float> x{1, 3}, total(1);
/// gk::reduce_into(x, total, 0.0f, std::plus<>{});
/// ```
template <detail::array In, detail::array Target, class Init, class Op>
void reduce_into(const In& in, Target&& target, const Init& init, const Op& op,
                 source_location caller = source_location::current()) {
  GPUKIT_TRACE("reduce_into");
  using element = detail::value_of<Target>;
  const detail::region cell = detail::one_element(target, caller);
  const std::size_t size = detail::shape_of(in, caller).size();
  const auto fold = detail::fold_from<In, element>(init, op);
  if (size == 0) {
    detail::write_element(cell, detail::convert<element>(fold.initial), caller);
    return;
  }
  detail::operation call(caller);
  detail::fold_whole(call, detail::node_of(in), size, fold,
                     {cell, detail::access::write, detail::visiting::after_inputs},
                     [](const detail::region& place) {
                       return detail::store_in_target<element>{place.data_as<element>()};
                     });
}

/// Folds every element into what `target`, an array of one element, already holds.
///
/// Calls from several threads may share a target. Where its type suits atomic_apply(), the update
/// is one atomic operation, so your own kernels may share it too. It waits as reduce_into() does.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3}, total{10};
/// gk::atomic_reduce(x, total, std::plus<>{});  // {16}
/// ```
template <detail::array In, detail::array Target, class Op>
void atomic_reduce(const In& in, Target&& target, const Op& op,
                   source_location caller = source_location::current()) {
  GPUKIT_TRACE("atomic_reduce");
  using element = detail::value_of<Target>;
  const detail::region cell = detail::one_element(target, caller);
  const std::size_t size = detail::shape_of(in, caller).size();
  if (size == 0) return;
  detail::operation call(caller);
  using total = detail::accumulator_of<Op, detail::total_of<Op, element, In>>;
  static_assert(detail::valid_accumulation<total, Op, In>());
  const detail::operator_fold<total, detail::device_callable<Op>, detail::no_initial_value> fold{
      detail::for_device(op), {}};
  unsigned* const target_lock = &detail::workspace_of(call.on().device, caller)->target_lock;
  detail::fold_whole(call, detail::node_of(in), size, fold,
                     {cell, detail::access::update, detail::visiting::after_inputs},
                     [&](const detail::region& place) {
                       return detail::fold_into_target<element>{place.data_as<element>(),
                                                                target_lock};
                     });
}

/// The sum of the elements, which is zero if there are none. It waits.
///
/// Integers are added in 64 bits, and 16-bit floats as `float`. Without fast-math, the sum of
/// stored values has the same bits on every run, alignment, GPU and back end.
/// ```cpp
/// float total = gk::sum(a * b + 1);  // one kernel, no temporary
/// ```
template <detail::array In>
[[nodiscard]] auto sum(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("sum");
  return detail::run_fold(detail::node_of(in), detail::sum_fold<In>(), caller);
}

/// The sums along `axes`, as a lazy tensor expression. With per_row or per_col it is a
/// device_vector, and waits only as reduce_into() does.
/// ```cpp
/// gk::device_matrix<float> m{{1, 2}, {3, 4}};
/// gk::device_vector<float> y = gk::sum(m, gk::per_row);  // {3, 7}
/// ```
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto sum(In&& in, const Axes& axes,
                       source_location caller = source_location::current()) {
  GPUKIT_TRACE("sum");
  return detail::fold_each(std::forward<In>(in), detail::sum_fold<In>(), axes, caller);
}

/// The least element: NaN if there is one, and -0 before +0. It waits. Throws argument_error if
/// there are no elements.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// float least = gk::min(x);  // 1
/// ```
template <detail::array In>
[[nodiscard]] auto min(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("min");
  return detail::run_fold(detail::node_of(in),
                          detail::fold_for<In>(detail::extreme_reduction<false>{}), caller);
}

/// The least elements along `axes`, as a lazy tensor expression. With per_row or per_col it is a
/// device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto min(In&& in, const Axes& axes,
                       source_location caller = source_location::current()) {
  GPUKIT_TRACE("min");
  return detail::fold_each(std::forward<In>(in),
                           detail::fold_for<In>(detail::extreme_reduction<false>{}), axes, caller);
}

/// The greatest element: NaN if there is one, and +0 before -0. It waits. Throws argument_error if
/// there are no elements.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// float greatest = gk::max(x);  // 3
/// ```
template <detail::array In>
[[nodiscard]] auto max(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("max");
  return detail::run_fold(detail::node_of(in),
                          detail::fold_for<In>(detail::extreme_reduction<true>{}), caller);
}

/// The greatest elements along `axes`, as a lazy tensor expression. With per_row or per_col it is a
/// device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto max(In&& in, const Axes& axes,
                       source_location caller = source_location::current()) {
  GPUKIT_TRACE("max");
  return detail::fold_each(std::forward<In>(in),
                           detail::fold_for<In>(detail::extreme_reduction<true>{}), axes, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
