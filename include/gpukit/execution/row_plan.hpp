/// \file
/// The part of a plan for a statement whose reductions one kernel works out row by row. Like the
/// rest of the plan, it touches no device and no element.
///
/// A *team* of threads takes a row. A block first copies its *tile* of rows to shared memory, where
/// each reduction then reads it, and the statement around them.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/memory/overlap.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A row of this many floats fits an H100's shared memory.
inline constexpr std::size_t max_fused_row_length = 56'000;

/// The most threads in a team, and the fewest in a block whose teams are warps or less.
inline constexpr unsigned max_team_threads = 1024;
inline constexpr unsigned least_row_threads = 128;

/// A team is as small as leaves each thread this many elements of a row.
inline constexpr std::size_t most_elements_in_thread = 48;

/// Where rows are short, a team takes several of a tile, until each thread has this many elements.
inline constexpr std::size_t least_elements_in_thread = 24;

/// A smaller team would write parts of sectors, so its results go through shared memory.
inline constexpr unsigned least_team_to_store = 4;

/// The start of shared memory, where a team's warps exchange totals of up to
/// `max_fused_total_bytes`.
inline constexpr std::size_t max_fused_total_bytes = 64;
inline constexpr std::size_t exchange_bytes = max_team_threads / 32 * max_fused_total_bytes;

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

/// Whether `r` splits, and so does the copy that the plan may make of it.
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

/// How threads share the rows. It fixes the order of each reduction, so it must depend on the shape
/// and the types alone.
struct row_teams {
  unsigned lane_bits;  ///< A team has 2^this threads.
  unsigned threads;    ///< In a block.
  unsigned tile_rows;

  /// A thread reads packs of `length` elements.
  static row_teams over(const row_work& work, unsigned length) {
    const auto most = larger<std::size_t>(most_elements_in_thread, std::size_t{2} * length);
    unsigned bits = 0;
    while (1U << bits < max_team_threads && most << bits < work.cols) ++bits;
    const unsigned threads = bits > 5 ? 1U << bits : least_row_threads;
    const std::size_t turns = divide_up(least_elements_in_thread << bits, work.cols);
    return {bits, threads, static_cast<unsigned>(turns) * (threads >> bits)};
  }

  [[nodiscard]] GPUKIT_FN unsigned lanes() const { return 1U << lane_bits; }
  [[nodiscard]] GPUKIT_FN unsigned count() const { return threads >> lane_bits; }
};

/// Copies one array's part of a tile to or from shared memory, in words.
struct row_transfer {
  char* first_row;
  std::ptrdiff_t row_stride;
  int word_stride;
  unsigned word_bytes;
  unsigned words;         ///< In a row.
  unsigned across, down;  ///< The threads along a row, and the rows that they take at once.
  unsigned
      across_reciprocal;   ///< 2^20 / across, rounded up, which divides any thread number exactly.
  unsigned offset, pitch;  ///< In shared memory, in bytes.
};

/// Where the kernel finds an operand.
struct row_role {
  row_split split;
  unsigned offset = 0;  ///< In shared memory, or 0 if it stays where it is.
  unsigned pitch = 0;
  bool has_packs = false;  ///< Whether each row starts an aligned pack.
  int twin = -1;           ///< For a row_fold: the number of an earlier one that gives the same.
};

/// What a block keeps in shared memory.
class row_staging {
 public:
  static constexpr unsigned max_transfers = 8;

  struct transfer_list {
    unsigned fetches, count;  ///< The inputs come first.
    row_transfer all[max_transfers];
  };

  plain_vector<row_role> roles;  ///< One for each operand.
  transfer_list transfers{};
  std::size_t shared_bytes = exchange_bytes;

