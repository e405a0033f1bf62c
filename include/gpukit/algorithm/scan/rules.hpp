/// \file
/// What the scan kernel computes over a whole array and along rows, and the kernel for many
/// columns.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/kernel/index.hpp>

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

template <class T, class Layout, class Reader, class Scan>
__global__ void __launch_bounds__(32)
    column_scan_kernel(const Layout out, const Reader in, std::size_t rows, std::size_t cols,
                       const Scan scan) {
  const std::size_t col = global_index();
  if (col >= cols) return;
  auto total = zero_bits<typename Scan::total_type>();
  for_each_pack<1>(
      in, col, cols, 0, 1, rows, [&](const auto& value, std::size_t row, bool is_first) {
        const auto before = total;
        total = is_first ? scan.lift(value[0], row) : scan(total, scan.lift(value[0], row));
        *out.address(row * cols + col) =
            convert<T>(scan.output(Scan::is_exclusive ? before : total, row));
      });
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
