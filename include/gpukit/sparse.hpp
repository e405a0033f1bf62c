/// \file
/// Sparse matrices, and their products with dense arrays. On CUDA, link cuSPARSE.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/libraries/sparse/call.hpp>
#include <gpukit/libraries/sparse/csr_matrix.hpp>
#include <gpukit/libraries/sparse/transpose.hpp>
#include <gpukit/libraries/sparse/triplet.hpp>
#include <gpukit/memory/array.hpp>

namespace gpukit::inline GPUKIT_ABI {

/// Writes `activation(alpha * a * b + beta * c + bias)` to `c`, where `a` is a csr_matrix or its
/// transpose().
///
/// `b` is a vector or a matrix: a container, a view with any strides, an expression or a host
/// range. `c` may alias it. All three have one element type. The options' `precision` is ignored.
/// It waits only if the host can touch an operand. Throws argument_error if the shapes do not fit,
/// or if `a` is not on the current device.
/// ```cpp
/// gk::matmul(gk::transpose(a), y, x, {.alpha = 2, .beta = 1});  // x = 2 a'y + x
/// ```
template <detail::sparse::matrix A, detail::array B, detail::array C>
void matmul(const A& a, const B& b, C&& c, const matmul_options<typename A::value_type>& options,
            source_location caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  detail::sparse::write_product(a, b, c, options, caller);
}

/// Writes `a * b` to `c`, where `a` is a csr_matrix or its transpose().
template <detail::sparse::matrix A, detail::array B, detail::array C>
void matmul(const A& a, const B& b, C&& c,
            detail::caller_place caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  detail::sparse::write_product(a, b, c, {}, caller);
}

/// The product of the sparse `a` and the dense `b`, as a device_matrix, or as a device_vector if
/// `b` is a vector.
template <detail::sparse::matrix A, detail::array B>
[[nodiscard]] auto matmul(const A& a, const B& b,
                          detail::caller_place caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  return detail::sparse::returned_product(a, b, {}, caller);
}

/// The product of the sparse `a` and the dense `b`, with `options` applied, in a new container.
/// Throws argument_error if a beta other than 0 is given.
template <detail::sparse::matrix A, detail::array B>
[[nodiscard]] auto matmul(const A& a, const B& b,
                          const matmul_options<typename A::value_type>& options,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("matmul");
  detail::require_no_beta(options, caller);
  return detail::sparse::returned_product(a, b, options, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI

#include <gpukit/core/restore_macros.hpp>
