/// \file
/// The part of a fused statement's plan that chooses which arrays a block keeps in shared memory,
/// and how it moves them.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/execution/row_plan.hpp>
#include <gpukit/memory/overlap.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The smallest team that stores straight to global memory. A smaller one would write partial
/// 32-byte sectors, so its results go through shared memory.
inline constexpr unsigned least_team_to_store = 4;

/// A block prefetches a later block's tile into L2, this many bytes ahead for each multiprocessor.
inline constexpr std::size_t prefetch_distance_bytes = std::size_t{32} * 1024;

/// Copies one array's part of a tile to or from shared memory, in words.
struct row_transfer {
  char* first_row;
  std::ptrdiff_t row_stride;
  int word_stride;
  unsigned word_bytes;
  unsigned words;          ///< In a row.
  unsigned across, down;   ///< The threads along a row, and the rows that they take at once.
  unsigned reciprocal;     ///< 2^20 / across, rounded up, which divides any thread number exactly.
  unsigned offset, pitch;  ///< In shared memory, in bytes.
  bool runs_down;  ///< Whether the inner loop of a thread goes down the tile, or along a row.
  bool is_flat;    ///< Whether a tile is one run of bytes, in both places.
};

/// Where the kernel finds an operand.
struct row_role {
  row_split split;
  unsigned offset = 0;     ///< In shared memory, or 0 if it stays where it is.
  unsigned pitch = 0;      ///< In shared memory, or 0 if all rows are the same.
  bool has_packs = false;  ///< Whether each row starts an aligned pack.
  int duplicate_of = -1;   ///< For a row_fold: an earlier one with the same result, or -1.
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
  std::size_t shared_bytes;
  row_teams teams;  ///< Those that were given, but in packs only if every operand allows that.
  bool one_thread_per_row;  ///< Each team is one thread, and every operand is in shared memory.

