/// \file
/// Wall time, without the cost of including `<chrono>`.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstdint>
#include <ctime>

namespace gpukit::inline GPUKIT_ABI::detail {

inline std::int64_t nanoseconds_now() noexcept {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
