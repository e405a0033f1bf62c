/// \file
/// Running totals, in one pass over the data.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/predicates.hpp>
#include <gpukit/algorithm/reduce.hpp>
#include <gpukit/algorithm/scan/kernel.hpp>
#include <gpukit/algorithm/scan/rules.hpp>
#include <gpukit/algorithm/scan/tuning.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/remap_reader.hpp>
#include <gpukit/memory/operands.hpp>

#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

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
  const shape dims = common_shape(node.dims(caller), region_of(out).dims, caller);
  if (dims.size() == 0) return;
  operation call(caller);
  if (node.runs_user_code || is_users_callable<Op>) call.require_wait();
  operands arrays(call, false);
  const region target = arrays.output(region_of(out));
  const auto reader = node.bind(arrays, reading::in_step);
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

/// With no initial value, the output's type stands in for one if it is a number of the input's
/// kind.
template <class In, class Out>
using stand_in_initial = std::conditional_t<(std::is_integral_v<In> && std::is_integral_v<Out>) ||
                                                (real_number<In> && real_number<Out>),
                                            Out, In>;

struct inclusive_scan_function {
  template <array In, array Out, predicate Op = plus>
  void operator()(const In& in, Out&& out, const Op& op = {},
                  source_location caller = source_location::current()) const {
    run<whole_array>(in, out, op, caller);
  }

  template <array In, array Out, predicate Op, bool PerRow>
  void operator()(const In& in, Out&& out, const Op& op, axis<PerRow> /*along*/,
                  source_location caller = source_location::current()) const {
    run<axis<PerRow>>(in, out, op, caller);
  }

  template <array In, array Out, bool PerRow>
  void operator()(const In& in, Out&& out, axis<PerRow> /*along*/,
                  source_location caller = source_location::current()) const {
    run<axis<PerRow>>(in, out, plus{}, caller);
  }

  template <class Along, class In, class Out, class Op>
  static void run(const In& in, Out& out, const Op& op, source_location caller) {
    GPUKIT_TRACE("inclusive_scan");
    using total = total_of<Op, stand_in_initial<value_of<In>, value_of<Out>>, In>;
    run_scan<total, Along>(in, out, no_initial_value{}, op, caller);
  }
};

struct exclusive_scan_function {
  template <array In, array Out, class Init, predicate Op = plus>
  void operator()(const In& in, Out&& out, const Init& init, const Op& op = {},
                  source_location caller = source_location::current()) const {
    run<whole_array>(in, out, init, op, caller);
  }

  template <array In, array Out, class Init, predicate Op, bool PerRow>
  void operator()(const In& in, Out&& out, const Init& init, const Op& op, axis<PerRow> /*along*/,
                  source_location caller = source_location::current()) const {
    run<axis<PerRow>>(in, out, init, op, caller);
  }

  template <array In, array Out, class Init, bool PerRow>
  void operator()(const In& in, Out&& out, const Init& init, axis<PerRow> /*along*/,
                  source_location caller = source_location::current()) const {
    run<axis<PerRow>>(in, out, init, plus{}, caller);
  }

  template <class Along, class In, class Out, class Init, class Op>
  static void run(const In& in, Out& out, const Init& init, const Op& op, source_location caller) {
    GPUKIT_TRACE("exclusive_scan");
    using total = total_of<Op, Init, In>;
    run_scan<total, Along>(in, out, convert<total>(init), op, caller);
  }
};

}  // namespace detail

/// `inclusive_scan(in, out, op)` sets `out[i]` to `in[0] op ... op in[i]`. Add per_row or per_col
/// to restart at each row or column of a matrix.
///
/// `op`, which is addition if left out, must be associative but need not commute. How the
/// operations are grouped can differ from run to run, and so can a floating-point result's last
/// bits. `out` may alias `in`. It waits as transform does. Throws argument_error if the sizes
/// differ.
inline constexpr detail::inclusive_scan_function inclusive_scan{};

/// `exclusive_scan(in, out, init, op)` sets `out[i]` to `init op in[0] op ... op in[i - 1]`, in the
/// type of `op(init, x)`. Otherwise it is like inclusive_scan.
inline constexpr detail::exclusive_scan_function exclusive_scan{};

}  // namespace gpukit::inline GPUKIT_ABI
