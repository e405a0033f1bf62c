/// \file
/// The scan kernel for a matrix of many columns: one thread goes down each.
#pragma once

#include <gpukit/algorithm/reduce/for_each_pack.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/index.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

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
