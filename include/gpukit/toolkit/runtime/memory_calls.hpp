/// \file
/// The runtime calls on pitched, registered, managed and stream-ordered memory.
#pragma once

#include <gpukit/toolkit/cuda_runtime_api.h>
#include <gpukit/backend/cpu/runtime_copy.hpp>
#include <gpukit/backend/cpu/runtime_device.hpp>
#include <gpukit/backend/cpu/runtime_memory.hpp>

#include <cstddef>
#include <cstdint>

/// \cond
namespace gpukit_cpu {

/// The status of a hint about `bytes` of managed memory.
inline cudaError_t hint_status(const void* data, std::size_t bytes, cudaMemLocation place) {
  if (place.type == cudaMemLocationTypeDevice) {
    if (const cudaError_t status = ordinal_status(place.id)) return status;
  }
  const backend::address_map::place found = backend::addresses().locate(data);
  return value_status(place.type != cudaMemLocationTypeInvalid &&
                      found.tag.kind == memory_kind::managed && bytes <= found.bytes_left);
}

inline char* corner_of(const cudaPitchedPtr& box, const cudaPos& at, std::size_t layer) {
  return static_cast<char*>(box.ptr) + ((at.z + layer) * box.ysize + at.y) * box.pitch + at.x;
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME cudaError_t cudaMallocPitch(void** result, std::size_t* pitch, std::size_t width,
                                           std::size_t height) {
  const std::size_t padded = gpukit::detail::round_up(width, 512);
  std::size_t bytes = 0;
  if (const cudaError_t status = gpukit_cpu::report(pitch, padded)) return status;
  return cudaMalloc(result, __builtin_mul_overflow(padded, height, &bytes) ? SIZE_MAX : bytes);
}

GPUKIT_RUNTIME cudaError_t cudaMalloc3D(cudaPitchedPtr* result, cudaExtent extent) {
  if (const cudaError_t status =
          gpukit_cpu::report(result, {nullptr, 0, extent.width, extent.height}))
    return status;
  return cudaMallocPitch(&result->ptr, &result->pitch, extent.width, extent.height * extent.depth);
}

GPUKIT_RUNTIME cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                                             std::size_t from_pitch, std::size_t width,
                                             std::size_t height, cudaMemcpyKind kind,
                                             cudaStream_t stream) {
  using namespace gpukit_cpu;
  if (!is_direction(kind)) return failure(cudaErrorInvalidMemcpyDirection);
  const cudaError_t status = handle_status(exists(stream));
  if (status != cudaSuccess || width == 0 || height == 0) return status;
  if (width > to_pitch || width > from_pitch) return failure(cudaErrorInvalidPitchValue);
  if (!holds(to, (height - 1) * to_pitch + width, destination_of(kind)) ||
      !holds(from, (height - 1) * from_pitch + width, source_of(kind))) {
    return failure(cudaErrorInvalidValue);
  }
  backend::copy({.to = to,
                 .to_pitch = to_pitch,
                 .from = from,
                 .from_pitch = from_pitch,
                 .width = width,
                 .height = height},
                stream, {});
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from,
                                        std::size_t from_pitch, std::size_t width,
                                        std::size_t height, cudaMemcpyKind kind) {
  return gpukit_cpu::waited(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind),
                            to, from);
}

GPUKIT_RUNTIME cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  using namespace gpukit_cpu;
  cudaError_t status = value_status(copy != nullptr);
  for (std::size_t layer = 0; status == cudaSuccess && layer < copy->extent.depth; ++layer) {
    status = cudaMemcpy2DAsync(corner_of(copy->dstPtr, copy->dstPos, layer), copy->dstPtr.pitch,
                               corner_of(copy->srcPtr, copy->srcPos, layer), copy->srcPtr.pitch,
                               copy->extent.width, copy->extent.height, copy->kind, stream);
  }
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  const cudaError_t status = cudaMemcpy3DAsync(copy);
  return copy == nullptr ? status : gpukit_cpu::waited(status, copy->dstPtr.ptr, copy->srcPtr.ptr);
}

GPUKIT_RUNTIME cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value,
                                             std::size_t width, std::size_t height,
                                             cudaStream_t stream) {
  cudaError_t status = gpukit_cpu::value_status(width <= pitch);
  for (std::size_t row = 0; status == cudaSuccess && row < height; ++row)
    status = cudaMemsetAsync(static_cast<char*>(to) + row * pitch, value, width, stream);
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t width,
                                        std::size_t height) {
  return gpukit_cpu::waited(cudaMemset2DAsync(to, pitch, value, width, height), to, to);
}

