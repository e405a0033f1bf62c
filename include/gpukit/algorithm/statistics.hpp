/// \file
/// Reductions that describe an array.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/reduce.hpp>
#include <gpukit/algorithm/reduce/run.hpp>
#include <gpukit/algorithm/reduce/statistics_folds.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/functions.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// What variance() divides by.
enum class variance_of : std::uint8_t {
  sample,      ///< n - 1, which makes the estimate unbiased. It is the default.
  population,  ///< The count, n.
};

namespace detail {

template <bool Greater, class In>
auto place_of_extreme(const In& in, source_location caller) {
  return located<rank_of<In>()>(
      run_fold(node_of(in), index_of_extreme<value_of<In>, Greater>{}, caller),
      shape_of(in, caller).cols);
}

template <class In>
variance_fold<value_of<In>> variance_fold_for(variance_of kind) {
  return {kind == variance_of::sample ? 1.0 : 0.0};
}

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

template <class A, class B>
auto dot_terms(const A& a, const B& b, source_location caller) {
  shared_shape(caller, a, b);
  return map_expression(dot_term{}, node_of(a), node_of(b));
}

}  // namespace detail

/// The index of the first least element, or in a matrix its position. A NaN counts as the least,
/// and -0 is below +0. It waits. Throws argument_error if there are no elements.
template <detail::array In>
[[nodiscard]] auto argmin(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("argmin");
  return detail::place_of_extreme<false>(in, caller);
}

/// The same within each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, bool PerRow>
[[nodiscard]] auto argmin(const In& in, axis<PerRow> along,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("argmin");
  return detail::run_fold(detail::node_of(in),
                          detail::index_of_extreme<detail::value_of<In>, false>{}, along, caller);
}

/// The index of the first greatest element, or in a matrix its position. A NaN counts as the
/// greatest, and +0 is above -0. It waits. Throws argument_error if there are no elements.
template <detail::array In>
[[nodiscard]] auto argmax(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("argmax");
  return detail::place_of_extreme<true>(in, caller);
}

/// The same within each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, bool PerRow>
[[nodiscard]] auto argmax(const In& in, axis<PerRow> along,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("argmax");
  return detail::run_fold(detail::node_of(in),
                          detail::index_of_extreme<detail::value_of<In>, true>{}, along, caller);
}

/// The sum of `conj(a[i]) * b[i]`. Integers are multiplied in 64 bits, and 16-bit floats as
/// `float`. It waits. Throws argument_error if the sizes differ.
template <detail::array A, detail::array B>
[[nodiscard]] auto dot(const A& a, const B& b,
                       source_location caller = source_location::current()) {
  GPUKIT_TRACE("dot");
  return gpukit::sum(detail::dot_terms(a, b, caller), caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array A, detail::array B, bool PerRow>
[[nodiscard]] auto dot(const A& a, const B& b, axis<PerRow> along,
                       source_location caller = source_location::current()) {
  GPUKIT_TRACE("dot");
  return gpukit::sum(detail::dot_terms(a, b, caller), along, caller);
}

/// The Euclidean length, which overflows only if the result does. It is a `double` for integers.
/// It waits.
template <detail::array In>
[[nodiscard]] auto norm(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("norm");
  return detail::run_fold(detail::node_of(in), detail::norm_fold<detail::value_of<In>>{}, caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, bool PerRow>
[[nodiscard]] auto norm(const In& in, axis<PerRow> along,
                        source_location caller = source_location::current()) {
  GPUKIT_TRACE("norm");
  return detail::run_fold(detail::node_of(in), detail::norm_fold<detail::value_of<In>>{}, along,
                          caller);
}

/// The mean, summed in `double`. It is a `double` for integers, and NaN if there are no elements.
/// It waits.
template <detail::array In>
[[nodiscard]] auto mean(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("mean");
  return detail::run_fold(detail::node_of(in), detail::mean_fold<detail::value_of<In>>{}, caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, bool PerRow>
[[nodiscard]] auto mean(const In& in, axis<PerRow> along,
                        source_location caller = source_location::current()) {
  GPUKIT_TRACE("mean");
  return detail::run_fold(detail::node_of(in), detail::mean_fold<detail::value_of<In>>{}, along,
                          caller);
}

/// The variance, in one pass that a large mean does not spoil. It is a `double` for integers, and
/// NaN if there are too few elements. It waits.
template <detail::array In>
[[nodiscard]] auto variance(const In& in, variance_of kind = variance_of::sample,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("variance");
  return detail::run_fold(detail::node_of(in), detail::variance_fold_for<In>(kind), caller);
}

/// The same for each row or column, as a device_vector. It waits only as reduce_into() does.
template <detail::array In, bool PerRow>
[[nodiscard]] auto variance(const In& in, axis<PerRow> along,
                            variance_of kind = variance_of::sample,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("variance");
  return detail::run_fold(detail::node_of(in), detail::variance_fold_for<In>(kind), along, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
