/// \file
/// Copying to and from `__constant__` and `__device__` variables.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_span.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// The first `count` elements of `symbol`, as the current device has it.
template <class Element, class Symbol>
device_span<Element> symbol_span(Symbol& symbol, std::size_t count, source_location caller) {
  constexpr std::size_t element_bytes = sizeof(Element);
  constexpr std::size_t capacity = sizeof(Symbol) / element_bytes;
  if (count > capacity) {
    refuse(caller, {"cannot copy ", count, " elements: the variable holds ", capacity});
  }
  const int device = backend::current_device(caller);
  void* const address = backend::symbol_address(__builtin_addressof(symbol), caller);
  return {tag_on(memory_kind::device, device), static_cast<Element*>(address), count};
}

template <class Symbol>
struct symbol_element {
  using type = unqualified<Symbol>;
};
template <host_range Symbol>
struct symbol_element<Symbol> {
  using type = value_of<Symbol>;
};

}  // namespace detail

/// Copies `from` to `symbol`, a `__constant__` or `__device__` variable, on the current device.
///
/// `from` is an array of any kind, which fills the first elements of `symbol`, or else one value.
/// It waits as copy() does. Throws argument_error if `from` is too long or `symbol` is an ordinary
/// variable, which only the CUDA back end can tell.
/// ```cpp
/// __constant__ float coefficients[64];
///
/// void set_coefficients(const std::vector<float>& values) {
///   gk::copy_to_symbol(coefficients, values);  // up to 64 floats
/// }
/// ```
template <class Symbol, class From>
void copy_to_symbol(Symbol& symbol, const From& from,
                    source_location caller = source_location::current()) {
  GPUKIT_TRACE("copy_to_symbol");
  static_assert(!std::is_const_v<Symbol>, "gpukit: a const variable cannot be copied to");
  using element = typename detail::symbol_element<Symbol>::type;
  if constexpr (detail::array<From>) {
    const std::size_t count = detail::shape_of(from, caller).size();
    gpukit::copy(from, detail::symbol_span<element>(symbol, count, caller), caller);
  } else {
    detail::symbol_span<element>(symbol, 1, caller).set(0, from, caller);
  }
}

/// Copies the first elements of `symbol` to the array `to`, or its value to the variable `to`. It
/// waits and throws as copy_to_symbol() does.
/// ```cpp
/// std::vector<float> stored(3);
/// gk::copy_from_symbol(coefficients, stored);
/// ```
template <class Symbol, class To>
void copy_from_symbol(const Symbol& symbol, To&& to,
                      source_location caller = source_location::current()) {
  GPUKIT_TRACE("copy_from_symbol");
  using element = const typename detail::symbol_element<Symbol>::type;
  if constexpr (detail::array<To>) {
    const std::size_t count = detail::shape_of(to, caller).size();
    gpukit::copy(detail::symbol_span<element>(symbol, count, caller), to, caller);
  } else {
    to = detail::symbol_span<element>(symbol, 1, caller).get(0, caller);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI
