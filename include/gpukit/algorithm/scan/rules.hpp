/// \file
/// What the scan kernel computes over a whole array and along rows.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/divider.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// An exclusive scan folds its initial value into the first element, and is shifted on the way out.
template <class Total, class Op, class Initial>
struct whole_scan {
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

/// Restarts `Scan` at each row: a total that holds a row's start ignores what came before.
template <class Scan>
struct scan_of_rows {
  struct total_type {
    typename Scan::total_type value;
    bool holds_start;
  };
  static constexpr bool is_exclusive = Scan::is_exclusive;
  Scan scan;
  divider width;

  __device__ GPUKIT_INLINE total_type operator()(const total_type& a, const total_type& b) const {
    return b.holds_start ? b : total_type{scan(a.value, b.value), a.holds_start};
  }
  template <class X>
  __device__ GPUKIT_INLINE total_type lift(const X& x, std::size_t i) const {
    const std::size_t col = width.split(i).col;
    return {scan.lift(x, col), col == 0};
  }
  __device__ GPUKIT_INLINE auto output(const total_type& total, std::size_t i) const {
    return scan.output(total.value, width.split(i).col);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
