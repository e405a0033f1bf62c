/// \file
/// Reductions that describe an array. All but dot() describe each array of a zip, and give a tuple.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/reduce.hpp>
#include <gpukit/algorithm/reduce/by_axis.hpp>
#include <gpukit/algorithm/reduce/run.hpp>
#include <gpukit/algorithm/reduce/statistics_folds.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/functions.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// What variance() divides by.
enum class variance_of : std::uint8_t {
  sample,      ///< n - 1, which makes the estimate unbiased. It is the default.
  population,  ///< The count, n.
};

namespace detail {

template <bool Greater>
struct index_reduction {
  template <class T>
  static index_of_extreme<T, Greater> fold() {
    return {};
  }
};

template <bool Greater, class In>
auto place_of_extreme(const In& in, source_location caller) {
  return located<rank_of<In>(), tensor<In>>(
      run_fold(node_of(in), fold_for<In>(index_reduction<Greater>{}), caller),
      shape_of(in, caller));
}

struct variance_reduction {
  variance_of kind;

  template <class T>
  [[nodiscard]] variance_fold<T> fold() const {
    return {kind == variance_of::sample ? 1.0 : 0.0};
  }
};

/// One term of a dot product, in the type that it is summed in.
struct dot_term : library_operator {
  template <std::integral A, std::integral B>
  GPUKIT_DEVICE_ONLY auto operator()(const A& a, const B& b) const ->
      typename sum_type<decltype(A{} * B{})>::type {
    return static_cast<typename sum_type<decltype(A{} * B{})>::type>(static_cast<std::uint64_t>(a) *
                                                                     static_cast<std::uint64_t>(b));
  }

  template <class A, class B>
    requires(!std::integral<A> || !std::integral<B>)
  GPUKIT_DEVICE_ONLY auto operator()(const A& a, const B& b) const
      -> std::invoke_result_t<multiplies, widened<A>, widened<B>> {
    return multiplies{}(static_cast<widened<A>>(conjugate{}(a)), static_cast<widened<B>>(b));
  }
};

struct dot_terms {
  source_location caller{};  // NOLINT(readability-redundant-member-init): it may be left out

  template <class A, class B>
  auto operator()(A&& a, B&& b) const {
    shared_shape(caller, a, b);
    return map_expression(dot_term{}, node_of(std::forward<A>(a)), node_of(std::forward<B>(b)))
        .node();
  }
};

}  // namespace detail

/// The index of the first least element: in a matrix a position, and in a tensor a `std::array` of
/// indices. A NaN counts as the least, and -0 is below +0. It waits. Throws argument_error if there
/// are no elements.
/// ```cpp
/// gk::device_vector<float> x{5, 9, 2};
/// std::size_t index = gk::argmin(x);  // 2
/// ```
template <detail::array In>
[[nodiscard]] auto argmin(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("argmin");
  return detail::place_of_extreme<false>(in, caller);
}

/// The index of the first least element along `axes`, as a lazy tensor expression. Over several
/// axes, it counts row after row. With per_row or per_col it is a device_vector, and waits only as
/// reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto argmin(In&& in, const Axes& axes,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("argmin");
  return detail::fold_each(std::forward<In>(in),
                           detail::fold_for<In>(detail::index_reduction<false>{}), axes, caller);
}

/// The index of the first greatest element: in a matrix a position, and in a tensor a `std::array`
/// of indices. A NaN counts as the greatest, and +0 is above -0. It waits. Throws argument_error if
/// there are no elements.
/// ```cpp
/// gk::device_vector<float> x{5, 9, 2};
/// std::size_t index = gk::argmax(x);  // 1
/// ```
template <detail::array In>
[[nodiscard]] auto argmax(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("argmax");
  return detail::place_of_extreme<true>(in, caller);
}

