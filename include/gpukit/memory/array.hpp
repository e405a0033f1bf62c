/// \file
/// The kinds of array that functions accept, and one way to ask any of them for type and layout.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/memory/region.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>  // For std::data, std::size and std::begin.

namespace gpukit::inline GPUKIT_ABI::detail {

template <class A>
using plain = unqualified<std::remove_reference_t<A>>;

/// A gpukit container or view.
template <class A>
concept stored_array = requires(const plain<A>& a) { a.memory_region(); };

/// A gpukit expression.
template <class A>
concept lazy_array = requires { typename plain<A>::node_type; };

/// What zip gives: an expression that can also be written to.
template <class A>
concept zipped = lazy_array<A> && plain<A>::is_zip;

template <class A>
concept gpukit_array = stored_array<A> || lazy_array<A>;

/// Someone else's contiguous range: a `std::vector`, `std::array`, `std::span`, C array and so on.
template <class A>
concept host_range = !gpukit_array<A> && requires(A& a) {
  requires std::is_pointer_v<decltype(std::data(a))>;
  std::size(a);
  std::begin(a);
};

/// Someone else's contiguous range whose `data()` wraps a pointer, as a `thrust::device_vector`'s
/// does.
template <class A>
concept wrapped_range = !gpukit_array<A> && requires(A& a) {
  requires std::is_pointer_v<decltype(a.data().get())>;
  a.size();
  a.begin();
};

/// An array whose elements exist in memory.
template <class A>
concept memory_array = stored_array<A> || host_range<A> || wrapped_range<A>;

template <class A>
  requires(!wrapped_range<A>)
auto data_of(A& a) -> decltype(std::data(a)) {
  return std::data(a);
}
template <wrapped_range A>
auto data_of(A& a) -> decltype(a.data().get()) {
  return a.data().get();
}

template <class A>
concept array = memory_array<A> || lazy_array<A>;

/// A view of ours or a `std::span`: copying it copies no elements.
template <class A>
concept non_owning = memory_array<A> && requires { typename plain<A>::element_type; };

/// A container, view or expression that broadcasts.
template <class A>
concept tensor = gpukit_array<A> && plain<A>::is_tensor;

/// A view whose elements may have gaps between them.
template <class A>
concept strided_array = stored_array<A> && (requires(const plain<A>& a) { a.stride(); } ||
                                            requires(const plain<A>& a) { a.row_stride(); } ||
                                            requires(const plain<A>& a) { a.byte_stride(0); });

/// The type of `A`'s elements in memory, `const` if they cannot be written through an `A`.
template <memory_array A>
using element_of =
    std::remove_all_extents_t<std::remove_pointer_t<decltype(detail::data_of(std::declval<A&>()))>>;

template <class A>
struct value_type_of {
  using type = typename plain<A>::value_type;
};
template <class A>
  requires host_range<A> || wrapped_range<A>
struct value_type_of<A> {
  using type = device_element<element_of<A>>;
};

/// The type that `A`'s elements have on the device.
template <array A>
using value_of = typename value_type_of<A>::type;

template <array A>
constexpr int rank_of() {
  if constexpr (gpukit_array<A>) {
    return plain<A>::rank;
  } else {
    return std::is_array_v<std::remove_pointer_t<decltype(detail::data_of(std::declval<A&>()))>>
               ? 2
               : 1;
  }
}

/// The element type of a view of `A`.
template <memory_array A>
using viewed_element =
    std::conditional_t<std::is_const_v<element_of<A>>, const value_of<A>, value_of<A>>;

/// Whether a view of an `A&&` outlives the statement that made it.
template <class A>
concept viewable = memory_array<A> && (std::is_lvalue_reference_v<A> ||
                                       (non_owning<A> && std::is_trivially_copyable_v<plain<A>>));

/// Whether writing a `Rank`-axis source to a `To` may repeat the source's elements.
template <bool SourceIsTensor, int Rank, class To>
concept may_broadcast_into = Rank > 0 && (tensor<To> || (SourceIsTensor && rank_of<To>() > 1));

/// Use as `static_assert(same_rank<Given, Wanted>())`, to fail with a clear message.
template <int Given, int Wanted>
constexpr bool same_rank() {
  static_assert(Given == Wanted,
                "gpukit: this array has the wrong number of axes; change that with reshape or "
                "slice");
  return true;
}

/// Use as `static_assert(at_most_matrix<A>())`, to fail with a clear message.
template <class A>
constexpr bool at_most_matrix() {
  return same_rank<larger(rank_of<A>(), 2), 2>();
}

/// Use as `static_assert(valid_output<A>())`, to fail with a clear message.
template <class A>
constexpr bool valid_output() {
  static_assert(memory_array<A>,
                "gpukit: an output must be a container, a view or a host range, not an expression");
  if constexpr (memory_array<A>) {
    static_assert(!std::is_const_v<element_of<A>>, "gpukit: an output cannot be const");
  }
  return true;
}

template <class T>
inline constexpr std::size_t elements_in = 1;
template <class T, std::size_t N>
inline constexpr std::size_t elements_in<T[N]> = N * elements_in<T>;

/// Whether the `size()` elements from `data()` on are those of `elements`. Eigen's rows and blocks
/// have both members, and gaps.
template <class Range>
bool lies_side_by_side(const Range& elements) {
  const auto size = static_cast<std::size_t>(std::size(elements));
  if (size == 0) return true;
  if constexpr (requires {
                  elements.innerStride() * elements.outerStride() * elements.outerSize();
                }) {
    const auto run = elements.innerSize();
    return (run == 1 || elements.innerStride() == 1) &&
           (elements.outerSize() == 1 || elements.outerStride() == run);
  } else if constexpr (requires {
                         requires std::is_lvalue_reference_v<decltype(*std::begin(elements))>;
                         requires sizeof(*std::begin(elements)) ==
                                      sizeof(*detail::data_of(elements));
                         ++std::declval<decltype(std::begin(elements))&>();
                       }) {
    const auto is_inside = [&](const auto& element) {
      return reinterpret_cast<std::uintptr_t>(__builtin_addressof(element)) -
                 reinterpret_cast<std::uintptr_t>(detail::data_of(elements)) <
             size * sizeof element;
    };
    auto place = std::begin(elements);
    if (!is_inside(*place)) return false;
    if constexpr (requires { place += std::ptrdiff_t{}; }) {
      place += static_cast<std::ptrdiff_t>(size - 1);
    } else {
      for (std::size_t i = 1; i < size; ++i) ++place;
    }
    return is_inside(*place);
  } else {
    return true;
  }
}

/// Describes `a`. A C array of arrays is a matrix. A range that is not gpukit's is tagged as host
/// memory until resolved() finds where it lives.
template <memory_array A>
region region_of(const A& a, [[maybe_unused]] source_location caller = {}) {
  if constexpr (stored_array<A>) {
    return a.memory_region();
  } else {
    static_assert(valid_element<value_of<A>>());
    if (!lies_side_by_side(a)) {
      refuse(caller, {"this range's ", static_cast<std::size_t>(std::size(a)),
                      (" elements have gaps between them, as a row or a block of a column-major "
                       "matrix does; copy it to a contiguous one, or take that part of "
                       "as_matrix(whole, rows, cols)")});
    }
    using element = const element_of<A>;
    const auto rows = static_cast<std::size_t>(std::size(a));
    const std::size_t cols = elements_in<std::remove_pointer_t<decltype(detail::data_of(a))>>;
    return make_region(static_cast<element*>(static_cast<const void*>(detail::data_of(a))),
                       rank_of<A>() == 2 ? matrix_shape(rows, cols) : vector_shape(rows),
                       {memory_kind::host});
  }
}

template <array A>
shape shape_of(const A& a, source_location caller) {
  if constexpr (lazy_array<A>) {
    return a.node().dims(caller);
  } else if constexpr (stored_array<A> && rank_of<A>() == 1) {
    return vector_shape(a.size());
  } else if constexpr (tensor<A>) {
    return shape_from(a.shape());
  } else {
    return region_of(a, caller).dims;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
