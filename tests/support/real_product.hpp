/// \file
/// Measures the error of a product of random real numbers, for matmul and for cuBLAS.
#pragma once

#include "support/data.hpp"
#include "support/matmul_variants.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <numbers>
#include <optional>
#include <ostream>
#include <type_traits>
#include <vector>

#if GPUKIT_CUDA
#include <cublas_v2.h>
#endif

namespace test {

enum class reals : std::uint8_t { normal, wide_ranging, positive };

template <class T>
__global__ void fill_reals_kernel(T* values, std::size_t count, reals kind, std::uint64_t seed) {
  constexpr int reach = std::is_same_v<T, gk::half> ? 4 : 20;  // in powers of two
  for (const std::size_t i : gk::grid_stride(count)) {
    const std::uint64_t bits = random_bits(seed, 2 * i);
    const double unit = static_cast<double>((random_bits(seed, 2 * i + 1) >> 11) + 1) * 0x1p-53;
    double value = unit;
    if (kind == reals::normal) {
      const double turn = static_cast<double>(bits) * 0x1p-64;
      value = std::sqrt(-2 * std::log(unit)) * std::cos(2 * std::numbers::pi * turn);
    } else if (kind == reals::wide_ranging) {
      value = std::ldexp(bits >> 63 == 0 ? 1 + unit : -1 - unit,
                         static_cast<int>(bits % (2 * reach)) - reach);
    }
    values[i] = static_cast<T>(value);
  }
}

/// The sum of products is `high + low`, and that of their magnitudes is `scale`.
struct precise_dot {
  double high = 0, low = 0, scale = 0;

  /// Keeps the rounding errors of both the product and the addition.
  __device__ void add(double x, double y) {
#ifdef __CUDA_ARCH__
    const double term = __dmul_rn(x, y);  // It must not be fused with the addition.
#else
    const double term = std::fma(x, y, 0.0);
#endif
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken) + std::fma(x, y, -term);
    high = sum;
    scale += std::abs(term);
  }
};

template <class T>
__global__ void precise_product_kernel(gk::matrix_view<const T> a, gk::matrix_view<const T> b,
                                       precise_dot* dots) {
  for (const std::size_t i : gk::grid_stride(a.rows() * b.cols())) {
    const std::size_t row = i / b.cols(), col = i % b.cols();
    precise_dot dot;
    for (std::size_t p = 0; p < a.cols(); ++p) {
      dot.add(static_cast<double>(a(row, p)), static_cast<double>(b(p, col)));
    }
    dots[i] = dot;
  }
}

/// Over the elements of a result, each relative to the sum of its products' magnitudes.
struct product_error {
  double mean = 0, rms = 0, worst = 0;

  friend std::ostream& operator<<(std::ostream& stream, const product_error& error) {
    return stream << "mean " << error.mean << ", rms " << error.rms << ", worst " << error.worst;
  }
};

template <class T>
class real_product {
 public:
  real_product(std::size_t m, std::size_t n, std::size_t k, reals kind)
      : a_(m, k, gk::no_init), b_(k, n, gk::no_init) {
    const gk::launch_config grid{on_gpu ? 4096 : 2, 128};
    gk::launch(fill_reals_kernel<T>, grid, a_.data(), a_.size(), kind, std::uint64_t{61});
    gk::launch(fill_reals_kernel<T>, grid, b_.data(), b_.size(), kind, std::uint64_t{62});
    dots_.resize(m * n);
    gk::launch(precise_product_kernel<T>, grid, a_, b_, gk::out(dots_));
  }

  template <class C>
  gk::device_matrix<C> by_matmul(const gk::matmul_plan& variant, unsigned parts = 0) {
    gk::device_matrix<C> c(a_.rows(), b_.cols(), gk::no_init);
    const forced_matmul forced(limits_for(variant, parts));
    const auto plan =
        gk::plan_matmul(a_.view(), b_.view(), c.view(), {.precision = variant.precision});
    REQUIRE(same_variant(plan, variant));
    if (parts > 1) REQUIRE(plan.k_parts > 1);
    gk::matmul(a_.view(), b_.view(), c.view(), {.precision = variant.precision});
    return c;
  }

