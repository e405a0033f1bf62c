/// \file
/// The factorizations on Eigen, for the CPU back end. cuda.hpp describes the interface.
#pragma once

#include <gpukit/core/config.hpp>

#if !GPUKIT_CUDA
#if !__has_include(<Eigen/Core>)
#error \
    "gpukit/linalg.hpp needs Eigen 3.4 on the CPU back end; install libeigen3-dev, and add its eigen3 folder to the include path"
#else
#include <gpukit/execution/operation.hpp>
#include <gpukit/libraries/linalg/problem.hpp>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>

#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::linalg {

/// Each step works in double precision, so that Eigen is compiled once for both precisions. No
/// graph records these, so they run at once.
template <class T>
class solver {
 public:
  explicit solver(operation& /*call*/) {}

  /// Row i of the matrix becomes row `swaps[i]`. A zero pivot stays on the diagonal.
  void factor_lu(columns<T> a, std::int64_t* swaps, int* /*info*/) {
    const Eigen::PartialPivLU<matrix> lu(load(a));
    store(lu.matrixLU(), a);
    for (std::size_t i = 0; i < a.rows; ++i) swaps[i] = lu.permutationP().indices()[index(i)];
  }

  static bool is_odd(std::vector<std::int64_t> swaps) {
    bool odd = false;
    for (std::size_t i = 0; i < swaps.size(); ++i) {
      for (; swaps[i] != index(i); odd = !odd)
        std::swap(swaps[i], swaps[static_cast<std::size_t>(swaps[i])]);
    }
    return odd;
  }

  void solve_lu(columns<const T> lu, const std::int64_t* swaps, columns<T> b) {
    matrix x(index(b.rows), index(b.cols));
    for (std::size_t j = 0; j < b.cols; ++j) {
      for (std::size_t i = 0; i < b.rows; ++i) x(swaps[i], index(j)) = widened(b(i, j));
    }
    const matrix factors = load(lu);
    factors.template triangularView<Eigen::UnitLower>().solveInPlace(x);
    divide<Eigen::Upper>(factors, x);
    store(x, b);
  }

  void factor_cholesky(columns<T> a, int* info) {
    const auto leading = [a](std::size_t n) { return Eigen::LLT<matrix>(load(a, n, n)); };
    if (const auto whole = leading(a.rows); whole.info() == Eigen::Success) {
      store(whole.matrixLLT(), a);
      return;
    }
    // Eigen does not say which pivot failed. It is the last of the smallest leading block that
    // fails, which bisection finds.
    std::size_t passes = 0, fails = a.rows;
    while (fails - passes > 1) {
      const std::size_t middle = (passes + fails) / 2;
      (leading(middle).info() == Eigen::Success ? passes : fails) = middle;
    }
    *info = static_cast<int>(fails);
  }

  void solve_cholesky(columns<const T> l, columns<T> b) {
    const matrix factor = load(l);
    matrix x = load(b);
    divide<Eigen::Lower>(factor, x);
    divide<Eigen::Upper>(factor.adjoint(), x);
    store(x, b);
  }

  void factor_qr(columns<T> a, T* scales, int* /*info*/) {
    // Eigen squares the elements, so each column is brought near 1, which changes only R.
    matrix work = load(a);
    Eigen::VectorXd units(work.cols());
    for (Eigen::Index j = 0; j < work.cols(); ++j) {
      const double most = work.col(j).cwiseAbs().maxCoeff();
      units[j] = std::isnormal(most) ? std::ldexp(1.0, std::ilogb(most)) : 1;
      work.col(j) *= 1 / units[j];
    }
    const Eigen::HouseholderQR<matrix> qr(work);
    work = qr.matrixQR();
    for (Eigen::Index j = 0; j < work.cols(); ++j) {
      work.col(j).head(smaller(j + 1, work.rows())) *= units[j];
      // LAPACK's scales are the conjugates of Eigen's.
      if (j < work.rows()) scales[j] = narrowed(Eigen::numext::conj(qr.hCoeffs()[j]));
    }
    store(work, a);
  }

