/// \file
/// Copies regions without a kernel, so that it works in any source file.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/staging.hpp>
#include <gpukit/runtime/copy_account.hpp>
#include <gpukit/runtime/queue.hpp>

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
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

inline bool on_host_side(const region& r) {
  return r.is(memory_kind::host) || r.is(memory_kind::pinned);
}

/// The device whose copy engine should move these.
inline int device_for_copy(const region& from, const region& to, source_location caller) {
  if (to.is(memory_kind::device)) return to.tag.device;
  return from.is(memory_kind::device) ? from.tag.device : backend::current_device(caller);
}

/// Throws argument_error if a call that does not wait, or a graph, cannot use `r` as it is asked
/// to.
inline void require_usable(const region& r, bool is_written, waiting mode, source_location caller) {
  if (!r.is_pageable()) return;
  if (mode == waiting::never) {
    refuse(caller,
           {"an _async call takes no host range, since it could not wait for the copy; use a "
            "device_vector or a pinned_buffer, or the call without _async"});
  }
  if (is_written) require_not_recording("hand data to the host", caller);
}

/// Copies runs of `length` elements. Ordinary host memory is always waited for.
inline void copy_runs(const region& from, runs source, const region& to, runs target,
                      const queue& on, source_location caller) {
  const std::size_t bytes = from.element_bytes;
  if (!from.is_pageable()) note_use(from.data);
  if (!to.is_pageable()) note_use(to.data);
  if (source.length != from.size()) {
    backend::copy({to.data, target.pitch * bytes, from.data, source.pitch * bytes,
                   source.length * bytes, from.size() / source.length},
                  on.stream, caller);
  } else if (from.is_pageable() && to.is(memory_kind::device)) {
    const host_transfer upload[] = {{from.data, to.data, from.bytes(), true}};
    run_transfers(upload, on, transfer_order::after_queue, caller);
    return;
  } else if (from.is(memory_kind::device) && to.is_pageable()) {
    const host_transfer download[] = {{to.data, from.data, from.bytes(), false}};
    run_transfers(download, on, transfer_order::after_queue, caller);
    return;
  } else {
    backend::copy(to.data, from.data, from.bytes(), on.stream, caller);
  }
  if (from.is_pageable() || to.is_pageable()) backend::wait(on.stream, caller);
}

/// Copies in one call of the back end, if the layouts and devices allow it.
inline bool copy_directly(region from, region to, source_location caller,
                          waiting mode = waiting::as_needed) {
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
  require_usable(to, true, mode, caller);
  if (from.is_pageable() && on.recorder != nullptr) {
    // The range may be gone when the graph runs, so the graph keeps a copy on the device.
    const allocation storage = allocation::temporary(from.bytes(), caller);
    const region kept = from.packed_at(storage.data(), storage.tag());
    const runs packed{source.length, source.length};
    copy_runs(from, source, kept, packed, on.for_setup(), caller);
    copy_runs(kept, packed, to, target, on, caller);
    end_call(on, !to.is(memory_kind::device), mode, caller);
  } else {
    copy_runs(from, source, to, target, on, caller);
    if (!from.is_pageable() && !to.is_pageable()) end_call(on, !both_on_devices, mode, caller);
  }
  return true;
}

/// Lets the host rearrange what a copy engine cannot.
inline void copy_through_host(const region& from, const region& to, source_location caller) {
  const bool to_host = to.is_pageable();
  const bool read_first = !from.is_pageable() || may_overlap(from, to);
  std::vector<char> source_bytes(read_first ? from.bytes() : 0);
  std::vector<char> target_bytes(to_host ? 0 : to.bytes());
  const region source =
      read_first ? from.packed_at(source_bytes.data(), {memory_kind::host}) : from;
  const region target = to_host ? to : to.packed_at(target_bytes.data(), {memory_kind::host});
  if (!from.is_pageable()) {
    copy_directly(from, source, caller);
  } else if (read_first) {
    copy_on_host(from, source);
  }
  copy_on_host(source, target);
  if (!to_host) copy_directly(target, to, caller);
}

/// Copies resolved regions of one size and element size, which may overlap. It has finished when it
/// returns, unless both are in one device's memory or `mode` says not to wait.
inline void copy_resolved(const region& from, const region& to, source_location caller,
                          waiting mode = waiting::as_needed) {
  if (from.empty() || same_elements(from, to)) return;
  require_usable(from, false, mode, caller);
  require_usable(to, true, mode, caller);
  const counted_copy counted(from.bytes(), caller, on_host_side(from) != on_host_side(to));
  const bool all_on_host = from.is_pageable() && to.is_pageable();
  if (!all_on_host && may_overlap(from, to)) {
    const on_device owner(device_for_copy(from, to, caller));
    const allocation storage = allocation::temporary(from.bytes(), caller);
    const region saved = from.packed_at(storage.data(), storage.tag());
    copy_directly(from, saved, caller, mode);
    if (!copy_directly(saved, to, caller, mode)) copy_through_host(saved, to, caller);
  } else if (all_on_host || !copy_directly(from, to, caller, mode)) {
    copy_through_host(from, to, caller);
  }
}

inline void copy_region(const region& from, const region& to, source_location caller,
                        waiting mode = waiting::as_needed) {
  common_shape(from.dims, to.dims, caller);
  copy_resolved(resolved(from, caller), resolved(to, caller), caller, mode);
}

template <class T>
T read_element(const region& cell, source_location caller) {
  GPUKIT_TRACE("get");
  uninitialized<T> element;
  copy_resolved(resolved(cell, caller), host_region(&element.value, 1), caller);
  return element.value;
}

template <class T>
void write_element(const region& cell, const T& value, source_location caller) {
  GPUKIT_TRACE("set");
  copy_resolved(host_region(&value, 1), resolved(cell, caller), caller);
}

/// Asks for huge pages under memory that is about to be written for the first time. Faulting in
/// small ones takes several times as long as the copy that fills them.
inline void prefer_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  const std::size_t skipped = round_up(address, huge_page) - address;
  if (bytes < 4 * huge_page) return;
  madvise(static_cast<char*>(data) + skipped, (bytes - skipped) / huge_page * huge_page,
          MADV_HUGEPAGE);
}

template <class T>
std::vector<T> download(const region& from, source_location caller) {
  GPUKIT_TRACE("to_host");
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<char> bytes = download<char>(from, caller);
    return {bytes.begin(), bytes.end()};
  } else {
    // Making room on the host can take longer than the transfer.
    const counted_copy counted(from.bytes(), caller, !on_host_side(from));
    std::vector<T> values;
    values.reserve(from.size());
    prefer_huge_pages(values.data(), from.bytes());
    values.resize(from.size(), zero<T>());
    copy_resolved(resolved(from, caller), host_region(values.data(), values.size()), caller);
    return values;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
