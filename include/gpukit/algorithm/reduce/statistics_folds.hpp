/// \file
/// The folds whose total is more than their result: argmin, argmax, mean, variance and norm.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/opaque.hpp>
#include <gpukit/kernel/operators.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The index of the first least or greatest element. A NaN beats any number, and -0 is below +0.
template <class T, bool Greater>
struct index_of_extreme {
  struct total_type {
    std::size_t index;
    T value;
  };
  using result_type = std::size_t;
  static constexpr bool runs_user_code = false;

  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t i) const { return {i, x}; }
  __device__ GPUKIT_INLINE total_type add(const total_type& best, const T& x, std::size_t i) const {
    if constexpr (std::is_same_v<T, float> && backend::has_nan_extremes) {
      // The next element then waits for one instruction, not for a chain of comparisons.
      const float value = backend::nan_extreme<Greater>(best.value, x);
      const bool wins = same_bits<int>(value) != same_bits<int>(best.value) && !is_nan(best.value);
      return {wins ? i : best.index, value};
    } else {
      const bool wins = is_beyond<Greater>(x, best.value);
      return {wins ? i : best.index, wins ? x : best.value};
    }
  }
  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    return a.index < b.index ? add(a, b.value, b.index) : add(b, a.value, a.index);
  }
  __device__ GPUKIT_INLINE total_type shifted(const total_type& best, std::size_t by) const {
    return {best.index + by, best.value};
  }
  __device__ result_type finish(const total_type& best, std::size_t /*count*/) const {
    return best.index;
  }
  [[noreturn]] result_type empty(source_location caller) const {
    constexpr no_initial_value none{Greater ? "argmax" : "argmin"};
    none.refuse_empty(caller);
  }
};

/// What a statistic of `T`s is given in: integers give `double`, and 16-bit floats `float`.
template <class T>
using statistic_of = std::conditional_t<std::is_integral_v<T>, double, widened<T>>;

/// The type that a statistic of `T`s is computed in.
template <class T>
using exact_of = std::conditional_t<plain_number<T>, double,
                                    std::conditional_t<complex_number<T>, complex<double>, T>>;

/// Whether sums and squares of `T`s can overflow the `double` that they are worked out in.
template <class T>
concept can_overflow_double = std::floating_point<real_part<T>> && sizeof(real_part<T>) >= 8;

/// The larger of the magnitudes of a number's parts.
template <class T>
__device__ GPUKIT_INLINE double largest_part(const T& x) {
  if constexpr (complex_number<T>) {
    return std::fmax(std::fabs(x.real()), std::fabs(x.imag()));
  } else {
    return std::fabs(x);
  }
}

/// The fold of mean(). Elements whose sum could overflow are scaled and summed apart.
template <class T>
struct mean_fold {
  using exact = exact_of<T>;
  static constexpr bool scales = can_overflow_double<T>;
  struct total_type {
    exact sums[scales ? 2 : 1];  ///< Ordinary and large.
  };
  using result_type = statistic_of<T>;
  static constexpr bool runs_user_code = false;

  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t /*i*/) const {
    const auto value = convert<exact>(x);
    if constexpr (scales) {
      if (largest_part(value) > 0x1p900) return {{exact{}, value * 0x1p-100}};
    }
    return {{value}};
  }

  __device__ GPUKIT_INLINE total_type add(const total_type& t, const T& x, std::size_t i) const {
    return merge(t, start(x, i));
  }

  __device__ GPUKIT_INLINE total_type merge(total_type a, const total_type& b) const {
    for (unsigned k = 0; k < (scales ? 2 : 1); ++k) a.sums[k] = a.sums[k] + b.sums[k];
    return a;
  }

  GPUKIT_FN result_type finish(const total_type& t, std::size_t count) const {
    const auto n = static_cast<double>(count);
    if constexpr (scales) {
      if (t.sums[1] != exact{}) {
        return convert<result_type>(opaque(t.sums[1] / n) * 0x1p100 + opaque(t.sums[0] / n));
      }
    }
    return convert<result_type>(t.sums[0] / n);
  }

  [[nodiscard]] result_type empty(source_location /*caller*/) const {
    return finish(total_type{}, 0);
  }
};

/// Sums differences from one of the elements, which is near enough to the mean that nothing
/// cancels.
template <class T>
struct unscaled_variance_fold {
  static_assert(plain_number<T>, "gpukit: variance needs integer or real elements");
  struct total_type {
    double count, origin, sum, squares;
  };
  using result_type = statistic_of<T>;
  static constexpr bool runs_user_code = false;
  double correction;

  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t i) const {
    return add({0, static_cast<double>(x), 0, 0}, x, i);
  }
  __device__ GPUKIT_INLINE total_type add(const total_type& t, const T& x,
                                          std::size_t /*i*/) const {
    const double difference = static_cast<double>(x) - t.origin;
    return {t.count + 1, t.origin, t.sum + difference, t.squares + difference * difference};
  }
  /// Moves the origin to the joint mean, so that an outlier cannot stay the origin of many
  /// elements.
  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    const double count = a.count + b.count;
    const double origin = a.origin + (a.sum + b.sum + b.count * (b.origin - a.origin)) / count;
    const double from_a = a.origin - origin;
    const double from_b = b.origin - origin;
    return {count, origin, a.sum + a.count * from_a + b.sum + b.count * from_b,
            a.squares + from_a * (2 * a.sum + a.count * from_a) + b.squares +
                from_b * (2 * b.sum + b.count * from_b)};
  }
  __device__ result_type finish(const total_type& t, std::size_t /*count*/) const {
    const double spread = t.squares - t.sum * t.sum / t.count;
    return static_cast<result_type>((spread < 0 ? 0 : spread) / (t.count - correction));
  }
  [[nodiscard]] result_type empty(source_location /*caller*/) const {
    return std::numeric_limits<result_type>::quiet_NaN();
  }
};

