/// \file
/// The kernel that scans along one axis, in one pass. axis_plan.hpp says how it is cut into tiles.
///
/// A block copies its tile into shared memory, so that its loads and stores are neighbours at any
/// shape. There each thread scans a *run* of consecutive rows in one column. The order of
/// operations depends on the shape alone.
#pragma once

#include <gpukit/algorithm/scan/axis_plan.hpp>
#include <gpukit/algorithm/scan/look_back.hpp>
#include <gpukit/algorithm/scan/rules.hpp>
#include <gpukit/algorithm/scan/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// One thread's run of up to `Each` rows, in shared memory. All of a block's threads call each
/// function. They exchange totals through their runs' first slots.
template <unsigned Each, class Rule>
struct scan_run {
  using total_type = typename Rule::total_type;
  const Rule& rule;
  const axis_scan_plan& plan;
  total_type* slot;  ///< Its first row's.
  unsigned y;        ///< Which run of the tile's column this is.
  unsigned count;    ///< Its rows. Only a run of `Each` is followed by another.
  bool is_active;    ///< Whether its column exists.
  unsigned part;

  /// Replaces the elements by their results. `column` is where the parts of its line post their
  /// totals.
  __device__ GPUKIT_INLINE void scan(const tile_states<total_type>& column) const {
    const std::size_t place = plan.length.split((std::size_t{part} * plan.down + y) * Each).col;
    const auto first = count != 0 ? *slot : zero_bits<total_type>();
    const total_type total = scan_run_totals(plan.length.split(place + Each - 1).col);
    const bool follows_run = count != 0 && y != 0;
    total_type before = follows_run ? slot_of(y - 1) : first;
    __syncthreads();
    if (plan.parts.cols != 1) {
      const total_type earlier = total_before_part(column, total);
      if (is_last()) *slot = earlier;
      __syncthreads();
      if (part != 0 && count != 0) {
        before = follows_run ? rule(slot_of(plan.down - 1), before) : slot_of(plan.down - 1);
      }
      __syncthreads();
    }
    if (count != 0) *slot = first;
    scan_rows(before, place);
  }

  [[nodiscard]] __device__ bool is_last() const { return is_active && y + 1 == plan.down; }

  [[nodiscard]] __device__ const total_type& slot_of(unsigned run) const {
    return slot[(static_cast<int>(run) - static_cast<int>(y)) *
                static_cast<int>(Each * plan.width)];
  }

  /// Leaves in the slot, and returns, the total of the line's rows in this tile up to the run's
  /// last, which is at `last_place` in that line.
  [[nodiscard]] __device__ GPUKIT_INLINE total_type scan_run_totals(std::size_t last_place) const {
    auto total = zero_bits<total_type>();
    unsigned earlier_runs = 0;
    if (count == Each) {
      const unsigned from = last_place < Each ? Each - 1 - static_cast<unsigned>(last_place) : 0;
      total = rule.lift(slot[from * plan.width], last_place < Each ? 0 : 1);
      for (unsigned k = from + 1; k < Each; ++k) total = rule(total, slot[k * plan.width]);
      earlier_runs = static_cast<unsigned>(smaller<std::size_t>(last_place / Each, y));
      *slot = total;
    }
    __syncthreads();
    GPUKIT_NO_UNROLL for (unsigned distance = 1;
                          distance < plan.down && distance * Each < plan.length.cols;
                          distance *= 2) {
      if (distance <= earlier_runs) total = rule(slot_of(y - distance), total);
      __syncthreads();
      if (distance <= earlier_runs) *slot = total;
      __syncthreads();
    }
    return total;
  }

  /// The total of the line's earlier parts, for the column's last run, whose `total` is this
  /// part's.
  ///
  /// The posted totals form a tree, so that they always join in the same order. Write a part's
  /// number in base 2^digit_bits: if it ends in k greatest digits, it posts the total of the last
  /// base^k parts. The total before a part then takes, for each digit, as many of those as the
  /// digit says.
  [[nodiscard]] __device__ GPUKIT_INLINE total_type
  total_before_part(const tile_states<total_type>& column, const total_type& total) const {
    const unsigned greatest = (1U << plan.digit_bits) - 1;
    bool must_post = is_last() && part + 1 < plan.parts.cols;
    bool has_total = false;
    auto before = zero_bits<total_type>();
    GPUKIT_NO_UNROLL for (unsigned left = part, bits = 0;; bits += plan.digit_bits) {
      const unsigned digit = left & greatest;
      if (must_post && digit != greatest) {
        column.post(part * plan.inner, column.own_total, has_total ? rule(before, total) : total);
        must_post = false;
      }
      if (left == 0) return before;
      if (is_active && y < digit) {
        column.read((((left - digit + y + 1) << bits) - 1) * plan.inner, *slot);
      }
      __syncthreads();
      for (unsigned run = is_last() ? digit : 0; run-- > 0; has_total = true) {
        before = has_total ? rule(slot_of(run), before) : slot_of(run);
      }
      __syncthreads();
      left >>= plan.digit_bits;
    }
  }

