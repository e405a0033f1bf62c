/// \file
/// Matrices at random places inside a larger array, so that a test covers offsets, strides and
/// transposes, and sees any write outside its output.
#pragma once

#include "support/data.hpp"

#include <cstddef>
#include <vector>

namespace test {

struct window {
  std::size_t rows, cols;
  std::size_t offset;
  std::size_t pitch;  ///< From one row to the next, or from one column if transposed.
  bool transposed;

  [[nodiscard]] std::size_t size() const { return rows * cols; }

  /// The elements that an array needs to hold the window, with a few after it.
  [[nodiscard]] std::size_t room() const { return offset + (transposed ? cols : rows) * pitch + 3; }

  /// Where element (`i`, `j`) lies in the array.
  [[nodiscard]] GPUKIT_FN std::size_t at(std::size_t i, std::size_t j) const {
    return offset + (transposed ? j * pitch + i : i * pitch + j);
  }

  /// Where the `n`th element lies, counting row after row.
  [[nodiscard]] std::size_t at(std::size_t n) const { return at(n / cols, n % cols); }

  /// Whether the array's element `index` lies in the window.
  [[nodiscard]] GPUKIT_FN bool holds(std::size_t index) const {
    return index >= offset && pitch != 0 && row_of(index) < rows && col_of(index) < cols;
  }
  [[nodiscard]] GPUKIT_FN std::size_t row_of(std::size_t index) const {
    return transposed ? (index - offset) % pitch : (index - offset) / pitch;
  }
  [[nodiscard]] GPUKIT_FN std::size_t col_of(std::size_t index) const {
    return transposed ? (index - offset) / pitch : (index - offset) % pitch;
  }

  /// The window's view of any array of at least room() elements, on the host or the device.
  template <class Array>
  gpukit::matrix_view<typename Array::value_type> of(Array& array) const {
    const std::size_t height = transposed ? cols : rows;
    const std::size_t width = transposed ? rows : cols;
    const auto whole = gpukit::as_matrix(array, 1, array.size());
    const auto part = gpukit::as_matrix(whole.block(0, offset, 1, height * pitch), height, pitch);
    return transposed ? gpukit::transpose(part.block(0, 0, height, width))
                      : part.block(0, 0, height, width);
  }
};

inline window random_window(random_source& random, std::size_t rows, std::size_t cols) {
  const bool transposed = random.between(0, 1) == 1;
  const std::size_t offset = random.between(0, 5);
  const std::size_t gap = random.between(0, 1) == 0 ? 0 : random.between(1, 5);
  return {rows, cols, offset, (transposed ? rows : cols) + gap, transposed};
}

}  // namespace test
