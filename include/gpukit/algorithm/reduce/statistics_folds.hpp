/// \file
/// The folds whose total is more than their result: argmin, argmax, mean, variance and norm.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/half.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The index of the first least or greatest element. A NaN beats any number.
template <class T, bool Greater>
struct index_of_extreme {
  struct total_type {
    std::size_t index;
    T value;
  };
  using result_type = std::size_t;
  static constexpr bool runs_user_code = false;

  __device__ GPUKIT_INLINE static bool beats(const T& a, const T& b) {
    if constexpr (real_number<T>) {
      return !(Greater ? a <= b : b <= a) && b == b;  // NOLINT(misc-redundant-expression): NaN
    } else {
      return Greater ? b < a : a < b;
    }
  }
  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t i) const { return {i, x}; }
  __device__ GPUKIT_INLINE total_type add(const total_type& best, const T& x, std::size_t i) const {
    const bool wins = beats(x, best.value);
    return {wins ? i : best.index, wins ? x : best.value};
  }
  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    return a.index < b.index ? add(a, b.value, b.index) : add(b, a.value, a.index);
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

/// What it is worked out in.
template <class T>
using exact_of = std::conditional_t<plain_number<T>, double,
                                    std::conditional_t<complex_number<T>, complex<double>, T>>;

template <class T>
struct mean_fold {
  using total_type = exact_of<T>;
  using result_type = statistic_of<T>;
  static constexpr bool runs_user_code = false;

  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t /*i*/) const {
    return convert<total_type>(x);
  }
  __device__ GPUKIT_INLINE total_type add(const total_type& sum, const T& x, std::size_t i) const {
    return sum + start(x, i);
  }
  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    return a + b;
  }
  GPUKIT_FN result_type finish(const total_type& sum, std::size_t count) const {
    return convert<result_type>(sum / static_cast<double>(count));
  }
  [[nodiscard]] result_type empty(source_location /*caller*/) const {
    return finish(total_type{}, 0);
  }
};

/// Sums differences from one of the elements, which is near enough to the mean that nothing
/// cancels.
template <class T>
struct variance_fold {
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
        t.sums[1] += x * shrink * (x * shrink);
        return;
      }
      if (std::fabs(x) < 0x1p-450) {
        t.sums[2] += x * grow * (x * grow);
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