  /// `regions` are where the operands have been placed. Of the inputs, those that are read most
  /// often get the first of the `room` bytes. An array that is named several times is fetched once.
  [[gnu::noinline]] row_staging(const plain_vector<operand>& operands, const region* regions,
                                const row_work& work, const row_teams& teams, unsigned length,
                                std::size_t room)
      : cols_(work.cols), teams_(teams), length_(length), room_(room) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      roles.push_back({});
      if (operands[i].kind == operand_kind::row_fold) roles[i].twin = earlier_copy(operands, i);
      if (operands[i].is_read_by_rows)
        place_directly(roles[i], regions[i], work.cols_of(operands[i]));
    }
    stage_inputs(operands, regions);
    transfers.fetches = transfers.count;
    stage_outputs(operands, regions);
  }

 private:
  void stage_inputs(const plain_vector<operand>& operands, const region* regions) {
    const auto is_input = [&](std::size_t i) {
      return operands[i].is_read_by_rows && operands[i].is_read();
    };
    const auto first_twin = [&](std::size_t i) {
      std::size_t twin = 0;
      while (!is_input(twin) || !same_elements(regions[twin], regions[i])) ++twin;
      return twin;
    };
    plain_vector<std::size_t> uses(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_input(i)) ++uses[first_twin(i)];
    }
    for (std::size_t count = operands.size(); count != 0; --count) {
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (uses[i] == count) stage(roles[i], 0);
      }
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_input(i) && uses[i] == 0) roles[i] = roles[first_twin(i)];
    }
  }

  /// A thread reads each element before it writes that one, so an output can take the place of an
  /// input whose elements have the same size.
  void stage_outputs(const plain_vector<operand>& operands, const region* regions) {
    unsigned input = 0;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i].is_read_by_rows || !operands[i].is_written()) continue;
      if (roles[i].has_packs && teams_.lanes() >= least_team_to_store) continue;
      const std::size_t pitch = padded_cols() * regions[i].element_bytes;
      while (input < transfers.fetches && transfers.all[input].pitch != pitch) ++input;
      stage(roles[i], input < transfers.fetches ? transfers.all[input++].offset : 0);
    }
  }

  static int earlier_copy(const plain_vector<operand>& operands, std::size_t own) {
    int number = 0;
    for (std::size_t i = 0; i < own; ++i) {
      if (operands[i].kind != operand_kind::row_fold) continue;
      if (operands[i].array == operands[own].array) return number;
      ++number;
    }
    return -1;
  }

  /// The widest word, of up to 16 bytes, that divides `bits` and the address of each row.
  static std::size_t alignment_of(const region& starts, std::size_t bits) {
    bits |= starts.address() | 16;
    for (int axis = 0; axis < starts.dims.rank; ++axis) {
      if (starts.dims[axis] > 1) bits |= distance_of(starts.strides[axis]);
    }
    return bits & (0 - bits);
  }

  void place_directly(row_role& role, const region& r, std::size_t cols) const {
    try_split(r, cols, role.split);
    const std::size_t pack_bytes = length_ * r.element_bytes;
    role.has_packs = role.split.step == static_cast<std::ptrdiff_t>(r.element_bytes) &&
                     alignment_of(role.split.starts, pack_bytes) == alignment_of({}, pack_bytes);
  }

  /// The elements from one row to the next. An odd number of teams' worth of packs spreads
  /// neighbouring teams over the banks.
  [[nodiscard]] std::size_t padded_cols() const {
    if (cols_ < length_) return cols_;
    const std::size_t lanes = teams_.lanes();
    const std::size_t packs = divide_up(cols_, length_);
    return (lanes < 8 ? (divide_up(packs, lanes) | 1) * lanes : packs) * length_;
  }

  /// Puts a matrix that repeats nothing at `offset`, or if that is 0 in a place of its own, if
  /// there is room.
  void stage(row_role& role, std::size_t offset) {
    const region& starts = role.split.starts;
    const std::size_t pitch = padded_cols() * starts.element_bytes;
    const std::size_t bytes = offset != 0 ? 0 : round_up(pitch * teams_.tile_rows, 16);
    const bool has_gaps = role.split.step != static_cast<std::ptrdiff_t>(starts.element_bytes);
    const std::size_t run = starts.element_bytes * (has_gaps ? 1 : cols_);
    const std::size_t word =
        alignment_of(starts, run | pitch | (has_gaps ? distance_of(role.split.step) : 0));
    if (role.split.step == 0 || starts.dims.rank != 1 || starts.strides[0] == 0 ||
        (has_gaps && word != run) || transfers.count == max_transfers ||
        shared_bytes + bytes > room_) {
      return;
    }
    role.offset = static_cast<unsigned>(offset != 0 ? offset : shared_bytes);
    role.pitch = static_cast<unsigned>(pitch);
    role.has_packs = true;
    shared_bytes += bytes;
    const auto words = static_cast<unsigned>(cols_ * starts.element_bytes / word);
    const unsigned across = words <= teams_.threads / 2 ? words : larger(teams_.lanes(), 32U);
    transfers.all[transfers.count++] = {
        starts.data,
        starts.strides[0],
        static_cast<int>(has_gaps ? role.split.step : static_cast<std::ptrdiff_t>(word)),
        static_cast<unsigned>(word),
        words,
        across,
        teams_.threads / across,
        static_cast<unsigned>(divide_up(1U << 20, across)),
        role.offset,
        role.pitch};
  }

  std::size_t cols_;
  row_teams teams_;
  unsigned length_;
  std::size_t room_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
