/// \file
/// The assignment kernel for small elements whose packs do not line up. In each row it stores the
/// output's aligned packs whole, loading the inputs from wherever they then start.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/unaligned.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The indices from `begin` on, as rows in each of which the output's elements lie side by side.
struct realigned_rows {
  std::size_t begin, rows, cols;
};

/// The first `pack_blocks` blocks move a pack a thread. The others move the elements before and
/// after each row's packs, one a thread: a loop over those would hold up a whole warp.
template <unsigned N, class Layout, class Reader>
__global__ void __launch_bounds__(realigning_threads)
    realigning_kernel(const Layout out, const Reader in, const realigned_rows matrix,
                      const divider packs_in_row, unsigned pack_blocks) {
  const bool moves_pack = blockIdx.x < pack_blocks;
  const std::size_t slot = global_index() - std::size_t{pack_blocks} * realigning_threads;
  const row_and_col own =
      moves_pack ? packs_in_row.split(global_index())
                 : row_and_col{slot / (std::size_t{2} * N), slot % (std::size_t{2} * N)};
  if (own.row >= matrix.rows) return;
  const std::size_t first = matrix.begin + own.row * matrix.cols;
  auto* const row = out.address(first);
  const unsigned head = elements_to_alignment<N>(row);
  if (moves_pack) {
    const std::size_t col = head + own.col * N;
    if (col + N <= matrix.cols) load_anywhere<N>(in, first + col).template store<true>(row + col);
  } else {
    const std::size_t col = own.col < head ? own.col : own.col + (matrix.cols - head) / N * N;
    if (col < matrix.cols) row[col] = in[first + col];
  }
}

/// False, with nothing queued, if the output has no long runs of aligned packs.
template <unsigned N, class Layout, class Reader>
bool enqueue_realigning(const operation& call, const Layout& out, const Reader& in,
                        const realigned_rows& matrix) {
  const bool reaches_alignment =
      reinterpret_cast<std::uintptr_t>(out.data) % word_bytes(sizeof *out.data) == 0;
  const bool rows_have_no_gaps = matrix.begin % out.run_length() + matrix.cols <= out.run_length();
  if (!reaches_alignment || !rows_have_no_gaps || matrix.cols < least_packs_in_a_row * N)
    return false;
  const std::size_t pack_blocks = divide_up(matrix.rows * (matrix.cols / N), realigning_threads);
  const std::size_t edge_blocks = divide_up(matrix.rows * 2 * N, realigning_threads);
  enqueue(call, realigning_kernel<N, Layout, Reader>, pack_blocks + edge_blocks, realigning_threads,
          out, in, matrix, divider::by(matrix.cols / N), static_cast<unsigned>(pack_blocks));
  return true;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
