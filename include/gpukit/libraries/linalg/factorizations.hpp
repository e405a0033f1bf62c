/// \file
/// Factors that are kept, to solve with one matrix many times.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/libraries/linalg/call.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI {

/// The LU factors of a square matrix, from lu().
///
/// It owns device memory, and is copied and moved like a container. Several threads may solve with
/// one at the same time.
template <class T>
class lu_factorization {
 public:
  using value_type = T;  ///< `float`, `double`, or a complex of either.

  /// The factorization of a 0 x 0 matrix. It needs no device.
  lu_factorization() = default;

  /// As lu(), but in `T`, which may be wider than `a`'s elements.
  template <detail::array A>
  explicit lu_factorization(const A& a, source_location caller = source_location::current()) {
    GPUKIT_TRACE("lu");
    factors_ = {a, caller};
  }

  /// The number of rows, and of columns.
  [[nodiscard]] std::size_t size() const noexcept { return factors_.size(); }

  /// The x in `a x = b`: a device_vector, or a device_matrix if `b` is a matrix. It waits only if
  /// the host can touch `b`. Throws argument_error unless `b` has size() rows and the factors'
  /// device is current, and inside graph::record.
  template <detail::array B>
  [[nodiscard]] auto solve(const B& b, source_location caller = source_location::current()) const {
    GPUKIT_TRACE("lu solve");
    return factors_.solve(b, caller);
  }

  /// Solves `a x = b` into `x`, which has `b`'s size and may overlap it. It waits only if the host
  /// can touch `b` or `x`.
  template <detail::array B, detail::array X>
  void solve(const B& b, X&& x, source_location caller = source_location::current()) const {
    GPUKIT_TRACE("lu solve");
    factors_.solve_into(b, x, caller);
  }

 private:
  detail::linalg::square_factors<T, detail::linalg::method::lu> factors_;
};

/// The Cholesky factor of a positive definite matrix, from cholesky().
///
/// It owns device memory, and is copied and moved like a container. Several threads may solve with
/// one at the same time.
template <class T>
class cholesky_factorization {
 public:
  using value_type = T;  ///< `float`, `double`, or a complex of either.

  /// The factorization of a 0 x 0 matrix. It needs no device.
  cholesky_factorization() = default;

  /// As cholesky(), but in `T`, which may be wider than `a`'s elements.
  template <detail::array A>
  explicit cholesky_factorization(const A& a, source_location caller = source_location::current()) {
    GPUKIT_TRACE("cholesky");
    factors_ = {a, caller};
  }

  /// The number of rows, and of columns.
  [[nodiscard]] std::size_t size() const noexcept { return factors_.size(); }

  /// The x in `a x = b`: a device_vector, or a device_matrix if `b` is a matrix. It waits only if
  /// the host can touch `b`. Throws argument_error unless `b` has size() rows and the factors'
  /// device is current, and inside graph::record.
  template <detail::array B>
  [[nodiscard]] auto solve(const B& b, source_location caller = source_location::current()) const {
    GPUKIT_TRACE("cholesky solve");
    return factors_.solve(b, caller);
  }

  /// Solves `a x = b` into `x`, which has `b`'s size and may overlap it. It waits only if the host
  /// can touch `b` or `x`.
  template <detail::array B, detail::array X>
  void solve(const B& b, X&& x, source_location caller = source_location::current()) const {
    GPUKIT_TRACE("cholesky solve");
    factors_.solve_into(b, x, caller);
  }

 private:
  detail::linalg::square_factors<T, detail::linalg::method::cholesky> factors_;
};

/// The lu_factorization of `a`, with partial pivoting. It waits.
///
/// Throws numerical_error, naming the pivot or element, if `a` is singular or not finite. Throws
/// argument_error if `a` is not square, and inside graph::record.
/// ```cpp
/// const auto x = gk::lu(a).solve(b);
/// ```
template <detail::array A>
[[nodiscard]] auto lu(const A& a, source_location caller = source_location::current()) {
  return lu_factorization<detail::linalg::number_for<A>>(a, caller);
}

/// The cholesky_factorization of the symmetric or Hermitian matrix whose lower triangle is `a`'s.
/// The rest of `a`, and its diagonal's imaginary part, are ignored. It waits.
///
/// Throws numerical_error, naming the pivot or element, if that matrix is not positive definite or
/// not finite. Throws argument_error if `a` is not square, and inside graph::record.
/// ```cpp
/// auto factors = gk::cholesky(a);  // or gk::lu(a)
/// auto y = factors.solve(b);
/// factors.solve(b, b);  // overwrites b
/// ```
template <detail::array A>
[[nodiscard]] auto cholesky(const A& a, source_location caller = source_location::current()) {
  return cholesky_factorization<detail::linalg::number_for<A>>(a, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
