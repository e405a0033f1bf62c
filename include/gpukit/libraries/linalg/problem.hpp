/// \file
/// What the solvers share with their back ends: element types, column-major matrices and faults.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/memory/region.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::linalg {

template <class T>
concept solvable = std::is_same_v<real_part<T>, float> || std::is_same_v<real_part<T>, double>;

/// The type in which a system of `A`s and `B`s is solved.
template <class A, class B = A>
struct common_number {
  static constexpr bool valid = (solvable<A> || std::is_integral_v<A>) &&
                                (solvable<B> || std::is_integral_v<B>) &&
                                (solvable<A> || solvable<B>);
  static_assert(valid,
                "gpukit: the solvers work in float, double or a complex of either; convert with "
                "cast<double>(a)");
  using real = std::conditional_t<
      std::is_same_v<real_part<A>, double> || std::is_same_v<real_part<B>, double>, double, float>;
  using type = std::conditional_t<complex_number<A> || complex_number<B>, complex<real>, real>;
};

enum class method : std::uint8_t { lu, cholesky, qr };

enum class form : std::uint8_t { plain, adjoint };

/// A column-major matrix in device memory, without gaps.
template <class T>
struct columns {
  T* data;
  std::size_t rows, cols;

  GPUKIT_FN T& operator()(std::size_t i, std::size_t j) const { return data[j * rows + i]; }

  /// Its first `count` rows.
  [[nodiscard]] region top(std::size_t count) const {
    return make_region(data, matrix_shape(count, cols), 1, rows, {});
  }
};

/// What went wrong in a factorization, which is nothing while all are zero. An index is kept as its
/// complement, so that an atomic maximum finds the first.
struct faults {
  std::uint64_t element;  ///< Not finite, counted row after row.
  std::uint64_t pivot;    ///< Twice its index, plus 1 if it overflowed.
  std::uint64_t suspect;  ///< The smallest suspect pivot: its relative size, then its index.
  int info;               ///< LAPACK's: a pivot counted from 1, or minus a refused parameter.
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::linalg
