/// \file
/// Finds the matmul kernels and tiles that this build should have, and forces one of them.
#pragma once

#include "support/checks.hpp"

#include <cstddef>
#include <type_traits>
#include <vector>

namespace test {

inline constexpr bool on_gpu = GPUKIT_CUDA != 0;

class forced_matmul : gk::detail::immovable {
 public:
  explicit forced_matmul(const gk::detail::matmul_limits& limits)
      : previous_(gk::detail::limits_of_matmul) {
    gk::detail::limits_of_matmul = limits;
  }
  ~forced_matmul() { gk::detail::limits_of_matmul = previous_; }

 private:
  gk::detail::matmul_limits previous_;
};

template <class Kernel>
__global__ void report_tensor_kernel(Kernel* kernel) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  *kernel = Kernel::wgmma;
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  *kernel = Kernel::mma;
#else
  *kernel = Kernel::generic;
#endif
}

/// The best kernel for `T`, by the architecture that the running code was compiled for.
template <class T>
gk::matmul_kernel best_kernel(gk::precision mode = gk::precision::ieee) {
  using enum gk::matmul_kernel;
  gk::matmul_kernel tensor = none;
  gk::launch(report_tensor_kernel<gk::matmul_kernel>, gk::launch_config{}, gk::out(tensor));
  if (tensor == generic) return generic;
  if (std::is_same_v<T, float> && mode == gk::precision::ieee) return gk::matmul_kernel::fma;
  return std::is_same_v<T, double> ? mma : tensor;
}

/// The limits that make a call use the kernel and tile of `variant`. With 0 parts, it chooses.
inline gk::detail::matmul_limits limits_for(const gk::matmul_plan& variant, unsigned parts = 0) {
  return {.kernel = variant.kernel, .tile_cols = variant.tile_cols, .k_parts = parts};
}

inline bool same_variant(const gk::matmul_plan& x, const gk::matmul_plan& y) {
  return x.kernel == y.kernel && x.precision == y.precision && x.tile_rows == y.tile_rows &&
         x.tile_cols == y.tile_cols;
}

/// A plan for each tile of each kernel that multiplies in `mode`, with the best kernel last. It is
/// empty if the build has no hardware for a mode other than `ieee`.
template <class A, class B, class C>
std::vector<gk::matmul_plan> matmul_variants(gk::precision mode = gk::precision::ieee) {
  std::vector<gk::matmul_kernel> kernels;
  if (mode == gk::precision::ieee) kernels.push_back(gk::matmul_kernel::generic);
  if (const auto best = best_kernel<A>(mode); best != gk::matmul_kernel::generic) {
    kernels.push_back(best);
  }

  gk::device_matrix<A> a(256, 256, gk::no_init);
  gk::device_matrix<B> b(256, 256, gk::no_init);
  gk::device_matrix<C> c(256, 256, gk::no_init);
  std::vector<gk::matmul_plan> variants;
  for (const gk::matmul_kernel kernel : kernels) {
    const std::size_t before = variants.size();
    for (unsigned cols = 8; cols <= 512; cols += 8) {
      const forced_matmul forced({.kernel = kernel, .tile_cols = cols, .k_parts = 1});
      const auto plan = gk::plan_matmul(a.view(), b.view(), c.view(), {.precision = mode});
      CAPTURE(plan, kernel);
      REQUIRE((plan.kernel == kernel && plan.precision == mode));
      if (plan.tile_cols == cols) variants.push_back({kernel, mode, plan.tile_rows, cols});
    }
    REQUIRE(variants.size() > before);
  }
  return variants;
}

}  // namespace test
