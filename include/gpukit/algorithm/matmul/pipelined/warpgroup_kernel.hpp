/// \file
/// The pipelined kernel for Hopper. A block stays on its multiprocessor and takes tile after tile.
/// One thread loads stages by bulk copies, and two warpgroups each multiply 64 rows of them. The
/// blocks of a cluster take tiles one above the other, and load each tile of B once for all.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/bulk_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/patch_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/stage_ring.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/algorithm/matmul/plan.hpp>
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

/// A bulk copy loads this many rows or columns of a tile.
inline constexpr unsigned box_lines = 64;
inline constexpr unsigned box_bytes = box_lines * line_bytes;

template <class Output>
struct warpgroup_job {
  backend::tensor_map a, b, c;
  bool a_outer_major, b_outer_major, stores_in_bulk;
  unsigned cluster_blocks;
  work_grid grid;  ///< Of clusters' tiles.
  Output out;
  const product_survey* survey;

  /// Calls `work(item)` for each of this block's.
  template <unsigned Rows, class Work>
  __device__ GPUKIT_INLINE void for_each_item(Work work) const {
    const unsigned clusters = gridDim.x / cluster_blocks;
    GPUKIT_NO_UNROLL for (unsigned i = blockIdx.x / cluster_blocks; i < grid.items();
                          i += clusters) {
      work_item item = grid.item(i);
      item.row += backend::rank_in_cluster() * Rows;
      work(item);
    }
  }
};