  /// A NaN in `c` makes `mean` and `rms` NaN.
  template <class C>
  [[nodiscard]] product_error error_of(const gk::device_matrix<C>& c) const {
    const std::vector<C> found = c.to_host();
    product_error all;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const precise_dot& dot = dots_[i];
      const double error = (static_cast<double>(found[i]) - dot.high - dot.low) / dot.scale;
      all.mean += error;
      all.rms += error * error;
      all.worst = std::max(all.worst, std::abs(error));
    }
    const auto count = static_cast<double>(found.size());
    return {all.mean / count, std::sqrt(all.rms / count), all.worst};
  }

  /// In IEEE arithmetic unless `mode` is `tf32`. It is nothing where cuBLAS cannot run.
  template <class C>
  [[nodiscard]] std::optional<product_error> cublas_error([[maybe_unused]] gk::precision mode) {
#if GPUKIT_CUDA
    if (std::is_same_v<T, gk::bfloat16> && gk::current_device().compute_major < 8) return {};
    cublasHandle_t handle = nullptr;
    REQUIRE(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
    const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(handle, cublasDestroy);
    constexpr bool doubles = std::is_same_v<T, double>;
    const gk::detail::widened<T> one = 1, zero = 0;
    const cublasComputeType_t arithmetic = doubles ? CUBLAS_COMPUTE_64F
                                           : mode == gk::precision::tf32
                                               ? CUBLAS_COMPUTE_32F_FAST_TF32
                                               : CUBLAS_COMPUTE_32F;
    gk::device_matrix<C> c(a_.rows(), b_.cols(), gk::no_init);
    const auto m = static_cast<int>(c.rows()), n = static_cast<int>(c.cols());
    const auto k = static_cast<int>(a_.cols());
    gk::synchronize();
    // cuBLAS is column-major, so it makes the transpose, B'A'.
    REQUIRE(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b_.data(), cuda_type<T>(),
                         n, a_.data(), cuda_type<T>(), k, &zero, c.data(), cuda_type<C>(), n,
                         arithmetic, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS);
    gk::synchronize();
    return error_of(c);
#else
    return {};
#endif
  }

  /// What no order of additions can exceed, even if each truncates.
  template <class C>
  [[nodiscard]] double bound(gk::precision mode) const {
    const double addition = std::numeric_limits<gk::detail::widened<T>>::epsilon();
    const double output = static_cast<double>(std::numeric_limits<C>::epsilon()) / 2;
    const double inputs = mode == gk::precision::tf32 ? 0x1p-10 : 0;
    return static_cast<double>(a_.cols() + 4) * addition + output + inputs;
  }

 private:
#if GPUKIT_CUDA
  template <class U>
  static cudaDataType cuda_type() {
    if (sizeof(U) == 2) return std::is_same_v<U, gk::half> ? CUDA_R_16F : CUDA_R_16BF;
    return sizeof(U) == 4 ? CUDA_R_32F : CUDA_R_64F;
  }
#endif

  gk::device_matrix<T> a_, b_;
  std::vector<precise_dot> dots_;
};

/// Holds each kernel and tile of `mode` to the bound, and to `factor` times cuBLAS's error.
template <class T, class C>
void check_accuracy(gk::precision mode, std::size_t side, std::size_t k, double factor) {
  const std::vector<gk::matmul_plan> variants = matmul_variants<T, T, C>(mode);
  if (variants.empty()) return;
  for (const reals kind : {reals::normal, reals::wide_ranging, reals::positive}) {
    real_product<T> product(side, side, k, kind);
    const std::optional<product_error> peer = product.template cublas_error<C>(mode);
    for (const gk::matmul_plan& variant : variants) {
      const product_error ours = product.error_of(product.template by_matmul<C>(variant));
      CAPTURE(variant, side, k, kind, ours);
      CHECK((std::isfinite(ours.rms) && ours.worst <= product.template bound<C>(mode)));
      if (!peer) continue;
      const product_error cublas = *peer;
      CAPTURE(cublas);
      // A wrong call of cuBLAS would let any error pass.
      CHECK(cublas.worst <= 2 * product.template bound<C>(mode));
      CHECK(ours.rms <= factor * cublas.rms);
      CHECK(ours.worst <= factor * cublas.worst);
    }
  }
}

/// The result is large, so that cuBLAS gains little accuracy by cutting k into parts.
template <class T, class C>
void check_accuracy(gk::precision mode = gk::precision::ieee) {
  check_accuracy<T, C>(mode, on_gpu ? 1536 : 24, on_gpu ? 1000 : 100, 3);
}

template <class T, class C>
void check_repeatable(gk::precision mode = gk::precision::ieee) {
  real_product<T> product(on_gpu ? 300 : 20, on_gpu ? 500 : 30, on_gpu ? 5000 : 500, reals::normal);
  for (const gk::matmul_plan& variant : matmul_variants<T, T, C>(mode)) {
    CAPTURE(variant);
    const std::vector<C> first = product.template by_matmul<C>(variant, 9).to_host();
    for (int run = 0; run < (on_gpu ? 10 : 1); ++run) {
      CHECK_ELEMENTS(product.template by_matmul<C>(variant, 9), first);
    }
  }
}

}  // namespace test
