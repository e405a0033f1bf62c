/// \file
/// The part of a plan for a statement whose reductions one kernel works out row by row. Like the
/// rest of the plan, it touches no device and no element.
///
/// A *team* of threads takes a row. A block first copies its *tile* of rows to shared memory, where
/// each reduction then reads it, and the statement around them.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/memory/overlap.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A row of this many floats fits the shared memory of one block of an H100.
inline constexpr std::size_t max_fused_row_length = 56'000;

/// The most threads in a team, and the fewest in a block whose teams are warps or less.
inline constexpr unsigned max_team_threads = 1024;
inline constexpr unsigned least_row_threads = 128;

/// A team is the smallest that gives no thread more than this many elements of a row. Each warp has
/// a fixed cost, so rows of 7,000 to 32,000 floats take a tenth to a fifth longer with 56.
inline constexpr std::size_t most_elements_in_thread = 80;

/// Where rows are short, a team takes several rows of a tile, until each thread has this many
/// elements.
inline constexpr std::size_t least_elements_in_thread = 24;

/// The packs that a thread computes before it stores any. With 1, a layer norm of 32,000 columns
/// takes an eighth longer, waiting to load its scale factors; 4 are no faster than 2.
inline constexpr unsigned packs_in_flight = 2;

/// The largest size of a fused reduction's running total, and of its result.
inline constexpr std::size_t max_fused_total_bytes = 64;

/// A region as rows.
struct row_split {
  region starts;            ///< Each row's first element.
  std::ptrdiff_t step = 0;  ///< In bytes, along a row.
};

/// False if the elements of a row of `cols` are not evenly spaced, or are 2 GiB apart.
inline bool try_split(const region& whole, std::size_t cols, row_split& split) {
  region& r = split.starts = merged(whole);
  const int last = r.dims.rank - 1;
  split.step = cols == 1 ? 0 : r.strides[last];
  if (r.dims[last] % cols != 0 || distance_of(split.step) > INT32_MAX) return false;
  r.dims.extents[last] /= cols;
  r.strides[last] = strides_along(r.strides[last], cols);
  merge_axes({&r});
  return true;
}

/// Whether try_split() succeeds for `r`, and for the copy that the plan may make of it.
inline bool has_even_rows(const region& r, std::size_t cols) {
  if (r.contiguous()) return true;
  row_split split;
  return try_split(r, cols, split) && try_split(packed_at(r, nullptr, r.tag), cols, split);
}

/// The rows that a statement's reductions share. With none, the statement does not fuse.
struct row_work {
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t result_cols = 0;  ///< `cols`, or 1 if the statement has one element for each row.

  [[nodiscard]] std::size_t cols_of(const operand& each) const {
    return each.is_in_fold ? cols : result_cols;
  }
};

/// The rows of `work`, which has `size` indices and at least one row_fold. It fuses if each
/// row_fold is along the last axes, and its result for a row is used in that row alone.
inline row_work shared_rows(const statement& work, std::size_t size) {
  std::size_t first = 0;
  while (work.operands[first].kind != operand_kind::row_fold) ++first;
  row_work found{work.operands[first].computed_size, work.operands[first].row_length};
  if (found.rows == 0 || found.cols == 0 || found.cols > max_fused_row_length) return {};
  found.result_cols = size == found.rows ? 1 : found.cols;
  if (size != found.rows * found.result_cols) return {};
  for (const operand& each : work.operands) {
    if (!each.follows_indices()) continue;
    const std::size_t cols = found.cols_of(each);
    if (each.memory.size() != found.rows * cols) return {};
    if (each.is_read_by_rows && !has_even_rows(each.memory, cols)) return {};
    const region row_numbers{nullptr, 1, matrix_shape(found.rows, cols), {1, 0}};
    if (each.kind == operand_kind::row_fold &&
        (each.computed_size != found.rows || each.row_length != found.cols ||
         !same_elements(each.memory, row_numbers))) {
      return {};
    }
  }
  return found;
}

/// How threads share the rows. It fixes the order of each reduction.
struct row_teams {
  unsigned lane_bits;  ///< A team has 2^this threads.
  unsigned threads;    ///< In a block.
  unsigned tile_rows;
  bool in_packs;  ///< If not, the columns of a thread are a team apart.

  /// The teams for `work`, where a thread reads packs of `length` elements.
  static row_teams over(const row_work& work, unsigned length) {
    const auto most = larger<std::size_t>(most_elements_in_thread, std::size_t{2} * length);
    unsigned bits = 0;
    while (1U << bits < max_team_threads && most << bits < work.cols) ++bits;
    const unsigned threads = bits > 5 ? 1U << bits : least_row_threads;
    const std::size_t turns = divide_up(least_elements_in_thread << bits, work.cols);
    const bool has_whole_packs = work.cols % length == 0 && work.cols > length;
    return {bits, threads, static_cast<unsigned>(turns) * (threads >> bits),
            has_whole_packs || bits != 0};
  }

  [[nodiscard]] GPUKIT_FN unsigned lanes() const { return 1U << lane_bits; }
  [[nodiscard]] GPUKIT_FN unsigned count() const { return threads >> lane_bits; }

  /// The bytes reserved at the start of shared memory, for a result and for each warp's total.
  [[nodiscard]] std::size_t exchange_bytes() const {
    return (1 + lanes() / 32) * max_fused_total_bytes;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
