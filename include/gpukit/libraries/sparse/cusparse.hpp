/// \file
/// cuSPARSE's statuses, handle and descriptors, as exceptions and owners.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA
#if !__has_include(<cusparse.h>)
#error "gpukit/sparse.hpp needs cuSPARSE: install the CUDA toolkit's libcusparse-dev package"
#endif

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/libraries/sparse/product.hpp>
#include <gpukit/memory/region.hpp>

#include <cusparse.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::sparse {

inline void check_status(cusparseStatus_t status, source_location caller) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  // If the runtime failed under the library, that says more.
  gpukit::check(cudaGetLastError(), caller);
  const std::string message = text({"cuSPARSE failed: ", cusparseGetErrorString(status), " (",
                                    cusparseGetErrorName(status), ")"});
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) throw out_of_memory(message, caller);
  if (status == CUSPARSE_STATUS_INVALID_VALUE || status == CUSPARSE_STATUS_NOT_SUPPORTED ||
      status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) {
    throw argument_error(message, caller);
  }
  throw cuda_error(message, cudaErrorUnknown, caller);
}

/// For lease, which keeps it as long as the process.
struct library_handle : immovable {
  explicit library_handle(source_location caller) { check_status(cusparseCreate(&native), caller); }
  ~library_handle() { cusparseDestroy(native); }

  void use_on(backend::stream_handle stream, source_location caller) const {
    check_status(cusparseSetStream(native, stream), caller);
  }

  cusparseHandle_t native = nullptr;
};

template <element T>
constexpr cudaDataType data_type() {
  if (std::is_floating_point_v<T>) return std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;
  return std::is_same_v<T, complex<float>> ? CUDA_C_32F : CUDA_C_64F;
}

inline std::int64_t as_count(std::size_t size) { return static_cast<std::int64_t>(size); }

struct csr_descriptor : immovable {
  template <class T>
  csr_descriptor(const csr_arrays<T>& a, source_location caller) {
    check_status(
        cusparseCreateConstCsr(&native, as_count(a.rows), as_count(a.cols), as_count(a.nonzeros),
                               a.row_offsets, a.col_indices, a.values, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, data_type<T>()),
        caller);
  }
  ~csr_descriptor() { cusparseDestroySpMat(native); }

  cusparseConstSpMatDescr_t native = nullptr;
};

struct vector_descriptor : immovable {
  vector_descriptor(const region& r, cudaDataType type, source_location caller) {
    check_status(cusparseCreateDnVec(&native, as_count(r.size()), r.data, type), caller);
  }
  ~vector_descriptor() { cusparseDestroyDnVec(native); }

  cusparseDnVecDescr_t native = nullptr;
};

/// A matrix whose rows, or columns, start `pitch` elements apart.
struct dense_layout {
  char* data;
  std::size_t rows, cols, pitch;
  cusparseOrder_t order;
};

struct matrix_descriptor : immovable {
  matrix_descriptor(const dense_layout& m, cudaDataType type, source_location caller) {
    check_status(cusparseCreateDnMat(&native, as_count(m.rows), as_count(m.cols), as_count(m.pitch),
                                     m.data, type, m.order),
                 caller);
  }
  ~matrix_descriptor() { cusparseDestroyDnMat(native); }

  cusparseDnMatDescr_t native = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::sparse
#endif