  /// The run starts at `place` in a line, whose earlier rows come to `total`.
  __device__ GPUKIT_INLINE void scan_rows(total_type total, std::size_t place) const {
    const auto rows_for = [](std::size_t rows) {
      return static_cast<unsigned>(smaller<std::size_t>(rows, Each));
    };
    unsigned next_line = place == 0 ? 0 : rows_for(plan.length.cols - place);
    for (unsigned k = 0; k < count; ++k) {
      const bool starts = k == next_line;
      if (starts) next_line += rows_for(plan.length.cols);
      total_type& own = slot[k * plan.width];
      const total_type value = own;
      if constexpr (Rule::is_exclusive) own = rule.output(total, starts ? 0 : 1);
      total = starts ? rule.lift(value, 0) : rule(total, value);
      if constexpr (!Rule::is_exclusive) own = total;
    }
  }
};

/// Scans the indices from `first` on.
template <class Tile, class T, class Layout, class Reader, class Rule>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_blocks)
    axis_scan_kernel(const Layout out, const Reader in, std::size_t first,
                     const axis_scan_plan plan, const Rule rule,
                     const tile_states<typename Rule::total_type> states) {
  using total_type = typename Rule::total_type;
  constexpr unsigned each = Tile::each;
  GPUKIT_SHARED_VARIABLE(slots, shared_array<total_type, std::size_t{Tile::threads} * each>);
  const unsigned y = threadIdx.x / plan.width;
  const unsigned x = threadIdx.x % plan.width;
  std::size_t batch = blockIdx.x;
  const std::size_t col = plan.strips.divide(batch) * plan.width + x;
  const auto part = static_cast<unsigned>(plan.parts.divide(batch));
  const std::size_t skipped = std::size_t{part} * plan.down * each;
  const std::size_t top = batch * plan.batch_rows + skipped;
  const bool is_active = y < plan.down && col < plan.inner;
  const auto rows = static_cast<unsigned>(smaller<std::size_t>(
      smaller(plan.batch_rows - skipped, plan.rows - top), is_active ? plan.down * each : 0));

  // To move the tile, a thread takes every `down`th row.
  const std::size_t index = first + (top + y) * plan.inner + col;
  const std::size_t step = plan.down * plan.inner;
  const unsigned slot_step = plan.down * plan.width;
  GPUKIT_NO_UNROLL for (unsigned k = 0; y + k * plan.down < rows; k += Tile::batch) {
    auto values = zero_bits<pack<total_type, Tile::batch>>();
    GPUKIT_UNROLL for (unsigned j = 0; j < Tile::batch; ++j) {
      if (y + (k + j) * plan.down < rows) {
        values[j] = convert<total_type>(in[index + (k + j) * step]);
      }
    }
    GPUKIT_UNROLL for (unsigned j = 0; j < Tile::batch; ++j)
      slots[threadIdx.x + (k + j) * slot_step] = values[j];
  }
  __syncthreads();

  total_type* const slot = slots.data() + (is_active ? y * each * plan.width + x : 0);
  const unsigned count = smaller(rows - smaller(rows, y * each), each);
  const std::size_t posts = plan.parts.cols == 1 ? 0 : batch * plan.parts.cols * plan.inner + col;
  scan_run<each, Rule>{rule, plan, slot, y, count, is_active, part}.scan(
      {states.words + posts * states.words_each});
  __syncthreads();

  for (unsigned k = 0; y + k * plan.down < rows; ++k) {
    *out.address(index + k * step) = convert<T>(slots[threadIdx.x + k * slot_step]);
  }
}

template <class T, class Layout, class Reader, class Rule>
void enqueue_axis_scan(const operation& call, const Layout& out, const Reader& in,
                       std::size_t first, std::size_t outer, std::size_t length, std::size_t inner,
                       const Rule& rule) {
  using states = tile_states<typename Rule::total_type>;
  using tile = axis_scan_tile<sizeof(typename Rule::total_type)>;
  const auto plan = axis_scan_plan::of(outer, length, inner, tile::threads, tile::each);
  const allocation posts =
      states::cleared(call, plan.parts.cols == 1 ? 0 : outer * plan.parts.cols * inner);
  enqueue(call, axis_scan_kernel<tile, T, Layout, Reader, Rule>, plan.blocks(), tile::threads, out,
          in, first, plan, rule, states{static_cast<std::uint64_t*>(posts.data())});
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
