/// \file
/// The virtual devices, which have an H100's launch limits.
#pragma once

#include <gpukit/backend/cpu/observer.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/thread_team.hpp>

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpukit::inline GPUKIT_ABI {
namespace detail::backend {

/// A worker may hold 1,024 guarded stacks of two mappings each, and Linux allows 65,530 mappings.
inline constexpr unsigned max_workers = 16;

/// The multiprocessor count under `gpukit check` and `gpukit profile`. It is fixed because programs
/// size their grids by it, and a report must not depend on the host.
inline constexpr unsigned observed_multiprocessors = 4;

inline std::size_t host_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

struct virtual_machine {
  int device_count = 1;
  int fault = 0;  ///< The status of a plain launch that failed, until the device is reset.
  device_info devices[max_devices];

  virtual_machine() {
    const device_info model{
        .name = "gpukit virtual device",
        .compute_major = 9,
        .compute_minor = 0,
        .memory_bytes = host_bytes(),
        .multiprocessors = static_cast<int>(is_observed ? observed_multiprocessors
                                                        : smaller(usable_cores(), max_workers)),
        .max_threads_per_block = 1024,
        .max_threads = {1024, 1024, 64},
        .max_blocks = {INT32_MAX, 65535, 65535},
        .max_shared_bytes = std::size_t{227} * 1024};
    for (int index = 0; index < max_devices; ++index) {
      devices[index] = model;
      devices[index].index = index;
    }
  }
};

GPUKIT_SHARED_STATE inline virtual_machine& machine() {
  static virtual_machine* slot = nullptr;
  return lasting_state(slot);
}

GPUKIT_SHARED_STATE inline constinit thread_local int selected_device = 0;

inline device_count_result count_devices() {
  if (machine().device_count > 0) return {machine().device_count, {}};
  return {0, "no usable device: emulation::set_device_count(0) removed them all"};
}

inline int current_device(source_location caller) {
  if (machine().device_count == 0) throw no_device(count_devices().why_none, caller);
  return selected_device;
}

/// Makes `device` current and returns the one that was.
inline int exchange_device(int device) noexcept {
  const int previous = selected_device;
  selected_device = device;
  return previous;
}

inline void set_device(int device, source_location /*caller*/) { selected_device = device; }

inline const device_info& info_of(int device, source_location /*caller*/) {
  return machine().devices[static_cast<unsigned>(device) % max_devices];
}

/// An H100's clock rates, with its bus width scaled to the number of multiprocessors.
inline device_speeds speeds_of(int device, source_location caller) {
  return {1'980'000, 2'619'000, 5120 * info_of(device, caller).multiprocessors / 132, 2};
}

inline bool has_concurrent_managed_access(int /*device*/, source_location /*caller*/) {
  return true;
}

inline std::string versions() { return "kernels run on the host's cores, without CUDA"; }

}  // namespace detail::backend

/// Settings of the CPU back end, for tests. Change them only while no other thread uses gpukit.
namespace emulation {

/// Sets the number of virtual devices, from 0 to 64. The default is one.
inline void set_device_count(any_size count, source_location caller = source_location::current()) {
  detail::backend::machine().device_count = static_cast<int>(
      detail::checked_index(count, detail::max_devices + 1, "device count", caller));
}

/// Gives every virtual device `bytes` of memory. At the start each has as much as the host.
inline void set_memory_size(any_size bytes, source_location caller = source_location::current()) {
  const std::size_t size = bytes.checked("memory size", caller);
  for (device_info& device : detail::backend::machine().devices) device.memory_bytes = size;
}

}  // namespace emulation
}  // namespace gpukit::inline GPUKIT_ABI
