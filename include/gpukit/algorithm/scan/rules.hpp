/// \file
/// What the scan kernels compute. An index counts from where the scan starts.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// An exclusive scan folds its initial value into the first element, and is shifted on the way out.
template <class Total, class Op, class Initial>
struct scan_rule {
  using total_type = Total;
  static constexpr bool is_exclusive = !std::is_same_v<Initial, no_initial_value>;
  Op op;
  Initial initial;

  __device__ GPUKIT_INLINE Total operator()(const Total& a, const Total& b) const {
    return convert<Total>(op(a, b));
  }
  template <class X>
  __device__ GPUKIT_INLINE Total lift(const X& x, [[maybe_unused]] std::size_t i) const {
    if constexpr (is_exclusive) {
      if (i == 0) return (*this)(initial, convert<Total>(x));
    }
    return convert<Total>(x);
  }
  __device__ GPUKIT_INLINE Total output(const Total& total, [[maybe_unused]] std::size_t i) const {
    if constexpr (is_exclusive) {
      if (i == 0) return initial;
    }
    return total;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
