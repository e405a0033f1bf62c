/// \file
/// Finds the first pivot that is zero to within rounding, and throws for a factorization's faults.
///
/// Rounding usually leaves a singular matrix a tiny pivot, which LAPACK's test for zero lets pass.
/// So a rule weighs each pivot against the terms that cancelled to make it, which does not depend
/// on the unknowns' units. It has `pivot(k)`, `terms(k)` and `share(j, k, pivot)`; a pivot is lost
/// if its shares add up to 1.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/libraries/linalg/layout.hpp>
#include <gpukit/libraries/linalg/problem.hpp>
#include <gpukit/libraries/staged.hpp>

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::linalg {

template <class T>
inline constexpr double epsilon = std::is_same_v<real_part<T>, float> ? FLT_EPSILON : DBL_EPSILON;

template <class T>
__device__ double magnitude(T x) {
  if constexpr (complex_number<T>) {
    return gpukit::abs(complex<double>(x));
  } else {
    return std::fabs(static_cast<double>(x));
  }
}

/// u(k, k) is what is left after subtracting each l(k, j) u(j, k).
template <class T>
struct lu_rule {
  columns<T> lu;

  [[nodiscard]] __device__ double pivot(std::size_t k) const { return magnitude(lu(k, k)); }
  [[nodiscard]] __device__ static std::size_t terms(std::size_t k) { return k; }
  [[nodiscard]] __device__ double share(std::size_t j, std::size_t k, double size) const {
    return magnitude(lu(k, j)) * magnitude(lu(j, k)) / size * epsilon<T>;
  }
};

/// The square of l(k, k) is what is left of a(k, k).
template <class T, class From>
struct cholesky_rule {
  columns<T> l;
  screening_reader<T, From> a;

  [[nodiscard]] __device__ double pivot(std::size_t k) const { return magnitude(l(k, k)); }
  [[nodiscard]] __device__ static std::size_t terms(std::size_t /*k*/) { return 1; }
  [[nodiscard]] __device__ double share(std::size_t /*j*/, std::size_t k, double size) const {
    return magnitude(a[k * l.cols + k]) / size / size * 4 * epsilon<T>;
  }
};

/// r(k, k) is what is left of the length of column k.
template <class T>
struct qr_rule {
  explicit qr_rule(columns<T> factors)
      : r(factors), tolerance((8 + std::sqrt(static_cast<double>(factors.rows))) * epsilon<T>) {}

  [[nodiscard]] __device__ double pivot(std::size_t k) const { return magnitude(r(k, k)); }
  [[nodiscard]] __device__ static std::size_t terms(std::size_t k) { return k; }
  [[nodiscard]] __device__ double share(std::size_t j, std::size_t k, double size) const {
    const double ratio = magnitude(r(j, k)) / size * tolerance;
    return ratio * ratio;
  }

  columns<T> r;
  double tolerance;
};

inline constexpr unsigned pivot_threads = 64;

/// One block judges each pivot.
template <class Rule>
__global__ void __launch_bounds__(pivot_threads) pivot_kernel(const Rule rule, faults* found) {
  const std::size_t k = blockIdx.x;
  const double size = rule.pivot(k);
  double noise = 0;
  for (std::size_t j = threadIdx.x; j < Rule::terms(k); j += pivot_threads)
    noise += rule.share(j, k, size);
  noise = gpukit::block_reduce(noise, std::plus<>{});
  const bool overflowed = !is_finite(size);
  const bool is_sound = !overflowed && size > 0 && noise < 1;
  if (threadIdx.x == 0 && !is_sound)
    gpukit::atomic_max(&found->pivot, ~std::uint64_t{2 * k + (overflowed ? 1 : 0)});
}

/// Throws for the first of `found`, which came from factoring a matrix of `dims`.
inline void require_no_faults(const faults& found, method how, const shape& dims,
                              source_location caller) {
  if (found.element != 0) {
    refuse<numerical_error>(
        caller, {"element (", ~found.element / dims.cols, ", ", ~found.element % dims.cols,
                 ") of the ", shape_text(dims), " matrix is NaN or infinite"});
  }
  if (found.info < 0) refuse<error>(caller, {"the solver refused its parameter ", -found.info});
  if (found.info == 0 && found.pivot == 0) return;

  // After a failure that the library reports, the factors are unfinished.
  const bool reported = found.info > 0;
  const std::uint64_t k = reported ? static_cast<std::uint64_t>(found.info - 1) : ~found.pivot / 2;
  const auto fail = [&](const char* problem, const char* state) {
    refuse<numerical_error>(caller, {"the ", shape_text(dims), " matrix ", problem, ": pivot ", k,
                                     " (counting from 0) ", state});
  };
  if (how == method::cholesky) {
    fail("is not positive definite",
         "is negative, or zero to within rounding; lu() takes an indefinite matrix");
  }
  if (!reported && ~found.pivot % 2 == 1) fail("is too large in scale", "overflowed");
  if (how == method::lu) fail("is singular", "is zero to within rounding");
  fail("is rank-deficient",
       dims.rows < dims.cols
           ? "is zero to within rounding, so that row depends on those before it"
           : "is zero to within rounding, so that column depends on those before it");
}

/// Collects the faults of one factorization of a matrix of `dims`.
class fault_log {
 public:
  fault_log(operation& call, const shape& dims)
      : call_(call), dims_(dims), on_device_(scratch_span<faults>(call, 1)) {
    backend::set_bytes(data(), 0, sizeof(faults), call.on().stream, call.caller());
  }

  [[nodiscard]] faults* data() const { return on_device_.data(); }
  [[nodiscard]] int* info() const { return &data()->info; }

  /// Judges the pivots, waits, and throws if there is any fault.
  template <class Rule>
  void verify(method how, const Rule& rule) const {
    enqueue(call_, pivot_kernel<Rule>, smaller(dims_.rows, dims_.cols), pivot_threads, rule,
            data());
    require_no_faults(on_device_.get(0, call_.caller()), how, dims_, call_.caller());
  }

 private:
  operation& call_;
  shape dims_;
  device_span<faults> on_device_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::linalg
