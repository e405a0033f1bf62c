/// \file
/// Hopper's bulk copies, and the barriers in shared memory that they complete: sm_90 and newer.
#pragma once

#include <gpukit/backend/cuda/tensor_map.hpp>
#include <gpukit/core/config.hpp>

#include <cstdint>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail::backend {

__device__ GPUKIT_INLINE unsigned rank_in_cluster() {
  unsigned rank = 0;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

/// A whole warp calls it, and it is true in one lane. Unlike a test of the lane's number, it lets
/// the compiler keep that lane's operands in the uniform registers that bulk copies take.
__device__ GPUKIT_INLINE bool elect_one() {
  unsigned elected = 0;
  asm volatile("{ .reg .pred one; elect.sync _|one, 0xffffffff; selp.u32 %0, 1, 0, one; }"
               : "=r"(elected));
  return elected != 0;
}

/// Every thread of the cluster calls it.
__device__ GPUKIT_INLINE void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/// Lets a bulk copy see what this thread has written to shared memory.
__device__ GPUKIT_INLINE void fence_async_proxy() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/// Eight bytes of shared memory. A phase ends when all arrivals and all expected bytes are in.
struct phase_barrier {
  unsigned address;

  __device__ GPUKIT_INLINE void initialise(unsigned arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals)
                 : "memory");
  }

  __device__ GPUKIT_INLINE void arrive_and_expect(unsigned bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }

  /// Arrives at the barrier that has this address in the cluster's block `rank`.
  __device__ GPUKIT_INLINE void arrive_in(unsigned rank) const {
    asm volatile(
        "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
        " mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(address),
        "r"(rank)
        : "memory");
  }

  /// Waits until the phase of this parity has ended. A new barrier has just ended an odd one.
  __device__ GPUKIT_INLINE void wait(unsigned parity) const {
    asm volatile(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;"
        " @!ended bra again; }" ::"r"(address),
        "r"(parity)
        : "memory");
  }
};

/// Fetches a map ahead of its first use.
__device__ GPUKIT_INLINE void prefetch_map(const tensor_map& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// A box's first element.
struct box_origin {
  unsigned along, line, plane;
};

__device__ GPUKIT_INLINE void load_box(unsigned to, const tensor_map& from, box_origin at,
                                       phase_barrier done) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
      "l"(&from), "r"(at.along), "r"(at.line), "r"(at.plane), "r"(done.address)
      : "memory");
}

/// As load_box(), but into each block of a cluster of `blocks`, with one read of global memory.
__device__ GPUKIT_INLINE void load_box_for_all(unsigned to, const tensor_map& from, box_origin at,
                                               phase_barrier done, unsigned blocks) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
      "cluster"
      " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&from), "r"(at.along), "r"(at.line), "r"(at.plane), "r"(done.address),
      "h"(static_cast<std::uint16_t>((1U << blocks) - 1))
      : "memory");
}

__device__ GPUKIT_INLINE void store_box(const tensor_map& to, box_origin at, unsigned from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
      " cp.async.bulk.commit_group;" ::"l"(&to),
      "r"(at.along), "r"(at.line), "r"(at.plane), "r"(from)
      : "memory");
}

/// Waits until all of this thread's stores but the `Pending` newest have read their shared memory.
template <unsigned Pending>
__device__ GPUKIT_INLINE void wait_for_stored_boxes() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
#endif
