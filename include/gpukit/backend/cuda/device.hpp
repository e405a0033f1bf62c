/// \file
/// Finds, describes and selects CUDA devices.
#pragma once

#include <gpukit/backend/cuda/status.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/core/size.hpp>

#include <string>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

inline device_count_result count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (!succeeded(status)) return {0, no_device_text(status)};
  if (count == 0) return {0, no_device_text(cudaErrorNoDevice)};
  return {smaller(count, max_devices), {}};
}

inline int current_device(source_location caller) {
  int device = 0;
  check(cudaGetDevice(&device), caller);
  if (device >= max_devices) {
    refuse(caller,
           {"device ", device, " is current, but gpukit uses only the first ", max_devices});
  }
  return device;
}

/// Makes `device` current and returns the one that was, or -1 on failure.
inline int exchange_device(int device) noexcept {
  int previous = -1;
  if (!succeeded(cudaGetDevice(&previous))) return -1;
  return previous == device || succeeded(cudaSetDevice(device)) ? previous : -1;
}

inline void set_device(int device, source_location caller) { check(cudaSetDevice(device), caller); }

struct device_record {
  device_info info;
  bool has_pools = false;
  bool has_concurrent_managed_access = false;
  bool shares_host_memory = false;
};

inline device_record query_device(int device, source_location caller) {
  cudaDeviceProp p{};
  check(cudaGetDeviceProperties(&p, device), caller);
  return {{.index = device,
           .name = p.name,
           .compute_major = p.major,
           .compute_minor = p.minor,
           .memory_bytes = p.totalGlobalMem,
           .multiprocessors = p.multiProcessorCount,
           .max_threads_per_block = p.maxThreadsPerBlock,
           .max_threads = {p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]},
           .max_blocks = {p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]},
           .max_shared_bytes = p.sharedMemPerBlockOptin},
          p.memoryPoolsSupported != 0,
          p.concurrentManagedAccess != 0,
          p.integrated != 0};
}

GPUKIT_SHARED_STATE inline const device_record& record_of(int device, source_location caller) {
  static const device_record* records[max_devices];
  const device_record* const seen = __atomic_load_n(&records[device], __ATOMIC_ACQUIRE);
  if (seen != nullptr) return *seen;
  return publish_state(records[device], seen,
                       new const device_record(query_device(device, caller)));
}

inline const device_info& info_of(int device, source_location caller) {
  return record_of(device, caller).info;
}

/// The clock rates and bus width of `device`. They are queried once, and only when needed, since
/// the driver takes milliseconds to report a clock rate.
GPUKIT_SHARED_STATE inline const device_speeds& speeds_of(int device, source_location caller) {
  static const device_speeds* known[max_devices];
  const device_speeds* const seen = __atomic_load_n(&known[device], __ATOMIC_ACQUIRE);
  if (seen != nullptr) return *seen;
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device), caller);
    return value;
  };
  const device_speeds found{attribute(cudaDevAttrClockRate), attribute(cudaDevAttrMemoryClockRate),
                            attribute(cudaDevAttrGlobalMemoryBusWidth),
                            attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio)};
  return publish_state(known[device], seen, new const device_speeds(found));
}

inline std::string versions() {
  const int driver = driver_version();
  return text({"CUDA runtime ", version_text(CUDART_VERSION), ", ",
               driver != 0 ? "driver for CUDA " + version_text(driver) : std::string("no driver")});
}

/// Whether the host may touch managed memory while a kernel runs, and whether it can be prefetched.
inline bool has_concurrent_managed_access(int device, source_location caller) {
  return record_of(device, caller).has_concurrent_managed_access;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
