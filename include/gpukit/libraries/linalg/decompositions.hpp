/// \file
/// Eigenvalues, singular values and QR, whose factors are handed to the user.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/generators.hpp>
#include <gpukit/libraries/linalg/call.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_matrix.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// What eigh() gives.
template <class T>
struct eigh_result {
  device_vector<detail::real_part<T>> values;  ///< The eigenvalues, ascending.
  device_matrix<T> vectors;                    ///< Column j is a unit eigenvector for `values[j]`.
};

/// What svd() gives for an m x n matrix, with k the smaller of the two.
template <class T>
struct svd_result {
  device_matrix<T> u;                     ///< m x k, with orthonormal columns.
  device_vector<detail::real_part<T>> s;  ///< The k singular values, descending.
  device_matrix<T> vh;                    ///< k x n, with orthonormal rows.
};

/// What qr() gives for an m x n matrix, with k the smaller of the two.
template <class T>
struct qr_result {
  device_matrix<T> q;  ///< m x k, with orthonormal columns.
  device_matrix<T> r;  ///< k x n, and zero below its diagonal.
};

namespace detail::linalg {

/// A column-major copy of a matrix that is not empty, for the back end to decompose in place.
template <class T>
class decomposition : immovable {
 public:
  /// Throws numerical_error if an element is not finite.
  template <class A>
  decomposition(const A& a, part wanted, bool transposes, source_location caller)
      : dims_(shape_of(a, caller)),
        call_({caller, {matrix_operand(a, caller)}}),
        log_(call_, dims_),
        work_(room(dims_[transposes ? 1 : 0], dims_[transposes ? 0 : 1])),
        steps_(call_) {
    linalg::rearrange(call_, screened<T, value_of<A>>(call_[0], wanted, log_),
                      transposes ? whole(work_).transposed() : whole(work_));
    static_cast<void>(status());
  }

  operation& call() { return call_; }
  solver<T>& steps() { return steps_; }
  [[nodiscard]] columns<T> work() const { return work_; }
  [[nodiscard]] int* info() const { return log_.info(); }

  columns<T> room(std::size_t rows, std::size_t cols) {
    return scratch_columns<T>(call_, rows, cols);
  }

  /// Waits, and gives LAPACK's `info`, which is not negative.
  [[nodiscard]] int status() const {
    faults found = log_.read();
    const int reported = std::exchange(found.info, smaller(found.info, 0));
    require_no_faults(found, method::qr, dims_, call_.caller());
    return reported;
  }

  void require_converged(const char* sought) const {
    if (status() == 0) return;
    refuse<numerical_error>(call_.caller(), {"the search for the ", sought, " of the ",
                                             shape_text(dims_), " matrix did not converge"});
  }

  device_matrix<T> by_rows(columns<T> from, bool transposes = false) {
    const region cells = transposes ? whole(from).transposed() : whole(from);
    device_matrix<T> result(cells.dims.rows(), cells.dims.cols(), no_init, call_.caller());
    rearrange_elements<T, T>(call_, cells, region_of(result));
    return result;
  }

 private:
  static region whole(columns<T> matrix) { return matrix.top(matrix.rows); }

  shape dims_;
  operation call_;
  fault_log log_;
  columns<T> work_;
  solver<T> steps_;
};

template <class A>
shape decomposed_shape(const A& a, source_location caller) {
  const shape dims = system_shape(a, caller);
  require_fits_int(dims.size(), "elements in a matrix", caller);
  return dims;
}

template <class T>
struct identity_at {
  std::size_t cols;

  __device__ T operator()(std::size_t i) const { return T(i / cols == i % cols ? 1 : 0); }
};

template <class T>
struct upper_triangle_at {
  columns<T> factors;

  __device__ T operator()(std::size_t i) const {
    const row_and_col at = split_index(i, factors.cols);
    return at.row <= at.col ? factors(at.row, at.col) : T{};
  }
};

}  // namespace detail::linalg

