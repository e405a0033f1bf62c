/// \file
/// A type's name at compile time, for messages and for types whose headers are slow to include.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>
#include <string_view>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class T>
constexpr const char* signature_with() {
  return __PRETTY_FUNCTION__;
}

template <class T>
constexpr std::string_view type_name() {
  const std::string_view signature = signature_with<T>();
  const std::size_t first = signature.find("T = ") + 4;
  return signature.substr(first, signature.size() - 1 - first);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
