/// \file
/// Runs a scan over a whole array or along an axis, from its operands to its kernel.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/reduce/accumulation.hpp>
#include <gpukit/algorithm/scan/column_kernel.hpp>
#include <gpukit/algorithm/scan/kernel.hpp>
#include <gpukit/algorithm/scan/rules.hpp>
#include <gpukit/algorithm/scan/tuning.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/remap_reader.hpp>
#include <gpukit/execution/operation.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

struct whole_array {};

template <class T, class Layout, class Reader, class Rule>
void enqueue_tuned_scan(operation& call, const Layout& out, const Reader& in, std::size_t size,
                        const Rule& rule) {
  using tile = scan_tile_for<larger(sizeof(T), Reader::widest), typename Rule::total_type>;
  enqueue_scan<tile, T>(call, out, in, size, rule);
}

/// Few columns are scanned as the rows of the transpose.
template <class T, class Reader, class Scan>
void enqueue_column_scan(operation& call, region out, const Reader& in, const shape& dims,
                         const Scan& scan) {
  if (dims.cols >= least_columns_for_a_thread_each) {
    enqueue(call, column_scan_kernel<T, strided_layout<T>, Reader, Scan>, divide_up(dims.cols, 32),
            32, strided_layout<T>::of(out), in, dims.rows, dims.cols, scan);
    return;
  }
  enqueue_tuned_scan<T>(call, strided_layout<T>::of(out.shaped_as(dims).transposed()),
                        remap_reader<transposing, Reader>{in, transposing::of(dims, 1)},
                        dims.size(), scan_of_rows<Scan>{scan, divider::by(dims.rows)});
}

template <class Total, class Along, class In, class Out, class Op, class Initial>
void run_scan(const In& in, Out& out, const Initial& initial, const Op& op,
              source_location caller) {
  using element = value_of<Out>;
  static_assert(valid_output<Out>() && valid_accumulation<Total, Op, In>());
  static_assert(std::is_convertible_v<Total, element>,
                "gpukit: the running totals do not convert to the output's elements");
  const auto node = node_of(in);
  const shape dims = common_shape(node.dims(caller), region_of(out, caller).dims, caller);
  if (dims.size() == 0) return;
  statement work =
      reading(node, visiting::in_step, caller, {{region_of(out, caller), access::write}});
  work.runs_user_code |= is_users_callable<Op>;
  operation call(std::move(work));
  const region target = call[node.operand_count];
  const auto reader = node.bind(call.regions());
  const auto places = layout<element, strided_array<Out>>::of(target);
  using scan_type = whole_scan<Total, device_callable<Op>, Initial>;
  const scan_type scan{for_device(op), initial};
  if constexpr (std::is_same_v<Along, whole_array>) {
    enqueue_tuned_scan<element>(call, places, reader, dims.size(), scan);
  } else {
    static_assert(has_axes<larger(rank_of<In>(), rank_of<Out>())>());
    if constexpr (std::is_same_v<Along, axis<true>>) {
      enqueue_tuned_scan<element>(call, places, reader, dims.size(),
                                  scan_of_rows<scan_type>{scan, divider::by(dims.cols)});
    } else {
      enqueue_column_scan<element>(call, target, reader, dims, scan);
    }
  }
  call.finish();
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