/// The eigenvalues and eigenvectors of the symmetric or Hermitian matrix whose lower triangle is
/// `a`'s. It waits.
///
/// Throws numerical_error if that triangle is not finite, or if the method does not converge.
/// Throws argument_error if `a` is not square or has 2^31 elements or more, and inside
/// graph::record.
/// ```cpp
/// const auto [variances, axes] = gk::eigh(gk::matmul(gk::transpose(points), points) / (n - 1));
/// ```
template <detail::array A>
[[nodiscard]] auto eigh(const A& a, source_location caller = source_location::current()) {
  GPUKIT_TRACE("eigh");
  namespace linalg = detail::linalg;
  using number = linalg::number_for<A>;
  const std::size_t n =
      linalg::side_of_square(linalg::decomposed_shape(a, caller), "; svd takes any shape", caller);
  eigh_result<number> result;
  if (n == 0) return result;
  linalg::decomposition<number> job(a, linalg::part::hermitian_lower, false, caller);
  result.values = decltype(result.values)(n, no_init, caller);
  job.steps().find_eigenvalues(job.work(), result.values.data(), job.info());
  result.vectors = job.by_rows(job.work());
  job.require_converged("eigenvalues");
  return result;
}

/// The thin singular value decomposition, in which `a` is `u`, times `s` as a diagonal, times `vh`.
/// It waits, and throws as eigh() does, but takes any shape.
/// ```cpp
/// auto [u, s, vh] = gk::svd(a);
/// ```
template <detail::array A>
[[nodiscard]] auto svd(const A& a, source_location caller = source_location::current()) {
  GPUKIT_TRACE("svd");
  namespace linalg = detail::linalg;
  using number = linalg::number_for<A>;
  const detail::shape dims = linalg::decomposed_shape(a, caller);
  const std::size_t k = detail::smaller(dims.rows(), dims.cols());
  if (k == 0)
    return svd_result<number>{device_matrix<number>(dims.rows(), 0, no_init, caller),
                              {},
                              device_matrix<number>(0, dims.cols(), no_init, caller)};
  // cuSOLVER takes no wide matrix. If the transpose is u s vh, then a is vh' s u'.
  const bool is_wide = dims.rows() < dims.cols();
  linalg::decomposition<number> job(a, linalg::part::whole, is_wide, caller);
  const linalg::columns<number> left = job.room(job.work().rows, k);
  const linalg::columns<number> right = job.room(k, k);
  svd_result<number> result;
  result.s = decltype(result.s)(k, no_init, caller);
  job.steps().find_singular_values(job.work(), left, result.s.data(), right, job.info());
  result.u = job.by_rows(is_wide ? right : left, is_wide);
  result.vh = job.by_rows(is_wide ? left : right, is_wide);
  job.require_converged("singular values");
  return result;
}

/// The thin QR decomposition, in which `a` is `q` times `r`. It waits, and throws as svd() does.
/// Its columns need not be independent.
/// ```cpp
/// auto [q, r] = gk::qr(a);
/// ```
template <detail::array A>
[[nodiscard]] auto qr(const A& a, source_location caller = source_location::current()) {
  GPUKIT_TRACE("qr");
  namespace linalg = detail::linalg;
  using number = linalg::number_for<A>;
  const detail::shape dims = linalg::decomposed_shape(a, caller);
  const std::size_t k = detail::smaller(dims.rows(), dims.cols());
  if (k == 0)
    return qr_result<number>{device_matrix<number>(dims.rows(), 0, no_init, caller),
                             device_matrix<number>(0, dims.cols(), no_init, caller)};
  linalg::decomposition<number> job(a, linalg::part::whole, false, caller);
  number* const scales = job.room(k, 1).data;
  job.steps().factor_qr(job.work(), scales, job.info());
  const linalg::columns<number> q = job.room(dims.rows(), k);
  gpukit::copy(
      detail::generated_vector<number>(k * q.rows, linalg::identity_at<number>{q.rows}, caller),
      device_span<number>(q.data, k * q.rows, caller), caller);
  linalg::apply_q(job.steps(), linalg::form::plain, {job.work().data, dims.rows(), k}, scales, q,
                  caller);
  qr_result<number> result{
      job.by_rows(q),
      {detail::generated_matrix<number>(k, dims.cols(),
                                        linalg::upper_triangle_at<number>{job.work()}, caller),
       caller}};
  static_cast<void>(job.status());
  return result;
}

}  // namespace gpukit::inline GPUKIT_ABI
