/// \file
/// The sparse product on cuSPARSE.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/libraries/lease.hpp>
#include <gpukit/libraries/sparse/cusparse.hpp>
#include <gpukit/libraries/sparse/product.hpp>
#include <gpukit/memory/allocation.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::sparse {

/// Never zero, so that the library gets no null pointer.
inline std::size_t workspace_bytes(std::size_t asked) { return larger(asked, std::size_t{16}); }

inline cusparseOperation_t operation_code(bool transposed) {
  return transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
}

/// How cuSPARSE shares a matrix's entries among blocks. Finding that takes a kernel, which only the
/// first product with a vector then needs.
struct vector_plan : immovable {
  template <class T>
  vector_plan(const csr_arrays<T>& a, source_location caller)
      : matrix(a, caller), finished(backend::create_event(event_use::ordering, caller)) {}
  ~vector_plan() { backend::destroy_event(finished); }

  csr_descriptor matrix;
  allocation workspace;
  backend::event_handle finished;  ///< A product may write to the workspace, so they take turns.
};

/// What a matrix keeps from one product to the next.
struct product_plans {
  mutex guard;
  std::unique_ptr<vector_plan> plain, transposed;

  void swap(product_plans& other) noexcept {
    plain.swap(other.plain);
    transposed.swap(other.transposed);
  }
};

template <class T>
void queue_vector_product(operation& call, cusparseHandle_t handle, const product<T>& p,
                          product_plans& plans) {
  const source_location caller = call.caller();
  const vector_descriptor x(p.b, data_type<T>(), caller);
  const vector_descriptor y(p.c, data_type<T>(), caller);
  // The three SpMV functions differ only in their last parameter.
  const auto run = [&](auto function, const csr_descriptor& a, auto* last) {
    check_status(function(handle, operation_code(p.transposed), &p.alpha, a.native, x.native,
                          &p.beta, y.native, data_type<T>(), CUSPARSE_SPMV_CSR_ALG1, last),
                 caller);
  };
  std::size_t bytes = 0;

  if (call.on().recorder != nullptr) {
    // A graph may run beside any other product, so it has a workspace of its own.
    const csr_descriptor a(p.a, caller);
    run(cusparseSpMV_bufferSize, a, &bytes);
    run(cusparseSpMV, a, call.scratch(workspace_bytes(bytes)).data());
    return;
  }

  const lock held(plans.guard);
  std::unique_ptr<vector_plan>& kept = p.transposed ? plans.transposed : plans.plain;
  // The plan goes back into `kept` only if nothing throws.
  std::unique_ptr<vector_plan> plan = std::move(kept);
  if (plan == nullptr) {
    plan = std::make_unique<vector_plan>(p.a, caller);
    run(cusparseSpMV_bufferSize, plan->matrix, &bytes);
    plan->workspace = allocation(workspace_bytes(bytes), memory_kind::device, caller);
    run(cusparseSpMV_preprocess, plan->matrix, plan->workspace.data());
  } else {
    backend::order_after(plan->finished, call.on().stream, caller);
  }
  run(cusparseSpMV, plan->matrix, plan->workspace.data());
  backend::record(plan->finished, call.on().stream, caller);
  kept = std::move(plan);
}

/// `count` columns of `r` from `first` on, or their transpose if `r` is not stored in `order`.
inline dense_layout panel_of(const region& r, std::size_t first, std::size_t count,
                             cusparseOrder_t order) {
  const std::size_t row_pitch = r.contiguous() ? r.dims.cols() : r.row_stride();
  dense_layout panel{r.data + first * r.col_stride() * r.element_bytes, r.dims.rows(), count,
                     r.column_major() ? r.col_stride() : row_pitch, order};
  if (r.column_major() != (order == CUSPARSE_ORDER_COL)) std::swap(panel.rows, panel.cols);
  return panel;
}

template <class T>
void queue_panel_product(operation& call, cusparseHandle_t handle, const product<T>& p,
                         std::size_t first, std::size_t count) {
  const source_location caller = call.caller();
  const bool by_columns = p.c.column_major();
  const cusparseOrder_t order = by_columns ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
  const csr_descriptor a(p.a, caller);
  const matrix_descriptor b(panel_of(p.b, first, count, order), data_type<T>(), caller);
  const matrix_descriptor c(panel_of(p.c, first, count, order), data_type<T>(), caller);
  // These are the algorithms that the manual recommends for each order.
  const auto run = [&](auto function, auto* last) {
    check_status(function(handle, operation_code(p.transposed),
                          operation_code(p.b.column_major() != by_columns), &p.alpha, a.native,
                          b.native, &p.beta, c.native, data_type<T>(),
                          by_columns ? CUSPARSE_SPMM_CSR_ALG1 : CUSPARSE_SPMM_CSR_ALG2, last),
                 caller);
  };
  std::size_t bytes = 0;
  run(cusparseSpMM_bufferSize, &bytes);
  run(cusparseSpMM, call.scratch(workspace_bytes(bytes)).data());
}

/// Some versions of SpMM overflow a grid's y at about a million columns, and report nothing.
inline constexpr std::size_t panel_columns = std::size_t{1} << 17;

template <class T>
void queue_product(operation& call, const product<T>& p, product_plans& plans) {
  const lease<library_handle> handle(call);
  const std::size_t cols = p.c.dims.cols();
  if (cols == 1) {
    queue_vector_product(call, handle->native, p, plans);
    return;
  }
  // The last panel takes the remainder, so that none is a single column.
  const std::size_t panels = larger(cols / panel_columns, std::size_t{1});
  for (std::size_t i = 0; i < panels; ++i) {
    const std::size_t first = i * panel_columns;
    queue_panel_product(call, handle->native, p, first,
                        i + 1 < panels ? panel_columns : cols - first);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sparse
#endif
