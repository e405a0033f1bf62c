/// \file
/// Where the matrices of a product lie in device memory. It has no types in it, so the code that
/// plans a product is compiled once.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/region.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr int max_batch_axes = max_rank - 2;

/// The three matrices of `c = a * b`, as indices.
enum matrix_role : std::uint8_t { role_a, role_b, role_c };

struct batch_axis {
  std::size_t extent;
  std::size_t steps[3];  ///< By role, in that matrix's `matrix_stride`s. It is 0 for a broadcast.

  bool operator==(const batch_axis&) const = default;
};

/// The leading axes, with the one that varies fastest first. A single product has none.
struct batch_layout {
  int rank = 0;
  batch_axis axes[max_batch_axes] = {};

  bool operator==(const batch_layout&) const = default;

  [[nodiscard]] std::size_t first_extent() const { return rank == 0 ? 1 : axes[0].extent; }

  [[nodiscard, gnu::cold]] std::size_t count() const {
    std::size_t products = 1;
    for (int i = 0; i < rank; ++i) products *= axes[i].extent;
    return products;
  }

  /// The matrices of one role, counting once those that are broadcast.
  [[nodiscard, gnu::cold]] std::size_t distinct(matrix_role role) const {
    std::size_t matrices = 1;
    for (int i = 0; i < rank; ++i) matrices *= axes[i].steps[role] == 0 ? 1 : axes[i].extent;
    return matrices;
  }

  /// The `matrix_stride`s from a role's first matrix to its last.
  [[nodiscard, gnu::cold]] std::size_t reach(matrix_role role) const {
    std::size_t steps = 0;
    for (int i = 0; i < rank; ++i) steps += axes[i].steps[role] * (axes[i].extent - 1);
    return steps;
  }

  void remove(int axis) {
    --rank;
    for (int i = axis; i < rank; ++i) axes[i] = axes[i + 1];
  }
};

/// A as rows by k, B as columns by k, or C as rows by columns. Strides count elements.
struct strided_matrices {
  char* data = nullptr;
  std::size_t element_bytes = 1;
  std::size_t outer_stride = 0, inner_stride = 0;
  std::size_t matrix_stride = 0;  ///< It divides the stride of each leading axis.

  bool operator==(const strided_matrices&) const = default;
  void advance(std::size_t elements) { data += elements * element_bytes; }
};

/// A bias, seen as a matrix with C's shape. Strides count bytes, and one of them is 0.
struct bias_layout {
  const char* data = nullptr;
  std::ptrdiff_t row_stride = 0, col_stride = 0;

  bool operator==(const bias_layout&) const = default;

  /// The bias lies along the last axis of the result, which in a product `by_vector` is that of the
  /// rows.
  static bias_layout of(const region& bias, bool by_vector) {
    return {bias.data, by_vector ? bias.strides[0] : 0, by_vector ? 0 : bias.strides[0]};
  }

  [[nodiscard]] GPUKIT_FN const char* at(std::size_t row, std::size_t col) const {
    return data + static_cast<std::ptrdiff_t>(row) * row_stride +
           static_cast<std::ptrdiff_t>(col) * col_stride;
  }
};

/// The sizes and strides of a product. C is not empty, and overlaps neither operand. `k` may be 0.
struct product_layout {
  std::size_t rows = 0, cols = 0, k = 0;
  strided_matrices of[3];
  batch_layout batches{};
  bias_layout bias{};
  bool commutes = false;            ///< Whether transposed() is the same product.
  bool reads_c = false;             ///< There is a beta.
  bool has_transcendental = false;  ///< The activation is gelu, tanh or sigmoid.

  bool operator==(const product_layout&) const = default;

  /// The rows of A, or the columns of B.
  [[nodiscard]] std::size_t outer(matrix_role role) const { return role == role_b ? cols : rows; }

  [[nodiscard]] bool has_column_major_output() const {
    return rows > 1 && cols > 1 && of[role_c].outer_stride < of[role_c].inner_stride;
  }

  /// C' = B'A'.
  [[nodiscard, gnu::cold]] product_layout transposed() const {
    product_layout other = *this;
    std::swap(other.rows, other.cols);
    std::swap(other.of[role_a], other.of[role_b]);
    std::swap(other.of[role_c].outer_stride, other.of[role_c].inner_stride);
    std::swap(other.bias.row_stride, other.bias.col_stride);
    for (batch_axis& axis : other.batches.axes) std::swap(axis.steps[role_a], axis.steps[role_b]);
    return other;
  }

  /// The axes along which it can be cut: the rows, the columns, and then those of the batches.
  [[nodiscard]] int axes() const { return 2 + batches.rank; }
  [[nodiscard]] std::size_t extent(int axis) const {
    if (axis >= 2) return batches.axes[axis - 2].extent;
    return axis == 0 ? rows : cols;
  }
  void set_extent(int axis, std::size_t count) {
    std::size_t& side = axis == 0 ? rows : cols;
    (axis < 2 ? side : batches.axes[axis - 2].extent) = count;
  }

