/// \file
/// Finds the first pivot that is zero to within rounding, and throws for a factorization's faults.
///
/// Rounding usually leaves a singular matrix a tiny pivot, which LAPACK's test for zero lets pass.
/// So a rule weighs each pivot against the terms that cancelled to make it, which does not depend
/// on the unknowns' units. A rule has `pivot(k)`, `terms(k)` and `relative_error(j, k, pivot)`. A
/// pivot counts as zero if its terms' relative errors add up to 1.
///
/// Errors in earlier steps can make a pivot that should be zero larger than that. So one that is
/// small beside its column, whose size is the largest `term_size(j, k)`, makes the matrix suspect,
/// and null_vector.hpp decides.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/libraries/linalg/layout.hpp>
#include <gpukit/libraries/linalg/null_vector.hpp>
#include <gpukit/libraries/linalg/problem.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::linalg {

/// u(k, k) is what is left after subtracting each l(k, j) u(j, k).
template <class T>
struct lu_rule {
  columns<T> lu;
  static constexpr bool pivots_are_roots = false;

  [[nodiscard]] __device__ double pivot(std::size_t k) const { return magnitude(lu(k, k)); }
  [[nodiscard]] __device__ static std::size_t terms(std::size_t k) { return k; }
  [[nodiscard]] __device__ double relative_error(std::size_t j, std::size_t k, double size) const {
    return magnitude(lu(k, j)) * magnitude(lu(j, k)) / size * epsilon<T>;
  }
  [[nodiscard]] __device__ double term_size(std::size_t j, std::size_t k) const {
    return magnitude(lu(j, k));
  }
};

/// The square of l(k, k) is what is left of a(k, k).
template <class T, class From>
struct cholesky_rule {
  columns<T> l;
  screening_reader<T, From> a;
  static constexpr bool pivots_are_roots = true;

  [[nodiscard]] __device__ double pivot(std::size_t k) const { return magnitude(l(k, k)); }
  [[nodiscard]] __device__ static std::size_t terms(std::size_t /*k*/) { return 1; }
  [[nodiscard]] __device__ double relative_error(std::size_t /*j*/, std::size_t k,
                                                 double size) const {
    return magnitude(a[k * l.cols + k]) / size / size * 4 * epsilon<T>;
  }
  [[nodiscard]] __device__ double term_size(std::size_t /*j*/, std::size_t k) const {
    return std::sqrt(magnitude(a[k * l.cols + k]));
  }
};

/// r(k, k) is what is left of the length of column k.
template <class T>
struct qr_rule {
  explicit qr_rule(columns<T> factors)
      : r(factors), tolerance((8 + std::sqrt(static_cast<double>(factors.rows))) * epsilon<T>) {}

  [[nodiscard]] __device__ double pivot(std::size_t k) const { return magnitude(r(k, k)); }
  [[nodiscard]] __device__ static std::size_t terms(std::size_t k) { return k; }
  [[nodiscard]] __device__ double relative_error(std::size_t j, std::size_t k, double size) const {
    const double ratio = magnitude(r(j, k)) / size * tolerance;
    return ratio * ratio;
  }
  [[nodiscard]] __device__ double term_size(std::size_t j, std::size_t k) const {
    return magnitude(r(j, k));
  }

  columns<T> r;
  double tolerance;
  static constexpr bool pivots_are_roots = false;
};

inline constexpr unsigned pivot_threads = 64;

/// One block judges each pivot. It is suspect if its size beside its column is below `least_ratio`.
template <class Rule>
__global__ void __launch_bounds__(pivot_threads)
    pivot_kernel(const Rule rule, double least_ratio, double* column_sizes, faults* found) {
  const std::size_t k = blockIdx.x;
  const double size = rule.pivot(k);
  double noise = 0;
  double column_size = size;
  for (std::size_t j = threadIdx.x; j < Rule::terms(k); j += pivot_threads) {
    noise += rule.relative_error(j, k, size);
    column_size = std::fmax(column_size, rule.term_size(j, k));
  }
  noise = gpukit::block_reduce(noise, std::plus<>{});
  column_size = gpukit::block_reduce(column_size, greater{});
  if (threadIdx.x != 0) return;
  column_sizes[k] = column_size;
  const double ratio = size / column_size * (Rule::pivots_are_roots ? size / column_size : 1);
  if (ratio < least_ratio) {
    const std::uint64_t order = same_bits<std::uint32_t>(static_cast<float>(ratio));
    gpukit::atomic_max(&found->suspect, ~(order << 32 | k));
  }
  const bool overflowed = !is_finite(size);
  const bool is_sound = !overflowed && size > 0 && noise < 1;
  if (!is_sound) gpukit::atomic_max(&found->pivot, ~std::uint64_t{2 * k + (overflowed ? 1 : 0)});
}

/// Throws for the first of `found`, which came from factoring a matrix of `dims`.
inline void require_no_faults(const faults& found, method how, const shape& dims,
                              source_location caller) {
  if (found.element != 0) {
    refuse<numerical_error>(
        caller, {"element (", ~found.element / dims.cols(), ", ", ~found.element % dims.cols(),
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
       dims.rows() < dims.cols()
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

  /// It waits.
  [[nodiscard]] faults read() const { return on_device_.get(0, call_.caller()); }

  /// Judges the pivots, waits, and throws if there is any fault. `a` read the matrix for its
  /// factorization, and `solve` is as for has_null_vector().
  template <class Rule, class T, class From, class Solve>
  void verify(method how, const Rule& rule, const screening_reader<T, From>& a,
              const Solve& solve) const {
    const shape tall =
        matrix_shape(larger(dims_.rows(), dims_.cols()), smaller(dims_.rows(), dims_.cols()));
    double* const column_sizes = scratch_span<double>(call_, tall.cols()).data();
    // Rounding would have to grow 40,000 times in float to pass this, and few sound pivots fail it.
    const double least_ratio = std::cbrt(epsilon<T>);
    enqueue(call_, pivot_kernel<Rule>, tall.cols(), pivot_threads, rule, least_ratio, column_sizes,
            data());
    faults found = read();
    require_no_faults(found, how, dims_, call_.caller());
    if (found.suspect != 0 &&
        has_null_vector(call_, factored_matrix<T, From>{a}, tall, column_sizes, solve)) {
      found.pivot = ~(2 * (~found.suspect & UINT32_MAX));
      require_no_faults(found, how, dims_, call_.caller());
    }
  }

 private:
  operation& call_;
  shape dims_;
  device_span<faults> on_device_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::linalg
