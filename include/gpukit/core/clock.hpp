/// \file
/// Wall time, without the cost of including `<chrono>`.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstdint>
#include <ctime>

namespace gpukit::inline GPUKIT_ABI::detail {

inline std::int64_t nanoseconds_now() noexcept {
  timespec now{};
#ifdef __APPLE__
  clock_gettime(CLOCK_UPTIME_RAW, &now);  // The monotonic clock has only microseconds there.
#else
  clock_gettime(CLOCK_MONOTONIC, &now);
#endif
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
