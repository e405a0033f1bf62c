/// \file
/// Copies and fills regions without a kernel, so that it works in any source file.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

inline void copy_on_host(const region& from, const region& to) {
  if (from.contiguous() && to.contiguous()) {
    std::memmove(to.data, from.data, from.bytes());
    return;
  }
  for (std::size_t i = 0; i < from.size(); ++i) {
    std::memcpy(to.element(i / to.dims.cols, i % to.dims.cols).data,
                from.element(i / from.dims.cols, i % from.dims.cols).data, from.element_bytes);
  }
}

/// The device whose copy engine should move these.
inline int device_for_copy(const region& from, const region& to, source_location caller) {
  if (to.is(memory_kind::device)) return to.tag.device;
  return from.is(memory_kind::device) ? from.tag.device : backend::current_device(caller);
}

/// Copies in one call of the back end, if the layouts and devices allow it.
inline bool copy_directly(region from, region to, source_location caller) {
  const bool both_on_devices = from.is(memory_kind::device) && to.is(memory_kind::device);
  // One device cannot reach another's pool.
  if (both_on_devices && from.tag.device != to.tag.device) return false;
  if (from.column_major() != to.column_major()) return false;
  from = in_memory_order(from);
  to = in_memory_order(to);
  runs source = runs_of(from);
  runs target = runs_of(to);
  if (from.contiguous()) source = {target.length, target.length};
  if (to.contiguous()) target = {source.length, source.length};
  if (source.length != target.length) return false;

  const on_device owner(device_for_copy(from, to, caller));
  const queue on = current_queue(caller);
  if (source.length == from.size()) {
    backend::copy(to.data, from.data, from.bytes(), on.stream, caller);
  } else {
    const std::size_t bytes = from.element_bytes;
    backend::copy({to.data, target.pitch * bytes, from.data, source.pitch * bytes,
                   source.length * bytes, from.size() / source.length},
                  on.stream, caller);
  }
  if (!both_on_devices) backend::wait(on.stream, caller);
  return true;
}

/// Lets the host rearrange what a copy engine cannot.
inline void copy_through_host(const region& from, const region& to, source_location caller) {
  const bool to_host = to.is(memory_kind::host);
  const bool read_first = !from.is(memory_kind::host) || may_overlap(from, to);
  std::vector<char> source_bytes(read_first ? from.bytes() : 0);
  std::vector<char> target_bytes(to_host ? 0 : to.bytes());
  const region source =
      read_first ? from.packed_at(source_bytes.data(), {memory_kind::host}) : from;
  const region target = to_host ? to : to.packed_at(target_bytes.data(), {memory_kind::host});
  if (!from.is(memory_kind::host)) {
    copy_directly(from, source, caller);
  } else if (read_first) {
    copy_on_host(from, source);
  }
  copy_on_host(source, target);
  if (!to_host) copy_directly(target, to, caller);
}

/// Copies resolved regions of one size and element size, which may overlap. It has finished when it
/// returns, unless both are in one device's memory.
inline void copy_resolved(const region& from, const region& to, source_location caller) {
  if (from.empty() || same_elements(from, to)) return;
  const bool all_on_host = from.is(memory_kind::host) && to.is(memory_kind::host);
  if (!all_on_host && may_overlap(from, to)) {
    const on_device owner(device_for_copy(from, to, caller));
    const allocation storage(from.bytes(), memory_kind::device, caller);
    const region saved = from.packed_at(storage.data(), storage.tag());
    copy_directly(from, saved, caller);
    if (!copy_directly(saved, to, caller)) copy_through_host(saved, to, caller);
  } else if (all_on_host || !copy_directly(from, to, caller)) {
    copy_through_host(from, to, caller);
  }
}

inline void copy_region(const region& from, const region& to, source_location caller) {
  common_shape(from.dims, to.dims, caller);
  copy_resolved(resolved(from, caller), resolved(to, caller), caller);
}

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
inline void fill_region(const region& to, const void* value, source_location caller) {
  if (to.empty()) return;
  if (!to.is(memory_kind::device)) {
    // The host usually writes such memory next, so its pages should start there.
    fill_on_host(to.data, to.bytes(), value, to.element_bytes);
    return;
  }
  const on_device owner(to.tag.device);
  const queue on = current_queue(caller);
  const auto* const bytes = static_cast<const unsigned char*>(value);
  if (std::memcmp(bytes, bytes + 1, to.element_bytes - 1) == 0) {
    backend::set_bytes(to.data, bytes[0], to.bytes(), on.stream, caller);
    return;
  }
  constexpr std::size_t seed_bytes = std::size_t{32} * 1024;
  std::vector<char> seed(smaller(to.bytes(), round_up(seed_bytes, to.element_bytes)));
  fill_on_host(seed.data(), seed.size(), value, to.element_bytes);
  backend::copy(to.data, seed.data(), seed.size(), on.stream, caller);
  backend::wait(on.stream, caller);
  fill_by_doubling(seed.size(), to.bytes(), [&](std::size_t offset, std::size_t count) {
    backend::copy(to.data + offset, to.data, count, on.stream, caller);
  });
}

template <class T>
T read_element(const region& from, std::size_t row, std::size_t col, source_location caller) {
  uninitialized<T> element;
  copy_resolved(resolved(from.element(row, col), caller), host_region(&element.value, 1), caller);
  return element.value;
}

template <class T>
void write_element(const region& to, std::size_t row, std::size_t col, const T& value,
                   source_location caller) {
  copy_resolved(host_region(&value, 1), resolved(to.element(row, col), caller), caller);
}

template <class T>
std::vector<T> download(const region& from, source_location caller) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<char> bytes = download<char>(from, caller);
    return {bytes.begin(), bytes.end()};
  } else {
    std::vector<T> values(from.size(), zero<T>());
    copy_resolved(resolved(from, caller), host_region(values.data(), values.size()), caller);
    return values;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
