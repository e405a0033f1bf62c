/// \file
/// What a program has told the runtime about its device and its kernels.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/toolkit/detail/launch.hpp>

#include <cstddef>
#include <map>

/// \cond
namespace gpukit_cpu {

class program_settings {
 public:
  unsigned device_flags = 0;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  std::size_t limits[cudaLimitPersistingL2CacheSize + 1] = {1024, 8'650'752, 8 << 20, 2,
                                                            2048, 64,        0};

  /// Raises the dynamic shared memory limit of all kernels: a launch lacks its kernel's address.
  void allow_shared_bytes(std::size_t bytes) {
    const gpukit::detail::lock held(guard_);
    shared_bytes_ = gpukit::detail::larger(shared_bytes_, bytes);
  }
  std::size_t shared_bytes_allowed() {
    const gpukit::detail::lock held(guard_);
    return shared_bytes_;
  }

  void note(const void* kernel, untyped_launcher launch) {
    const gpukit::detail::lock held(guard_);
    launchers_[kernel] = launch;
  }
  /// Null for a kernel whose parameters are not known.
  untyped_launcher launcher_of(const void* kernel) {
    const gpukit::detail::lock held(guard_);
    return launchers_[kernel];
  }

 private:
  gpukit::detail::process_mutex guard_;
  std::size_t shared_bytes_ = std::size_t{48} * 1024;
  std::map<const void*, untyped_launcher> launchers_;
};

inline program_settings& settings() {
  static program_settings* made = nullptr;
  return gpukit::detail::lasting_state(made);
}

}  // namespace gpukit_cpu
/// \endcond
