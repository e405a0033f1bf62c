/// \file
/// The tags that make an algorithm work along each row or column, and a place in a matrix.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// The type of per_row and per_col.
template <bool PerRow>
struct axis {
  /// Explicit, so that `{}` never means it.
  explicit axis() = default;
};

/// Asks for one result for each row of a matrix.
inline constexpr axis<true> per_row{};
/// Asks for one result for each column of a matrix.
inline constexpr axis<false> per_col{};

/// Where an element of a matrix is.
struct position {
  std::size_t row = 0;  ///< Its row.
  std::size_t col = 0;  ///< Its column.

  /// The same row and column.
  friend constexpr bool operator==(const position&, const position&) = default;
};

namespace detail {

/// What an overload takes as the user's callable, where another has an axis or the caller.
template <class F>
concept meant_as_callable = !std::is_same_v<F, axis<true>> && !std::is_same_v<F, axis<false>> &&
                            !std::is_same_v<F, source_location>;

/// A flat index as the user sees it: itself in a vector, a position in a matrix.
template <int Rank>
auto located(std::size_t index, [[maybe_unused]] std::size_t cols) {
  if constexpr (Rank == 2) {
    return position{index / cols, index % cols};
  } else {
    return index;
  }
}

/// Use as `static_assert(has_axes<Rank>())`, which explains a refusal.
template <int Rank>
constexpr bool has_axes() {
  static_assert(Rank == 2,
                "gpukit: per_row and per_col need a matrix; see a vector as one with as_matrix(x, "
                "rows, cols)");
  return true;
}

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
