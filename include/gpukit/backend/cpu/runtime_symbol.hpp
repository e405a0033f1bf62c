/// \file
/// Defines what api/symbol_calls.hpp declares.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/cpu/api/symbol_calls.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/runtime_copy.hpp>
#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/backend/cpu/runtime_memory.hpp>
#include <gpukit/backend/cpu/runtime_stream.hpp>

#include <cstddef>
#include <cstdint>

/// \cond
namespace gpukit_cpu {

/// The status of a copy between a part of `symbol` and `other`, given where its kind puts each.
inline cudaError_t symbol_copy_status(variable symbol, side symbol_side, const void* other,
                                      side other_side, std::size_t bytes, std::size_t offset,
                                      cudaStream_t stream) {
  const cudaError_t status = handle_status(exists(stream));
  if (status != cudaSuccess || bytes == 0) return status;
  if (symbol.data == nullptr || !symbol.has(offset, bytes))
    GPUKIT_OBSERVE(refuse_call("this copy needs the name of a device variable that is large enough",
                               symbol.data));
  if (symbol.data == nullptr) return failure(cudaErrorInvalidSymbol);
  if (symbol_side == side::host) return failure(cudaErrorInvalidMemcpyDirection);
  return value_status(symbol.has(offset, bytes) && holds(other, bytes, other_side));
}

GPUKIT_SERVICE cudaError_t write_symbol(variable to, const void* from, std::size_t bytes,
                                        std::size_t offset, cudaMemcpyKind kind,
                                        cudaStream_t stream) {
  if (!is_direction(kind)) return failure(cudaErrorInvalidMemcpyDirection);
  const cudaError_t status =
      symbol_copy_status(to, destination_of(kind), from, source_of(kind), bytes, offset, stream);
  if (status == cudaSuccess && bytes != 0) backend::copy(to.data + offset, from, bytes, stream, {});
  return stream == nullptr ? waited(status, to.data, from) : status;
}

GPUKIT_SERVICE cudaError_t read_symbol(void* to, variable from, std::size_t bytes,
                                       std::size_t offset, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  if (!is_direction(kind)) return failure(cudaErrorInvalidMemcpyDirection);
  const cudaError_t status =
      symbol_copy_status(from, source_of(kind), to, destination_of(kind), bytes, offset, stream);
  if (status == cudaSuccess && bytes != 0) backend::copy(to, from.data + offset, bytes, stream, {});
  return stream == nullptr ? waited(status, to, from.data) : status;
}

/// The status of a question about `symbol`, whose answer goes to `result`.
inline cudaError_t symbol_query_status(const void* result, variable symbol) {
  if (const cudaError_t status = device_status()) return status;
  if (symbol.data == nullptr) return failure(cudaErrorInvalidSymbol);
  if (result == nullptr) return failure(cudaErrorInvalidValue);
  return symbol.bytes == unknown_size ? failure(cudaErrorNotSupported) : cudaSuccess;
}

/// `symbol` then counts as memory of the current device, so that launches and copies take it.
GPUKIT_SERVICE cudaError_t symbol_address(void** result, variable symbol) {
  if (const cudaError_t status = symbol_query_status(static_cast<const void*>(result), symbol))
    return status;
  backend::address_map& map = backend::addresses();
  if (map.find(symbol.data).kind != memory_kind::managed) {
    map.add(symbol.data, symbol.bytes,
            gpukit::detail::tag_on(memory_kind::device, backend::selected_device), SIZE_MAX,
            {backend::ownership::program});
  }
  GPUKIT_OBSERVE(give_address(symbol.data));
  store_pointer(result, symbol.data);
  return cudaSuccess;
}

GPUKIT_SERVICE cudaError_t symbol_size(std::size_t* result, variable symbol) {
  const cudaError_t status = symbol_query_status(result, symbol);
  if (status == cudaSuccess) *result = symbol.bytes;
  return status;
}

}  // namespace gpukit_cpu
/// \endcond
