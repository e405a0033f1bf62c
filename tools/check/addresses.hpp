/// \file
/// Checks that an access is inside an allocation that its side may use.
#pragma once

#include "../observer/observer.hpp"
#include "findings.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>

namespace gpukit_tools {

inline constexpr mistake out_of_bounds{
    "out_of_bounds",
    "test the index against the size, and give sizes to CUDA in bytes, with sizeof"};
inline constexpr mistake wrapped_index{
    out_of_bounds.name,
    "test the index before subtracting from it; threadIdx and blockIdx are unsigned"};
inline constexpr mistake past_dynamic_shared{
    out_of_bounds.name,
    "give the size of the extern __shared__ array, in bytes, as the third value in <<<>>>"};
inline constexpr mistake use_after_free{"use_after_free",
                                        "free the memory only after its last use"};
inline constexpr mistake misaligned_access{
    "misaligned", "cast to a wider type only at an offset that is a multiple of its size"};
inline constexpr mistake host_pointer{
    "host_pointer",
    "pass memory from cudaMalloc or cudaMallocManaged, also for a pointer inside a struct; in a "
    "lambda, capture copies of members instead of `this`"};
inline constexpr mistake null_pointer{host_pointer.name,
                                      "allocate it first, and test cudaMalloc's status; a function "
                                      "that allocates needs the pointer's address"};
inline constexpr mistake device_pointer{"device_pointer",
                                        "copy with cudaMemcpy, or allocate with cudaMallocManaged"};

inline bool is_host_accessible(const allocation& memory) {
  return memory.where == space::managed || memory.where == space::pinned;
}

/// An unsigned index that goes below zero puts an access 2^32 elements after the place that was
/// meant. Gives the access at that place, if it is just before an allocation.
inline std::optional<access> unwrapped(access made) {
  constexpr std::size_t most_members = 16, reach = std::size_t{4} << 20;
  for (std::size_t members = 1; members <= most_members; ++members) {
    made.address -= made.bytes << 32;
    made.memory = state().memory.find(made.address, reach);
    if (made.memory != nullptr && !made.memory->is_freed &&
        made.memory->start - made.address - 1 < reach)
      return made;
  }
  return {};
}

/// Reports an access that is outside every live allocation.
inline void report_stray(const access& made, findings& found) {
  const allocation* const memory = made.memory;
  const bool is_near = memory != nullptr && made.address - memory->start <= memory->bytes;
  if (const std::optional<access> meant = is_near ? std::nullopt : unwrapped(made)) {
    found.add(wrapped_index, *meant, "an unsigned index has gone below zero, and wrapped around");
  } else if (made.address < 4096) {
    found.add(null_pointer, made, "a kernel follows a null pointer");
  } else if (memory == nullptr) {
    found.add(host_pointer, made, "a kernel follows a pointer that is not to device memory");
  } else if (memory->is_freed && is_near) {
    found.add(use_after_free, made, "this memory has been freed");
  } else if (made.address < memory->start) {
    found.add(out_of_bounds, made, "this access is before the start of its memory");
  } else {
    const bool is_dynamic = memory->where == space::shared && memory->made_at == 0;
    found.add(is_dynamic ? past_dynamic_shared : out_of_bounds, made,
              "this access is past the end of its memory");
  }
}

/// False if the access is outside any live allocation, so that no other check applies.
inline bool check_address(const access& made, findings& found) {
  if (made.memory == nullptr || !made.memory->holds(made.address, made.bytes)) {
    report_stray(made, found);
    return false;
  }
  if (made.by == actor::host && !is_host_accessible(*made.memory))
    found.add(device_pointer, made, "the host follows a pointer to device memory");
  return true;
}

/// Reports a misaligned access. `made.bytes` is the alignment that its type needs.
inline void report_misaligned(const access& made, findings& found) {
  found.add(misaligned_access, made.place, 0, [&] {
    return finding{
        misaligned_access,
        text({"this address is not the multiple of ", made.bytes, " that its type needs"}),
        {found.running_thread("used", made.place)},
        memory_place::of(made.memory, made.address)};
  });
}

/// Checks what UBSan's alignment test misses: gpukit's load_word() and store_word(), and with
/// Clang, the copy of a struct.
inline void check_alignment(const access& made, findings& found) {
  const std::size_t needed =
      made.form == access_form::word ? made.bytes : made.memory->unmet_alignment;
  if (needed == 0 || made.bytes != needed || made.address % needed == 0) return;
  report_misaligned(made, found);
}

}  // namespace gpukit_tools
