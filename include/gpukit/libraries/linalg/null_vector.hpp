/// \file
/// Tells a singular matrix from a merely ill-conditioned one, when a pivot is suspiciously small.
///
/// Let `solve` be the solution by the computed factors. The step `v -= solve(A v)` shrinks every
/// `v` if the factors describe `A` to even one digit, but leaves a null vector of `A` as it is. So
/// a few steps from an arbitrary `v` reach a null vector if there is one, and `solve(A v)` is then
/// far smaller than `v` instead of equal to it. `A v` cancels almost wholly, so it is summed in
/// twice the precision of `double`.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/opaque.hpp>
#include <gpukit/elementwise/functions.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/random.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/libraries/linalg/layout.hpp>
#include <gpukit/libraries/linalg/problem.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace gpukit::inline GPUKIT_ABI::detail::linalg {

/// The matrix that was factored, which has at least as many rows as columns.
template <class T, class From>
struct factored_matrix {
  screening_reader<T, From> given;

  __device__ T operator()(std::size_t i, std::size_t j) const {
    const std::size_t cols = given.cells.cols;
    if (given.wanted == part::conjugated) return given[j * cols + i];
    if (given.wanted == part::hermitian_lower && j > i) return conjugate{}(given[j * cols + i]);
    return given[i * cols + j];
  }
};

/// A sum of products that also keeps their rounding errors: Ogita, Rump and Oishi's Dot2.
class twofold_sum {
 public:
  __device__ void add_product(double a, double b) {
    // Written as an fma so that nvcc cannot fuse the product into the sum below.
    const double rounded = opaque(std::fma(a, b, 0.0));
    const double sum = opaque(sum_ + rounded);
    const double taken = opaque(sum - sum_);
    errors_ += opaque(opaque(sum_ - opaque(sum - taken)) + opaque(rounded - taken)) +
               opaque(std::fma(a, b, -rounded));
    sum_ = sum;
  }

  [[nodiscard]] __device__ double value() const { return opaque(sum_) + opaque(errors_); }

 private:
  double sum_ = 0, errors_ = 0;
};

/// The search's state on the device.
template <class T>
struct null_search {
  struct outcome {
    unsigned found;
    unsigned underflowed;  ///< A row is too small beside the others for `A v` to show it.
  };

  std::size_t rows, cols;
  const double* column_sizes;  ///< They weigh `v`, so that the unknowns' units do not matter.
  T* v;
  T* work;  ///< `A v`, and then `solve(A v)`.
  outcome* result;
};

inline constexpr unsigned null_search_threads = 128;

/// Writes `A v` to `search.work`, with a thread for each row.
template <class T, class Matrix>
__global__ void __launch_bounds__(null_search_threads)
    twofold_product_kernel(const Matrix a, const null_search<T> search) {
  const std::size_t i = global_index();
  if (i >= search.rows) return;
  constexpr double least_size = std::numeric_limits<real_part<T>>::min() / epsilon<T>;
  twofold_sum real, imag;
  bool has_elements = false, is_visible = false;
  for (std::size_t j = 0; j < search.cols; ++j) {
    const auto x = converted<complex<double>>(a(i, j));
    const auto y = converted<complex<double>>(search.v[j]);
    real.add_product(x.real(), y.real());
    if constexpr (complex_number<T>) {
      real.add_product(-x.imag(), y.imag());
      imag.add_product(x.real(), y.imag());
      imag.add_product(x.imag(), y.real());
    }
    const double size = std::fabs(x.real()) + std::fabs(x.imag());
    has_elements |= size != 0;
    is_visible |= size > least_size * search.column_sizes[j];
  }
  if constexpr (complex_number<T>) {
    search.work[i] = T(complex<double>(real.value(), imag.value()));
  } else {
    search.work[i] = static_cast<T>(real.value());
  }
  if (has_elements && !is_visible) gpukit::atomic_or(&search.result->underflowed, 1U);
}

/// Fills `v` at random if `starts`, or else takes a step. It then scales `v` to a size of 1. It
/// runs as one block.
template <class T>
__global__ void __launch_bounds__(null_search_threads)
    null_step_kernel(const null_search<T> search, bool starts) {
  double correction = 0, size = 0;
  for (const std::size_t j : grid_stride(search.cols)) {
    const double weight = search.column_sizes[j];
    if (starts) {
      search.v[j] = converted<T>((random::engine(j).uniform<double>() - 0.5) / weight);
    } else {
      correction = greater{}(correction, magnitude(search.work[j]) * weight);
      search.v[j] -= search.work[j];
    }
    size = greater{}(size, magnitude(search.v[j]) * weight);
  }
  correction = gpukit::block_reduce(correction, greater{});
  size = gpukit::block_reduce(size, greater{});
  for (const std::size_t j : grid_stride(search.cols)) {
    search.v[j] /= static_cast<real_part<T>>(size);
  }
  if (threadIdx.x == 0) search.result->found = correction < 1.0 / 16 ? 1 : 0;
}

/// Whether `a`, of `dims`, has a null vector. `solve(columns)` queues the solution, or the least
/// squares solution, in place. It waits.
template <class T, class From, class Solve>
bool has_null_vector(operation& call, const factored_matrix<T, From>& a, const shape& dims,
                     const double* column_sizes, const Solve& solve) {
  const auto result = scratch_span<typename null_search<T>::outcome>(call, 1);
  result.set(0, {}, call.caller());
  const null_search<T> search{dims.rows(),
                              dims.cols(),
                              column_sizes,
                              scratch_span<T>(call, dims.cols()).data(),
                              scratch_span<T>(call, dims.rows()).data(),
                              result.data()};
  enqueue(call, null_step_kernel<T>, 1, null_search_threads, search, true);
  // One step nearly always finds a null vector. The others cover a start with no component along
  // it.
  for (int step = 0; step < 3; ++step) {
    enqueue(call, twofold_product_kernel<T, factored_matrix<T, From>>,
            divide_up(dims.rows(), null_search_threads), null_search_threads, a, search);
    solve(columns<T>{search.work, dims.rows(), 1});
    enqueue(call, null_step_kernel<T>, 1, null_search_threads, search, false);
  }
  const auto outcome = result.get(0, call.caller());
  return outcome.found != 0 && outcome.underflowed == 0;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::linalg
