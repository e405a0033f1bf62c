/// \file
/// The sparse product on the CPU back end.
#pragma once

#include <gpukit/core/config.hpp>

#if !GPUKIT_CUDA
#include <gpukit/backend/backend.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/libraries/sparse/product.hpp>
#include <gpukit/libraries/sparse/steps.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail::sparse {

/// What a matrix keeps from one product to the next: here, nothing.
struct product_plans {
  void swap(product_plans& /*other*/) noexcept {}
};

template <class T>
void add_product(const product<T>& p) {
  const dense_elements<T> b(p.b);
  const dense_elements<T> c(p.c);
  for (std::size_t row = 0; row < p.a.rows; ++row) {
    for (stored_index k = p.a.row_offsets[row]; k < p.a.row_offsets[row + 1]; ++k) {
      const auto col = static_cast<std::size_t>(p.a.col_indices[k]);
      const std::size_t to = p.transposed ? col : row;
      const std::size_t from = p.transposed ? row : col;
      const T weight = p.alpha * p.a.values[k];
      for (std::size_t j = 0; j < p.c.dims.cols(); ++j) c(to, j) += weight * b(from, j);
    }
  }
}

template <class T>
void queue_product(operation& call, const product<T>& p, product_plans& /*plans*/) {
  queue_scaling(p.c, p.beta, call.caller());
  backend::submit(call.on().stream, call.caller(),
                  [p](source_location /*caller*/) { add_product(p); });
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sparse
#endif