  void apply_q(form how, columns<T> qr, T* scales, columns<T> b) {
    const matrix reflectors = load(qr);
    matrix x = load(b);
    const Eigen::Index m = reflectors.rows(), n = reflectors.cols();
    for (Eigen::Index step = 0; step < n; ++step) {
      const Eigen::Index k = how == form::adjoint ? step : n - 1 - step;
      const wide scale =
          how == form::plain ? widened(scales[k]) : Eigen::numext::conj(widened(scales[k]));
      const auto below = reflectors.col(k).tail(m - k - 1);
      for (Eigen::Index j = 0; j < x.cols(); ++j) {
        const wide weight = scale * (x(k, j) + below.dot(x.col(j).tail(m - k - 1)));
        x(k, j) -= weight;
        x.col(j).tail(m - k - 1) -= weight * below;
      }
    }
    store(x, b);
  }

  void solve_r(form how, columns<T> qr, columns<T> b) {
    const matrix r = load(qr, qr.cols, qr.cols);
    matrix x = load(b, qr.cols, b.cols);
    if (how == form::plain) {
      divide<Eigen::Upper>(r, x);
    } else {
      divide<Eigen::Lower>(r.adjoint(), x);
    }
    store(x, b);
  }

  void find_eigenvalues(columns<T> a, real_part<T>* values, int* info) {
    const Eigen::SelfAdjointEigenSolver<matrix> found(load(a));
    *info = found.info() == Eigen::Success ? 0 : 1;
    store(found.eigenvectors(), a);
    store_reals(found.eigenvalues(), values);
  }

  void find_singular_values(columns<T> a, columns<T> u, real_part<T>* values, columns<T> vh,
                            int* /*info*/) {
    const Eigen::JacobiSVD<matrix> found(load(a), Eigen::ComputeThinU | Eigen::ComputeThinV);
    store(found.matrixU(), u);
    store(found.matrixV().adjoint(), vh);
    store_reals(found.singularValues(), values);
  }

 private:
  using wide = std::conditional_t<complex_number<T>, std::complex<double>, double>;
  using matrix = Eigen::Matrix<wide, Eigen::Dynamic, Eigen::Dynamic>;

  static Eigen::Index index(std::size_t i) { return static_cast<Eigen::Index>(i); }

  static wide widened(T x) {
    if constexpr (complex_number<T>) {
      return {x.real(), x.imag()};
    } else {
      return x;
    }
  }

  static T narrowed(wide x) {
    if constexpr (complex_number<T>) {
      return T(complex<double>(x));
    } else {
      return static_cast<T>(x);
    }
  }

  /// The top left corner of `from`.
  template <class Element>
  static matrix load(columns<Element> from, std::size_t rows, std::size_t cols) {
    matrix to(index(rows), index(cols));
    for (std::size_t j = 0; j < cols; ++j) {
      for (std::size_t i = 0; i < rows; ++i) to(index(i), index(j)) = widened(from(i, j));
    }
    return to;
  }

  template <class Element>
  static matrix load(columns<Element> from) {
    return load(from, from.rows, from.cols);
  }

  static void store(const matrix& from, columns<T> to) {
    for (std::size_t j = 0; index(j) < from.cols(); ++j) {
      for (std::size_t i = 0; index(i) < from.rows(); ++i)
        to(i, j) = narrowed(from(index(i), index(j)));
    }
  }

  static void store_reals(const Eigen::VectorXd& from, real_part<T>* to) {
    for (Eigen::Index i = 0; i < from.size(); ++i) to[i] = static_cast<real_part<T>>(from[i]);
  }

  template <unsigned Triangle>
  static void divide(const matrix& a, matrix& x) {
    a.template triangularView<Triangle>().solveInPlace(x);
  }

#ifdef GPUKIT_OBSERVED
  gpukit_cpu::observer::library_scope on_device_memory_;
#endif
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::linalg
#endif
#endif
