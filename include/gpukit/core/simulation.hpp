/// \file
/// Switches that let tests meet failures and devices that the machine at hand does not have.
#pragma once

#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Change these only while no call is running.
struct simulated_conditions {
  /// This many device, managed or pinned allocations succeed, and the next one fails. Negative:
  /// none.
  long allocations_before_failure = -1;
  bool pinning_fails = false;
  /// This lane of a staged copy throws cuda_error once it has a piece under way. Lane 0 runs on the
  /// calling thread, and the others on helpers. Negative: none.
  int failing_staging_lane = -1;
  bool no_memory_pools = false;
  bool no_concurrent_managed_access = false;
  /// If not zero, MPI moves this many bytes at a time, and through host memory on either back end.
  unsigned message_piece_bytes = 0;
};

GPUKIT_SHARED_STATE inline constinit simulated_conditions simulated;

inline bool allocation_is_to_fail() {
  long* const countdown = &simulated.allocations_before_failure;
  return __atomic_load_n(countdown, __ATOMIC_RELAXED) >= 0 &&
         __atomic_fetch_sub(countdown, 1, __ATOMIC_RELAXED) == 0;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
