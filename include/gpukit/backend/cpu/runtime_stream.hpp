/// \file
/// CUDA's runtime calls on streams and events.
#pragma once

#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/backend/cpu/stream.hpp>
#include <gpukit/core/config.hpp>

/// \cond
inline constexpr unsigned cudaStreamDefault = 0;
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventDefault = 0;
inline constexpr unsigned cudaEventBlockingSync = 1;
inline constexpr unsigned cudaEventDisableTiming = 2;
/// \endcond

namespace gpukit::inline GPUKIT_ABI::detail::runtime_api {

/// The status of a call on a handle, which is `usable` or not.
inline cudaError_t handle_status(bool usable) {
  if (has_no_device()) return failure(cudaErrorNoDevice);
  return usable ? cudaSuccess : failure(cudaErrorInvalidResourceHandle);
}

inline bool exists(cudaStream_t stream) {
  return stream == backend::default_stream() || backend::live_streams().has(stream);
}

inline bool exists(cudaEvent_t event) { return backend::live_events().has(event); }

inline bool has_time(cudaEvent_t event) {
  return exists(event) && event->use == event_use::timing && event->recorded;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::runtime_api

/// \cond
[[gnu::noinline]] inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* result,
                                                               unsigned flags) {
  using namespace gpukit::detail;
  if (runtime_api::has_no_device()) return runtime_api::failure(cudaErrorNoDevice);
  if (result == nullptr || (flags & ~cudaStreamNonBlocking) != 0)
    return runtime_api::failure(cudaErrorInvalidValue);
  const stream_order order =
      flags == cudaStreamNonBlocking ? stream_order::independent : stream_order::with_default;
  *result = backend::live_streams().create({order, false, {}},
                                           {backend::ownership::user, backend::selected_device});
  return cudaSuccess;
}

inline cudaError_t cudaStreamCreate(cudaStream_t* result) {
  return cudaStreamCreateWithFlags(result, cudaStreamDefault);
}

inline cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  using namespace gpukit::detail;
  return runtime_api::handle_status(backend::live_streams().destroy_users(stream));
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  using namespace gpukit::detail;
  const cudaError_t status = runtime_api::handle_status(runtime_api::exists(stream));
  if (status != cudaSuccess || !backend::is_capturing(stream)) return status;
  return runtime_api::failure(cudaErrorStreamCaptureUnsupported);
}

inline cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

inline cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0) {
  using namespace gpukit::detail::runtime_api;
  return flags != 0 ? failure(cudaErrorInvalidValue)
                    : handle_status(exists(stream) && exists(event));
}

[[gnu::noinline]] inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* result, unsigned flags) {
  using namespace gpukit::detail;
  if (runtime_api::has_no_device()) return runtime_api::failure(cudaErrorNoDevice);
  if (result == nullptr || (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming)) != 0) {
    return runtime_api::failure(cudaErrorInvalidValue);
  }
  const event_use use =
      (flags & cudaEventDisableTiming) != 0 ? event_use::ordering : event_use::timing;
  *result =
      backend::live_events().create({use}, {backend::ownership::user, backend::selected_device});
  return cudaSuccess;
}

inline cudaError_t cudaEventCreate(cudaEvent_t* result, unsigned flags = cudaEventDefault) {
  return cudaEventCreateWithFlags(result, flags);
}

inline cudaError_t cudaEventDestroy(cudaEvent_t event) {
  using namespace gpukit::detail;
  return runtime_api::handle_status(backend::live_events().destroy_users(event));
}

inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr) {
  using namespace gpukit::detail::runtime_api;
  const cudaError_t status = handle_status(exists(event) && exists(stream));
  if (status == cudaSuccess) gpukit::detail::backend::record(event, stream, {});
  return status;
}

inline cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  using namespace gpukit::detail::runtime_api;
  return handle_status(exists(event));
}

inline cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

[[gnu::noinline]] inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start,
                                                          cudaEvent_t stop) {
  using namespace gpukit::detail::runtime_api;
  if (milliseconds == nullptr) return failure(cudaErrorInvalidValue);
  const cudaError_t status = handle_status(has_time(start) && has_time(stop));
  if (status != cudaSuccess) return status;
  *milliseconds =
      static_cast<float>(gpukit::detail::backend::milliseconds_between(start, stop, {}));
  return cudaSuccess;
}
/// \endcond
