/// \file
/// What the emulator tells the observer, through GPUKIT_OBSERVE. See api/observer.hpp.
#pragma once

#include <gpukit/backend/cpu/api/observer.hpp>
#include <gpukit/backend/cpu/api/runtime_types.hpp>
#include <gpukit/backend/cpu/api/services.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>

/// \cond
namespace gpukit::inline GPUKIT_ABI::detail::backend {

#ifdef GPUKIT_OBSERVED
inline constexpr bool is_observed = true;
#else
inline constexpr bool is_observed = false;
#endif

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend

namespace gpukit_cpu::observer {

enum class actor : unsigned char;

/// The observer places every allocation. Null when its address space is used up.
void* allocate(std::size_t bytes, gpukit::detail::memory_kind kind, bool is_users);
void release(void* data);
void disown(const void* data);
void* dynamic_shared_memory();

/// Stream-ordered allocation and freeing: each takes effect when `stream` reaches this point.
void allocate_on(cudaStream_t stream, const void* data);
void free_on(cudaStream_t stream, const void* data);

/// While it lives, this thread's accesses count as work on `stream`. If nested, the outermost wins.
class queued_work {
 public:
  explicit queued_work(cudaStream_t stream);
  ~queued_work();
  queued_work(const queued_work&) = delete;
  queued_work& operator=(const queued_work&) = delete;

 private:
  actor earlier_actor_;
};

void record(cudaEvent_t event, cudaStream_t stream);
void order_after(cudaEvent_t event, cudaStream_t stream);
void wait(cudaStream_t stream);
void wait(cudaEvent_t event);
void wait_for_device();
void wait_for_queued_work();

/// Ends a copy or a fill that CUDA makes the host wait for, unless both ends are device memory.
void finish_copy(const void* to, const void* from);

void begin_grid(const gpukit::detail::launch_shape& shape);
void end_grid(const char* failure, cudaError_t status);
void fail_thread();

/// Whether the observer tells the user of a kernel's failure.
bool reports_failures();

void begin_block();
void end_block();

/// The running thread is about to wait at a barrier.
void reach_barrier();
void split_barrier(code_site other);
void release_barrier();
void release_grid_barrier();

/// The running thread is about to wait for other lanes, in a call that returns to `code`.
void reach_lanes(const void* code);
void release_lanes(unsigned warp, unsigned lanes, bool orders_memory);

/// A grid's OS threads run one at a time, in a fixed order. The thread that starts a worker calls
/// reserve_turn(), and the new worker calls await_reserved_turn().
void reserve_turn();
void await_reserved_turn();
void yield_turn();
void end_turn();

/// The host has asked for the device's address of a variable.
void give_address(const void* symbol);

void refuse_launch(const char* reason);
void refuse_call(const char* reason, const void* data);
void refuse_free(const void* data);
void read_status();

}  // namespace gpukit_cpu::observer
/// \endcond
