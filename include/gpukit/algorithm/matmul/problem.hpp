/// \file
/// A product in device memory, as every matmul kernel receives it.
#pragma once

#include <gpukit/algorithm/matmul/output.hpp>
#include <gpukit/algorithm/matmul/ring.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A as rows by k, or B as columns by k. Strides count elements.
template <class T>
struct matmul_operand {
  const T* data;
  std::size_t outer;
  std::size_t outer_stride;
  std::size_t k_stride;

  /// At most `count` of its rows or columns, from `first` on.
  [[nodiscard]] matmul_operand slice(std::size_t first, std::size_t count) const {
    return {data + first * outer_stride, smaller(count, outer - first), outer_stride, k_stride};
  }
};

/// C is `a.outer` x `b.outer`, is not empty, and overlaps neither operand. `k` may be 0.
template <class A, class B, class C, class Ring>
struct matmul_problem {
  using a_type = A;
  using b_type = B;
  using c_type = C;
  using ring_type = Ring;
  using sum = typename Ring::sum;
  using a_value = typename Ring::a_value;
  using b_value = typename Ring::b_value;
  using output = matmul_output<typename Ring::product, sum, C>;

  matmul_operand<A> a;
  matmul_operand<B> b;
  std::size_t k;
  output out;
  Ring ring;

  /// The part that makes at most `rows` x `cols` of C from (`top`, `left`) on.
  [[nodiscard]] matmul_problem panel(std::size_t top, std::size_t left, std::size_t rows,
                                     std::size_t cols) const {
    matmul_problem part{a.slice(top, rows), b.slice(left, cols), k, out, ring};
    part.out.c = out.cell(top, left);
    part.out.rows = part.a.outer;
    part.out.cols = part.b.outer;
    return part;
  }

  /// C' = B'A', if that is the same product and makes C's rows contiguous, which stores favour.
  [[nodiscard]] matmul_problem with_row_major_output() const {
    matmul_problem other = *this;
    if constexpr (Ring::plain_numbers && std::is_same_v<A, B>) {
      if (out.rows > 1 && out.cols > 1 && out.row_stride < out.col_stride) {
        std::swap(other.a, other.b);
        std::swap(other.out.rows, other.out.cols);
        std::swap(other.out.row_stride, other.out.col_stride);
      }
    }
    return other;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
