/// \file
/// Printing a container, view or expression in a short form.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_matrix.hpp>
#include <gpukit/memory/device_vector.hpp>
#include <gpukit/memory/transfer.hpp>

#include <cstddef>
#include <iosfwd>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

inline constexpr std::size_t longest_printed_whole = 10;

/// Prints "[a, b, c]", or the first and last three of a long list, by calling `print(i)`.
template <class Stream, class Print>
void print_list(Stream& stream, std::size_t count, Print print) {
  stream << '[';
  for (std::size_t i = 0; i < count; ++i) {
    if (i != 0) stream << ", ";
    if (i == 3 && count > longest_printed_whole) {
      stream << "..., ";
      i = count - 3;
    }
    print(i);
  }
  stream << ']';
}

template <class T, class Stream>
void print_region(Stream& stream, const region& r) {
  GPUKIT_TRACE("print");
  const auto print = [&](std::size_t row, std::size_t col) {
    const T value = read_element<T>(r.element(row, col), {});
    if constexpr (std::is_integral_v<T>) {
      stream << +value;  // A byte is a number, not a character.
    } else if constexpr (std::is_convertible_v<T, const void*> && std::is_pointer_v<T>) {
      stream << static_cast<const void*>(value);  // The stream would follow a `char*`.
    } else if constexpr (requires { stream << value; }) {
      stream << value;
    } else {
      stream << '?';
    }
  };
  print_list(stream, r.dims.rows, [&](std::size_t row) {
    if (r.dims.rank == 1) return print(row, 0);
    print_list(stream, r.dims.cols, [&](std::size_t col) { print(row, col); });
  });
  if (larger(r.dims.rows, r.dims.cols) > longest_printed_whole) {
    stream << " (" << shape_text(r.dims).c_str() << ')';
  }
}

}  // namespace detail

/// Prints `[1, 2, 3]` or `[[1, 2], [3, 4]]`. Of more than ten elements, rows or columns, it fetches
/// and prints the first and last three, and adds the size.
template <class Traits, detail::gpukit_array Array>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const Array& array) {
  using value = detail::value_of<Array>;
  if constexpr (detail::stored_array<Array>) {
    detail::print_region<value>(stream, array.memory_region());
  } else {
    using container =
        std::conditional_t<Array::rank == 2, device_matrix<value>, device_vector<value>>;
    stream << container(array, source_location{});
  }
  return stream;
}

}  // namespace gpukit::inline GPUKIT_ABI
