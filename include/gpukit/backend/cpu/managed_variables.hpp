/// \file
/// Makes a program's `__managed__` variables count as managed memory, before `main` starts.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

// The linker defines these in each program or shared library that has the section.
[[gnu::weak, gnu::visibility("hidden")]] extern char managed_begin[] asm("__start_gpukit_managed");
[[gnu::weak, gnu::visibility("hidden")]] extern char managed_end[] asm("__stop_gpukit_managed");

[[gnu::visibility("hidden")]] inline bool register_managed_variables() noexcept {
  const char* const begin = managed_begin;
  const char* const end = managed_end;
  return begin != nullptr &&
         addresses().add(begin, static_cast<std::size_t>(end - begin), {memory_kind::managed});
}

[[gnu::visibility("hidden")]] inline const bool has_managed_variables =
    register_managed_variables();

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
