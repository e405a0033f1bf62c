/// \file
/// The pipelined kernel for Hopper. A block stays on its multiprocessor and takes tile after tile.
/// One warpgroup loads stages by bulk copies, and two each multiply 64 rows of them. The
/// blocks of a cluster take tiles one above the other, and load each tile of B once for all.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/bulk_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/mma_engine.hpp>
#include <gpukit/algorithm/matmul/pipelined/patch_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/source.hpp>
#include <gpukit/algorithm/matmul/pipelined/stage_ring.hpp>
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
#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// A bulk copy loads this many rows or columns of a tile, or one square of an outer-major one.
inline constexpr unsigned box_lines = 64;
inline constexpr unsigned box_bytes = box_lines * line_bytes;

template <class Output>
struct warpgroup_job {
  backend::tensor_map a, b, c;
  bool a_outer_major, b_outer_major, stores_in_bulk;
  unsigned cluster_blocks;
  Output out;
  const product_magnitudes* magnitudes;
  work_grid grid;  ///< Of clusters' tiles.

  /// Calls `work(item, swap)` for each work item of this block's cluster. The warps that would make
  /// row `r` of the tile make `r ^ swap`.
  template <class Design, class Work>
  __device__ GPUKIT_INLINE void for_each_item(Work work) const {
    const unsigned shift = cluster_blocks - 1;  // It is 1 or 2.
    const unsigned clusters = gridDim.x >> shift;
    unsigned swap = 0;
    GPUKIT_NO_UNROLL for (unsigned i = blockIdx.x >> shift; i < grid.items; i += clusters) {
      work(grid.item(i), swap);
      if constexpr (Design::swaps_halves) swap ^= Design::rows / 2;
    }
  }
};

/// A stage holds, for each plane, a tile of A and then one of B. The `loader`th warp loads at most
/// one box of each: one thread could not start them all in the time that a narrow stage is
/// multiplied in. A box that has no row or column of C is left out, since its sums are dropped.
template <class Design, class Job>
__device__ GPUKIT_INLINE void load_pass(const Job& job, typename Design::ring& ring,
                                        unsigned loader, const work_item& item, unsigned swap,
                                        const plane_pass& pass) {
  using scheme = typename Design::scheme;
  const unsigned a_lines = Design::lines_in_box(job.a_outer_major);
  const unsigned a_first = (Design::loader_warps - 1 - loader) * a_lines;
  const unsigned row = backend::rank_in_cluster() * Design::rows + a_first;
  const unsigned col = loader * box_lines;
  const bool has_a = a_first < Design::rows && row < item.rows;
  const bool has_b = col < item.cols;
  const bool is_alone = job.cluster_blocks == 1;
  const bool loads_for_all =
      !is_alone && loader % Design::max_cluster_blocks == backend::rank_in_cluster();
  const unsigned bytes =
      scheme::stage_planes * ((has_a ? a_lines : 0) + (has_b ? box_lines : 0)) * line_bytes;
  const auto a_plane =
      static_cast<unsigned>(item.batch.steps[role_a]) * scheme::planes + pass.a_plane;
  const auto b_plane =
      static_cast<unsigned>(item.batch.steps[role_b]) * scheme::planes + pass.b_plane;
  const auto k_end = static_cast<unsigned>(item.k_first + item.k_count);
  GPUKIT_NO_UNROLL for (auto k = static_cast<unsigned>(item.k_first); k < k_end;
                        k += Design::depth) {
    const auto box_at = [k](bool outer_major, std::size_t outer, unsigned plane) {
      const auto place = static_cast<unsigned>(outer);
      return outer_major ? backend::box_origin{place, k, plane}
                         : backend::box_origin{k, place, plane};
    };
    ring.fill(bytes, [&](unsigned stage, backend::phase_barrier done) {
      GPUKIT_UNROLL for (unsigned p = 0; p < scheme::stage_planes; ++p) {
        const unsigned tiles = stage + p * Design::plane_bytes;
        if (has_a) {
          backend::load_box(tiles + (a_first ^ swap) * line_bytes, job.a,
                            box_at(job.a_outer_major, item.row + row, a_plane + p), done);
        }
        const unsigned to = tiles + (Design::rows + col) * line_bytes;
        const backend::box_origin at = box_at(job.b_outer_major, item.col + col, b_plane + p);
        if (has_b && is_alone) backend::load_box(to, job.b, at, done);
        if (has_b && loads_for_all)
          backend::load_box_for_all(to, job.b, at, done, Design::max_cluster_blocks);
      }
    });
  }
}

