/// \file
/// One entry of a sparse matrix that is yet to be built.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstdint>

namespace gpukit::inline GPUKIT_ABI {

/// A value and its place in a matrix, written `{row, col, value}`.
template <class T>
struct triplet {
  using value_type = T;  ///< The matrix's element type.

  std::int64_t row = 0;  ///< Counted from 0.
  std::int64_t col = 0;  ///< Counted from 0.
  T value{};             ///< What is added to that element.

  /// A zero at (0, 0).
  triplet() = default;

  /// `x` at (`i`, `j`), which are integers of any type. csr_matrix checks them.
  template <detail::integer Row, detail::integer Col>
  GPUKIT_FN constexpr triplet(Row i, Col j, const T& x)
      : row(static_cast<std::int64_t>(i)), col(static_cast<std::int64_t>(j)), value(x) {}
};

}  // namespace gpukit::inline GPUKIT_ABI
