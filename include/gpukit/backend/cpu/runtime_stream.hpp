/// \file
/// CUDA's runtime calls on streams and events.
#pragma once

#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/backend/cpu/stream.hpp>

/// \cond
namespace gpukit_cpu {

using gpukit::detail::event_use;
using gpukit::detail::stream_order;

/// The status of a call on a handle, which is `usable` or not.
inline cudaError_t handle_status(bool usable) {
  if (const cudaError_t status = device_status()) return status;
  return usable ? cudaSuccess : failure(cudaErrorInvalidResourceHandle);
}

inline bool exists(cudaStream_t stream) {
  return stream == backend::default_stream() || backend::live_streams().has(stream);
}

inline bool exists(cudaEvent_t event) { return backend::live_events().has(event); }

inline bool has_time(cudaEvent_t event) {
  return exists(event) && event->use == event_use::timing && event->recorded;
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME cudaError_t cudaStreamCreateWithFlags(cudaStream_t* result, unsigned flags) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = device_status()) return status;
  if (result == nullptr || (flags & ~cudaStreamNonBlocking) != 0)
    return failure(cudaErrorInvalidValue);
  const stream_order order =
      flags == cudaStreamNonBlocking ? stream_order::independent : stream_order::with_default;
  *result = backend::live_streams().create({order, nullptr},
                                           {backend::ownership::user, backend::selected_device});
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaStreamCreate(cudaStream_t* result) {
  return cudaStreamCreateWithFlags(result, cudaStreamDefault);
}

GPUKIT_RUNTIME cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  using namespace gpukit_cpu;
  return handle_status(backend::live_streams().destroy_users(stream));
}

GPUKIT_RUNTIME cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  using namespace gpukit_cpu;
  const cudaError_t status = handle_status(exists(stream));
  if (status != cudaSuccess) return status;
  if (backend::is_capturing(stream)) return failure(cudaErrorStreamCaptureUnsupported);
  backend::wait(stream, {});
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return cudaStreamSynchronize(stream);
}

GPUKIT_RUNTIME cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                               unsigned flags) {
  using namespace gpukit_cpu;
  if (flags != 0) return failure(cudaErrorInvalidValue);
  const cudaError_t status = handle_status(exists(stream) && exists(event));
  if (status != cudaSuccess) return status;
  backend::order_after(event, stream, {});
  if (stream != nullptr && !backend::is_capturing(stream) && event->recorded_in != nullptr)
    stream->joined = event->recorded_in;
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaEventCreateWithFlags(cudaEvent_t* result, unsigned flags) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = device_status()) return status;
  if (result == nullptr || (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming)) != 0) {
    return failure(cudaErrorInvalidValue);
  }
  const event_use use =
      (flags & cudaEventDisableTiming) != 0 ? event_use::ordering : event_use::timing;
  *result =
      backend::live_events().create({use}, {backend::ownership::user, backend::selected_device});
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaEventCreate(cudaEvent_t* result) {
  return cudaEventCreateWithFlags(result, cudaEventDefault);
}

GPUKIT_RUNTIME cudaError_t cudaEventDestroy(cudaEvent_t event) {
  using namespace gpukit_cpu;
  return handle_status(backend::live_events().destroy_users(event));
}

GPUKIT_RUNTIME cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  using namespace gpukit_cpu;
  const cudaError_t status = handle_status(exists(event) && exists(stream));
  if (status != cudaSuccess) return status;
  backend::record(event, stream, {});
  event->recorded_in = backend::is_capturing(stream) ? stream->joined : nullptr;
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  using namespace gpukit_cpu;
  const cudaError_t status = handle_status(exists(event));
  if (status == cudaSuccess) backend::wait(event, {});
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

GPUKIT_RUNTIME cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start,
                                                cudaEvent_t stop) {
  using namespace gpukit_cpu;
  if (milliseconds == nullptr) return failure(cudaErrorInvalidValue);
  const cudaError_t status = handle_status(has_time(start) && has_time(stop));
  if (status != cudaSuccess) return status;
  *milliseconds = static_cast<float>(gpukit_cpu::backend::milliseconds_between(start, stop, {}));
  return cudaSuccess;
}
/// \endcond
