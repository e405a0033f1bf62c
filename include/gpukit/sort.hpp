/// \file
/// Stable sorts, and copying the elements that pass a test. CUDA uses CUB, and the CPU back end the
/// standard library.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/libraries/sort/call.hpp>

#include <cstddef>
#include <functional>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

struct sort_function {
  template <array Keys, sorting::callable Compare = std::less<>>
  void operator()(Keys&& keys, const Compare& compare = {},
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("sort");
    static_assert(sorting::sortable_in_place<Keys>());
    sorting::sort_keys(keys, compare, caller);
  }
};

struct sort_by_key_function {
  template <array Keys, array Values, sorting::callable Compare = std::less<>>
  void operator()(Keys&& keys, Values&& values, const Compare& compare = {},
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("sort_by_key");
    static_assert(sorting::sortable_in_place<Keys&>() && sorting::sortable_in_place<Values>());
    sorting::sort_pairs(keys, values, compare, caller);
  }
};

struct copy_if_function {
  template <array In, sorting::callable Test>
  [[nodiscard]] auto operator()(const In& in, const Test& test,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE("copy_if");
    return sorting::selected(in, test, caller);
  }

  template <array In, array Out, sorting::callable Test>
  std::size_t operator()(const In& in, Out&& out, const Test& test,
                         source_location caller = source_location::current()) const {
    GPUKIT_TRACE("copy_if");
    return sorting::copy_selected(in, out, test, caller);
  }
};

}  // namespace detail

/// `sort(keys)` puts a container, view or host range in ascending order, in place, and
/// `sort(keys, compare)` in the order of a strict weak ordering such as `std::greater<>{}`.
///
/// Equal keys keep their order, and -0 equals +0. Every NaN goes last whatever the comparator,
/// which is never shown one. No key's bits change. A matrix is one sequence, row after row. It
/// waits if the comparison is your own code or the host can touch `keys`. It is an object, so that
/// an unqualified call never finds `std::sort` or `thrust::sort` instead.
inline constexpr detail::sort_function sort{};

/// `sort_by_key(keys, values, compare)` sorts `keys` as sort does, and moves each value with its
/// key. Either may be a zip. Throws argument_error if the sizes differ or the two share memory.
inline constexpr detail::sort_by_key_function sort_by_key{};

/// The indices that put `keys` in sort's order, so that `gather(keys, argsort(keys))` is sorted.
///
/// `keys` may also be an expression, and is unchanged. It waits as sort does. Throws argument_error
/// if an `Index` cannot hold the last index.
template <class Index = std::size_t, detail::array Keys,
          detail::sorting::callable Compare = std::less<>>
[[nodiscard]] device_vector<Index> argsort(const Keys& keys, const Compare& compare = {},
                                           source_location caller = source_location::current()) {
  GPUKIT_TRACE("argsort");
  return detail::sorting::sorting_indices<Index>(keys, compare, caller);
}

/// `copy_if(in, test)` returns a device_vector of the elements that pass `test`, in their order.
/// `copy_if(in, out, test)` writes them to the start of the vector `out`, which may alias `in`, and
/// returns how many there are.
///
/// Both wait, so a graph cannot record them. Throws argument_error, and writes nothing, if more
/// pass than `out` holds. It is an object, as sort is.
inline constexpr detail::copy_if_function copy_if{};

}  // namespace gpukit::inline GPUKIT_ABI

#include <gpukit/core/restore_macros.hpp>
