/// \file
/// The kernel that runs a whole statement row by row. execution/row_plan.hpp says how it is cut up.
///
/// A *consumer* takes the statement's elements. It has a `state` for each thread, `take` for each
/// row, and `finish`.
#pragma once

#include <gpukit/algorithm/fusion/row_readers.hpp>
#include <gpukit/algorithm/fusion/row_team.hpp>
#include <gpukit/algorithm/reduce/kernel.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/execution/row_plan.hpp>
#include <gpukit/execution/row_staging.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

struct row_launch {
  std::size_t first_row, end_row;
  std::size_t block_rows;
  unsigned cols, result_cols;
  unsigned rows_ahead;  ///< How far ahead a block prefetches, or 0.
  row_teams teams;
  row_staging::transfer_list transfers;
};

/// Moves the words that are `global_step` and `shared_step` bytes apart, up to `shared_end`.
template <std::size_t Bytes, bool Fetches>
__device__ GPUKIT_INLINE void move_words(char* global, std::ptrdiff_t global_step, unsigned shared,
                                         unsigned shared_step, unsigned shared_end) {
  const auto move = [base = backend::dynamic_shared_base()](char* far, unsigned near) {
    if constexpr (Fetches) {
      backend::start_fetch<word<Bytes>>(base + near, far);
    } else {
      backend::store_global_word(far, backend::load_word<word<Bytes>>(base + near));
    }
  };
  if constexpr (Bytes >= 4) {
    GPUKIT_NO_UNROLL while (shared + 3 * shared_step < shared_end) {
      GPUKIT_UNROLL for (int k = 0; k < 4; ++k, shared += shared_step, global += global_step)
        move(global, shared);
    }
  }
  GPUKIT_NO_UNROLL for (; shared < shared_end; shared += shared_step, global += global_step)
    move(global, shared);
}

/// Copies the `rows` rows from `top` on to shared memory if it `Fetches`, and otherwise back. Every
/// thread of the block calls it.
template <bool Fetches>
__device__ GPUKIT_INLINE void move_tile(const row_transfer& t, std::size_t top, unsigned rows) {
  char* const tile = t.first_row + static_cast<std::ptrdiff_t>(top) * t.row_stride;
  if (t.row_stride == 0) rows = 1;
  const unsigned bytes = rows * t.pitch;
  if (t.is_flat && (reinterpret_cast<std::uintptr_t>(tile) | bytes) % 16 == 0) {
    return move_words<16, Fetches>(tile + threadIdx.x * 16, blockDim.x * 16,
                                   t.offset + threadIdx.x * 16, blockDim.x * 16, t.offset + bytes);
  }
  unsigned row = threadIdx.x * t.reciprocal >> 20;
  unsigned col = threadIdx.x - row * t.across;
  if (row >= t.down) return;
  const bool runs_down = t.runs_down;
  const std::ptrdiff_t global_step =
      runs_down ? t.row_stride * t.down : std::ptrdiff_t{t.word_stride} * t.across;
  const unsigned step = runs_down ? t.pitch * t.down : t.word_bytes * t.across;
  GPUKIT_NO_UNROLL for (; row < rows && col < t.words;
                        runs_down ? col += t.across : row += t.down) {
    char* const global = tile + row * t.row_stride + std::ptrdiff_t{t.word_stride} * col;
    const unsigned start = t.offset + row * t.pitch;
    const unsigned shared = start + col * t.word_bytes;
    const unsigned end = runs_down ? t.offset + bytes : start + t.words * t.word_bytes;
    switch (t.word_bytes) {
      case 16:
        move_words<16, Fetches>(global, global_step, shared, step, end);
        break;
      case 8:
        move_words<8, Fetches>(global, global_step, shared, step, end);
        break;
      case 4:
        move_words<4, Fetches>(global, global_step, shared, step, end);
        break;
      case 2:
        move_words<2, Fetches>(global, global_step, shared, step, end);
        break;
      default:
        move_words<1, Fetches>(global, global_step, shared, step, end);
    }
  }
}

/// Prefetches a later tile into the cache. With few blocks to a multiprocessor, this keeps memory
/// busy while they compute.
__device__ GPUKIT_INLINE void prefetch_tile(const row_transfer& t, std::size_t top, unsigned rows) {
  if (t.row_stride <= 0 || t.row_stride > t.pitch) return;
  const char* const tile = t.first_row + static_cast<std::ptrdiff_t>(top) * t.row_stride;
  const unsigned bytes = rows * static_cast<unsigned>(t.row_stride);
  GPUKIT_NO_UNROLL for (unsigned at = threadIdx.x * 128; at < bytes; at += blockDim.x * 128)
    backend::prefetch_to_l2(tile + at);
}

/// Starts to move `rows` rows of each operand to shared memory, and a later tile to the cache.
__device__ GPUKIT_INLINE void start_fetches(const row_launch& plan, std::size_t top,
                                            unsigned rows) {
  const row_staging::transfer_list& transfers = plan.transfers;
  GPUKIT_NO_UNROLL for (unsigned i = 0; i < transfers.fetches; ++i)
    move_tile<true>(transfers.all[i], top, rows);
  if (plan.rows_ahead != 0 && top + plan.rows_ahead + rows < plan.end_row) {
    GPUKIT_NO_UNROLL for (unsigned i = 0; i < transfers.fetches; ++i)
      prefetch_tile(transfers.all[i], top + plan.rows_ahead, rows);
  }
}