GPUKIT_RUNTIME cudaError_t cudaMemset3D(cudaPitchedPtr box, int value, cudaExtent extent) {
  cudaError_t status = gpukit_cpu::device_status();
  for (std::size_t layer = 0; status == cudaSuccess && layer < extent.depth; ++layer)
    status = cudaMemset2D(gpukit_cpu::corner_of(box, {}, layer), box.pitch, value, extent.width,
                          extent.height);
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from,
                                               int from_device, std::size_t bytes,
                                               cudaStream_t stream) {
  if (const cudaError_t status = gpukit_cpu::ordinal_status(to_device)) return status;
  if (const cudaError_t status = gpukit_cpu::ordinal_status(from_device)) return status;
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

GPUKIT_RUNTIME cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from,
                                          int from_device, std::size_t bytes) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes);
}

GPUKIT_RUNTIME cudaError_t cudaHostRegister(void* data, std::size_t bytes, unsigned flags) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = value_status(data != nullptr && bytes != 0 && flags < 16))
    return status;
  backend::address_map& map = backend::addresses();
  if (map.find(data).kind != memory_kind::host ||
      map.find(static_cast<char*>(data) + bytes - 1).kind != memory_kind::host) {
    return failure(cudaErrorHostMemoryAlreadyRegistered);
  }
  map.add(data, bytes, {memory_kind::pinned}, SIZE_MAX, {backend::ownership::program});
  GPUKIT_OBSERVE(adopt(data, bytes, observer::space::pinned, ""));
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaHostUnregister(void* data) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = device_status()) return status;
  const backend::address_map::place found = backend::addresses().locate(data);
  if (found.tag.kind != memory_kind::pinned || !found.is_programs)
    return failure(cudaErrorHostMemoryNotRegistered);
  backend::addresses().remove(data);
  GPUKIT_OBSERVE(wait_for_device());
  GPUKIT_OBSERVE(disown(data));
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* result,
                                                    const void* data) {
  using namespace gpukit_cpu;
  void* const same = const_cast<void*>(data);
  const auto tag = backend::addresses().find(data);
  switch (tag.kind) {
    case memory_kind::device:
      return report(result, {cudaMemoryTypeDevice, tag.device, same, nullptr});
    case memory_kind::managed:
      return report(result, {cudaMemoryTypeManaged, 0, same, same});
    case memory_kind::pinned:
      return report(result, {cudaMemoryTypeHost, 0, same, same});
    default:
      return report(result, {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same});
  }
}

GPUKIT_RUNTIME cudaError_t cudaMemPrefetchAsync(const void* data, std::size_t bytes,
                                                cudaMemLocation place, unsigned flags,
                                                cudaStream_t stream) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  return flags == 0 ? hint_status(data, bytes, place) : value_status(false);
}

GPUKIT_RUNTIME cudaError_t cudaMemAdvise(const void* data, std::size_t bytes,
                                         cudaMemoryAdvise advice, cudaMemLocation place) {
  const bool ignores_place =
      advice <= cudaMemAdviseUnsetReadMostly || advice == cudaMemAdviseUnsetPreferredLocation;
  return gpukit_cpu::hint_status(
      data, bytes, ignores_place ? cudaMemLocation{cudaMemLocationTypeHost, 0} : place);
}

GPUKIT_RUNTIME cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* data,
                                                    std::size_t bytes, unsigned flags) {
  const bool is_known =
      flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle;
  return cudaMemPrefetchAsync(data, bytes, {cudaMemLocationTypeHost, 0}, is_known ? 0 : 1, stream);
}

GPUKIT_RUNTIME cudaError_t cudaMallocAsync(void** result, std::size_t bytes, cudaStream_t stream) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  const cudaError_t status = cudaMalloc(result, bytes);
  if (status == cudaSuccess && !backend::is_capturing(stream))
    GPUKIT_OBSERVE(allocate_on(stream, *result));
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaFreeAsync(void* data, cudaStream_t stream) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  // Every run of a graph uses the memory again, so it stays until the device is reset.
  GPUKIT_OBSERVE(free_on(stream, data));
  if (backend::is_capturing(stream)) return cudaSuccess;
  return deallocate(data, memory_kind::device, memory_kind::managed);
}

GPUKIT_RUNTIME cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = ordinal_status(device)) return status;
  return report(pool, reinterpret_cast<cudaMemPool_t>(backend::create_pool(device, {})));
}

GPUKIT_RUNTIME cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute,
                                                   void* value) {
  return gpukit_cpu::value_status(pool != nullptr && attribute == cudaMemPoolAttrReleaseThreshold &&
                                  value != nullptr);
}
/// \endcond
