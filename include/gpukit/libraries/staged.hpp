/// \file
/// Gives a vendor's library any array as elements that lie side by side.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/strided_copy.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_span.hpp>
#include <gpukit/memory/operation.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Room for `size` elements, until the call ends.
template <class T>
device_span<T> scratch_span(operation& call, std::size_t size) {
  const allocation& room = call.scratch(checked_product(size, sizeof(T), "bytes", call.caller()));
  return {room.tag(), static_cast<T*>(room.data()), size};
}

/// The elements of `array`, row after row: where they are if they have no gaps and a kernel can use
/// them, and else a copy on the device. `may_stay_on_host` lifts the second condition.
template <class T>
struct staged {
  template <class Array>
  staged(operation& call, const Array& array, bool may_stay_on_host = false) {
    if constexpr (memory_array<Array>) {
      original = call.admit(region_of(array), reading::at_random);
      if ((may_stay_on_host || !original.is(memory_kind::host)) && original.contiguous()) {
        use_in_place(original, call.on(), call.caller());
        elements = {original.tag, original.data_as<T>(), original.size()};
        return;
      }
    }
    elements = scratch_span<T>(call, shape_of(array, call.caller()).size());
    gpukit::copy(array, elements, call.caller());
  }

  /// Throws argument_error if write_back() would, so that a refused call queues no change.
  void require_writable(source_location caller) const {
    require_usable(original, true, waiting::as_needed, caller);
  }

  template <class Array>
  void write_back(Array& array, source_location caller) const {
    if (elements.data() != original.data_as<T>()) gpukit::copy(elements, array, caller);
  }

  region original;  ///< Empty for an expression.
  device_span<T> elements;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
