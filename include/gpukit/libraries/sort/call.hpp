/// \file
/// Checks the arguments of a sort or a selection, and hands them to the back end.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/strided_copy.hpp>
#include <gpukit/elementwise/zip.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/unpacking.hpp>
#include <gpukit/libraries/sort/cpu.hpp>
#include <gpukit/libraries/sort/cuda.hpp>
#include <gpukit/libraries/sort/order.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::sorting {

#if !GPUKIT_HAS_KERNELS
template <class... All>
std::size_t refuse_host_source() {
  static_assert(never<All...>,
                "gpukit: this call runs a kernel, which only nvcc can compile; move it to a .cu "
                "file");
  return 0;
}
template <class... All>
void sort_in_place(All&&...) {
  refuse_host_source<All...>();
}
template <class... All>
void sort_indices(All&&...) {
  refuse_host_source<All...>();
}
struct counting_indices {
  std::size_t first;
};
template <class... All>
std::size_t select(All&&...) {
  return refuse_host_source<All...>();
}
#endif

/// Anything that could only be meant as a comparator or a test.
template <class F>
concept callable = !array<F> && meant_as_callable<F>;

/// The statement that orders `Key`s by a `Compare`.
template <class Key, class Compare>
statement ordering(std::initializer_list<operand> operands, source_location caller) {
  static_assert(device_can_call<Compare, Key, Key>,
                "gpukit: these keys need a comparator that takes two of them, as in "
                "[] GPUKIT_FN(const key& a, const key& b) { return a.x < b.x; }");
  static_assert(std::is_default_constructible_v<Key>, "gpukit: a key needs a default constructor");
  return {caller, operands, waiting::as_needed, is_users_callable<Compare> || !plain_number<Key>};
}

/// Use as `static_assert(sortable_in_place<A>())`, where `A` was deduced from an `A&&`.
template <class A>
constexpr bool sortable_in_place() {
  static_assert(std::is_lvalue_reference_v<A> || non_owning<A> || lazy_array<A>,
                "gpukit: a sort works in place, so sorting a temporary container would be lost; "
                "give it a name");
  if constexpr (zipped<A>) {
    return true;
  } else {
    return valid_output<A>();
  }
}

template <class Keys, class Compare>
void sort_keys(Keys& keys, const Compare& compare, source_location caller) {
  const std::size_t size = shape_of(keys, caller).size();
  if (size == 0) return;
  using key = value_of<Keys>;
  operation call(
      ordering<key, Compare>({whole_operand<is_packed>(keys, access::update, caller)}, caller));
  sorting::sort_in_place(call, call[0].data_as<key>(), static_cast<no_values*>(nullptr), size,
                         for_device(compare));
  call.finish();
}

template <zipped Keys, class Compare>
void sort_keys(Keys& keys, const Compare& compare, source_location caller) {
  write_through_copy(keys, access::update, caller,
                     [&](auto& stored) { sorting::sort_keys(stored, compare, caller); });
}

/// The regions that writing to `out` changes.
template <class Out>
auto outputs_of(const Out& out, source_location caller) {
  if constexpr (zipped<Out>) {
    return out.outputs(caller);
  } else {
    return std::array{region_of(out, caller)};
  }
}

/// The size that `keys` and `values` share. Throws argument_error if their sizes differ, or if they
/// overlap.
template <class Keys, class Values>
std::size_t size_of_pairs(const Keys& keys, const Values& values, source_location caller) {
  const std::size_t size =
      common_shape(shape_of(keys, caller), shape_of(values, caller), caller).size();
  if (size == 0) return 0;
  for (const region& key_array : outputs_of(keys, caller)) {
    for (const region& value_array : outputs_of(values, caller)) {
      if (!may_overlap(key_array, value_array)) continue;
      refuse(caller, {"the keys and the values share memory, but sort_by_key rearranges both; copy "
                      "one of them first"});
    }
  }
  return size;
}

