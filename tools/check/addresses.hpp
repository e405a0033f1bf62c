/// \file
/// Checks that an access is inside an allocation that its side may use.
#pragma once

#include "findings.hpp"

namespace gpukit_tools {

inline constexpr mistake out_of_bounds{
    "out_of_bounds",
    "test the index against the size, and give sizes to CUDA in bytes, with sizeof"};
inline constexpr mistake use_after_free{"use_after_free",
                                        "free the memory only after its last use"};
inline constexpr mistake misaligned_access{
    "misaligned", "cast to a wider type only at an offset that is a multiple of its size"};
inline constexpr mistake host_pointer{
    "host_pointer",
    "pass memory from cudaMalloc or cudaMallocManaged, also for a pointer inside a struct; in a "
    "lambda, capture copies of members instead of `this`"};
inline constexpr mistake device_pointer{"device_pointer",
                                        "copy with cudaMemcpy, or allocate with cudaMallocManaged"};

inline bool is_host_accessible(const allocation& memory) {
  return memory.where == space::managed || memory.where == space::pinned;
}

/// False if the access is outside any live allocation, so that no other check applies.
inline bool check_address(const access& made, findings& found) {
  if (made.memory == nullptr) {
    found.add(host_pointer, made,
              made.address < 4096 ? "a kernel follows a null pointer"
                                  : "a kernel follows a pointer that is not to device memory");
  } else if (made.memory->is_freed) {
    found.add(use_after_free, made, "this memory has been freed");
  } else if (!made.memory->holds(made.address, made.bytes)) {
    found.add(out_of_bounds, made,
              made.address < made.memory->start ? "this access is before the start of its memory"
                                                : "this access is past the end of its memory");
  } else {
    if (made.by == actor::host && !is_host_accessible(*made.memory))
      found.add(device_pointer, made, "the host follows a pointer to device memory");
    return true;
  }
  return false;
}

/// `made.bytes` is the alignment that its type needs.
inline void report_misaligned(const access& made, findings& found) {
  found.add(misaligned_access, made.place, 0, [&] {
    return finding{
        misaligned_access,
        text({"this address is not the multiple of ", made.bytes, " that its type needs"}),
        {found.running_thread("used", made.place)},
        memory_place::of(made.memory, made.address)};
  });
}

/// The compiler's own test misses the library's words, and with Clang, the copy of a struct.
inline void check_alignment(const access& made, findings& found) {
  const std::size_t needed =
      made.form == access_form::word ? made.bytes : made.memory->unmet_alignment;
  if (needed == 0 || made.bytes != needed || made.address % needed == 0) return;
  report_misaligned(made, found);
}

}  // namespace gpukit_tools