template <class Design, class Job>
__device__ GPUKIT_INLINE void load_tiles(const Job& job, typename Design::ring& ring,
                                         unsigned loader) {
  job.template for_each_item<Design>([&](const work_item& item, unsigned swap) {
    Design::scheme::for_each_pass(job.magnitudes, [&](const plane_pass& pass) {
      load_pass<Design>(job, ring, loader, item, swap, pass);
    });
  });
}

/// Starts all of one stage's multiplies for the warpgroup `group`.
template <class Design, bool AOuter, bool BOuter, class Sums>
__device__ GPUKIT_INLINE void start_stage(Sums& sums, unsigned stage, unsigned group,
                                          bool accumulate) {
  using scheme = typename Design::scheme;
  using stored = typename scheme::stored;
  const std::uint64_t a = backend::describe_operand(stage + group * box_bytes);
  const std::uint64_t b = backend::describe_operand(stage + Design::rows * line_bytes);
  backend::begin_multiplies(sums);
  GPUKIT_UNROLL for (unsigned p = 0; p < scheme::stage_products; ++p) {
    const plane_pair planes = scheme::stage_product(p);
    GPUKIT_UNROLL for (unsigned k = 0; k < Design::depth; k += Design::depth / 4) {
      backend::warpgroup_multiply<scheme::format, AOuter, BOuter>(
          sums,
          backend::advance_operand(
              a, planes.a * Design::plane_bytes + tile_offset<stored, AOuter>(0, k)),
          backend::advance_operand(
              b, planes.b * Design::plane_bytes + tile_offset<stored, BOuter>(0, k)),
          accumulate || p != 0 || k != 0);
    }
  }
  backend::end_multiplies();
}

/// Tensor cores cannot transpose `tf32`, so each warp reads its rows of an outer-major A into
/// registers. The other warpgroup has the tensor cores meanwhile.
template <class Design, unsigned Count>
__device__ GPUKIT_INLINE void multiply_from_registers(float (&sums)[Count],
                                                      typename Design::ring& ring, unsigned warp,
                                                      unsigned stages) {
  const fragment_reader<typename Design::scheme, true> reader(warp * patch_rows);
  GPUKIT_NO_UNROLL for (unsigned i = 0; i < stages; ++i) {
    const unsigned stage = ring.take();
    const unsigned tiles = ring.address(stage);
    backend::fragment a[4];
    GPUKIT_UNROLL for (unsigned step = 0; step < 4; ++step)
      a[step] = reader.read(backend::shared_pointer<const char>(tiles), 0, step);
    const std::uint64_t b = backend::describe_operand(tiles + Design::rows * line_bytes);
    backend::begin_multiplies(sums);
    GPUKIT_UNROLL for (unsigned step = 0; step < 4; ++step) {
      backend::warpgroup_multiply_tf32(sums, a[step],
                                       backend::advance_operand(b, step * (line_bytes / 4)));
    }
    backend::end_multiplies();
    backend::wait_for_multiplies<0>(sums);
    ring.release(stage);
  }
}

template <class Design, bool AOuter, bool BOuter, class Sum, unsigned Count>
__device__ GPUKIT_INLINE void multiply_stages(Sum (&sums)[Count], typename Design::ring& ring,
                                              unsigned warp, unsigned stages) {
  [[maybe_unused]] const unsigned group = warp / 4;
  if constexpr (AOuter && Design::scheme::format == backend::mma_format::tf32) {
    multiply_from_registers<Design>(sums, ring, warp, stages);
  } else if constexpr (Design::scheme::stage_products == 1) {
    // A stage is released while the next is multiplied, so that the tensor cores never wait.
    unsigned previous = ring.take();
    start_stage<Design, AOuter, BOuter>(sums, ring.address(previous), group, true);
    GPUKIT_NO_UNROLL for (unsigned i = 1; i < stages; ++i) {
      const unsigned stage = ring.take();
      start_stage<Design, AOuter, BOuter>(sums, ring.address(stage), group, true);
      backend::wait_for_multiplies<1>(sums);
      ring.release(previous);
      previous = stage;
    }
    backend::wait_for_multiplies<0>(sums);
    ring.release(previous);
  } else {
    // The other warpgroup has the tensor cores while this one adds.
    Sum stretch[Count] = {};
    GPUKIT_NO_UNROLL for (unsigned i = 0; i < stages; ++i) {
      const unsigned stage = ring.take();
      start_stage<Design, AOuter, BOuter>(stretch, ring.address(stage), group, false);
      backend::wait_for_multiplies<0>(stretch);
      ring.release(stage);
      GPUKIT_UNROLL for (unsigned j = 0; j < Count; ++j)
        sums[j] += stretch[j];
    }
  }
}

