/// \file
/// The tags that make an algorithm work along each row or column, and a place in a matrix.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/tuple.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// The type of per_row and per_col.
template <bool PerRow>
struct axis {
  /// Explicit, so that `{}` never converts to per_row or per_col.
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

  /// Whether both have the same row and column.
  friend constexpr bool operator==(const position&, const position&) = default;
};

namespace detail {

/// per_row, per_col, or what along gives.
template <class A>
concept named_axes = std::is_same_v<A, axis<true>> || std::is_same_v<A, axis<false>> ||
                     std::is_same_v<A, axis_list<A::count, A::keeps>>;

/// The segments or groups of sort.hpp, which have the kernels that work on them as members.
template <class A>
concept element_groups = A::is_grouping;

/// What tells an algorithm which elements belong together.
template <class A>
concept axis_choice = named_axes<A> || element_groups<A>;

/// Anything but axes or a source_location, which other overloads take in the callable's position.
template <class F>
concept meant_as_callable = !axis_choice<F> && !std::is_same_v<F, source_location>;

/// A flat index as the user sees it: itself in a vector, a position in a matrix, and an index for
/// each axis in a tensor.
template <int Rank, bool IsTensor>
auto located(std::size_t index, [[maybe_unused]] const shape& dims) {
  if constexpr (IsTensor) {
    shape indices;
    for (int axis = 0; axis < Rank; ++axis)
      indices.append(index / dims.size(axis + 1) % dims[axis]);
    return extent_array<Rank>(indices);
  } else if constexpr (Rank == 2) {
    return position{index / dims.cols(), index % dims.cols()};
  } else {
    return index;
  }
}

template <int Rank, bool IsTensor, class... Index>
auto located(const tuple<Index...>& indices, const shape& dims) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return tuple{located<Rank, IsTensor>(get<I>(indices), dims)...};
  }(std::index_sequence_for<Index...>{});
}

/// Use as `static_assert(has_axes<Rank>())`, which explains a refusal.
template <int Rank>
constexpr bool has_axes() {
  static_assert(Rank == 2,
                "gpukit: per_row and per_col need a matrix; see a vector as one with as_matrix(x, "
                "rows, cols), and give a tensor along(axis)");
  return true;
}

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
