/// \file
/// Printing a container, view or expression in a short form.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_tensor.hpp>
#include <gpukit/memory/transfer.hpp>

#include <cstddef>
#include <iosfwd>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

inline constexpr std::size_t longest_printed_whole = 10;

/// Prints the part of `r` that has the first `axis` numbers of `index`.
template <class T, class Stream>
// NOLINTNEXTLINE(misc-no-recursion): once for each axis
void print_part(Stream& stream, const region& r, std::size_t* index, int axis) {
  if (axis == r.dims.rank) return print_value(stream, read_element<T>(r.element(index), {}));
  const std::size_t count = r.dims[axis];
  stream << '[';
  for (std::size_t i = 0; i < count; ++i) {
    if (i != 0) stream << ", ";
    if (i == 3 && count > longest_printed_whole) {
      stream << "..., ";
      i = count - 3;
    }
    index[axis] = i;
    print_part<T>(stream, r, index, axis + 1);
  }
  stream << ']';
}

template <class T, class Stream>
void print_region(Stream& stream, const region& r) {
  GPUKIT_TRACE("print");
  std::size_t index[max_rank] = {};
  print_part<T>(stream, r, index, 0);
  std::size_t longest = 0;
  for (const std::size_t extent : r.dims.extents) longest = larger(longest, extent);
  if (longest > longest_printed_whole) stream << " (" << shape_text(r.dims).c_str() << ')';
}

}  // namespace detail

/// Prints `[1, 2, 3]` or `[[1, 2], [3, 4]]`. Along an axis of more than ten, it fetches and prints
/// the first and last three, and adds the shape.
/// ```cpp
/// std::cout << g << '\n';  // [[1, 2], [3, 4]]
/// ```
template <class Traits, detail::gpukit_array Array>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const Array& array) {
  using value = detail::value_of<Array>;
  if constexpr (detail::stored_array<Array>) {
    detail::print_region<value>(stream, array.memory_region());
  } else {
    auto stored =
        detail::make_container<value, Array::rank, Array>(detail::shape_of(array, {}), {});
    gpukit::copy(array, stored, {});
    stream << stored;
  }
  return stream;
}

}  // namespace gpukit::inline GPUKIT_ABI
