/// \file
/// Fills a new container without a kernel, so that it works in any source file.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/transfer.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstring>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Spreads the first `filled` of `total` bytes over the rest, by `copy(offset, bytes)` from the
/// start.
template <class Copy>
void fill_by_doubling(std::size_t filled, std::size_t total, Copy copy) {
  for (; filled < total; filled *= 2) copy(filled, smaller(filled, total - filled));
}

inline void fill_on_host(char* to, std::size_t bytes, const void* value, std::size_t value_bytes) {
  std::memcpy(to, value, value_bytes);
  fill_by_doubling(value_bytes, bytes, [to](std::size_t offset, std::size_t count) {
    std::memcpy(to + offset, to, count);
  });
}

/// Sets every element of a contiguous region of fresh memory to the bytes at `value`.
[[gnu::noinline]] inline void fill_region(const region& to, const void* value,
                                          source_location caller) {
  if (to.empty()) return;
  if (!to.is(memory_kind::device) && scoped_queue.recorder == nullptr) {
    // The host usually writes such memory next, so its pages should start there.
    fill_on_host(to.data, to.bytes(), value, to.element_bytes);
    return;
  }
  const on_device owner(to.tag.device);
  const queue on = current_queue(caller);
  note_use(to.data);
  const auto* const bytes = static_cast<const unsigned char*>(value);
  if (std::memcmp(bytes, bytes + 1, to.element_bytes - 1) == 0) {
    backend::set_bytes(to.data, bytes[0], to.bytes(), on.stream, caller);
  } else {
    constexpr std::size_t seed_bytes = std::size_t{32} * 1024;
    plain_vector<char> seed(smaller(to.bytes(), round_up(seed_bytes, to.element_bytes)));
    fill_on_host(seed.data(), seed.size(), value, to.element_bytes);
    const region start = host_region(seed.data(), seed.size());
    copy_resolved(start, start.moved_to(to.address(), to.tag), caller);
    fill_by_doubling(seed.size(), to.bytes(), [&](std::size_t offset, std::size_t count) {
      backend::copy(to.data + offset, to.data, count, on.stream, caller);
    });
  }
  end_call(on, !to.is(memory_kind::device), waiting::as_needed, caller);
}

/// Sets every element of any region to `value`, where that is too rare to compile a kernel for.
template <class T>
void fill_without_kernel(const region& to, const T& value, source_location caller, waiting mode) {
  const allocation room = allocation::temporary(to.bytes(), caller);
  const region filled = make_region(static_cast<T*>(room.data()), to.dims, room.tag());
  fill_region(filled, &value, caller);
  copy_region(filled, to, caller, mode);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