  /// `regions` are where the operands have been placed. Of the inputs, those that are read most
  /// often get the first of the `room` bytes. An array that is named several times is fetched once.
  [[gnu::noinline]] row_staging(const plain_vector<operand>& operands, const region* regions,
                                const row_work& work, const row_teams& given, unsigned length,
                                std::size_t room)
      : shared_bytes(given.exchange_bytes()),
        teams(given),
        one_thread_per_row(given.lanes() == 1 && !given.in_packs),
        cols_(work.cols),
        length_(length),
        room_(room) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      roles.push_back({});
      if (operands[i].kind == operand_kind::row_fold)
        roles[i].duplicate_of = earlier_copy(operands, i);
      if (operands[i].is_read_by_rows)
        place_directly(roles[i], regions[i], work.cols_of(operands[i]));
    }
    stage_inputs(operands, regions);
    transfers.fetches = transfers.count;
    stage_outputs(operands, regions);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i].is_read_by_rows) continue;
      if (work.cols_of(operands[i]) != 1 && !roles[i].has_packs) teams.in_packs = false;
      if (roles[i].offset == 0) one_thread_per_row = false;
    }
  }

  /// The rows from a block's own tile to the one that it prefetches.
  [[nodiscard]] unsigned rows_ahead(int multiprocessors) const {
    std::size_t row_bytes = 1;
    for (unsigned i = 0; i < transfers.fetches; ++i) row_bytes += transfers.all[i].pitch;
    return static_cast<unsigned>(prefetch_distance_bytes *
                                 static_cast<std::size_t>(multiprocessors) / row_bytes);
  }

 private:
  void stage_inputs(const plain_vector<operand>& operands, const region* regions) {
    const auto is_input = [&](std::size_t i) {
      return operands[i].is_read_by_rows && operands[i].is_read();
    };
    const auto first_duplicate = [&](std::size_t i) {
      std::size_t first = 0;
      while (!is_input(first) || !same_elements(regions[first], regions[i])) ++first;
      return first;
    };
    plain_vector<std::size_t> uses(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_input(i)) ++uses[first_duplicate(i)];
    }
    for (std::size_t count = operands.size(); count != 0; --count) {
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (uses[i] == count) stage(roles[i], 0);
      }
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_input(i) && uses[i] == 0) roles[i] = roles[first_duplicate(i)];
    }
  }

  /// A thread reads each element before it writes that one, so an output can take the place of an
  /// input whose elements have the same size.
  void stage_outputs(const plain_vector<operand>& operands, const region* regions) {
    unsigned input = 0;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i].is_read_by_rows || !operands[i].is_written()) continue;
      if (roles[i].has_packs && teams.lanes() >= least_team_to_store) continue;
      const auto is_alike = [&](const row_transfer& t) {
        return t.row_stride != 0 && t.word_stride != 0 && roles[i].split.step != 0 &&
               t.pitch == padded_cols() * regions[i].element_bytes;
      };
      while (input < transfers.fetches && !is_alike(transfers.all[input])) ++input;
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

  /// The elements from one row to the next in shared memory. For small teams it is padded to an odd
  /// multiple of the team's packs, so that neighbouring teams use different banks.
  [[nodiscard]] std::size_t padded_cols() const {
    if (!teams.in_packs) return cols_;
    const std::size_t lanes = teams.lanes();
    const std::size_t packs = divide_up(cols_, length_);
    return (lanes < 8 ? (divide_up(packs, lanes) | 1) * lanes : packs) * length_;
  }

  /// Puts an operand in shared memory, if there is room: at `offset`, or in a new place if that is
  /// 0. One that repeats a row or a column is staged only for one-thread teams, without its
  /// repeats.
  void stage(row_role& role, std::size_t offset) {
    const region& starts = role.split.starts;
    const std::ptrdiff_t step = role.split.step;
    const bool is_one_row = starts.strides[0] == 0;
    if (starts.dims.rank != 1 || ((step == 0 || is_one_row) && !one_thread_per_row)) return;
    const std::size_t size = starts.element_bytes;
    const std::size_t row_bytes = step == 0 ? size : cols_ * size;
    const std::size_t pitch = step == 0 ? size : padded_cols() * size;
    const std::size_t bytes =
        offset != 0 ? 0 : round_up(pitch * (is_one_row ? 1 : teams.tile_rows), 16);
    const bool has_gaps = step != static_cast<std::ptrdiff_t>(size);
    const std::size_t run = has_gaps ? size : row_bytes;
    const std::size_t word = alignment_of(starts, run | pitch | (has_gaps ? distance_of(step) : 0));
    if ((has_gaps && word != run) || transfers.count == max_transfers ||
        shared_bytes + bytes > room_) {
      return;
    }
    role.offset = static_cast<unsigned>(offset != 0 ? offset : shared_bytes);
    role.pitch = is_one_row ? 0 : static_cast<unsigned>(pitch);
    role.has_packs = true;
    shared_bytes += bytes;
    const auto words = static_cast<unsigned>(row_bytes / word);
    const unsigned along_row = larger(teams.lanes(), 32U);
    const bool runs_down =
        words <= larger(teams.threads, teams.tile_rows * along_row) && teams.tile_rows > 1;
    const unsigned across = smaller(words, runs_down ? teams.threads : along_row);
    transfers.all[transfers.count++] = {
        starts.data,
        starts.strides[0],
        static_cast<int>(has_gaps ? step : static_cast<std::ptrdiff_t>(word)),
        static_cast<unsigned>(word),
        words,
        across,
        teams.threads / across,
        static_cast<unsigned>(divide_up(1U << 20, across)),
        role.offset,
        static_cast<unsigned>(pitch),
        runs_down,
        pitch == run && starts.strides[0] == static_cast<std::ptrdiff_t>(run)};
  }

  std::size_t cols_;
  unsigned length_;
  std::size_t room_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
