/// \file
/// Copying between any two arrays.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/transfer.hpp>

#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Lets argument-dependent lookup find the overload for views with gaps, which a higher layer adds
/// where a kernel can be compiled.
struct fastest_copy {};

template <class From, class To>
void copy_stored(fastest_copy /*tag*/, const From& from, To& to, source_location caller,
                 waiting mode) {
  copy_region(region_of(from), region_of(to), caller, mode);
}

template <class From, class To>
void copy_array(const From& from, To& to, source_location caller, waiting mode) {
  static_assert(valid_output<To>());
  if constexpr (lazy_array<From>) {
    from.evaluate_into(to, caller, mode);
  } else {
    static_assert(
        std::is_same_v<value_of<From>, value_of<To>>,
        "gpukit: a copy needs the same element type on both sides; convert with transform");
    copy_stored(fastest_copy{}, from, to, caller, mode);
  }
}

}  // namespace detail

/// Copies a container, view, host range or expression into a container, view or host range.
///
/// The two may overlap. It has finished when it returns, unless only device memory is involved.
/// Throws argument_error, and writes nothing, if the sizes differ.
template <detail::array From, detail::array To>
void copy(const From& from, To&& to, source_location caller = source_location::current()) {
  GPUKIT_TRACE("copy");
  detail::copy_array(from, to, caller, detail::waiting::as_needed);
}

/// As copy(), but it does not wait, so it refuses a host range unless that is pinned. Wait for the
/// stream before the host touches pinned or managed memory that the copy uses.
template <detail::array From, detail::array To>
void copy_async(const From& from, To&& to, source_location caller = source_location::current()) {
  GPUKIT_TRACE("copy_async");
  detail::copy_array(from, to, caller, detail::waiting::never);
}

}  // namespace gpukit::inline GPUKIT_ABI
