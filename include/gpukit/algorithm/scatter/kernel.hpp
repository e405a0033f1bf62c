/// \file
/// The kernel that adds each element's amount to the slot that it names.
///
/// Three things keep it fast when many elements name one slot: a thread sums a run of them before
/// it adds, a warp that agrees on its last slot adds once, and few enough slots are kept in shared
/// memory, with a copy for each lane where they fit.
///
/// A sink has a `cell_type`, a count of `slots`, `locate(x, slot, amount)`, which is false for an
/// element to be left out, `add(slot, amount)` for global memory, and `sums_runs`.
#pragma once

#include <gpukit/algorithm/reduce/for_each_pack.hpp>
#include <gpukit/algorithm/scatter/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class T>
__device__ GPUKIT_INLINE void add_atomically(T* cell, const T& amount) {
  if constexpr (complex_number<T>) {
    atomic_add(reinterpret_cast<real_part<T>*>(cell), amount.real());
    atomic_add(reinterpret_cast<real_part<T>*>(cell) + 1, amount.imag());
  } else {
    atomic_add(cell, amount);
  }
}

/// Adds one thread's amounts to their slots.
template <class Sink>
class slot_adder {
  using cell = typename Sink::cell_type;

 public:
  /// With no `copies`, the slots are only in global memory.
  __device__ slot_adder(const Sink& sink, cell* shared, unsigned copies)
      : sink_(sink), own_(shared + (threadIdx.x & (larger(copies, 1U) - 1))), copies_(copies) {}

  template <class X>
  __device__ GPUKIT_INLINE void take(const X& x) {
    std::size_t slot = 0;
    cell amount{};
    if (!sink_.locate(x, slot, amount)) return;
    if constexpr (!Sink::sums_runs) {
      add_atomically(own_ + static_cast<unsigned>(slot) * 32, amount);
    } else if (slot == slot_) {
      run_ = convert<cell>(run_ + amount);
    } else {
      end_run();
      slot_ = slot;
      run_ = amount;
    }
  }

  /// Every thread of the block calls this.
  __device__ GPUKIT_INLINE void finish() {
    if constexpr (Sink::sums_runs) {
      const std::size_t first = from_lane<0>(slot_);
      if (__all_sync(~0U, slot_ == first ? 1 : 0) != 0 && first != no_slot) {
        run_ = fold_lanes(run_, threadIdx.x % 32, 32, plus{});
        if (threadIdx.x % 32 != 0) return;
      }
      end_run();
    }
  }

 private:
  static constexpr std::size_t no_slot = SIZE_MAX;

  __device__ GPUKIT_INLINE void end_run() {
    if (slot_ == no_slot) return;
    if (copies_ != 0) {
      add_atomically(own_ + static_cast<unsigned>(slot_) * copies_, run_);
    } else {
      sink_.add(slot_, run_);
    }
  }

  const Sink& sink_;
  cell* own_;
  unsigned copies_;
  std::size_t slot_ = no_slot;
  cell run_{};
};

template <unsigned N, class Reader, class Sink>
__global__ void __launch_bounds__(scatter_threads)
    scatter_kernel(const Reader in, std::size_t begin, std::size_t packed_end, std::size_t end,
                   unsigned copies, const Sink sink) {
  using cell = typename Sink::cell_type;
  GPUKIT_SHARED_VARIABLE(cells, shared_array<cell, scatter_shared_bytes / sizeof(cell)>);
  const unsigned slots = copies != 0 ? static_cast<unsigned>(sink.slots) : 0;
  for (unsigned i = threadIdx.x; i < slots * copies; i += scatter_threads) cells[i] = cell{};
  __syncthreads();

  slot_adder<Sink> adder(sink, cells.data(), copies);
  const std::size_t threads = std::size_t{gridDim.x} * scatter_threads;
  for_each_pack<N>(in, 0, 1, begin + global_index() * N, threads * N, packed_end,
                   [&](const auto& values, std::size_t /*place*/, bool /*is_first*/) {
                     GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
                       adder.take(values[k]);
                   });
  for (std::size_t i = packed_end + global_index(); i < end; i += threads) adder.take(in[i]);
  adder.finish();
  __syncthreads();

  for (unsigned slot = threadIdx.x; slot < slots; slot += scatter_threads) {
    cell total{};
    // Each thread starts at another copy, and so in another bank.
    for (unsigned c = 0; c < copies; ++c) {
      total = convert<cell>(total + cells[slot * copies + ((c + slot) & (copies - 1))]);
    }
    if (!(total == cell{})) sink.add(slot, total);
  }
}

/// Sends the `size` elements of `node` to `sink_at(places)`, where `places` are the regions that
/// `outputs` are given.
template <class Node, class SinkAt>
void run_scatter(const Node& node, std::size_t size, std::initializer_list<operand> outputs,
                 const SinkAt& sink_at, source_location caller) {
  constexpr unsigned length = pack_length(widest_of<reader_of<Node>>);
  statement work = reading(node, visiting::once, caller, outputs);
  work.chunks = {size, 256 * length};
  operation call(std::move(work));
  const auto sink = sink_at(call.regions() + Node::operand_count);
  using sink_type = plain<decltype(sink)>;
  unsigned copies = 32;
  while (copies != 0 &&
         sink.slots > scatter_shared_bytes / sizeof(typename sink_type::cell_type) / copies) {
    copies /= 2;
  }
  const auto resident =
      static_cast<std::size_t>(backend::info_of(call.on().device, call.caller()).multiprocessors) *
      scatter_resident_blocks;
  call.for_each_chunk(size, [&](std::size_t first, std::size_t end) {
    const std::size_t count = end - first;
    // A block takes fewer than 2^32 elements, so that a 32-bit count cannot wrap.
    const std::size_t blocks = larger(
        smaller(divide_up(count, std::size_t{scatter_threads} * length * scatter_packs_a_thread),
                resident),
        (count >> 31) + 1);
    with_best_reader<length>(call, node, [&]<class Reader>(const Reader& in) {
      const std::size_t packed = in.template can_pack<length>() ? count / length * length : 0;
      enqueue(call, scatter_kernel<length, Reader, sink_type>, blocks, scatter_threads, in, first,
              first + packed, end, copies, sink);
    });
    return true;
  });
  call.finish();
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
