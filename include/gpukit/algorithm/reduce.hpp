/// \file
/// Reductions of a whole array, in one launch.
///
/// The input is a container, view, expression or host range. The operator must be associative and
/// commutative, and take two values of the type that `op(init, x)` has, to which each element is
/// converted. The order of the operations depends only on the size and the types.
#pragma once

#include <gpukit/algorithm/reduce/finish.hpp>
#include <gpukit/algorithm/reduce/kernel.hpp>
#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/algorithm/reduce/workspace.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/operation.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// The type that `op` accumulates in, when it starts from an `Init` and reads an `In`.
template <class Op, class Init, class In>
using total_of = result_of<device_callable<Op>, device_element<Init>, value_of<In>>;

/// Reduces the `size` elements of `in`, of which there is at least one.
template <class Total, class In, class Op, class Finish>
void start_reduce(operation& call, const In& in, std::size_t size, const Op& op,
                  const Finish& finish) {
  static_assert(valid_element<Total>());
  static_assert(sizeof(Total) <= max_accumulator_bytes,
                "gpukit: a reduction's result can have at most 1,024 bytes");
  static_assert(
      std::is_constructible_v<Total, value_of<In>> &&
          std::is_invocable_v<const device_callable<Op>&, const Total&, const Total&>,
      "gpukit: a reduction combines partial results, so the elements must convert to the "
      "result's type and the operator take two of those; map them first with elementwise");
  const auto node = node_of(in);
  if (node.runs_user_code || is_users_callable<Op>) call.require_wait();
  constexpr std::size_t read = decltype(node.bind(std::declval<operands&>()))::widest;
  using tile = reduce_tile_for<read != 0 ? read : sizeof(value_of<In>), Total>;
  enqueue_reduce<tile, Total>(call, node, size, for_device(op), finish);
}

template <class Total, class In, class Initial, class Op>
Total reduce_to_host(const In& in, std::size_t size, const Initial& initial, const Op& op,
                     source_location caller) {
  require_not_recording("hand data to the host (reduce_into leaves it on the device)", caller);
  operation call(caller);
  const mailbox result(as_words<Total>::count, caller);
  start_reduce<Total>(call, in, size, op, post_to_host<Initial>{initial, result.words()});
  call.finish();
  return result.collect<Total>(call.on(), caller);
}

template <class Op, class In>
value_of<In> extreme_of(const In& in, const char* name, source_location caller) {
  const std::size_t size = shape_of(in, caller).size();
  if (size == 0) refuse(caller, {name, " needs at least 1 element, but the input is empty"});
  return reduce_to_host<value_of<In>>(in, size, no_initial_value{}, Op{}, caller);
}

template <class Target>
region one_element(Target& target, source_location caller) {
  static_assert(valid_output<Target>());
  const region r = region_of(target);
  if (r.size() != 1) {
    refuse(caller, {"the target must have exactly 1 element, but has ", r.size()});
  }
  return r;
}

template <class T>
struct sum_type {
  using type = result_of<plus, T, T>;
};
template <class T>
  requires(std::is_integral_v<T> && sizeof(T) <= 8)
struct sum_type<T> {
  using type = std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>, std::int64_t,
                                  std::uint64_t>;
};

}  // namespace detail

/// `init` combined with every element by `op`, which is `init` if there are none. It waits.
template <detail::array In, class Init, class Op>
[[nodiscard]] auto reduce(const In& in, const Init& init, const Op& op,
                          source_location caller = source_location::current()) {
  using total = detail::total_of<Op, Init, In>;
  const detail::initial_value<total> initial{detail::convert<total>(init)};
  const std::size_t size = detail::shape_of(in, caller).size();
  return size == 0 ? initial.value : detail::reduce_to_host<total>(in, size, initial, op, caller);
}

/// As reduce(), but it writes the result to `target`, an array of one element, which may be part of
/// `in`. It waits only if `op` or `in` runs your code, or the host can touch an operand.
template <detail::array In, detail::array Target, class Init, class Op>
void reduce_into(const In& in, Target&& target, const Init& init, const Op& op,
                 source_location caller = source_location::current()) {
  using total = detail::total_of<Op, Init, In>;
  using element = detail::value_of<Target>;
  using initial = detail::initial_value<total>;
  const detail::region cell = detail::one_element(target, caller);
  const std::size_t size = detail::shape_of(in, caller).size();
  const initial start{detail::convert<total>(init)};
  if (size == 0) {
    detail::write_element(cell, 0, 0, detail::convert<element>(start.value), caller);
    return;
  }
  detail::operation call(caller);
  auto* const result = call.last_output(cell).data_as<element>();
  detail::start_reduce<total>(call, in, size, op,
                              detail::store_in_target<initial, element>{start, result});
  call.finish();
}

/// Folds every element into what `target`, an array of one element, already holds.
///
/// Calls from several threads may share a target. Where its type suits atomic_apply(), the update
/// is one atomic operation, so your own kernels may share it too. It waits as reduce_into() does.
template <detail::array In, detail::array Target, class Op>
void atomic_reduce(const In& in, Target&& target, const Op& op,
                   source_location caller = source_location::current()) {
  using element = detail::value_of<Target>;
  const detail::region cell = detail::one_element(target, caller);
  const std::size_t size = detail::shape_of(in, caller).size();
  if (size == 0) return;
  detail::operation call(caller);
  auto* const result = call.last_output(cell, true).data_as<element>();
  detail::start_reduce<detail::total_of<Op, element, In>>(
      call, in, size, op,
      detail::fold_into_target<element>{
          result, &detail::workspace_of(call.on().device, caller)->target_lock});
  call.finish();
}

/// The sum of the elements, which is zero if there are none. It waits.
///
/// Integers are added in 64 bits. Without fast-math, the sum of stored values has the same bits on
/// every run, alignment, GPU and back end.
template <detail::array In>
[[nodiscard]] auto sum(const In& in, source_location caller = source_location::current()) {
  using total = typename detail::sum_type<detail::value_of<In>>::type;
  return gpukit::reduce(in, detail::zero<total>(), detail::plus{}, caller);
}

/// The least element: NaN if there is one, and -0 before +0. It waits. Throws argument_error if
/// there are no elements.
template <detail::array In>
[[nodiscard]] auto min(const In& in, source_location caller = source_location::current()) {
  return detail::extreme_of<detail::lesser>(in, "min", caller);
}

/// The greatest element: NaN if there is one, and +0 before -0. It waits. Throws argument_error if
/// there are no elements.
template <detail::array In>
[[nodiscard]] auto max(const In& in, source_location caller = source_location::current()) {
  return detail::extreme_of<detail::greater>(in, "max", caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
