/// \file
/// The ring of stages in shared memory that some warps fill by bulk copies, and others empty.
#pragma once

#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/collective.hpp>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// Each stage has a barrier that says it is full, and one that says every reader in the cluster is
/// done with it. Each warp goes round with an object of its own.
template <unsigned Stages, unsigned StageBytes>
class stage_ring {
 public:
  static constexpr unsigned barrier_bytes = 16 * Stages;

  __device__ GPUKIT_INLINE stage_ring(unsigned stages, unsigned barriers, unsigned cluster_blocks)
      : stages_(stages), barriers_(barriers), cluster_blocks_(cluster_blocks) {}

  /// One thread of each block calls it, and the cluster then synchronises.
  __device__ GPUKIT_INLINE void initialise(unsigned loader_warps, unsigned consumer_warps) const {
    for (unsigned stage = 0; stage < Stages; ++stage) {
      full(stage).initialise(loader_warps);
      empty(stage).initialise(consumer_warps * cluster_blocks_);
    }
    backend::fence_async_proxy();
  }

  /// A whole warp calls it, and one lane calls `load(address, barrier)` once the next stage is
  /// free. That must start copies of `bytes` in all.
  template <class Load>
  __device__ GPUKIT_INLINE void fill(unsigned bytes, Load load) {
    empty(stage_).wait(parity_ ^ 1);
    if (backend::elect_one()) {
      full(stage_).arrive_and_expect(bytes);
      load(address(stage_), full(stage_));
    }
    advance();
  }

  /// Waits for the next stage to be full, and gives its number.
  __device__ GPUKIT_INLINE unsigned take() {
    full(stage_).wait(parity_);
    const unsigned taken = stage_;
    advance();
    return taken;
  }

  /// Tells every block of the cluster that this warp is done with `stage`. A whole warp calls it.
  __device__ GPUKIT_INLINE void release(unsigned stage) const {
    const unsigned lane = threadIdx.x % warp_lanes;
    if (lane < cluster_blocks_) empty(stage).arrive_in(lane);
  }

  [[nodiscard]] __device__ GPUKIT_INLINE unsigned address(unsigned stage) const {
    return stages_ + stage * StageBytes;
  }

 private:
  [[nodiscard]] __device__ GPUKIT_INLINE backend::phase_barrier full(unsigned stage) const {
    return {barriers_ + 16 * stage};
  }
  [[nodiscard]] __device__ GPUKIT_INLINE backend::phase_barrier empty(unsigned stage) const {
    return {barriers_ + 16 * stage + 8};
  }

  __device__ GPUKIT_INLINE void advance() {
    if (++stage_ == Stages) {
      stage_ = 0;
      parity_ ^= 1;
    }
  }

  unsigned stages_, barriers_, cluster_blocks_;
  unsigned stage_ = 0;
  unsigned parity_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
