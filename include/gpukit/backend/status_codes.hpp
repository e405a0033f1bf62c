/// \file
/// What CUDA's status codes mean, for both back ends. They are numbers, since not every supported
/// toolkit names them all.
#pragma once

#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The values of `cudaError_t` for which diagnosis.hpp has specific advice.
namespace cuda_status {
inline constexpr int stub_library = 34;
inline constexpr int insufficient_driver = 35;
inline constexpr int devices_unavailable = 46;
inline constexpr int none_found = 100;
inline constexpr int invalid_device = 101;
inline constexpr int unsupported_ptx = 222;
inline constexpr int system_not_ready = 802;
inline constexpr int driver_mismatch = 803;
inline constexpr int compatibility_unsupported = 804;
inline constexpr int mps_connection_failed = 805;
}  // namespace cuda_status

namespace backend {

constexpr bool means_no_device(int code) {
  using namespace cuda_status;
  return code == stub_library || code == insufficient_driver || code == devices_unavailable ||
         code == none_found || code == system_not_ready || code == driver_mismatch ||
         code == compatibility_unsupported || code == mps_connection_failed;
}

/// The sticky errors, such as an illegal address, after which every call in the process fails.
constexpr bool means_lost_context(int code) {
  return code == 226 || code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) ||
         code == 721 || code == 810 || code == 911;
}

/// 98 is `cudaErrorInvalidDeviceFunction`, and 209 `cudaErrorNoKernelImageForDevice`.
constexpr bool means_missing_architecture(int code) {
  return code == 98 || code == 209 || code == cuda_status::unsupported_ptx;
}

/// 9 is `cudaErrorInvalidConfiguration`, and 701 `cudaErrorLaunchOutOfResources`.
constexpr bool means_bad_configuration(int code) { return code == 9 || code == 701; }

}  // namespace backend

}  // namespace gpukit::inline GPUKIT_ABI::detail
