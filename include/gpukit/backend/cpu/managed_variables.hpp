/// \file
/// Makes a program's `__managed__` variables count as managed memory, before `main` starts.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/opaque.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

// The linker defines these in each program or shared library that has the section.
#ifdef __APPLE__
extern char managed_begin[] asm("section$start$__DATA$gpukit_managed");
extern char managed_end[] asm("section$end$__DATA$gpukit_managed");
#else
[[gnu::weak, gnu::visibility("hidden")]] extern char managed_begin[] asm("__start_gpukit_managed");
[[gnu::weak, gnu::visibility("hidden")]] extern char managed_end[] asm("__stop_gpukit_managed");
#endif

[[gnu::visibility("hidden")]] inline bool register_managed_variables() noexcept {
  // The compiler would otherwise take two arrays for two addresses.
  const char* const begin = opaque(+managed_begin);
  const char* const end = opaque(+managed_end);
  return begin != end &&
         addresses().add(begin, static_cast<std::size_t>(end - begin), {memory_kind::managed});
}

[[gnu::visibility("hidden")]] inline const bool has_managed_variables =
    register_managed_variables();

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
