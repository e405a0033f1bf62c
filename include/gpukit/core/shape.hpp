/// \file
/// The extents of an array of any rank, and when two of them match.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/text.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr int max_rank = 8;

/// A scalar has rank 0, and matches everything. Extents past the rank are zero.
struct shape {
  int rank = 0;
  std::size_t extents[max_rank] = {};

  constexpr std::size_t operator[](int axis) const { return extents[axis]; }
  constexpr void append(std::size_t extent) { extents[rank++] = extent; }

  /// The product of the extents from axis `first` on.
  [[nodiscard, gnu::noinline]] constexpr std::size_t size(int first = 0) const {
    std::size_t count = 1;
    for (int axis = first; axis < rank; ++axis) count *= extents[axis];
    return count;
  }

  /// The first extent, so a vector counts as one column.
  [[nodiscard]] constexpr std::size_t rows() const { return rank == 0 ? 1 : extents[0]; }
  [[nodiscard]] constexpr std::size_t cols() const { return size(1); }
  [[nodiscard]] constexpr std::size_t last() const { return rank == 0 ? 1 : extents[rank - 1]; }

  /// The extent that broadcasting gives axis `axis` of `wider_rank` axes.
  [[nodiscard]] constexpr std::size_t aligned(int axis, int wider_rank) const {
    return axis < wider_rank - rank ? 1 : extents[axis - (wider_rank - rank)];
  }

  friend constexpr bool operator==(const shape&, const shape&) = default;
};

constexpr shape vector_shape(std::size_t size) { return {1, {size}}; }
constexpr shape matrix_shape(std::size_t rows, std::size_t cols) { return {2, {rows, cols}}; }

/// `like`, a vector or a matrix, with another number of rows.
constexpr shape with_rows(shape like, std::size_t rows) {
  like.extents[0] = rows;
  return like;
}

/// Returns `dims`. Throws argument_error if the product of its non-zero extents exceeds max_size.
[[gnu::noinline]] inline shape checked_shape(const shape& dims, source_location caller) {
  std::size_t count = 1;
  for (int axis = 0; axis < dims.rank; ++axis) {
    count = checked_product(count, larger<std::size_t>(dims[axis], 1), "elements", caller);
  }
  return dims;
}

inline shape checked_shape(any_size rows, any_size cols, source_location caller) {
  return checked_shape(
      matrix_shape(rows.checked("row count", caller), cols.checked("column count", caller)),
      caller);
}

[[gnu::noinline]] inline std::string shape_text(const shape& of) {
  if (of.rank < 2) return text({of.size(), " elements"});
  std::string all_extents = text({of[0]});
  for (int axis = 1; axis < of.rank; ++axis) all_extents += text({" x ", of[axis]});
  return all_extents;
}

/// What a user may have meant by `a symbol b`, whose sizes differ.
inline const char* size_mismatch_advice(const shape& a, const shape& b, std::string_view symbol) {
  if (symbol == "*" && a.rank == 2 && a.cols() == b.rows()) {
    return b.rank == 2 ? "; for the matrix product, write matmul(a, b)"
                       : "; for the matrix product, write matmul(m, v), and to scale each row by "
                         "the vector, m * repeat_rows(v, m.rows())";
  }
  if (a.rank == b.rank) return "";
  const shape& matrix = a.rank == 2 ? a : b;
  const std::size_t length = (a.rank == 2 ? b : a).size();
  if (length == matrix.cols())
    return "; to use the vector on each row, write repeat_rows(v, m.rows())";
  if (length == matrix.rows())
    return "; to use the vector on each column, write repeat_cols(v, m.cols())";
  return "; a vector needs as many elements as the matrix, or repeat_rows or repeat_cols to spread "
         "one as long as a row or a column";
}

[[noreturn, gnu::cold]] inline void refuse_sizes(const shape& a, const shape& b,
                                                 source_location caller, const char* symbol) {
  const std::string sizes =
      text({"sizes must match, but are ", shape_text(a), " and ", shape_text(b)});
  if (symbol == nullptr) refuse(caller, {sizes});
  refuse(caller, {"operator ", symbol, " works element by element, so ", sizes,
                  size_mismatch_advice(a, b, symbol)});
}

/// Whether `a` and `b` have the same extents, ignoring leading extents of 1. A vector matches any
/// shape of its size, read row after row.
constexpr bool shapes_match(const shape& a, const shape& b) {
  if (a.rank == 1 || b.rank == 1) return a.size() == b.size();
  const int rank = larger(a.rank, b.rank);
  for (int axis = 0; axis < rank; ++axis) {
    if (a.aligned(axis, rank) != b.aligned(axis, rank)) return false;
  }
  return true;
}

/// Whichever of `a` and `b` has the higher rank. Throws argument_error unless they match; the
/// message names the operator `symbol`, if there is one.
[[gnu::noinline]] inline shape common_shape(const shape& a, const shape& b, source_location caller,
                                            const char* symbol = nullptr) {
  if (a.rank != 0 && b.rank != 0 && !shapes_match(a, b)) refuse_sizes(a, b, caller, symbol);
  return a.rank >= b.rank ? a : b;
}

/// Whether repeating `from` along its axes of extent 1, and along new leading ones, gives `to`.
constexpr bool can_broadcast(const shape& from, const shape& to) {
  for (int axis = 0; axis < to.rank && from.rank <= to.rank; ++axis) {
    const std::size_t extent = from.aligned(axis, to.rank);
    if (extent != 1 && extent != to[axis]) return false;
  }
  return from.rank <= to.rank;
}

/// The shape that both broadcast to, by NumPy's rule.
[[gnu::noinline]] inline shape broadcast_shape(const shape& a, const shape& b,
                                               source_location caller,
                                               const char* symbol = nullptr) {
  if (a.rank == 0 || b.rank == 0 || a == b) return a.rank == 0 ? b : a;
  shape both{larger(a.rank, b.rank)};
  for (int axis = 0; axis < both.rank; ++axis) {
    const std::size_t left = a.aligned(axis, both.rank);
    const std::size_t right = b.aligned(axis, both.rank);
    if (left != right && left != 1 && right != 1) {
      refuse(caller,
             {symbol != nullptr ? text({"operator ", symbol, " "}) : "", "cannot broadcast ",
              shape_text(a), " with ", shape_text(b), ": axis ", axis - both.rank, " has extents ",
              left, " and ", right, ", which must be equal or 1; ",
              "add an axis with slice and new_axis, or keep a reduction's with keep()"});
    }
    both.extents[axis] = left == 1 ? right : left;
  }
  return checked_shape(both, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
