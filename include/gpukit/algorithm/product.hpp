/// \file
/// The product of the elements, and the logarithm of the sum of their exponentials.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/reduce.hpp>
#include <gpukit/algorithm/reduce/statistics_folds.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Keeps the greatest element, and the sum of the exponentials of each one's distance below it.
template <class T>
struct logsumexp_fold {
  static_assert(plain_number<T>, "gpukit: logsumexp needs integer or real elements");
  using result_type = statistic_of<T>;
  struct total_type {
    result_type greatest, sum;
  };
  static constexpr bool runs_user_code = false;

  __device__ GPUKIT_INLINE total_type start(const T& x, std::size_t /*i*/) const {
    return {convert<result_type>(x), 1};
  }
  __device__ GPUKIT_INLINE total_type add(const total_type& t, const T& x, std::size_t i) const {
    return merge(t, start(x, i));
  }
  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    const bool b_leads = b.greatest > a.greatest;
    const total_type high = b_leads ? b : a;
    const total_type low = b_leads ? a : b;
    // Equal infinities are no distance apart, though their difference is NaN.
    const result_type distance = low.greatest == high.greatest ? 0 : low.greatest - high.greatest;
    return {high.greatest, high.sum + low.sum * std::exp(distance)};
  }
  __device__ result_type finish(const total_type& t, std::size_t /*count*/) const {
    return t.greatest + std::log(t.sum);
  }
  [[nodiscard]] result_type empty(source_location /*caller*/) const {
    return -std::numeric_limits<result_type>::infinity();
  }
};

/// A reduction as an object. `Reduction` has a `name`, and gives the `fold` for an element type.
template <class Reduction>
struct reduction_function {
  template <array In>
  [[nodiscard]] auto operator()(const In& in,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE(Reduction::name);
    return run_fold(node_of(in), fold_for<In>(Reduction{}), caller);
  }

  template <array In, axis_choice Axes>
  [[nodiscard]] auto operator()(In&& in, const Axes& axes,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE(Reduction::name);
    return detail::fold_each(std::forward<In>(in), fold_for<In>(Reduction{}), axes, caller);
  }
};

/// Signed integers are multiplied as unsigned ones, whose overflow is defined.
struct wrapping_multiplies : library_operator {
  template <class A, class B>
  GPUKIT_DEVICE_ONLY auto operator()(const A& a, const B& b) const -> decltype(multiplies{}(a, b)) {
    if constexpr (integer<A> && integer<B>) {
      return static_cast<decltype(multiplies{}(a, b))>(static_cast<std::uint64_t>(a) *
                                                       static_cast<std::uint64_t>(b));
    } else {
      return multiplies{}(a, b);
    }
  }
};

struct product_reduction {
  static constexpr const char* name = "product";

  template <class T>
  static auto fold() {
    return fold_from<device_span<T>>(convert<typename sum_type<T>::type>(1), wrapping_multiplies{});
  }
};

struct logsumexp_reduction : reduction_by<logsumexp_fold> {
  static constexpr const char* name = "logsumexp";
};

}  // namespace detail

/// `product(x)` is the product of the elements, which is 1 if there are none. It has the type that
/// sum() gives, and integers wrap. It takes axes, and waits, as sum() does.
/// ```cpp
/// gk::device_vector<float> x{2, 3, 4};
/// float total = gk::product(x);  // 24
/// ```
inline constexpr detail::reduction_function<detail::product_reduction> product{};

/// `logsumexp(x)` is `log(sum(exp(x)))`, in one pass that does not overflow. It is a `double` for
/// integers, and minus infinity if there are no elements. It takes axes, and waits, as sum() does.
/// ```cpp
/// gk::device_vector<float> x{1000, 0};
/// float total = gk::logsumexp(x);  // 1000, though exp(1000) overflows
/// ```
inline constexpr detail::reduction_function<detail::logsumexp_reduction> logsumexp{};

}  // namespace gpukit::inline GPUKIT_ABI
