/// \file
/// Holds the shared memory of the library's own kernels on the heap.
///
/// `__shared__` is `thread_local` on this back end, and the system takes every such variable out of
/// every thread's stack. One array for each kernel and element type would soon fill a small stack,
/// such as OpenMP's under `OMP_STACKSIZE=256K`.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/immovable.hpp>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// What fresh memory holds: as a number of any type it is far from zero.
inline constexpr unsigned char garbage_byte = 0xcd;

/// The shared variables of the blocks that one OS thread runs. They last until the grid ends.
class shared_variables : immovable {
 public:
  ~shared_variables() { clear(); }

  /// The variable that `key` stands for. It starts as garbage.
  void* find_or_add(const void* key, std::size_t bytes, std::size_t alignment) {
    for (const variable& known : all_) {
      if (known.key == key) return known.data;
    }
    return add(key, bytes, alignment);
  }

  void clear() noexcept {
    for (const variable& known : all_) std::free(known.data);
    all_.clear();
  }

 private:
  struct variable {
    const void* key;
    void* data;
  };

  [[gnu::noinline]] void* add(const void* key, std::size_t bytes, std::size_t alignment) {
    all_.reserve(all_.size() + 1);
    void* const data = std::aligned_alloc(alignment, bytes);
    if (data == nullptr) throw std::bad_alloc();
    all_.push_back({key, std::memset(data, garbage_byte, bytes)});
    return data;
  }

  std::vector<variable> all_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
