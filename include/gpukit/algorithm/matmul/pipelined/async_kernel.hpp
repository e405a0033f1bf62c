/// \file
/// The pipelined kernel for sm_80 and newer: asynchronous copies fill a ring of stages in shared
/// memory, while each warp's engine multiplies an earlier one.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/async_loader.hpp>
#include <gpukit/algorithm/matmul/pipelined/patch_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// A stage holds, for each plane, a tile of A and then one of B.
template <class Design, bool AOuter, bool BOuter>
__device__ GPUKIT_INLINE void multiply_pass(typename Design::engine& mine, const aligned_operand& a,
                                            const aligned_operand& b, const work_item& item,
                                            const plane_pass& pass, const char* ring) {
  using engine = typename Design::engine;
  using stored = typename Design::scheme::stored;
  constexpr unsigned b_offset = Design::rows * line_bytes;
  async_loader<stored, Design::rows, Design::threads, AOuter, engine::swizzles> a_loader(
      a, pass.a_plane, item.row, item.k_first);
  async_loader<stored, Design::cols, Design::threads, BOuter, engine::swizzles> b_loader(
      b, pass.b_plane, item.col, item.k_first);
  const typename engine::template a_reader<AOuter> a_reader(Design::warp_row());
  const typename engine::template b_reader<BOuter> b_reader(Design::warp_col());
  const auto after = [](unsigned stage) {
    return stage == (Design::stages - 1) * Design::stage_bytes ? 0 : stage + Design::stage_bytes;
  };

  auto k_left = static_cast<int>(item.k_count);
  unsigned filled = 0;  // The offset of the stage to fill next.
  const auto fill_a_stage = [&] {
    GPUKIT_UNROLL for (unsigned p = 0; p < Design::scheme::stage_planes; ++p) {
      const unsigned tiles = backend::shared_address(ring) + filled + p * Design::plane_bytes;
      a_loader.copy(tiles, p, k_left);
      b_loader.copy(tiles + b_offset, p, k_left);
    }
    backend::end_copy_group();
    a_loader.advance();
    b_loader.advance();
    k_left -= static_cast<int>(Design::depth);
    filled = after(filled);
  };
  const auto await_a_stage = [] {
    backend::wait_for_copies<Design::stages - 2>();
    __syncthreads();
  };
  const auto read = [&](unsigned place, unsigned step) {
    mine.template read<Design::plane_bytes>(a_reader, ring + place, b_reader,
                                            ring + place + b_offset, step);
  };

  GPUKIT_NO_UNROLL for (unsigned i = 1; i < Design::stages; ++i)
    fill_a_stage();
  await_a_stage();
  // Offsets in the ring: of the stage being multiplied, and of this round's lines in it.
  static_assert(engine::rounds == 1 || !engine::swizzles,
                "a later round's lines must be a plain offset");
  unsigned stage = 0;
  unsigned place = 0;
  read(place, 0);
  const auto rounds =
      static_cast<unsigned>(divide_up(item.k_count, Design::depth)) * engine::rounds;
  GPUKIT_NO_UNROLL for (unsigned round = 0; round < rounds; ++round) {
    GPUKIT_UNROLL for (unsigned step = 0; step < engine::steps; ++step) {
      // The next operands are read a step ahead, so the barrier comes before a stage's last step.
      if (step + 1 == engine::steps) {
        place += engine::steps * line_bytes;
        if ((round + 1) % engine::rounds == 0) {
          await_a_stage();
          place = stage = after(stage);
        }
      }
      read(place, (step + 1) % engine::steps);
      mine.multiply(step);
      if (step == 0 && round % engine::rounds == 0) fill_a_stage();
    }
  }
  // Zeros for the stages past the end are still on their way.
  backend::wait_for_copies<0>();
  __syncthreads();
}

template <class Design, class Output>
__global__ void __launch_bounds__(Design::is_compiled ? Design::threads : absent_kernel_threads,
                                  Design::resident_blocks)
    async_kernel(const aligned_operand a, const aligned_operand b, const work_grid grid,
                 const Output out, const product_survey* survey) {
  if constexpr (Design::is_compiled) {
    using scheme = typename Design::scheme;
    using engine = typename Design::engine;
    if (out.gate.is_closed()) return;
    char* const ring = reinterpret_cast<char*>(backend::dynamic_shared_base());
    work_item item = grid.item(blockIdx.x);
    engine mine;
    scheme::for_each_pass(survey, [&](const plane_pass& pass) {
      if constexpr (std::is_integral_v<typename scheme::sum>) {
        if (pass.shifts_sums) mine.shift_sums();
      }
      with_majors<scheme>(a.outer_major, b.outer_major, [&](auto a_outer, auto b_outer) {
        multiply_pass<Design, a_outer.value, b_outer.value>(mine, a, b, item, pass, ring);
      });
    });

    auto* const patch =
        reinterpret_cast<typename scheme::sum*>(ring) + threadIdx.x / warp_lanes * patch_size;
    item.row += Design::warp_row();
    item.col += Design::warp_col();
    store_patches<engine::rows, engine::cols>(out, item, patch,
                                              [&](unsigned which) { mine.put(patch, which); });
  }
}

/// A block makes `Rows` x `Cols` of C. `Rate` is as in kernel_profile, for a scheme of cost 1.
template <class Scheme, class Engine, unsigned Rows, unsigned Cols, unsigned Stages,
          unsigned ResidentBlocks, unsigned Rate>
struct async_design {
  using scheme = Scheme;
  using engine = Engine;
  static constexpr unsigned rows = Rows;
  static constexpr unsigned cols = Cols;
  static constexpr unsigned depth = tile_depth<typename Scheme::stored>;
  static constexpr unsigned stages = Stages;
  static constexpr unsigned resident_blocks = ResidentBlocks;
  static constexpr unsigned threads = Rows / Engine::rows * (Cols / Engine::cols) * warp_lanes;
  static constexpr unsigned plane_bytes = (Rows + Cols) * line_bytes;
  static constexpr unsigned stage_bytes = Scheme::stage_planes * plane_bytes;
  static constexpr unsigned shared_bytes = Stages * stage_bytes;
  static_assert(shared_bytes >= threads / warp_lanes * patch_size * sizeof(typename Scheme::sum));

  static constexpr bool copies_whole_words = true;  ///< So a line must end on one.

  /// Code that has the warpgroup kernel would never use this one for the same scheme.
  static constexpr bool is_compiled =
      backend::has_async_copy && !(backend::has_warpgroup_mma && suits_warpgroups<Scheme>);

  static constexpr kernel_profile profile{
      std::is_same_v<Scheme, ieee_scheme> ? matmul_kernel::fma : matmul_kernel::mma,
      Rows,
      Cols,
      depth,
      ResidentBlocks,
      Rate / Scheme::cost,
      150 + 0.85 * Rows * Cols * depth * Scheme::cost / Rate,
      1500 + Rows * Cols / 8.0};

  __device__ GPUKIT_INLINE static unsigned warp_row() {
    return threadIdx.x / warp_lanes % (Rows / Engine::rows) * Engine::rows;
  }
  __device__ GPUKIT_INLINE static unsigned warp_col() {
    return threadIdx.x / warp_lanes / (Rows / Engine::rows) * Engine::cols;
  }

  template <class Output>
  static auto kernel() {
    return async_kernel<async_design, Output>;
  }

  template <class Kernel, class Output>
  static void launch(const operation& call, Kernel kernel, const aligned_operand& a,
                     const aligned_operand& b, std::size_t part_depth, const Output& out,
                     const product_survey* survey) {
    const work_grid grid = work_grid::over(a.outer, b.outer, a.k, Rows, Cols, part_depth);
    enqueue(call, kernel, grid.items(), {threads, shared_bytes}, a, b, grid, out, survey);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