/// The variance of one row of a fused statement. It merges without moving the origin, which saves a
/// slow division. Over so few elements, the digits that an outlier as the origin costs a `double`
/// do not show in a `float` result.
template <class T>
struct row_variance_fold : unscaled_variance_fold<T> {
  using total_type = typename unscaled_variance_fold<T>::total_type;

  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    const double apart = b.origin - a.origin;
    const double moved = b.sum + b.count * apart;
    return {a.count + b.count, a.origin, a.sum + moved,
            a.squares + b.squares + apart * (b.sum + moved)};
  }
};

/// The fold for a row of a fused statement, in place of `fold`.
template <class T>
  requires std::is_same_v<statistic_of<T>, float>
row_variance_fold<T> for_one_row(const unscaled_variance_fold<T>& fold) {
  return {fold};
}

/// The squares of `double`s can overflow though their variance does not. So once a total includes a
/// huge element, its values are scaled by 2^-600. What then underflows is far below its rounding
/// error.
template <class T>
struct scaled_variance_fold {
  using unscaled = unscaled_variance_fold<double>;
  struct total_type {
    unscaled::total_type moments;
    bool is_scaled;
  };
  using result_type = T;
  static constexpr bool runs_user_code = false;
  static constexpr int unit_exponent = 600;
  static constexpr double shrink = 0x1p-600;
  double correction;

  [[nodiscard]] GPUKIT_FN unscaled fold() const { return {correction}; }

  __device__ GPUKIT_INLINE static unscaled::total_type scaled(const total_type& t) {
    const unscaled::total_type& m = t.moments;
    if (t.is_scaled) return m;
    return {m.count, opaque(m.origin * shrink), opaque(m.sum * shrink),
            opaque(opaque(m.squares * shrink) * shrink)};
  }

  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t i) const {
    return add({{0, static_cast<double>(x), 0, 0}, false}, x, i);
  }

  __device__ GPUKIT_INLINE total_type add(const total_type& t, const T& x, std::size_t i) const {
    const auto value = static_cast<double>(x);
    if (!t.is_scaled && std::fabs(value) <= 0x1p450)
      return {fold().add(t.moments, value, i), false};
    return {fold().add(scaled(t), opaque(value * shrink), i), true};
  }

  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    const bool is_scaled = a.is_scaled || b.is_scaled;
    return {fold().merge(is_scaled ? scaled(a) : a.moments, is_scaled ? scaled(b) : b.moments),
            is_scaled};
  }

  __device__ result_type finish(const total_type& t, std::size_t count) const {
    const double variance = fold().finish(t.moments, count);
    return t.is_scaled ? std::ldexp(variance, 2 * unit_exponent) : variance;
  }

  [[nodiscard]] result_type empty(source_location caller) const { return fold().empty(caller); }
};

template <class T>
using variance_fold = std::conditional_t<can_overflow_double<T> && !complex_number<T>,
                                         scaled_variance_fold<T>, unscaled_variance_fold<T>>;

/// Sums squares in `double`. Those of `double`s can overflow or vanish there, so very large and
/// very small ones are scaled and summed apart, as in Blue's method.
template <class T>
struct norm_fold {
  static_assert(plain_number<real_part<T>>, "gpukit: norm needs integer, real or complex elements");
  static constexpr bool scales = std::is_same_v<real_part<T>, double>;
  struct total_type {
    double sums[scales ? 3 : 1];  ///< Ordinary, large and small.
  };
  using result_type = statistic_of<real_part<T>>;
  static constexpr bool runs_user_code = false;
  static constexpr double shrink = 0x1p-600;
  static constexpr double grow = 0x1p600;

  __device__ GPUKIT_INLINE static void include(total_type& t, double x) {
    if constexpr (scales) {
      if (std::fabs(x) > 0x1p450) {
        t.sums[1] += opaque(x * shrink) * opaque(x * shrink);
        return;
      }
      if (std::fabs(x) < 0x1p-450) {
        t.sums[2] += opaque(x * grow) * opaque(x * grow);
        return;
      }
    }
    t.sums[0] += x * x;
  }
  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t i) const {
    return add({}, x, i);
  }
  __device__ GPUKIT_INLINE total_type add(total_type t, const T& x, std::size_t /*i*/) const {
    if constexpr (complex_number<T>) {
      include(t, x.real());
      include(t, x.imag());
    } else {
      include(t, static_cast<double>(x));
    }
    return t;
  }
  __device__ GPUKIT_INLINE total_type merge(total_type a, const total_type& b) const {
    for (unsigned k = 0; k < (scales ? 3 : 1); ++k) a.sums[k] += b.sums[k];
    return a;
  }
  __device__ result_type finish(const total_type& t, std::size_t /*count*/) const {
    double length = std::sqrt(t.sums[0]);
    if constexpr (scales) {
      if (t.sums[1] != 0) length = std::hypot(length, std::sqrt(t.sums[1]) * grow);
      if (t.sums[2] != 0) length = std::hypot(length, std::sqrt(t.sums[2]) * shrink);
    }
    return static_cast<result_type>(length);
  }
  [[nodiscard]] result_type empty(source_location /*caller*/) const { return 0; }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
