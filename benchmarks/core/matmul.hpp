// Matrix products beside the course's tiled kernel and cuBLAS.
#pragma once

#include <cublas_v2.h>
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <memory>
#include <string>

#include "../support/device.hpp"
#include "../support/sampling.hpp"
#include "../support/tiled_matmul.hpp"

namespace bench {

inline constexpr unsigned matmul_side = 4096;
inline constexpr std::size_t matmul_size = std::size_t{matmul_side} * matmul_side;

template <class Exact, class T>
__global__ void naive_matmul(const T* a, const T* b, Exact* c) {
  const std::size_t row = gk::global_index() / matmul_side;
  const std::size_t col = gk::global_index() % matmul_side;
  Exact sum = 0;
  for (std::size_t k = 0; k < matmul_side; ++k) {
    sum +=
        static_cast<Exact>(a[row * matmul_side + k]) * static_cast<Exact>(b[k * matmul_side + col]);
  }
  c[gk::global_index()] = sum;
}

template <class Exact, class T>
struct is_product {
  const T* c;
  const Exact* exact;

  __device__ bool operator()(std::size_t i) const {
    // Entries are near 20, so TF32's error, about 1e-2, would fail.
    if constexpr (std::is_floating_point_v<T>) return fabs(c[i] - exact[i]) < 1e-3;
    return static_cast<Exact>(c[i]) == exact[i];
  }
};

// `peer(a, b, c)` takes device pointers.
template <class T, class Exact, class Peer>
times matmul_times(const std::string& work, Peer peer) {
  const auto a = random_vector<T>(matmul_size, 6);
  const auto b = random_vector<T>(matmul_size, 7);
  gk::device_vector<T> c(matmul_size, gk::no_init);
  gk::device_vector<Exact> exact(matmul_size, gk::no_init);
  naive_matmul<<<matmul_size / 256, 256>>>(a.data(), b.data(), exact.data());
  const auto sample = [&](auto call) {
    poison(c);
    const double seconds = device_seconds(call);
    require_each(matmul_size, is_product<Exact, T>{c.data(), exact.data()}, work);
    return seconds;
  };
  const auto square = [](auto& values) { return gk::as_matrix(values, matmul_side, matmul_side); };
  return in_turn(
      21, sample, [&] { peer(a.data(), b.data(), c.data()); },
      [&] { gk::matmul(square(a), square(b), square(c)); });
}

inline void matmul_rows(report& rows) {
  constexpr double tera_operations = 2e-12 * matmul_size * matmul_side;
  if (const char* work = "int matmul, 4096"; rows.wants(work)) {
    const auto peer = [](const int* a, const int* b, int* c) {
      tiled_matmul<<<dim3(matmul_side / 16, matmul_side / 16), dim3(16, 16)>>>(a, b, c,
                                                                               matmul_side);
    };
    rows.add(work, "16 x 16 tiled kernel", matmul_times<int, unsigned>(work, peer), {3.5},
             {tera_operations, "TOP/s"});
  }
  if (const char* work = "float matmul, 4096"; rows.wants(work)) {
    cublasHandle_t handle = nullptr;
    require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
    const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(handle, cublasDestroy);
    const auto peer = [handle](const float* a, const float* b, float* c) {
      constexpr int n = matmul_side;
      const float one = 1;
      const float zero = 0;
      // cuBLAS is column-major, so it is given the transposed product.
      require(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c,
                          n) == CUBLAS_STATUS_SUCCESS,
              "cublasSgemm");
    };
    rows.add(work, "cuBLAS", matmul_times<float, double>(work, peer), {0.80},
             {tera_operations, "TFLOP/s"});
  }
}

}  // namespace bench