template <class Team, class Reader, class Consumer>
__global__ void __launch_bounds__(max_team_threads)
    fused_rows_kernel(const Reader in, const row_launch plan, const Consumer consumer) {
  const row_staging::transfer_list& transfers = plan.transfers;
  Team team{{plan.teams, plan.cols}};
  typename Consumer::state state{};
  const std::size_t first = plan.first_row + blockIdx.x * plan.block_rows;
  const std::size_t end = smaller(first + plan.block_rows, plan.end_row);
  GPUKIT_NO_UNROLL for (std::size_t top = first; top < end; top += plan.teams.tile_rows) {
    const auto rows = static_cast<unsigned>(smaller<std::size_t>(end - top, plan.teams.tile_rows));
    if (top != first) __syncthreads();
    start_fetches(plan, top, rows);
    backend::finish_fetches();
    __syncthreads();
    GPUKIT_NO_UNROLL for (unsigned done = 0; done < rows; done += plan.teams.count()) {
      team.has_row = done + team.number < rows;
      if (Team::is_alone && !team.has_row) break;
      team.row_in_tile = team.has_row ? done + team.number : 0;
      team.row = top + team.row_in_tile;
      consumer.take(state, row_form<Reader>::template in_row<0>(in, plan.result_cols, team),
                    plan.result_cols, team);
    }
    if constexpr (Consumer::writes) {
      if (transfers.count != transfers.fetches) __syncthreads();
      GPUKIT_NO_UNROLL for (unsigned i = transfers.fetches; i < transfers.count; ++i)
        move_tile<false>(transfers.all[i], top, rows);
    }
  }
  consumer.finish(state, end - first, plan.result_cols, team);
}

template <class Tuple, int Axes, class Indices = std::make_index_sequence<std::tuple_size_v<Tuple>>>
struct row_writer;

/// The consumer that writes each value of a tuple to an array of its own.
template <class... T, int Axes, std::size_t... I>
struct row_writer<tuple<T...>, Axes, std::index_sequence<I...>> : slot<I, stored_rows<T, Axes>>... {
  struct state {};
  static constexpr bool writes = true;

  static row_writer of(const row_role* outputs) {
    return {{stored_rows<T, Axes>::of(outputs[I])}...};
  }

  template <class Row, class Team>
  __device__ GPUKIT_INLINE void take(state& /*none*/, const Row& in, unsigned cols,
                                     const Team& team) const {
    const tuple<stored_row<T>...> out{held_in<I>(*this).row_of(team)...};
    team.template for_each_own_pack<packs_in_flight>(
        in, cols, [&](const auto& values, unsigned col, bool /*is_first*/) {
          (get<I>(out).store(col, parts_of<I>(values)), ...);
        });
  }

  template <class Team>
  __device__ void finish(const state& /*none*/, std::size_t /*rows*/, unsigned /*cols*/,
                         const Team& /*team*/) const {}
};

/// The consumer that folds all of the elements, and ends as reduce_kernel does.
template <class Fold, class Finish>
struct row_folder {
  using total_type = typename Fold::total_type;
  struct state {
    pack<total_type, 1> total;
    bool has_total;
  };
  static constexpr bool writes = false;
  reduce_plan plan;
  Fold fold;
  Finish finish_with;

  template <class Row, class Team>
  __device__ GPUKIT_INLINE void take(state& own, const Row& in, unsigned cols,
                                     const Team& team) const {
    if (!team.has_row || team.lane >= cols) return;
    const total_type part = own_total(team, in, cols, fold, team.row * cols);
    own.total[0] = own.has_total ? fold.merge(own.total[0], part) : part;
    own.has_total = true;
  }

  /// The block has had `rows` rows. Shared memory has room for a total from each thread.
  template <class Team>
  __device__ GPUKIT_INLINE void finish(const state& own, std::size_t rows, unsigned cols,
                                       const Team& team) const {
    auto* const slots = reinterpret_cast<total_type*>(backend::dynamic_shared_base());
    const unsigned in_team = cols == 1 ? 1 : team.teams.lanes();
    __syncthreads();
    if (own.has_total) slots[team.number * in_team + team.lane] = own.total[0];
    __syncthreads();
    if (threadIdx.x >= warp_lanes) return;
    total_type total = fold_by_warp(
        slots, static_cast<unsigned>(smaller<std::size_t>(rows, team.teams.count())) * in_team,
        fold);
    if (plan.blocks > 1) {
      auto* const partials = reinterpret_cast<total_type*>(plan.workspace->partials);
      if (!publish_partial(total, partials, plan)) return;
      total = fold_by_warp(partials, plan.blocks, fold);
    }
    if (threadIdx.x == 0) finish_with(fold.finish(total, plan.size), fold);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
