// Sparse products beside bare cuSPARSE, whose descriptors, workspace and preprocessing are made
// before the clock starts.
#pragma once

#include <gpukit/gpukit.hpp>
#include <gpukit/sparse.hpp>

#include <cusparse.h>

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "../support/device.hpp"
#include "../support/report.hpp"
#include "../support/sampling.hpp"

namespace bench {
namespace sparse {

// The matrix has five diagonals, as a stencil on a square grid gives, and is not symmetric.
inline constexpr long side = 2048;
inline constexpr long points = side * side;
inline constexpr int diagonals = 5;

GPUKIT_FN constexpr long offset_of(int diagonal) {
  if (diagonal == 0) return -side;
  return diagonal == diagonals - 1 ? side : diagonal - 2;
}

GPUKIT_FN constexpr float weight_of(int diagonal) {
  return 0.3f * static_cast<float>(diagonal) - 1;
}

template <class T>
gk::csr_matrix<T> stencil_matrix() {
  std::vector<int> offsets{0}, columns;
  std::vector<T> values;
  for (long row = 0; row < points; ++row) {
    for (int diagonal = 0; diagonal < diagonals; ++diagonal) {
      const long col = row + offset_of(diagonal);
      if (col < 0 || col >= points) continue;
      columns.push_back(static_cast<int>(col));
      values.push_back(weight_of(diagonal));
    }
    offsets.push_back(static_cast<int>(values.size()));
  }
  return {points, points, offsets, columns, values};
}

template <class T>
struct is_product {
  const T* b;
  const T* c;
  long width;
  bool transposed;

  __device__ bool operator()(std::size_t index) const {
    const auto i = static_cast<long>(index);
    T sum = 0;
    for (int diagonal = 0; diagonal < diagonals; ++diagonal) {
      const long from = i + (transposed ? -width : width) * offset_of(diagonal);
      if (from >= 0 && from < points * width) sum += weight_of(diagonal) * b[from];
    }
    return fabs(static_cast<double>(c[i] - sum)) < 1e-5;
  }
};

inline void succeed(cusparseStatus_t status) {
  require(status == CUSPARSE_STATUS_SUCCESS, cusparseGetErrorString(status));
}

// Calls SpMV if `width` is 1, and otherwise SpMM.
template <class T>
class bare_product {
 public:
  bare_product(const gk::csr_matrix<T>& a, bool transposed, const T* b, T* c, long width)
      : operation_(transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE) {
    succeed(cusparseCreate(&handle_));
    succeed(cusparseCreateConstCsr(&a_, points, points, static_cast<long>(a.nonzeros()),
                                   a.row_offsets().data(), a.col_indices().data(),
                                   a.values().data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_BASE_ZERO, type));
    std::size_t bytes = 0;
    if (width == 1) {
      succeed(cusparseCreateConstDnVec(&x_, points, b, type));
      succeed(cusparseCreateDnVec(&y_, points, c, type));
      by_vector(cusparseSpMV_bufferSize, &bytes);
      workspace_.resize(bytes + 1);
      by_vector(cusparseSpMV_preprocess, workspace_.data());
    } else {
      succeed(cusparseCreateConstDnMat(&b_, points, width, width, b, type, CUSPARSE_ORDER_ROW));
      succeed(cusparseCreateDnMat(&c_, points, width, width, c, type, CUSPARSE_ORDER_ROW));
      by_matrix(cusparseSpMM_bufferSize, &bytes);
      workspace_.resize(bytes + 1);
    }
  }
  bare_product(const bare_product&) = delete;
  bare_product& operator=(const bare_product&) = delete;

  ~bare_product() {
    if (x_ != nullptr) {
      cusparseDestroyDnVec(x_);
      cusparseDestroyDnVec(y_);
    } else {
      cusparseDestroyDnMat(b_);
      cusparseDestroyDnMat(c_);
    }
    cusparseDestroySpMat(a_);
    cusparseDestroy(handle_);
  }

  void run() {
    if (x_ != nullptr) {
      by_vector(cusparseSpMV, workspace_.data());
    } else {
      by_matrix(cusparseSpMM, workspace_.data());
    }
  }

 private:
  static constexpr cudaDataType type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

  template <class Function, class Last>
  void by_vector(Function function, Last* last) {
    succeed(function(handle_, operation_, &one_, a_, x_, &zero_, y_, type,
                     CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  template <class Function, class Last>
  void by_matrix(Function function, Last* last) {
    succeed(function(handle_, operation_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one_, a_, b_, &zero_,
                     c_, type, CUSPARSE_SPMM_CSR_ALG2, last));
  }

  cusparseOperation_t operation_;
  T one_ = 1;
  T zero_ = 0;
  cusparseHandle_t handle_ = nullptr;
  cusparseConstSpMatDescr_t a_ = nullptr;
  cusparseConstDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
  cusparseConstDnMatDescr_t b_ = nullptr;
  cusparseDnMatDescr_t c_ = nullptr;
  gk::device_vector<char> workspace_;
};

// `a` is built by the first row that is wanted.
template <class T>
void product_row(report& rows, const std::string& name, gk::csr_matrix<T>& a, bool transposed,
                 long width) {
  if (!rows.wants(name)) return;
  if (a.nonzeros() == 0) a = stencil_matrix<T>();
  const auto b = random_vector<T>(static_cast<std::size_t>(points * width), 1);
  gk::device_vector<T> c(b.size(), gk::no_init);
  bare_product<T> bare(a, transposed, b.data(), c.data(), width);

  const auto sample = [&](const auto& work) {
    poison(c);
    const double seconds = device_seconds(work);
    require_each(c.size(), is_product<T>{b.data(), c.data(), width, transposed}, name);
    return seconds;
  };
  const auto ours = [&] {
    if (transposed) {
      gk::matmul(gk::transpose(a), gk::as_matrix(b, points, width), c);
    } else {
      gk::matmul(a, gk::as_matrix(b, points, width), c);
    }
  };
  rows.add(name, width == 1 ? "cusparseSpMV" : "cusparseSpMM",
           in_turn(30, sample, [&] { bare.run(); }, ours), {0.95});
}

}  // namespace sparse

inline void sparse_rows(report& rows) {
  gk::csr_matrix<double> doubles;
  sparse::product_row(rows, "sparse x vector, 21M double", doubles, false, 1);
  sparse::product_row(rows, "sparse transposed x vector, 21M double", doubles, true, 1);
  gk::csr_matrix<float> floats;
  sparse::product_row(rows, "sparse x vector, 21M float", floats, false, 1);
  sparse::product_row(rows, "sparse x 32 columns, 21M float", floats, false, 32);
}

}  // namespace bench
