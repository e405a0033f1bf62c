/// \file
/// CUDA's runtime calls on `__constant__` and `__device__` variables.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>
#include <gpukit/backend/cpu/api/runtime_types.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

/// \cond
// NOLINTBEGIN(modernize-type-traits): it is C++14.
namespace gpukit_cpu {

/// The bytes of a variable. `data` is null if the argument named none.
struct variable {
  char* data = nullptr;
  std::size_t bytes = 0;

  bool has(std::size_t offset, std::size_t count) const {
    return offset <= bytes && count <= bytes - offset;
  }
};

/// The size of a variable that is known only by its address.
inline constexpr auto unknown_size = static_cast<std::size_t>(PTRDIFF_MAX);

template <class Symbol, class Plain = std::remove_cv_t<std::remove_reference_t<Symbol>>>
using if_address = std::enable_if_t<std::is_same<Plain, const void*>::value, variable>;
template <class Symbol, class Plain = std::remove_cv_t<std::remove_reference_t<Symbol>>>
using unless_address = std::enable_if_t<!std::is_same<Plain, const void*>::value, variable>;

/// As in CUDA, a `const void*` is a variable's address, and any other argument is the variable
/// itself. So `&name` is a temporary, which is no symbol.
template <class Symbol>
if_address<Symbol> variable_of(Symbol&& symbol) {
  return {static_cast<char*>(const_cast<void*>(symbol)), unknown_size};
}

template <class Symbol>
unless_address<Symbol> variable_of(Symbol&& symbol) {
  if (!std::is_lvalue_reference<Symbol>::value) return {};
  const volatile void* const address = __builtin_addressof(symbol);
  return {static_cast<char*>(const_cast<void*>(address)), sizeof(Symbol)};
}

/// Whether this is the type of `"name"`, which is how a symbol was given before CUDA 5.
template <class Symbol>
inline constexpr bool is_string_literal = false;
template <std::size_t Size>
inline constexpr bool is_string_literal<const char (&)[Size]> = true;

cudaError_t write_symbol(variable to, const void* from, std::size_t bytes, std::size_t offset,
                         cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t read_symbol(void* to, variable from, std::size_t bytes, std::size_t offset,
                        cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t symbol_address(void** result, variable symbol);
cudaError_t symbol_size(std::size_t* result, variable symbol);

}  // namespace gpukit_cpu

template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(Symbol&& symbol, const void* from, std::size_t bytes,
                                    std::size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) {
  const gpukit_cpu::variable to = gpukit_cpu::is_string_literal<Symbol>
                                      ? gpukit_cpu::variable{}
                                      : gpukit_cpu::variable_of(std::forward<Symbol>(symbol));
  return gpukit_cpu::write_symbol(to, from, bytes, offset, kind, stream);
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
  return gpukit_cpu::read_symbol(to, gpukit_cpu::variable_of(std::forward<Symbol>(symbol)), bytes,
                                 offset, kind, stream);
}

template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, Symbol&& symbol, std::size_t bytes,
                                 std::size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbolAsync(to, std::forward<Symbol>(symbol), bytes, offset, kind);
}

template <class Symbol>
cudaError_t cudaGetSymbolAddress(void** result, Symbol&& symbol) {
  return gpukit_cpu::symbol_address(result, gpukit_cpu::variable_of(std::forward<Symbol>(symbol)));
}

template <class Symbol>
cudaError_t cudaGetSymbolSize(std::size_t* result, Symbol&& symbol) {
  return gpukit_cpu::symbol_size(result, gpukit_cpu::variable_of(std::forward<Symbol>(symbol)));
}
// NOLINTEND(modernize-type-traits)
/// \endcond