/// The index of the first greatest element along `axes`, as a lazy tensor expression. Over several
/// axes, it counts row after row. With per_row or per_col it is a device_vector, and waits only as
/// reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto argmax(In&& in, const Axes& axes,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("argmax");
  return detail::fold_each(std::forward<In>(in),
                           detail::fold_for<In>(detail::index_reduction<true>{}), axes, caller);
}

/// The sum of `conj(a[i]) * b[i]`. Integers are multiplied in 64 bits, and 16-bit floats as
/// `float`. It waits. Throws argument_error if the sizes differ.
/// ```cpp
/// gk::device_vector<float> a{1, 2}, b{3, 4};
/// float total = gk::dot(a, b);  // 11
/// ```
template <detail::array A, detail::array B>
[[nodiscard]] auto dot(const A& a, const B& b,
                       source_location caller = source_location::current()) {
  GPUKIT_TRACE("dot");
  return gpukit::sum(expression(detail::dot_terms{caller}(a, b)), caller);
}

/// The dot products of `a` and `b` along `axes`, as a lazy tensor expression. With per_row or
/// per_col it is a device_vector, and waits only as reduce_into() does.
template <detail::array A, detail::array B, detail::axis_choice Axes>
[[nodiscard]] auto dot(A&& a, B&& b, const Axes& axes,
                       source_location caller = source_location::current()) {
  GPUKIT_TRACE("dot");
  using terms = decltype(expression(detail::dot_terms{}(a, b)));
  return detail::fold_by(axes, detail::sum_fold<terms>(), caller, detail::dot_terms{caller},
                         std::forward<A>(a), std::forward<B>(b));
}

/// The Euclidean length, which overflows only if the result does. It is a `double` for integers.
/// It waits.
/// ```cpp
/// gk::device_vector<float> x{3, 4};
/// float length = gk::norm(x);  // 5
/// ```
template <detail::array In>
[[nodiscard]] auto norm(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("norm");
  return detail::run_fold(detail::node_of(in),
                          detail::fold_for<In>(detail::reduction_by<detail::norm_fold>{}), caller);
}

/// The Euclidean lengths along `axes`, as a lazy tensor expression. With per_row or per_col it is a
/// device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto norm(In&& in, const Axes& axes,
                        source_location caller = source_location::current()) {
  GPUKIT_TRACE("norm");
  return detail::fold_each(std::forward<In>(in),
                           detail::fold_for<In>(detail::reduction_by<detail::norm_fold>{}), axes,
                           caller);
}

/// The mean, summed in `double`. It is a `double` for integers, and NaN if there are no elements.
/// It waits.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// float average = gk::mean(x);  // 2
/// ```
template <detail::array In>
[[nodiscard]] auto mean(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("mean");
  return detail::run_fold(detail::node_of(in),
                          detail::fold_for<In>(detail::reduction_by<detail::mean_fold>{}), caller);
}

/// The means along `axes`, as a lazy tensor expression. With per_row or per_col it is a
/// device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto mean(In&& in, const Axes& axes,
                        source_location caller = source_location::current()) {
  GPUKIT_TRACE("mean");
  return detail::fold_each(std::forward<In>(in),
                           detail::fold_for<In>(detail::reduction_by<detail::mean_fold>{}), axes,
                           caller);
}

/// The variance, in one pass that stays accurate when the mean is large. It is a `double` for
/// integers, and NaN if there are too few elements. It waits.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// float spread = gk::variance(x);  // 1
/// ```
template <detail::array In>
[[nodiscard]] auto variance(const In& in, variance_of kind = variance_of::sample,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("variance");
  return detail::run_fold(detail::node_of(in),
                          detail::fold_for<In>(detail::variance_reduction{kind}), caller);
}

/// The variances along `axes`, as a lazy tensor expression. With per_row or per_col it is a
/// device_vector, and waits only as reduce_into() does.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto variance(In&& in, const Axes& axes, variance_of kind = variance_of::sample,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("variance");
  return detail::fold_each(std::forward<In>(in),
                           detail::fold_for<In>(detail::variance_reduction{kind}), axes, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