/// A consumer warp's loop, which multiplies and stores its rows of each tile. `room` is the warp's
/// own shared memory.
template <class Design, class Output>
__device__ GPUKIT_INLINE void make_tiles(const warpgroup_job<Output>& job,
                                         typename Design::ring& ring, unsigned warp, char* room) {
  using scheme = typename Design::scheme;
  using sum = typename scheme::sum;
  bulk_storer storer(room);
  job.template for_each_item<Design>([&](const work_item& item, unsigned swap) {
    [[maybe_unused]] const tile_bias<Output, Design::cols> bias(job.out, item);
    sum sums[Design::cols / 2] = {};
    const auto stages = static_cast<unsigned>(divide_up(item.k_count, Design::depth));
    scheme::for_each_pass(job.magnitudes, [&](const plane_pass& pass) {
      if (pass.shifts_sums) {
        GPUKIT_UNROLL for (unsigned i = 0; i < Design::cols / 2; ++i)
          sums[i] *= 256;
      }
      with_majors<Design>(job.a_outer_major, job.b_outer_major, [&](auto a_outer, auto b_outer) {
        multiply_stages<Design, a_outer.value, b_outer.value>(sums, ring, warp, stages);
      });
    });

    const unsigned top = backend::rank_in_cluster() * Design::rows + (warp * patch_rows ^ swap);
    if constexpr (fits_bulk_store<typename Output::element>) {
      if (job.stores_in_bulk && item.slot == work_item::all_of_k) {
        const backend::box_origin at{static_cast<unsigned>(item.col),
                                     static_cast<unsigned>(item.row) + top,
                                     static_cast<unsigned>(item.batch.steps[role_c])};
        return storer.store(job.out, job.c, at, top < item.rows ? item.cols : 0, sums, bias);
      }
      // The patch reuses the boxes' shared memory, so their stores must finish first.
      bulk_storer::finish();
      __syncwarp();
    }
    auto* const patch = reinterpret_cast<sum*>(room);
    store_patches<patch_rows, Design::cols>(job.out, item, {top, 0}, patch, [&](unsigned which) {
      put_fragments(patch, sums + 16 * which);
    });
  });
  bulk_storer::finish();
}

template <class Design, class Output>
__global__ void __launch_bounds__(backend::has_warpgroup_mma ? Design::threads
                                                             : absent_kernel_threads,
                                  1)
    warpgroup_kernel(const __grid_constant__ warpgroup_job<Output> job) {
  if constexpr (Design::is_compiled) {
    backend::allow_follow_up();
    char* shared = reinterpret_cast<char*>(backend::dynamic_shared_base());
    shared += (0 - backend::shared_address(shared)) % Design::period;
    const unsigned stages = backend::shared_address(shared);
    typename Design::ring ring(stages, stages + Design::barriers_offset, job.cluster_blocks);
    if (threadIdx.x == 0) ring.initialise(Design::loader_warps, Design::consumer_warps);
    if (threadIdx.x == Design::consumer_warps * warp_lanes) {
      backend::prefetch_map(job.a);
      backend::prefetch_map(job.b);
      if (job.stores_in_bulk) backend::prefetch_map(job.c);
    }
    backend::sync_cluster();
    backend::await_earlier_kernel();
    if (job.out.gate.is_closed()) return;

    // The shuffle shows the compiler that a warp's lanes agree.
    const unsigned warp = __shfl_sync(~0U, threadIdx.x / warp_lanes, 0);
    if (warp < Design::consumer_warps) {
      backend::claim_registers<Design::consumer_registers>();
      make_tiles<Design>(job, ring, warp, shared + Design::ring_bytes + warp * warp_store_bytes);
    } else {
      backend::release_registers<Design::loader_registers>();
      load_tiles<Design>(job, ring, warp - Design::consumer_warps);
    }
    // No block may end while another can still reach its barriers.
    __syncwarp();
    backend::sync_cluster();
  }
}

