/// \file
/// CUDA's runtime calls on `__constant__` and `__device__` variables.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/runtime_copy.hpp>
#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/backend/cpu/runtime_memory.hpp>
#include <gpukit/backend/cpu/runtime_stream.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::runtime_api {

/// The bytes of a variable. `data` is null if the argument named none.
struct variable {
  char* data = nullptr;
  std::size_t bytes = 0;

  [[nodiscard]] bool has(std::size_t offset, std::size_t count) const {
    return offset <= bytes && count <= bytes - offset;
  }
};

/// The size of a variable that is known only by its address.
inline constexpr auto unknown_size = static_cast<std::size_t>(PTRDIFF_MAX);

/// As in CUDA, a `const void*` is a variable's address, and any other argument is the variable
/// itself. So `&name` is a temporary, which is no symbol.
template <class Symbol>
variable variable_of(Symbol&& symbol) {
  if constexpr (std::is_same_v<std::remove_cvref_t<Symbol>, const void*>) {
    return {static_cast<char*>(const_cast<void*>(symbol)), unknown_size};
  } else if constexpr (std::is_lvalue_reference_v<Symbol>) {
    const volatile void* const address = __builtin_addressof(symbol);
    return {static_cast<char*>(const_cast<void*>(address)), sizeof(Symbol)};
  } else {
    return {};
  }
}

/// Whether this is the type of `"name"`, which is how a symbol was given before CUDA 5.
template <class Symbol>
inline constexpr bool is_string_literal = false;
template <std::size_t Size>
inline constexpr bool is_string_literal<const char (&)[Size]> = true;

/// The status of a copy between a part of `symbol` and `other`, given where its kind puts each.
inline cudaError_t symbol_copy_status(variable symbol, side symbol_side, const void* other,
                                      side other_side, std::size_t bytes, std::size_t offset,
                                      cudaStream_t stream) {
  const cudaError_t status = handle_status(exists(stream));
  if (status != cudaSuccess || bytes == 0) return status;
  if (symbol.data == nullptr) return failure(cudaErrorInvalidSymbol);
  if (symbol_side == side::host) return failure(cudaErrorInvalidMemcpyDirection);
  if (!symbol.has(offset, bytes) || !holds(other, bytes, other_side))
    return failure(cudaErrorInvalidValue);
  return cudaSuccess;
}

inline cudaError_t write_symbol(variable to, const void* from, std::size_t bytes,
                                std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  if (!is_direction(kind)) return failure(cudaErrorInvalidMemcpyDirection);
  const cudaError_t status =
      symbol_copy_status(to, destination_of(kind), from, source_of(kind), bytes, offset, stream);
  if (status == cudaSuccess && bytes != 0) backend::copy(to.data + offset, from, bytes, stream, {});
  return status;
}

[[gnu::noinline]] inline cudaError_t read_symbol(void* to, variable from, std::size_t bytes,
                                                 std::size_t offset, cudaMemcpyKind kind,
                                                 cudaStream_t stream) {
  if (!is_direction(kind)) return failure(cudaErrorInvalidMemcpyDirection);
  const cudaError_t status =
      symbol_copy_status(from, source_of(kind), to, destination_of(kind), bytes, offset, stream);
  if (status == cudaSuccess && bytes != 0) backend::copy(to, from.data + offset, bytes, stream, {});
  return status;
}

/// The status of a question about `symbol`, whose answer goes to `result`.
inline cudaError_t symbol_query_status(const void* result, variable symbol) {
  if (has_no_device()) return failure(cudaErrorNoDevice);
  if (symbol.data == nullptr) return failure(cudaErrorInvalidSymbol);
  if (result == nullptr) return failure(cudaErrorInvalidValue);
  return symbol.bytes == unknown_size ? failure(cudaErrorNotSupported) : cudaSuccess;
}

/// Makes `symbol` count as memory of the current device, so that launches and copies take its
/// address.
inline void expose(variable symbol) {
  backend::address_map& map = backend::addresses();
  if (map.find(symbol.data).kind == memory_kind::managed) return;
  map.add(symbol.data, symbol.bytes, tag_on(memory_kind::device, backend::selected_device),
          SIZE_MAX, {backend::ownership::program});
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::runtime_api

/// \cond
template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(Symbol&& symbol, const void* from, std::size_t bytes,
                                    std::size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) {
  namespace api = gpukit::detail::runtime_api;
  if (api::is_string_literal<Symbol>) return api::failure(cudaErrorInvalidSymbol);
  return api::write_symbol(api::variable_of(std::forward<Symbol>(symbol)), from, bytes, offset,
                           kind, stream);
}

template <class Symbol>
cudaError_t cudaMemcpyToSymbol(Symbol&& symbol, const void* from, std::size_t bytes,
                               std::size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbolAsync(std::forward<Symbol>(symbol), from, bytes, offset, kind);
}

template <class Symbol>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, Symbol&& symbol, std::size_t bytes,
                                      std::size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = nullptr) {
  namespace api = gpukit::detail::runtime_api;
  return api::read_symbol(to, api::variable_of(std::forward<Symbol>(symbol)), bytes, offset, kind,
                          stream);
}

template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, Symbol&& symbol, std::size_t bytes,
                                 std::size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbolAsync(to, std::forward<Symbol>(symbol), bytes, offset, kind);
}

template <class Symbol>
[[gnu::noinline]] cudaError_t cudaGetSymbolAddress(void** result, Symbol&& symbol) {
  namespace api = gpukit::detail::runtime_api;
  const api::variable found = api::variable_of(std::forward<Symbol>(symbol));
  const cudaError_t status = api::symbol_query_status(static_cast<const void*>(result), found);
  if (status != cudaSuccess) return status;
  api::expose(found);
  api::store_pointer(result, found.data);
  return cudaSuccess;
}

template <class Symbol>
[[gnu::noinline]] cudaError_t cudaGetSymbolSize(std::size_t* result, Symbol&& symbol) {
  namespace api = gpukit::detail::runtime_api;
  const api::variable found = api::variable_of(std::forward<Symbol>(symbol));
  const cudaError_t status = api::symbol_query_status(result, found);
  if (status == cudaSuccess) *result = found.bytes;
  return status;
}
/// \endcond