template <class Keys, class Values, class Compare>
void sort_pairs(Keys& keys, Values& values, const Compare& compare, source_location caller) {
  const std::size_t size = sorting::size_of_pairs(keys, values, caller);
  if (size == 0) return;
  if constexpr (zipped<Keys>) {
    write_through_copy(keys, access::update, caller,
                       [&](auto& stored) { sorting::sort_pairs(stored, values, compare, caller); });
  } else if constexpr (zipped<Values>) {
    write_through_copy(values, access::update, caller,
                       [&](auto& stored) { sorting::sort_pairs(keys, stored, compare, caller); });
  } else {
    operation call(ordering<value_of<Keys>, Compare>(
        {whole_operand<is_packed>(keys, access::update, caller),
         whole_operand<is_packed>(values, access::update, caller)},
        caller));
    sorting::sort_in_place(call, call[0].data_as<value_of<Keys>>(),
                           call[1].data_as<value_of<Values>>(), size, for_device(compare));
    call.finish();
  }
}

template <class Index>
void require_indices_fit(std::size_t size, source_location caller) {
  static_assert(std::is_integral_v<Index> && !std::is_same_v<Index, bool>,
                "gpukit: argsort's template argument is the integer type of the indices");
  if (size != 0 && !fits<Index>(size - 1)) {
    refuse(caller, {"the indices of ", size, " elements do not fit in ", type_name<Index>(),
                    "; use a wider type"});
  }
}

template <class Index, class Keys, class Compare>
device_vector<Index> sorting_indices(const Keys& keys, const Compare& compare,
                                     source_location caller) {
  const std::size_t size = shape_of(keys, caller).size();
  require_indices_fit<Index>(size, caller);
  if (size == 0) return {};
  device_vector<Index> indices(size, no_init, caller);
  using key = value_of<Keys>;
  operation call(
      ordering<key, Compare>({whole_operand<is_packed>(keys, access::read, caller)}, caller));
  sorting::sort_indices(call, call[0].data_as<key>(), indices.data(), size, for_device(compare));
  call.finish();
  return indices;
}

/// The part of `room` that now holds the elements of `in` that pass.
template <class T, class Test>
device_span<T> select_into(operation& call, device_span<T> in, device_span<T> room,
                           const Test& test) {
  static_assert(call_on<Test, T>::is_possible, "gpukit: copy_if's test must take one element");
  static_assert(std::is_default_constructible_v<T>,
                "gpukit: copy_if's elements need a default constructor");
  using callable =
      std::conditional_t<is_tuple<T>, unpacking_test<device_callable<Test>>, device_callable<Test>>;
  return room.subspan(0, sorting::select(call, static_cast<const T*>(in.data()), room.data(),
                                         in.size(), callable{for_device(test)}));
}

template <class In, class Test>
device_vector<value_of<In>> selected(const In& in, const Test& test, source_location caller) {
  using element = value_of<In>;
  require_not_recording("hand copy_if's count to the host", caller);
  const std::size_t size = shape_of(in, caller).size();
  if (size == 0) return {};
  operation call({caller, {whole_operand<is_packed>(in, access::read, caller)}});
  const auto room = scratch_span<element>(call, size);
  return device_vector<element>(sorting::select_into(call, span_of<element>(call[0]), room, test),
                                caller);
}

template <class In, class Out, class Test>
std::size_t copy_selected(const In& in, Out& out, const Test& test, source_location caller) {
  using element = value_of<In>;
  static_assert(valid_output<Out>());
  static_assert(rank_of<Out>() == 1, "gpukit: copy_if's output must be a vector");
  static_assert(std::is_same_v<element, value_of<Out>>,
                "gpukit: copy_if needs the same element type on both sides; convert with cast");
  require_not_recording("hand copy_if's count to the host", caller);
  const std::size_t size = shape_of(in, caller).size();
  if (size == 0) return 0;
  operation call({caller, {whole_operand<is_packed>(in, access::read, caller)}});
  const auto source = span_of<element>(call[0]);
  region target = resolved(region_of(out, caller), caller);
  require_on_device(target.tag, call.on().device, caller);
  if (target.is(memory_kind::device) && target.contiguous() && target.size() >= size &&
      !may_overlap(target, call[0])) {
    const device_span<element> room(target.tag, target.data_as<element>(), size);
    return sorting::select_into(call, source, room, test).size();
  }

  const auto passed = sorting::select_into(call, source, scratch_span<element>(call, size), test);
  if (passed.size() > target.size()) {
    refuse(caller,
           {passed.size(), " elements pass the test, but the output holds only ", target.size()});
  }
  target.dims = vector_shape(passed.size());
  copy_region(passed.memory_region(), target, caller, waiting::as_needed);
  call.finish();
  return passed.size();
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting
