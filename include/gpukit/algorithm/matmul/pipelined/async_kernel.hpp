/// \file
/// The pipelined kernel for sm_80 and newer: asynchronous copies fill a ring of stages in shared
/// memory, while each warp's engine multiplies an earlier one.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/async_loader.hpp>
#include <gpukit/algorithm/matmul/pipelined/flexible_loader.hpp>
#include <gpukit/algorithm/matmul/pipelined/mma_engine.hpp>
#include <gpukit/algorithm/matmul/pipelined/patch_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// A stage holds, for each plane, a tile of A and then one of B.
template <class Design, class ALoader, class BLoader, class AReader, class BReader>
__device__ GPUKIT_INLINE void multiply_pass(typename Design::engine& mine, ALoader a_loader,
                                            BLoader b_loader, const AReader& a_reader,
                                            const BReader& b_reader, unsigned k_count,
                                            const char* ring) {
  using engine = typename Design::engine;
  constexpr unsigned b_offset = Design::rows * line_bytes;
  const auto after = [](unsigned stage) {
    return stage == (Design::stages - 1) * Design::stage_bytes ? 0 : stage + Design::stage_bytes;
  };

  auto k_left = static_cast<int>(k_count);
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
  static_assert(engine::rounds == 1 || engine::steps % 8 == 0,
                "a later round's lines must be a plain offset");
  unsigned stage = 0;
  unsigned place = 0;
  read(place, 0);
  const auto rounds = static_cast<unsigned>(divide_up(k_count, Design::depth / engine::rounds));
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

/// Makes the loaders and readers that suit the design and the operands, and runs the pass.
template <class Design>
__device__ GPUKIT_INLINE void run_pass(typename Design::engine& mine, const planar_operand& a,
                                       const planar_operand& b, const work_item& item,
                                       const plane_pass& pass, const char* ring) {
  using scheme = typename Design::scheme;
  using engine = typename Design::engine;
  using stored = typename scheme::stored;
  const std::size_t a_plane = item.batch.steps[role_a] * scheme::planes + pass.a_plane;
  const std::size_t b_plane = item.batch.steps[role_b] * scheme::planes + pass.b_plane;
  const std::size_t col = item.col * scheme::reals;
  const std::size_t k_first = item.k_first * scheme::reals;
  const auto k_count = static_cast<unsigned>(item.k_count * scheme::reals);
  if constexpr (Design::a_alignment == line_alignment::element && sizeof(stored) == 2) {
    multiply_pass<Design>(
        mine, flexible_loader<Design::rows, Design::threads>(a, a_plane, item.row, k_first),
        flexible_loader<Design::cols, Design::threads>(b, b_plane, col, k_first),
        either_fragment_reader<scheme>(Design::warp_row(), a.outer_major),
        either_fragment_reader<scheme>(Design::warp_col(), b.outer_major), k_count, ring);
  } else {
    with_majors<Design>(a.outer_major, b.outer_major, [&](auto a_outer, auto b_outer) {
      multiply_pass<Design>(
          mine, typename Design::template a_loader<a_outer.value>(a, a_plane, item.row, k_first),
          typename Design::template b_loader<b_outer.value>(b, b_plane, col, k_first),
          typename engine::template a_reader<a_outer.value>(Design::warp_row()),
          typename engine::template b_reader<b_outer.value>(Design::warp_col()), k_count, ring);
    });
  }
}

template <class Design, class Output>
__global__ void __launch_bounds__(Design::is_compiled ? Design::threads : absent_kernel_threads,
                                  Design::bounded_blocks)
    async_kernel(const planar_operand a, const planar_operand b, const Output out,
                 const product_magnitudes* magnitudes, const work_grid grid) {
  if constexpr (Design::is_compiled) {
    using scheme = typename Design::scheme;
    using engine = typename Design::engine;
    backend::allow_follow_up();
    char* const ring = reinterpret_cast<char*>(backend::dynamic_shared_base());
    const work_item item = grid.item(blockIdx.x);
    backend::await_earlier_kernel();
    if (out.gate.is_closed()) return;
    engine mine;
    scheme::for_each_pass(magnitudes, [&](const plane_pass& pass) {
      if constexpr (std::is_integral_v<typename scheme::sum>) {
        if (pass.shifts_sums) mine.shift_sums();
      }
      run_pass<Design>(mine, a, b, item, pass, ring);
    });

    auto* const patch =
        reinterpret_cast<typename scheme::sum*>(ring) + threadIdx.x / warp_lanes * patch_size;
    store_patches<engine::rows, engine::cols>(out, item, {Design::warp_row(), Design::warp_col()},
                                              patch,
                                              [&](unsigned which) { mine.put(patch, which); });
  }
}

/// The operands that a design reads in place.
enum class operand_support : std::uint8_t {
  aligned,    ///< Those whose lines start and end on 16-byte words, in the scheme's directions.
  row_major,  ///< Aligned ones that are not transposed. That takes a quarter of the code.
  /// Those of any alignment, an element at a time. With the fma engine that holds only for A, which
  /// must run along k, and which it transposes.
  flexible,
};

/// Under nvcc, GCC 13 fails on an enumeration's first comparison if that is inside a template.
GPUKIT_FN constexpr bool takes_any_alignment(operand_support taken) {
  return taken == operand_support::flexible;
}
GPUKIT_FN constexpr bool takes_only_rows(operand_support taken) {
  return taken == operand_support::row_major;
}

/// A block makes `Rows` x `Cols` real sums.
template <class Scheme, class Engine, unsigned Rows, unsigned Cols, unsigned Stages,
          unsigned ResidentBlocks, operand_support Support = operand_support::aligned>
struct async_design {
  using scheme = Scheme;
  using engine = Engine;
  static constexpr matmul_kernel kind =
      Scheme::unit == multiplier::float32 ? matmul_kernel::fma : matmul_kernel::mma;
  static constexpr unsigned rows = Rows;
  static constexpr unsigned cols = Cols;
  static constexpr unsigned depth = tile_depth<typename Scheme::stored>;
  static constexpr unsigned rounds = Engine::rounds;
  static constexpr unsigned stages = Stages;
  static constexpr unsigned resident_blocks = ResidentBlocks;
  static constexpr unsigned max_cluster_blocks = 1;
  static constexpr unsigned threads = Rows / Engine::rows * (Cols / Engine::cols) * warp_lanes;
  static constexpr unsigned plane_bytes = (Rows + Cols) * line_bytes;
  static constexpr unsigned stage_bytes = Scheme::stage_planes * plane_bytes;
  static constexpr unsigned shared_bytes = Stages * stage_bytes;
  static_assert(shared_bytes >= threads / warp_lanes * patch_size * sizeof(typename Scheme::sum));

  static constexpr bool is_flexible = takes_any_alignment(Support);
  static constexpr bool transposes_a = is_flexible && kind == matmul_kernel::fma;
  static constexpr directions a_directions =
      transposes_a || takes_only_rows(Support) ? directions::along_k : Scheme::lines;
  static constexpr directions b_directions =
      takes_only_rows(Support) ? directions::across_k : Scheme::lines;
  static constexpr line_alignment a_alignment =
      is_flexible ? line_alignment::element : line_alignment::word_and_length;
  static constexpr line_alignment b_alignment =
      transposes_a ? line_alignment::word_and_length : a_alignment;

  template <unsigned Outer, bool OuterMajor, bool Swizzles, line_alignment Alignment>
  using loader =
      async_loader<typename Scheme::stored, Outer, threads, OuterMajor, Swizzles,
                   Alignment == line_alignment::element ? sizeof(typename Scheme::stored) : 16>;
  template <bool OuterMajor>
  using a_loader = std::conditional_t<transposes_a, transposing_loader<Rows, threads>,
                                      loader<Rows, OuterMajor, Engine::swizzles_a, a_alignment>>;
  template <bool OuterMajor>
  using b_loader = loader<Cols, OuterMajor, Engine::swizzles_b, b_alignment>;

  /// Code that has the warpgroup kernel would never use this one for the same operands.
  static constexpr bool is_compiled =
      backend::has_async_copy &&
      (is_flexible || !(backend::has_warpgroup_mma && suits_warpgroups<Scheme>));

  /// The blocks that the compiler must find registers for. In code for sm_80, a third block with a
  /// flexible_loader would spill them.
  static constexpr unsigned bounded_blocks =
      is_flexible && sizeof(typename Scheme::stored) == 2 && !backend::has_warpgroup_mma
          ? 2
          : ResidentBlocks;

  __device__ GPUKIT_INLINE static unsigned warp_row() {
    return threadIdx.x / warp_lanes % (Rows / Engine::rows) * Engine::rows;
  }
  __device__ GPUKIT_INLINE static unsigned warp_col() {
    return threadIdx.x / warp_lanes / (Rows / Engine::rows) * Engine::cols;
  }

  template <class Rules>
  static auto kernel() {
    return async_kernel<async_design, typename Rules::output>;
  }

  template <class Rules>
  static void launch(const kernel_job& job) {
    // Start early only with one block a multiprocessor, or the first ones free would get them all.
    enqueue_follow_up(job.call, job.is_follow_up && ResidentBlocks == 1,
                      reinterpret_cast<decltype(kernel<Rules>())>(job.kernel), job.grid.items,
                      {threads, shared_bytes}, job.a, job.b, Rules::output_of(job), job.magnitudes,
                      job.grid);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
