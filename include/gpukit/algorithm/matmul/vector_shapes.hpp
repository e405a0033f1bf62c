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
template <class Rules>
struct product_term {
  typename Rules::ring_type ring;
  bool matrix_is_a;

  [[nodiscard]] __device__ GPUKIT_INLINE typename Rules::sum of(
      const typename Rules::a_type& a, const typename Rules::b_type& b) const {
    return ring.multiply(convert<typename Rules::a_value>(a), convert<typename Rules::b_value>(b));
  }

  template <class M, class V>
  __device__ GPUKIT_INLINE typename Rules::sum operator()(const M& m, const V& v) const {
    if constexpr (std::is_same_v<M, V>) {
      return Rules::ring_type::plain_numbers || matrix_is_a ? of(m, v) : of(v, m);
    } else if constexpr (std::is_same_v<M, typename Rules::a_type>) {
      return of(m, v);
    } else {
      return of(v, m);
    }
  }
};

template <class Rules>
struct store_in_c {
  typename Rules::c_type* c;
  std::size_t stride;
  const char* bias;
  std::ptrdiff_t bias_stride;
  decltype(Rules::finish) finish;
  typename Rules::ring_type ring;

  __device__ void operator()(std::size_t i, const typename Rules::sum& sum) const {
    c[i * stride] = finish_one<false>(finish, ring(ring.zero(), sum), c + i * stride,
                                      bias + static_cast<std::ptrdiff_t>(i) * bias_stride);
  }
};

/// The products of a matrix's rows with a vector.
template <class Rules, class M, class V>
struct row_products {
  using value_type = typename Rules::sum;
  using row_reader = row_products;
  static constexpr std::size_t widest = larger(sizeof(M), sizeof(V));
  matmul_operand<M> matrix;
  matmul_operand<V> vector;
  product_term<Rules> term;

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

/// Makes `count` sums. It folds along k in whichever direction the matrix lies in memory.
template <class Rules, class M, class V>
void enqueue_matrix_vector(operation& call, const matmul_problem<Rules>& problem, std::size_t count,
                           std::size_t k, const matmul_operand<M>& matrix,
                           const matmul_operand<V>& vector, bool matrix_is_a) {
  using sum = typename Rules::sum;
  const operator_fold<sum, typename Rules::ring_type, no_initial_value> fold{problem.ring, {}};
  const typename Rules::output& out = problem.out;
  const store_in_c<Rules> store{
      out.c,         matrix_is_a ? out.row_stride : out.col_stride,
      out.bias.data, matrix_is_a ? out.bias.row_stride : out.bias.col_stride,
      out.finish,    problem.ring};
  if (matrix.k_stride == 1 || count == 1) {
    enqueue_along_axes<fold_kernels{.rows = true}>(
        call, row_products<Rules, M, V>{matrix, vector, {problem.ring, matrix_is_a}}, 0,
        {matrix_shape(count, k), 2}, fold, store);
    return;
  }
  using matrix_reader = memory_reader<M, 2>;
  using vector_reader = remap_reader<as_each_column, memory_reader<V, 1>>;
  const shape dims = matrix_shape(k, count);
  const matrix_reader m{layout_of<2>(matrix.data, dims, matrix.k_stride, matrix.outer_stride)};
  const vector_reader v{{layout_of<1>(vector.data, vector_shape(k), vector.k_stride, 1)},
                        {divider::by(dims.cols())}};
  const map_reader<sum, product_term<Rules>, std::index_sequence<0, 1>, matrix_reader,
                   vector_reader>
      terms{{m}, {v}, {problem.ring, matrix_is_a}};
  enqueue_along_axes<fold_kernels{.columns = true}>(call, terms, 0, {dims, 1}, fold, store);
}

/// Element `i` of a column times a row.
template <class Rules>
struct outer_product_at {
  matmul_problem<Rules> problem;
  divider width;

  __device__ GPUKIT_INLINE typename Rules::c_type operator()(std::size_t i) const {
    const row_and_col at = width.split(i);
    const auto term =
        product_term<Rules>{problem.ring, true}.of(problem.a.data[at.row * problem.a.outer_stride],
                                                   problem.b.data[at.col * problem.b.outer_stride]);
    return finish_one<false>(problem.out.finish, problem.ring(problem.ring.zero(), term),
                             problem.out.cell(at.row, at.col), problem.out.bias.at(at.row, at.col));
  }
};

/// Whether the kernels of this file can take `product`. Batches, gelu, tanh and sigmoid are left to
/// the fitted kernel.
inline bool is_vector_shaped(const product_layout& product) {
  return product.batches.rank == 0 && !product.has_transcendental &&
         (product.k == 1 || (product.k != 0 && (product.rows == 1 || product.cols == 1)));
}

template <class Rules>
void enqueue_vector_shaped(operation& call, const Rules& rules, const product_layout& product) {
  using element = typename Rules::c_type;
  const auto problem = matmul_problem<Rules>::of(rules, product, rules.output_for(product));
  if (product.k == 1) {
    const shape dims = matrix_shape(product.rows, product.cols);
    enqueue_assign<assign_tile_for<sizeof(element)>>(
        call, layout_of<2>(problem.out.c, dims, problem.out.row_stride, problem.out.col_stride),
        generated_reader<element, outer_product_at<Rules>>{{problem, divider::by(dims.cols())}}, 0,
        dims.size());
  } else if (product.cols == 1) {
    enqueue_matrix_vector(call, problem, product.rows, product.k, problem.a, problem.b, true);
  } else {
    enqueue_matrix_vector(call, problem, product.cols, product.k, problem.b, problem.a, false);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
