/// \file
/// The kernel that scans along one axis, of an array seen as outer x length x inner.
///
/// A warp takes a strip of up to 32 inner columns. If the strip is narrower it takes several rows
/// at a step, so its loads are always neighbours. Where that leaves too few warps, each *line* of
/// `length` rows is cut into parts: one launch sums the parts, the sums are scanned, and a last
/// launch scans each part from the sum before it. The order of operations depends on the shape
/// alone.
#pragma once

#include <gpukit/algorithm/scan/rules.hpp>
#include <gpukit/algorithm/scan/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

struct axis_scan_plan {
  std::size_t outer, length, inner;
  divider strips;
  unsigned width;         ///< Of a strip.
  unsigned rows_at_once;  ///< In a warp's step.
  std::size_t advance;    ///< How far a step moves a row's place in its line.
  std::size_t rows_each;  ///< For a warp: whole lines, or one part.
  std::size_t parts;      ///< In a line.

  static axis_scan_plan of(std::size_t outer, std::size_t length, std::size_t inner) {
    const std::size_t strips = divide_up(inner, 32);
    const auto width = static_cast<unsigned>(divide_up(inner, strips));
    const unsigned at_once = 32 / width;
    const std::size_t least_rows = std::size_t{at_once} * least_scan_steps;
    const std::size_t wanted = smaller(scan_warps_wanted / (outer * strips), length / least_rows);
    std::size_t rows_each = divide_up(least_rows, length) * length;
    if (wanted >= least_scan_parts) rows_each = round_up(divide_up(length, wanted), at_once);
    return {outer,   length,           inner,     divider::by(strips),         width,
            at_once, at_once % length, rows_each, divide_up(length, rows_each)};
  }

  /// The warps down a strip. A line's last part needs no sum.
  [[nodiscard]] GPUKIT_FN std::size_t jobs(bool only_sums) const {
    return parts == 1 ? divide_up(outer * length, rows_each)
                      : outer * (parts - (only_sums ? 1 : 0));
  }
};

/// If `only_sums` it fills `sums`, outer x (parts - 1) x inner. Otherwise it starts each part from
/// the one before it there, and writes `out`. The array is the indices from `first` on.
template <class T, class Layout, class Reader, class Rule>
__global__ void __launch_bounds__(axis_scan_threads)
    axis_scan_kernel(const Layout out, const Reader in, std::size_t first,
                     const axis_scan_plan plan, const Rule rule, typename Rule::total_type* sums,
                     bool only_sums) {
  using total_type = typename Rule::total_type;
  constexpr unsigned batch = axis_scan_batch<typename Reader::value_type, total_type>;
  std::size_t job = global_index() / warp_lanes;
  const std::size_t strip = plan.strips.divide(job);
  if (job >= plan.jobs(only_sums)) return;
  const row_and_col own = split_index(job, plan.parts - (only_sums ? 1 : 0));
  const std::size_t begin =
      plan.parts == 1 ? job * plan.rows_each : own.row * plan.length + own.col * plan.rows_each;
  const std::size_t rows =
      smaller(plan.rows_each, (plan.parts == 1 ? plan.outer : own.row + 1) * plan.length - begin);

  const unsigned lane = threadIdx.x % warp_lanes;
  const unsigned y = lane / plan.width;
  const unsigned x = lane % plan.width;
  const std::size_t col = strip * plan.width + x;
  const std::size_t own_rows = y < plan.rows_at_once && col < plan.inner ? rows : 0;
  const std::size_t sum_at = (own.row * (plan.parts - 1) + own.col) * plan.inner + col;
  const std::size_t step = plan.rows_at_once * plan.inner;
  std::size_t index = first + (begin + y) * plan.inner + col;
  std::size_t place = split_index(own.col * plan.rows_each + y, plan.length).col;
  bool carries = !only_sums && own.col != 0;
  auto carried = carries && col < plan.inner ? sums[sum_at - plan.inner] : zero_bits<total_type>();

  GPUKIT_NO_UNROLL for (std::size_t top = 0; top < rows; top += batch * plan.rows_at_once) {
    const auto left = static_cast<unsigned>(
        smaller<std::size_t>(own_rows - smaller(own_rows, top + y), batch * warp_lanes));
    auto values = zero_bits<pack<typename Reader::value_type, batch>>();
    GPUKIT_UNROLL for (unsigned k = 0; k < batch; ++k) {
      if (k * plan.rows_at_once < left) values[k] = in[index + k * step];
    }
    GPUKIT_UNROLL for (unsigned k = 0; k < batch; ++k) {
      if (top + k * plan.rows_at_once >= rows) break;
      const bool exists = k * plan.rows_at_once < left;
      // The rows before this one in both its line and this step.
      const auto earlier = exists ? static_cast<unsigned>(smaller<std::size_t>(place, y)) : 0;
      total_type total = exists ? rule.lift(values[k], place) : carried;
      GPUKIT_UNROLL for (unsigned distance = 1; distance < warp_lanes; distance *= 2) {
        if (distance >= plan.rows_at_once) break;
        const total_type below = from_lane_below(total, distance * plan.width);
        if (earlier >= distance) total = rule(below, total);
      }
      if (exists && carries && place > y) total = rule(carried, total);
      total_type shown = total;
      if constexpr (Rule::is_exclusive) {
        const total_type below = from_lane_below(total, plan.width % warp_lanes);
        shown = y == 0 ? carried : below;
      }
      if (exists && !only_sums) *out.address(index) = convert<T>(rule.output(shown, place));
      const auto last = static_cast<int>((plan.rows_at_once - 1) * plan.width + x);
      carried = shuffled(total, [last](unsigned word) { return __shfl_sync(~0U, word, last); });
      carries = true;
      index += step;
      place += plan.advance;
      if (place >= plan.length) place -= plan.length;
    }
  }
  if (only_sums && y == 0 && col < plan.inner) sums[sum_at] = carried;
}

template <class T, class Layout, class Reader, class Rule>
// NOLINTNEXTLINE(misc-no-recursion): each level has a small fraction of the last one's rows
void enqueue_axis_scan(const operation& call, const Layout& out, const Reader& in,
                       std::size_t first, const axis_scan_plan& plan, const Rule& rule) {
  using total_type = typename Rule::total_type;
  const allocation storage = allocation::temporary(
      plan.outer * (plan.parts - 1) * plan.inner * sizeof(total_type), call.caller());
  auto* const sums = static_cast<total_type*>(storage.data());
  const auto pass = [&](bool only_sums) {
    enqueue(call, axis_scan_kernel<T, Layout, Reader, Rule>,
            divide_up(plan.jobs(only_sums) * plan.strips.cols, axis_scan_threads / warp_lanes),
            axis_scan_threads, out, in, first, plan, rule, sums, only_sums);
  };
  if (plan.parts != 1) {
    pass(true);
    enqueue_axis_scan<total_type>(
        call, linear_layout<total_type>{sums}, memory_reader<total_type, 0>{{sums}}, 0,
        axis_scan_plan::of(plan.outer, plan.parts - 1, plan.inner), rule.without_initial());
  }
  pass(false);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
