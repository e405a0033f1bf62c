// One product's operands, and the peers that compute it.
#pragma once

#include <cublas_v2.h>
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>

#include "../support/device.hpp"
#include "../support/tiled_matmul.hpp"

namespace bench {

struct product_shape {
  int m, n, k;
  bool a_transposed = false;
  bool b_transposed = false;
};

template <class T>
gk::device_matrix<T> random_matrix(int rows, int cols, std::uint64_t seed) {
  if constexpr (std::is_integral_v<T>) {
    return gk::random::integers<T>(rows, cols, seed);
  } else {
    return gk::cast<T>(2 * gk::random::uniform<double>(rows, cols, seed) - 1);
  }
}

// The course's tiled kernel, for any shape and strides.
template <class T>
__global__ void any_tiled_matmul(gk::matrix_view<const T> a, gk::matrix_view<const T> b, T* c) {
  __shared__ T a_tile[16][16];
  __shared__ T b_tile[16][16];
  const std::size_t across = (b.cols() + 15) / 16;
  const std::size_t row = blockIdx.x / across * 16 + threadIdx.y;
  const std::size_t col = blockIdx.x % across * 16 + threadIdx.x;
  T sum = 0;
  for (std::size_t k = 0; k < a.cols(); k += 16) {
    const bool in_a = row < a.rows() && k + threadIdx.x < a.cols();
    const bool in_b = col < b.cols() && k + threadIdx.y < a.cols();
    a_tile[threadIdx.y][threadIdx.x] = in_a ? a(row, k + threadIdx.x) : 0;
    b_tile[threadIdx.y][threadIdx.x] = in_b ? b(k + threadIdx.y, col) : 0;
    __syncthreads();
    for (int i = 0; i < 16; ++i) sum += a_tile[threadIdx.y][i] * b_tile[i][threadIdx.x];
    __syncthreads();
  }
  if (row < a.rows() && col < b.cols()) c[row * b.cols() + col] = sum;
}

template <class T>
inline constexpr cudaDataType cuda_type = sizeof(T) == 8 ? CUDA_R_64F : CUDA_R_32F;
template <>
inline constexpr cudaDataType cuda_type<gk::half> = CUDA_R_16F;
template <>
inline constexpr cudaDataType cuda_type<gk::bfloat16> = CUDA_R_16BF;

inline cublasHandle_t cublas() {
  static const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner = [] {
    cublasHandle_t handle = nullptr;
    require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
    return std::unique_ptr<cublasContext, decltype(&cublasDestroy)>(handle, cublasDestroy);
  }();
  return owner.get();
}

template <class T>
class product {
 public:
  explicit product(const product_shape& shape)
      : shape_(shape),
        a_(shape.a_transposed ? random_matrix<T>(shape.k, shape.m, 6)
                              : random_matrix<T>(shape.m, shape.k, 6)),
        b_(shape.b_transposed ? random_matrix<T>(shape.n, shape.k, 7)
                              : random_matrix<T>(shape.k, shape.n, 7)) {}

  [[nodiscard]] gk::matrix_view<const T> a() const {
    return shape_.a_transposed ? gk::transpose(a_) : a_.view();
  }
  [[nodiscard]] gk::matrix_view<const T> b() const {
    return shape_.b_transposed ? gk::transpose(b_) : b_.view();
  }

  void by_peer(T* c, gk::precision mode) const {
    if constexpr (std::is_integral_v<T>) {
      by_tiles(c);
    } else {
      by_cublas(c, mode);
    }
  }

 private:
  void by_tiles(T* c) const {
    const auto m = static_cast<unsigned>(shape_.m);
    const auto n = static_cast<unsigned>(shape_.n);
    if (m == n && shape_.m == shape_.k && !shape_.a_transposed && !shape_.b_transposed) {
      tiled_matmul<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(a_.data(), b_.data(), c,
                                                                         n);
    } else {
      any_tiled_matmul<T><<<(m + 15) / 16 * ((n + 15) / 16), dim3(16, 16)>>>(a(), b(), c);
    }
  }

  void by_cublas(T* c, gk::precision mode) const {
    constexpr bool doubles = std::is_same_v<T, double>;
    constexpr cudaDataType type = cuda_type<T>;
    const auto in_float =
        mode == gk::precision::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    const cublasComputeType_t sums = doubles ? CUBLAS_COMPUTE_64F : in_float;
    const std::conditional_t<doubles, double, float> one = 1, zero = 0;
    const auto op = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    // cuBLAS is column-major, so it is given the transposed product.
    require(cublasGemmEx(cublas(), op(shape_.b_transposed), op(shape_.a_transposed), shape_.n,
                         shape_.m, shape_.k, &one, b_.data(), type, static_cast<int>(b_.cols()),
                         a_.data(), type, static_cast<int>(a_.cols()), &zero, c, type, shape_.n,
                         sums, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS,
            "cublasGemmEx");
  }

  product_shape shape_;
  gk::device_matrix<T> a_, b_;
};

}  // namespace bench
