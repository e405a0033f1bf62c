/// \file
/// The assignment kernel for inputs that all lie in one order, and an output that lies in another.
///
/// A block reads a tile in the inputs' order into shared memory, and writes it out in the output's.
/// It takes many tiles in turn, so each thread works out its places within a tile only once, and
/// loads its share of the next tile while the last is being written.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/tile_plan.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// One element that a thread reads in every tile, and one that it writes.
struct tile_move {
  static constexpr unsigned edge_bits = max_rank + 1;

  unsigned read_offset;
  int write_offset;
  unsigned fields;  ///< Bit fields: the read's edge bits, the write's, and the write's slot.

  __device__ GPUKIT_INLINE static tile_move of(const tile_plan& plan, unsigned number) {
    const tile_numbering::sums read = plan.reading(number);
    const tile_numbering::sums write = plan.writing(number);
    const auto slot = static_cast<unsigned>(write.read);
    return {static_cast<unsigned>(read.read), static_cast<int>(write.write),
            read.edges | (write.edges | (slot + (slot >> plan.pad_shift)) << edge_bits)
                             << edge_bits};
  }

  /// Fills `moves` for this thread. Shifting the array keeps it in registers, where unrolling the
  /// loop would repeat all the arithmetic.
  template <unsigned Each>
  __device__ GPUKIT_INLINE static void find(const tile_plan& plan, tile_move (&moves)[Each]) {
    GPUKIT_NO_UNROLL for (unsigned k = 0; k < Each; ++k) {
      GPUKIT_UNROLL for (unsigned j = 1; j < Each; ++j)
        moves[j - 1] = moves[j];
      moves[Each - 1] = of(plan, threadIdx.x + k * tile_threads);
    }
  }

  [[nodiscard]] __device__ bool reads(unsigned edges) const { return (fields & edges) == 0; }
  [[nodiscard]] __device__ bool writes(unsigned edges) const { return reads(edges << edge_bits); }
  [[nodiscard]] __device__ unsigned slot() const { return fields >> 2 * edge_bits; }
};

/// Blocks take their next tiles from the atomic `tile_counter`, which starts at zero. If it is
/// null, they take every `gridDim.x`th tile.
template <class T, class Reader>
__global__ void __launch_bounds__(tile_threads, tile_resident_blocks)
    tile_kernel(T* const out, const Reader in, const tile_plan plan, unsigned* const tile_counter) {
  constexpr unsigned each = tile_share<T>;
  GPUKIT_SHARED_VARIABLE(slots, shared_array<T, each * tile_threads / 32 * 33>);
  GPUKIT_SHARED_VARIABLE(shared_next_tile, shared_array<unsigned, 1>);
  tile_move moves[each] = {};
  tile_move::find(plan, moves);

  auto values = zero_bits<pack<T, each>>();
  tile_numbering::sums last{0, 0, 0};
  for (unsigned tile = blockIdx.x;;) {
    const bool is_done = tile >= plan.count;
    unsigned next_tile = tile + gridDim.x;
    if (threadIdx.x == 0 && tile_counter != nullptr && !is_done)
      next_tile = gridDim.x + atomicAdd(tile_counter, 1U);
    tile_numbering::sums next = plan.tiles(tile);
    next.edges |= tile_numbering::outside;
    GPUKIT_UNROLL for (unsigned k = 0; k < each; ++k) {
      if (!is_done && moves[k].reads(next.edges)) {
        values[k] = in[static_cast<std::size_t>(next.read) + moves[k].read_offset];
      }
    }
    if (tile != blockIdx.x) {
      T* const first = out + last.write;
      GPUKIT_UNROLL for (unsigned k = 0; k < each; ++k) {
        if (moves[k].writes(last.edges)) first[moves[k].write_offset] = slots[moves[k].slot()];
      }
    }
    if (is_done) return;
    __syncthreads();
    GPUKIT_UNROLL for (unsigned k = 0; k < each; ++k) {
      const unsigned slot = threadIdx.x + k * tile_threads;
      slots[slot + (slot >> plan.pad_shift)] = values[k];
    }
    if (threadIdx.x == 0) shared_next_tile[0] = next_tile;
    __syncthreads();
    tile = shared_next_tile[0];
    last = next;
  }
}

/// `target` has its axes in the order in which `in` counts its elements. False, with nothing
/// queued, if it is too large for a tile_plan.
template <class Reader>
bool enqueue_tiles(const operation& call, const region& target, const Reader& in) {
  using element = typename Reader::value_type;
  const tile_plan plan = tile_plan::of(target, tile_share<element> * tile_threads);
  if (!plan.fits) return false;
  const auto resident =
      static_cast<std::size_t>(backend::info_of(call.on().device, call.caller()).multiprocessors) *
      tile_resident_blocks;
  const bool uses_counter = plan.count > least_tiles_for_counter * resident;
  const allocation tile_counter =
      allocation::temporary(uses_counter ? sizeof(unsigned) : 0, call.caller());
  if (uses_counter)
    backend::set_bytes(tile_counter.data(), 0, tile_counter.bytes(), call.on().stream,
                       call.caller());
  enqueue(call, tile_kernel<element, Reader>, smaller(plan.count, resident), tile_threads,
          target.data_as<element>(), in, plan, static_cast<unsigned*>(tile_counter.data()));
  return true;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
