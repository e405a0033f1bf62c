/// \file
/// Products in which one of the three sizes is 1. Memory bounds them, so they run on the reduction
/// and assignment kernels rather than on tiles that would be almost empty.
#pragma once

#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/reduce/along_axis.hpp>
#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/assign_kernel.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/elementwise/remap_reader.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

template <int Axes, class T>
strided_layout<T, Axes> layout_of(const T* data, const shape& dims, std::size_t row_stride,
                                  std::size_t col_stride) {
  return strided_layout<T, Axes>::of(make_region(data, dims, row_stride, col_stride, {}));
}

/// An element of the matrix times one of the vector, with A's on the left.
template <class Problem>
struct product_term {
  typename Problem::ring_type ring;
  bool matrix_is_a;

  [[nodiscard]] __device__ GPUKIT_INLINE typename Problem::sum of(
      const typename Problem::a_type& a, const typename Problem::b_type& b) const {
    return ring.multiply(convert<typename Problem::a_value>(a),
                         convert<typename Problem::b_value>(b));
  }

  template <class M, class V>
  __device__ GPUKIT_INLINE typename Problem::sum operator()(const M& m, const V& v) const {
    if constexpr (std::is_same_v<M, V>) {
      return Problem::ring_type::plain_numbers || matrix_is_a ? of(m, v) : of(v, m);
    } else if constexpr (std::is_same_v<M, typename Problem::a_type>) {
      return of(m, v);
    } else {
      return of(v, m);
    }
  }
};

template <class Problem>
struct store_in_c {
  typename Problem::c_type* c;
  std::size_t stride;
  decltype(Problem::output::finish) finish;
  typename Problem::ring_type ring;

  __device__ void operator()(std::size_t i, const typename Problem::sum& sum) const {
    c[i * stride] = finish(ring(ring.zero(), sum), c + i * stride);
  }
};

/// The products of a matrix's rows with a vector.
template <class Problem, class M, class V>
struct row_products {
  using value_type = typename Problem::sum;
  using row_reader = row_products;
  static constexpr std::size_t widest = larger(sizeof(M), sizeof(V));
  matmul_operand<M> matrix;
  matmul_operand<V> vector;
  product_term<Problem> term;

  [[nodiscard]] __device__ GPUKIT_INLINE row_reader row(std::size_t i) const {
    row_reader one = *this;
    one.matrix.data += i * matrix.outer_stride;
    return one;
  }
  __device__ GPUKIT_INLINE value_type operator[](std::size_t k) const {
    return term(matrix.data[k * matrix.k_stride], vector.data[k * vector.k_stride]);
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<value_type, N> load(std::size_t k) const {
    const auto m = pack<M, N>::load(matrix.data + k);
    const auto v = pack<V, N>::load(vector.data + k);
    pack<value_type, N> terms;
    GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i)
      terms[i] = term(m[i], v[i]);
    return terms;
  }
  template <unsigned N>
  [[nodiscard]] bool can_pack() const {
    return matrix.k_stride == 1 && vector.k_stride == 1 && pack<M, N>::is_aligned(matrix.data) &&
           pack<V, N>::is_aligned(vector.data) &&
           matrix.outer_stride * sizeof(M) % pack<M, N>::alignment == 0;
  }
};

/// Folds along k in whichever direction the matrix lies in memory.
template <class Problem, class M, class V>
void enqueue_matrix_vector(operation& call, const Problem& problem, const matmul_operand<M>& matrix,
                           const matmul_operand<V>& vector, bool matrix_is_a) {
  using sum = typename Problem::sum;
  const operator_fold<sum, typename Problem::ring_type, no_initial_value> fold{problem.ring, {}};
  const store_in_c<Problem> store{problem.out.c,
                                  matrix_is_a ? problem.out.row_stride : problem.out.col_stride,
                                  problem.out.finish, problem.ring};
  if (matrix.k_stride == 1 || matrix.outer == 1) {
    enqueue_along_axes<fold_kernels{.rows = true}>(
        call, row_products<Problem, M, V>{matrix, vector, {problem.ring, matrix_is_a}}, 0,
        {matrix_shape(matrix.outer, problem.k), 2}, fold, store);
    return;
  }
  using matrix_reader = memory_reader<M, 2>;
  using vector_reader = remap_reader<as_each_column, memory_reader<V, 1>>;
  const shape dims = matrix_shape(problem.k, matrix.outer);
  const matrix_reader m{layout_of<2>(matrix.data, dims, matrix.k_stride, matrix.outer_stride)};
  const vector_reader v{{layout_of<1>(vector.data, vector_shape(problem.k), vector.k_stride, 1)},
                        {divider::by(dims.cols())}};
  const map_reader<sum, product_term<Problem>, std::index_sequence<0, 1>, matrix_reader,
                   vector_reader>
      terms{{m}, {v}, {problem.ring, matrix_is_a}};
  enqueue_along_axes<fold_kernels{.columns = true}>(call, terms, 0, {dims, 1}, fold, store);
}

/// Element `i` of a column times a row.
template <class Problem>
struct outer_product_at {
  Problem problem;
  divider width;

  __device__ GPUKIT_INLINE typename Problem::c_type operator()(std::size_t i) const {
    const row_and_col at = width.split(i);
    const auto term = product_term<Problem>{problem.ring, true}.of(
        problem.a.data[at.row * problem.a.outer_stride],
        problem.b.data[at.col * problem.b.outer_stride]);
    return problem.out.finish(problem.ring(problem.ring.zero(), term),
                              problem.out.cell(at.row, at.col));
  }
};

template <class Problem>
bool is_vector_shaped(const Problem& problem) {
  return problem.k == 1 || (problem.k != 0 && (problem.a.outer == 1 || problem.b.outer == 1));
}

template <class Problem>
void enqueue_vector_shaped(operation& call, const Problem& problem) {
  using element = typename Problem::c_type;
  if (problem.k == 1) {
    const shape dims = matrix_shape(problem.a.outer, problem.b.outer);
    enqueue_assign<assign_tile_for<sizeof(element)>>(
        call, layout_of<2>(problem.out.c, dims, problem.out.row_stride, problem.out.col_stride),
        generated_reader<element, outer_product_at<Problem>>{{problem, divider::by(dims.cols())}},
        0, dims.size());
  } else if (problem.b.outer == 1) {
    enqueue_matrix_vector(call, problem, problem.a, problem.b, true);
  } else {
    enqueue_matrix_vector(call, problem, problem.b, problem.a, false);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
