/// \file
/// The wrappers that tell launch() which way to copy an argument, or not to check it.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/view_base.hpp>

#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// An array argument of `T`s that is copied one way or both, if it is on the host.
template <class T, access Way, int Rank>
struct directed {
  static_assert(Way == access::read || !std::is_const_v<T>,
                "gpukit: out and inout write to their argument, so it cannot be const");
  static_assert(valid_element<device_element<T>>());
  using element = T;
  static constexpr access way = Way;
  static constexpr int rank = Rank;
  region memory;
};

template <access Way, class X>
auto direct(X& x) {
  static_assert(!lazy_array<X>,
                "gpukit: a kernel cannot take an expression; store it in a device_vector first");
  static_assert(!std::is_pointer_v<X>,
                "gpukit: a pointer does not say how many elements to copy; write in(p, n), "
                "out(p, n) or inout(p, n)");
  if constexpr (memory_array<X>) {
    return directed<element_of<X>, Way, rank_of<X>()>{region_of(x)};
  } else {
    return directed<X, Way, 1>{host_region(__builtin_addressof(x), 1)};
  }
}

template <access Way, class T>
directed<T, Way, 1> direct(T* data, any_size size, source_location caller) {
  const std::size_t count = size.checked("size", caller);
  require_adoptable(data, count, caller);
  return {host_region(data, count)};
}

template <class T>
struct unchecked_pointer {
  T* address;
};

}  // namespace detail

/// Marks a host range or one host variable to be copied to the device, and not back. Use it, like
/// out() and inout(), inside the call of launch(): it refers to `x`.
/// ```cpp
/// gk::launch(multiply, gk::launch_config::cover(n), n, gk::in(a, n), gk::in(b, n), gk::out(c, n));
/// ```
template <class X>
[[nodiscard]] auto in(X&& x) {
  return detail::direct<detail::access::read>(x);
}

/// Marks a host range or one host variable to be copied back from the device, where it starts as
/// zeros. A gpukit container is passed as it is.
/// ```cpp
/// int count = 0;
/// gk::launch(count_above, gk::launch_config::resident(count_above), x, 1, gk::out(count));  // 2
/// ```
template <class X>
[[nodiscard]] auto out(X&& x) {
  return detail::direct<detail::access::write>(x);
}

/// Marks a host range or one host variable to be copied to the device and back.
/// ```cpp
/// float product = 2;
/// gk::launch(multiply_by_warp_total, {.blocks = 1, .threads = 3}, x, gk::inout(product));
/// ```
template <class X>
[[nodiscard]] auto inout(X&& x) {
  return detail::direct<detail::access::update>(x);
}

/// in() for `size` elements at `data`.
template <class T>
[[nodiscard]] auto in(T* data, any_size size, source_location caller = source_location::current()) {
  return detail::direct<detail::access::read>(data, size, caller);
}

/// out() for `size` elements at `data`.
template <class T>
[[nodiscard]] auto out(T* data, any_size size,
                       source_location caller = source_location::current()) {
  return detail::direct<detail::access::write>(data, size, caller);
}

/// inout() for `size` elements at `data`.
template <class T>
[[nodiscard]] auto inout(T* data, any_size size,
                         source_location caller = source_location::current()) {
  return detail::direct<detail::access::update>(data, size, caller);
}

/// Passes `address` to a kernel without asking whether the device can reach it: for another
/// device's memory under peer access, or a system whose GPU can read all host memory.
template <class T>
[[nodiscard]] detail::unchecked_pointer<T> unchecked(T* address) {
  return {address};
}

}  // namespace gpukit::inline GPUKIT_ABI