  /// Keeps at most `count` indices of `axis`, from `first` on.
  [[gnu::cold]] void cut(int axis, std::size_t first, std::size_t count) {
    set_extent(axis, smaller(count, extent(axis) - first));
    if (axis < 2) {
      of[axis].advance(first * of[axis].outer_stride);
      of[role_c].advance(first * (axis == 0 ? of[role_c].outer_stride : of[role_c].inner_stride));
      bias.data = axis == 0 ? bias.at(first, 0) : bias.at(0, first);
      return;
    }
    for (const matrix_role role : {role_a, role_b, role_c}) {
      of[role].advance(first * batches.axes[axis - 2].steps[role] * of[role].matrix_stride);
    }
  }
};

/// Whether product_layout can describe `r`.
inline bool has_forward_strides(const region& r) {
  for (int axis = 0; axis < r.dims.rank; ++axis) {
    if (r.strides[axis] < 0 || distance_of(r.strides[axis]) % r.element_bytes != 0) return false;
  }
  return true;
}

/// Joins the leading axes that all three matrices cross evenly, and makes one tall product of
/// those that share B and whose rows follow each other. Steps count elements here.
[[gnu::cold]] inline void merge_batches(product_layout& product) {
  batch_layout& batches = product.batches;
  for (int i = batches.rank - 1; i > 0; --i) {
    batch_axis& inner = batches.axes[i - 1];
    const auto continues = [&](matrix_role role) {
      return batches.axes[i].steps[role] == inner.steps[role] * inner.extent;
    };
    if (!continues(role_a) || !continues(role_b) || !continues(role_c)) continue;
    inner.extent *= batches.axes[i].extent;
    batches.remove(i);
  }
  if (product.bias.row_stride != 0) return;
  const batch_axis first = batches.axes[0];
  const auto follows = [&](matrix_role role) {
    return product.rows == 1 || first.steps[role] == product.of[role].outer_stride * product.rows;
  };
  if (first.steps[role_b] != 0 || !follows(role_a) || !follows(role_c)) return;
  for (const matrix_role role : {role_a, role_c}) {
    product.of[role].outer_stride = first.steps[role] / product.rows;
  }
  product.rows *= first.extent;
  batches.remove(0);
}

/// Puts a long axis first, since a block takes its small matrices along that one. Then it counts
/// the steps in `matrix_stride`s, by which a bulk copy can number the matrices.
[[gnu::cold]] inline void arrange_batches(product_layout& product) {
  constexpr std::size_t long_enough = 256;
  batch_axis* const axes = product.batches.axes;
  for (int i = 1; i < product.batches.rank && axes[0].extent < long_enough; ++i) {
    if (axes[i].extent > axes[0].extent) std::swap(axes[0], axes[i]);
  }
  for (const matrix_role role : {role_a, role_b, role_c}) {
    std::size_t& divisor = product.of[role].matrix_stride;
    for (int i = 0; i < product.batches.rank; ++i) {
      for (std::size_t rest = axes[i].steps[role]; rest != 0;) {
        rest = std::exchange(divisor, rest) % rest;
      }
    }
    for (int i = 0; i < product.batches.rank && divisor != 0; ++i) axes[i].steps[role] /= divisor;
  }
}

/// The layout of `c = a * b`, whose shapes fit. `bias` is null or a vector.
[[gnu::noinline]] inline product_layout lay_out_product(const region& a, region b, region c,
                                                        const region* bias) {
  product_layout product;
  const bool by_vector = b.dims.rank == 1;
  if (bias != nullptr) product.bias = bias_layout::of(*bias, by_vector);
  if (by_vector) {
    for (region* r : {&b, &c}) {
      r->strides[r->dims.rank] = static_cast<std::ptrdiff_t>(r->element_bytes);
      r->dims.append(1);
    }
  }
  const region* const regions[] = {&a, &b, &c};
  const auto stride = [&](matrix_role role, int from_end) {
    const region& r = *regions[role];
    return distance_of(r.strides[r.dims.rank - from_end]) / r.element_bytes;
  };
  product.rows = c.dims[c.dims.rank - 2];
  product.cols = c.dims.last();
  product.k = a.dims.last();
  for (const matrix_role role : {role_a, role_b, role_c}) {
    product.of[role] = {regions[role]->data, regions[role]->element_bytes,
                        stride(role, role == role_b ? 1 : 2), stride(role, role == role_b ? 2 : 1)};
  }
  for (int axis = c.dims.rank - 3; axis >= 0; --axis) {
    if (c.dims[axis] == 1) continue;
    batch_axis& added = product.batches.axes[product.batches.rank++];
    added.extent = c.dims[axis];
    for (const matrix_role role : {role_a, role_b, role_c}) {
      const bool repeats = regions[role]->dims.aligned(axis, c.dims.rank) == 1;
      added.steps[role] = repeats ? 0 : stride(role, c.dims.rank - axis);
    }
  }
  if (product.batches.rank != 0) {
    merge_batches(product);
    arrange_batches(product);
  }
  return product;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