/// A block makes 128 x `Cols` of C.
template <class Scheme, unsigned Cols>
struct warpgroup_design {
  using scheme = Scheme;
  using stored = typename Scheme::stored;
  static constexpr matmul_kernel kind = matmul_kernel::wgmma;
  static constexpr unsigned rows = 128;
  static constexpr unsigned cols = Cols;
  static constexpr unsigned depth = tile_depth<stored>;
  static constexpr unsigned consumer_warps = rows / patch_rows;
  static constexpr unsigned loader_warps = 4;
  static constexpr unsigned threads = (consumer_warps + loader_warps) * warp_lanes;
  static constexpr unsigned loader_registers = 56;
  static constexpr unsigned consumer_registers = 224;
  static constexpr unsigned max_cluster_blocks = Cols > box_lines ? 2 : 1;
  /// The two warpgroups take the upper rows in turn, so that they share the stores of matrices of
  /// at most 64 rows. Wide tiles have no register for it.
  static constexpr bool swaps_halves = Cols == box_lines;
  static constexpr unsigned plane_bytes = (rows + Cols) * line_bytes;
  static constexpr unsigned stage_bytes = Scheme::stage_planes * plane_bytes;
  static constexpr unsigned ring_bytes = 192 * 1024;
  using ring = stage_ring<ring_bytes / stage_bytes, stage_bytes>;
  static constexpr unsigned barriers_offset = ring_bytes + consumer_warps * warp_store_bytes;
  static constexpr unsigned period = 8 * line_bytes;  ///< Of the swizzle.
  static constexpr unsigned shared_bytes = barriers_offset + ring::barrier_bytes + period;
  static constexpr unsigned resident_blocks = 1;
  static constexpr unsigned rounds = 1;
  static constexpr directions a_directions = Scheme::lines;
  static constexpr directions b_directions =
      sizeof(stored) == 2 ? Scheme::lines : directions::along_k;
  static constexpr line_alignment a_alignment = line_alignment::word;
  static constexpr line_alignment b_alignment = line_alignment::word;
  static constexpr bool is_compiled = backend::has_warpgroup_mma;
  static_assert(patch_size * sizeof(typename Scheme::sum) <= warp_store_bytes);

  GPUKIT_FN static constexpr unsigned lines_in_box(bool outer_major) {
    return a_directions == directions::either && outer_major ? depth : box_lines;
  }

  static backend::tensor_map map_operand(const planar_operand& from, source_location caller) {
    using backend::bulk_element;
    constexpr bulk_element of_size[] = {bulk_element::bytes_1, bulk_element::bytes_2,
                                        bulk_element::tf32};
    constexpr bulk_element element = of_size[sizeof(stored) / 2];
    return backend::map_array({from.data, element, from.padded_length(), from.padded_lines(),
                               from.planes, from.pitch, from.plane_pitch},
                              depth, lines_in_box(from.outer_major), caller);
  }

  template <class Rules>
  static auto kernel() {
    return warpgroup_kernel<warpgroup_design, typename Rules::output>;
  }

  template <class Rules>
  static void launch(const kernel_job& job) {
    const source_location caller = job.call.caller();
    const auto multiprocessors =
        static_cast<std::size_t>(backend::info_of(job.call.on().device, caller).multiprocessors);
    const unsigned cluster = job.tile.rows / rows;
    const bool in_bulk = job.grid.whole_tiles != 0 && can_store_in_bulk(job.product);
    // Measured, a kernel that passes over k several times is up to a quarter slower as a follow-up.
    constexpr bool has_one_pass = Scheme::planes == Scheme::stage_planes;
    enqueue_follow_up(
        job.call, job.is_follow_up && has_one_pass,
        reinterpret_cast<decltype(kernel<Rules>())>(job.kernel),
        smaller(std::size_t{job.grid.items}, multiprocessors / cluster) * cluster,
        {threads, shared_bytes, cluster},
        {map_operand(job.a, caller), map_operand(job.b, caller),
         in_bulk ? map_output(job.product, caller) : backend::tensor_map{}, job.a.outer_major,
         job.b.outer_major, in_bulk, cluster, Rules::output_of(job), job.magnitudes, job.grid});
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
