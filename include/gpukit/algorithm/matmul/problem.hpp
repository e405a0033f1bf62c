/// \file
/// A product with its types, as a kernel receives it.
#pragma once

#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/output.hpp>
#include <gpukit/algorithm/matmul/ring.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A as rows by k, or B as columns by k. Strides count elements.
template <class T>
struct matmul_operand {
  const T* data;
  std::size_t outer_stride, k_stride, matrix_stride;

  static matmul_operand of(const product_layout& product, matrix_role role) {
    const strided_matrices& from = product.of[role];
    return {static_cast<const T*>(static_cast<const void*>(from.data)), from.outer_stride,
            from.inner_stride, from.matrix_stride};
  }
};

/// The part of a call that has types. With a product_layout, it makes a matmul_problem.
template <class A, class B, class Ring, class Epilogue>
struct product_rules {
  using a_type = A;
  using b_type = B;
  using c_type = typename Epilogue::element;
  using ring_type = Ring;
  using sum = typename Ring::sum;
  using a_value = typename Ring::a_value;
  using b_value = typename Ring::b_value;
  using output = matmul_output<sum, Epilogue>;
  /// Only a call with options can name a precision, so no other compiles those kernels.
  static constexpr bool has_options = Epilogue::has_options;

  Ring ring{};
  Epilogue finish{};
  precision mode = precision::ieee;
  bool runs_user_code = false;

  [[nodiscard, gnu::noinline]] output output_for(const product_layout& product,
                                                 const tile_extents& tile = {},
                                                 void* partials = nullptr,
                                                 const kernel_gate& gate = {}) const {
    const strided_matrices& c = product.of[role_c];
    return {finish,
            static_cast<c_type*>(static_cast<void*>(c.data)),
            c.outer_stride,
            c.inner_stride,
            c.matrix_stride,
            c.matrix_stride * product.batches.axes[0].steps[role_c],
            product.bias,
            product.has_column_major_output(),
            tile.within(product),
            static_cast<sum*>(partials),
            gate};
  }

  /// The rules that `job` was made with.
  static const product_rules& of(const kernel_job& job) {
    return *static_cast<const product_rules*>(job.rules);
  }
  static output output_of(const kernel_job& job) {
    return of(job).output_for(job.product, job.tile, job.partials, job.gate);
  }
};

template <class Rules>
struct matmul_problem {
  matmul_operand<typename Rules::a_type> a;
  matmul_operand<typename Rules::b_type> b;
  typename Rules::output out;
  typename Rules::ring_type ring;

  static matmul_problem of(const Rules& rules, const product_layout& product,
                           const typename Rules::output& out) {
    return {decltype(a)::of(product, role_a), decltype(b)::of(product, role_b), out, rules.ring};
  }
  static matmul_problem of(const kernel_job& job) {
    return of(Rules::of(job), job.product, Rules::output_of(job));
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
