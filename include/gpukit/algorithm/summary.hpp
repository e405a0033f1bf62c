/// \file
/// An array's count, extremes, mean and variance, from one pass.
#pragma once

#include <gpukit/algorithm/reduce/zipped_fold.hpp>
#include <gpukit/algorithm/statistics.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>

#include <cstddef>
#include <iosfwd>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// What summary gives for elements of type `T`.
template <class T>
struct array_summary {
  std::size_t count;                 ///< The number of elements.
  T min;                             ///< As min() gives it.
  T max;                             ///< As max() gives it.
  detail::statistic_of<T> mean;      ///< As mean() gives it.
  detail::statistic_of<T> variance;  ///< As variance() gives it.

  /// Prints "count 3, min 1, max 3, mean 2, variance 1".
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const array_summary& of) {
    detail::print_value(stream << "count " << of.count << ", min ", of.min);
    detail::print_value(stream << ", max ", of.max);
    return stream << ", mean " << of.mean << ", variance " << of.variance;
  }
};

namespace detail {

/// Gives each element to all four of `Parts`, a zipped_fold.
template <class T, class Parts>
struct summary_fold {
  using total_type = typename Parts::total_type;
  using result_type = array_summary<T>;
  static constexpr bool runs_user_code = false;
  Parts parts;

  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t i) const {
    return parts.start(tuple<T, T, T, T>{x, x, x, x}, i);
  }
  __device__ GPUKIT_INLINE total_type add(const total_type& total, const T& x,
                                          std::size_t i) const {
    return parts.add(total, tuple<T, T, T, T>{x, x, x, x}, i);
  }
  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    return parts.merge(a, b);
  }
  __device__ result_type finish(const total_type& total, std::size_t count) const {
    const typename Parts::result_type all = parts.finish(total, count);
    return {count, get<0>(all), get<1>(all), get<2>(all), get<3>(all)};
  }
  [[noreturn]] result_type empty(source_location caller) const {
    no_initial_value{"summary"}.refuse_empty(caller);
  }
};

struct summary_reduction {
  variance_of kind;

  template <class T>
  [[nodiscard]] auto fold() const {
    const auto parts =
        zip_folds(extreme_reduction<false>{}.fold<T>(), extreme_reduction<true>{}.fold<T>(),
                  mean_fold<T>{}, variance_reduction{kind}.fold<T>());
    return summary_fold<T, plain<decltype(parts)>>{parts};
  }
};

struct summary_function {
  template <array In>
  [[nodiscard]] auto operator()(const In& in, variance_of kind = variance_of::sample,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE("summary");
    return run_fold(node_of(in), fold_for<In>(summary_reduction{kind}), caller);
  }

  template <array In, axis_choice Axes>
  [[nodiscard]] auto operator()(In&& in, const Axes& axes, variance_of kind = variance_of::sample,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE("summary");
    return detail::fold_each(std::forward<In>(in), fold_for<In>(summary_reduction{kind}), axes,
                             caller);
  }
};

}  // namespace detail

/// `summary(x)` is the array_summary of integers or real numbers, from one pass. It takes axes and
/// a variance_of, and waits, as variance() does. Throws argument_error if there are no elements.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto s = gk::summary(x);  // count 3, min 1, max 3, mean 2, variance 1
/// ```
inline constexpr detail::summary_function summary{};

}  // namespace gpukit::inline GPUKIT_ABI
