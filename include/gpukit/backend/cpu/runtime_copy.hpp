/// \file
/// CUDA's runtime calls that copy and set memory, with their directions and sizes checked.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/backend/cpu/runtime_stream.hpp>

#include <cstddef>
#include <cstdint>

/// \cond
namespace gpukit_cpu {

/// Where the caller says that one end of a copy is.
enum class side : unsigned char { host, device, either };

constexpr side source_of(cudaMemcpyKind kind) {
  if (kind == cudaMemcpyDefault) return side::either;
  return kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice ? side::host : side::device;
}

constexpr side destination_of(cudaMemcpyKind kind) {
  if (kind == cudaMemcpyDefault) return side::either;
  return kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost ? side::host : side::device;
}

constexpr bool is_direction(cudaMemcpyKind kind) {
  return kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault;
}

/// Whether there are `bytes` at `data`, on the `claimed` side. Managed and pinned memory are on
/// both.
inline bool holds(const void* data, std::size_t bytes, side claimed) {
  const auto [tag, bytes_left, is_programs] = backend::addresses().locate(data);
  if (claimed == side::host && tag.kind == memory_kind::device) {
    GPUKIT_OBSERVE(refuse_call("this call takes device memory for the host's", data));
    return false;
  }
  if (claimed == side::device && tag.kind == memory_kind::host) {
    GPUKIT_OBSERVE(refuse_call("this call is given an address with no device memory at it", data));
    return false;
  }
  // No object is larger, so this is a negative size.
  constexpr auto largest = static_cast<std::size_t>(PTRDIFF_MAX);
  if (data != nullptr && bytes <= smaller(bytes_left, largest)) return true;
  GPUKIT_OBSERVE(refuse_call("this call is given more bytes than there are at its address", data));
  return false;
}

/// Tells the observer that a synchronous copy or fill has ended, and returns its `status`.
inline cudaError_t waited(cudaError_t status, [[maybe_unused]] const void* to,
                          [[maybe_unused]] const void* from) {
  GPUKIT_OBSERVE(finish_copy(to, from));
  return status;
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                           cudaMemcpyKind kind, cudaStream_t stream) {
  using namespace gpukit_cpu;
  if (!is_direction(kind)) return failure(cudaErrorInvalidMemcpyDirection);
  const cudaError_t status = handle_status(exists(stream));
  if (status != cudaSuccess || bytes == 0) return status;
  if (!holds(to, bytes, destination_of(kind)) || !holds(from, bytes, source_of(kind))) {
    return failure(cudaErrorInvalidValue);
  }
  if (to != from) gpukit_cpu::backend::copy(to, from, bytes, stream, {});
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes,
                                      cudaMemcpyKind kind) {
  return gpukit_cpu::waited(cudaMemcpyAsync(to, from, bytes, kind), to, from);
}

GPUKIT_RUNTIME cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes,
                                           cudaStream_t stream) {
  using namespace gpukit_cpu;
  const cudaError_t status = handle_status(exists(stream));
  if (status != cudaSuccess || bytes == 0) return status;
  if (!holds(to, bytes, side::device)) return failure(cudaErrorInvalidValue);
  gpukit_cpu::backend::set_bytes(to, static_cast<unsigned char>(value), bytes, stream, {});
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  return gpukit_cpu::waited(cudaMemsetAsync(to, value, bytes), to, to);
}
/// \endcond
