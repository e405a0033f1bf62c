/// \file
/// Dense linear systems, least squares and decompositions: on cuSOLVER and cuBLAS, or on Eigen for
/// the CPU back end.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/gpukit.hpp>
#include <gpukit/libraries/linalg/call.hpp>
#include <gpukit/libraries/linalg/decompositions.hpp>
#include <gpukit/libraries/linalg/determinant.hpp>
#include <gpukit/libraries/linalg/factorizations.hpp>

namespace gpukit::inline GPUKIT_ABI {

/// The x in `a x = b`, in the operands' common element type: a device_vector, or a device_matrix if
/// `b` is a matrix. It waits for the factorization, and throws as lu() and its solve() do.
/// ```cpp
/// gk::device_matrix<double> a{{4, 2}, {2, 3}};
/// gk::device_vector<double> b{8, 8};
///
/// auto x = gk::solve(a, b);  // {1, 2}
/// ```
template <detail::array A, detail::array B>
[[nodiscard]] auto solve(const A& a, const B& b,
                         source_location caller = source_location::current()) {
  GPUKIT_TRACE("solve");
  namespace linalg = detail::linalg;
  // A wrong `b` is refused before the costly part.
  linalg::solution_shape(linalg::system_shape(a, caller), detail::shape_of(b, caller), caller);
  return lu_factorization<linalg::number_for<A, B>>(a, caller).solve(b, caller);
}

/// The inverse of `a`, as a device_matrix. It waits and throws as lu() does. To solve a system,
/// solve() is quicker and more accurate.
/// ```cpp
/// const gk::device_matrix<float> a{{4, 2}, {2, 3}};
/// auto inverted = gk::inverse(a);  // {{0.375, -0.25}, {-0.25, 0.5}}
/// ```
template <detail::array A>
[[nodiscard]] auto inverse(const A& a, source_location caller = source_location::current()) {
  GPUKIT_TRACE("inverse");
  using number = detail::linalg::number_for<A>;
  const lu_factorization<number> factors(a, caller);
  const std::size_t n = factors.size();
  return factors.solve(
      detail::generated_matrix<number>(n, n, detail::linalg::identity_at<number>{n}, caller),
      caller);
}

/// The x that minimises the norm of `a x - b`, for each column of `b`, by QR. If `a` has fewer rows
/// than columns, it is the exact solution of least norm. Its type is as for solve(). It waits for
/// the factorization.
///
/// Throws numerical_error, naming the pivot or element, if `a` lacks full rank or is not finite.
/// Throws argument_error if `b`'s rows differ from `a`'s, if `a`, `b` or x has 2^31 elements or
/// more, and inside graph::record.
/// ```cpp
/// const gk::device_matrix<float> design{{1, 0}, {1, 1}, {1, 2}};
/// const gk::device_vector<float> y{1, 3, 5};
/// auto line = gk::least_squares(design, y);  // {1, 2}
/// ```
template <detail::array A, detail::array B>
[[nodiscard]] auto least_squares(const A& a, const B& b,
                                 source_location caller = source_location::current()) {
  GPUKIT_TRACE("least_squares");
  namespace linalg = detail::linalg;
  static_assert(detail::at_most_matrix<B>());
  using number = linalg::number_for<A, B>;
  const detail::shape left = linalg::system_shape(a, caller);
  const detail::shape right = detail::shape_of(b, caller);
  const detail::shape dims = linalg::solution_shape(left, right, caller);
  for (const detail::shape& each : {left, right, dims}) {
    linalg::require_fits_int(detail::checked_product(each.rows(), each.cols(), "elements", caller),
                             "elements in a matrix", caller);
  }
  auto x = detail::make_container<number, detail::rank_of<B>(), B>(dims, caller);
  if (left.size() == 0) {
    const number zero{};
    detail::fill_region(detail::region_of(x), &zero, caller);
  } else {
    linalg::solve_by_qr<number>(a, b, detail::region_of(x), caller);
  }
  return x;
}

}  // namespace gpukit::inline GPUKIT_ABI

#include <gpukit/core/restore_macros.hpp>