/// A stage holds, for each plane, a tile of A and then one of B.
template <class Design, class Job>
__device__ GPUKIT_INLINE void load_pass(const Job& job, typename Design::ring& ring,
                                        const work_item& item, const plane_pass& pass) {
  const auto k_end = static_cast<unsigned>(item.k_first + item.k_count);
  GPUKIT_NO_UNROLL for (auto k = static_cast<unsigned>(item.k_first); k < k_end;
                        k += Design::depth) {
    const auto box_at = [k](bool outer_major, std::size_t outer, unsigned plane) {
      const auto place = static_cast<unsigned>(outer);
      return outer_major ? backend::box_origin{place, k, plane}
                         : backend::box_origin{k, place, plane};
    };
    ring.fill([&](unsigned to, backend::phase_barrier done) {
      GPUKIT_UNROLL for (unsigned p = 0; p < Design::scheme::stage_planes; ++p) {
        GPUKIT_UNROLL for (unsigned i = 0; i < Design::rows; i += box_lines, to += box_bytes) {
          backend::load_box(to, job.a, box_at(job.a_outer_major, item.row + i, pass.a_plane + p),
                            done);
        }
        GPUKIT_UNROLL for (unsigned j = 0; j < Design::cols; j += box_lines, to += box_bytes) {
          const backend::box_origin at = box_at(job.b_outer_major, item.col + j, pass.b_plane + p);
          if (job.cluster_blocks == 1) {
            backend::load_box(to, job.b, at, done);
          } else if (j / box_lines % Design::max_cluster_blocks == backend::rank_in_cluster()) {
            backend::load_box_for_all(to, job.b, at, done, Design::max_cluster_blocks);
          }
        }
      }
    });
  }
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

template <class Design, bool AOuter, bool BOuter, class Sum, unsigned Count>
__device__ GPUKIT_INLINE void multiply_stages(Sum (&sums)[Count], typename Design::ring& ring,
                                              unsigned group, unsigned stages) {
  if constexpr (Design::scheme::stage_products == 1) {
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

/// `room` is the warp's own shared memory.
template <class Design, class Output>
__device__ GPUKIT_INLINE void make_tiles(const warpgroup_job<Output>& job,
                                         typename Design::ring& ring, unsigned warp, char* room) {
  using scheme = typename Design::scheme;
  using sum = typename scheme::sum;
  bulk_storer storer(room);
  job.template for_each_item<Design::rows>([&](work_item item) {
    sum sums[Design::cols / 2] = {};
    const auto stages = static_cast<unsigned>(divide_up(item.k_count, Design::depth));
    scheme::for_each_pass(job.survey, [&](const plane_pass& pass) {
      if (pass.shifts_sums) {
        GPUKIT_UNROLL for (unsigned i = 0; i < Design::cols / 2; ++i)
          sums[i] *= 256;
      }
      with_majors<scheme>(job.a_outer_major, job.b_outer_major, [&](auto a_outer, auto b_outer) {
        multiply_stages<Design, a_outer.value, b_outer.value>(sums, ring, warp / 4, stages);
      });
    });

    item.row += warp * patch_rows;
    if constexpr (fits_bulk_store<typename Output::element>) {
      if (job.stores_in_bulk) return storer.store(job.out, job.c, item, sums);
    }
    auto* const patch = reinterpret_cast<sum*>(room);
    store_patches<patch_rows, Design::cols>(
        job.out, item, patch, [&](unsigned which) { put_fragments(patch, sums + 16 * which); });
  });
  bulk_storer::finish();
}

template <class Design, class Output>
__global__ void __launch_bounds__(backend::has_warpgroup_mma ? Design::threads
                                                             : absent_kernel_threads,
                                  1)
    warpgroup_kernel(const __grid_constant__ warpgroup_job<Output> job) {
  if constexpr (Design::is_compiled) {
    if (job.out.gate.is_closed()) return;
    char* shared = reinterpret_cast<char*>(backend::dynamic_shared_base());
    shared += (0 - backend::shared_address(shared)) % Design::alignment;
    const unsigned stages = backend::shared_address(shared);
    typename Design::ring ring(stages, stages + Design::barriers_offset, job.cluster_blocks);
    if (threadIdx.x == 0) ring.initialise(Design::consumer_warps);
    if (threadIdx.x == Design::consumer_warps * warp_lanes) {
      backend::prefetch_map(job.a);
      backend::prefetch_map(job.b);
      if (job.stores_in_bulk) backend::prefetch_map(job.c);
    }
    backend::sync_cluster();

    // The shuffle shows the compiler that a warp's lanes agree.
    const unsigned warp = __shfl_sync(~0U, threadIdx.x / warp_lanes, 0);
    if (warp < Design::consumer_warps) {
      make_tiles<Design>(job, ring, warp, shared + Design::ring_bytes + warp * warp_store_bytes);
    } else if (threadIdx.x % warp_lanes == 0) {
      job.template for_each_item<Design::rows>([&](const work_item& item) {
        Design::scheme::for_each_pass(
            job.survey, [&](const plane_pass& pass) { load_pass<Design>(job, ring, item, pass); });
      });
    }
    // No block may end while another can still reach its barriers.
    __syncwarp();
    backend::sync_cluster();
  }
}

/// A block makes 128 x `Cols` of C. `Rate` is as in kernel_profile, for a scheme of cost 1.
template <class Scheme, unsigned Cols, unsigned Rate>
struct warpgroup_design {
  using scheme = Scheme;
  using stored = typename Scheme::stored;
  static constexpr unsigned rows = 128;
  static constexpr unsigned cols = Cols;
  static constexpr unsigned depth = tile_depth<stored>;
  static constexpr unsigned consumer_warps = rows / patch_rows;
  static constexpr unsigned threads = (consumer_warps + 1) * warp_lanes;
  static constexpr unsigned max_cluster_blocks = Cols > box_lines ? 2 : 1;
  static constexpr unsigned plane_bytes = (rows + Cols) * line_bytes;
  static constexpr unsigned stage_bytes = Scheme::stage_planes * plane_bytes;
  static constexpr unsigned ring_bytes = 192 * 1024;
  using ring = stage_ring<ring_bytes / stage_bytes, stage_bytes>;
  static constexpr unsigned barriers_offset = ring_bytes + consumer_warps * warp_store_bytes;
  static constexpr unsigned alignment = 8 * line_bytes;  ///< The swizzle's period.
  static constexpr unsigned shared_bytes = barriers_offset + ring::barrier_bytes + alignment;
  static constexpr bool copies_whole_words = false;
  static constexpr bool is_compiled = backend::has_warpgroup_mma;
  static constexpr kernel_profile profile{matmul_kernel::wgmma, rows, Cols,          depth, 1,
                                          Rate / Scheme::cost,  150,  500 + 6 * Cols};
  static_assert(patch_size * sizeof(typename Scheme::sum) <= warp_store_bytes);

  static backend::tensor_map map_operand(const aligned_operand& from, source_location caller) {
    using backend::bulk_element;
    constexpr bulk_element of_size[] = {bulk_element::bytes_1, bulk_element::bytes_2,
                                        bulk_element::tf32};
    constexpr bulk_element element = of_size[sizeof(stored) / 2];
    return backend::map_array({from.data, element, from.length(), from.lines(), Scheme::planes,
                               from.pitch, larger(from.plane_pitch, from.pitch)},
                              depth, box_lines, caller);
  }

  template <class Output>
  static auto kernel() {
    return warpgroup_kernel<warpgroup_design, Output>;
  }

  template <class Kernel, class Output>
  static void launch(const operation& call, Kernel kernel, const aligned_operand& a,
                     const aligned_operand& b, std::size_t part_depth, const Output& out,
                     const product_survey* survey) {
    const auto multiprocessors =
        static_cast<std::size_t>(backend::info_of(call.on().device, call.caller()).multiprocessors);
    const auto grid_for = [&](unsigned blocks) {
      return work_grid::over(a.outer, b.outer, a.k, blocks * rows, Cols, part_depth);
    };
    const auto waves_for = [&](unsigned blocks) {
      return divide_up(grid_for(blocks).items(), larger<std::size_t>(multiprocessors / blocks, 1));
    };
    // With an odd number of tiles down, a cluster can have an idle block.
    const unsigned cluster =
        a.outer > rows && waves_for(max_cluster_blocks) <= waves_for(1) * 33 / 32
            ? max_cluster_blocks
            : 1;
    const bool in_bulk = can_store_in_bulk(out);
    const warpgroup_job<Output> job{
        map_operand(a, call.caller()),
        map_operand(b, call.caller()),
        in_bulk ? map_output(out, call.caller()) : backend::tensor_map{},
        a.outer_major,
        b.outer_major,
        in_bulk,
        cluster,
        grid_for(cluster),
        out,
        survey};
    enqueue(call, kernel, smaller(job.grid.items(), multiprocessors / cluster) * cluster,
            {threads, shared_bytes, cluster}, job);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
