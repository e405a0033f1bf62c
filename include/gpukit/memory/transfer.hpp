/// \file
/// Copies regions without a kernel, so that it works in any source file.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/cursor.hpp>
#include <gpukit/memory/overlap.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/reindexing.hpp>
#include <gpukit/memory/staging.hpp>
#include <gpukit/runtime/copy_account.hpp>
#include <gpukit/runtime/queue.hpp>

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

[[gnu::noinline]] inline void copy_on_host(const region& from, const region& to) {
  if (from.contiguous() && to.contiguous()) {
    std::memmove(to.data, from.data, from.bytes());
  } else {
    copy_elements(cursor(from), cursor(to), from.size(), from.element_bytes);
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

/// Copies strided regions by 2-D copies. Each covers the last axis, if that has no gaps, and the
/// longest other axis.
[[gnu::cold]] inline void copy_pitched(region from, region to, const queue& on,
                                       source_location caller) {
  pitched_copy runs{nullptr, 0, nullptr, 0, from.element_bytes, 1};
  const auto take_axis = [&](int axis) {
    return to.dims.extents[axis] = 1, std::exchange(from.dims.extents[axis], 1);
  };
  const int last = from.dims.rank > 1 ? from.dims.rank - 1 : 0;
  if (distance_of(from.strides[last]) == runs.width && to.strides[last] == from.strides[last]) {
    runs.width *= take_axis(last);
  }
  int longest = last;
  for (int axis = 0; axis < last; ++axis) {
    if (from.dims[axis] > from.dims[longest]) longest = axis;
  }
  runs.to_pitch = larger(distance_of(to.strides[longest]), runs.width);
  runs.from_pitch = larger(distance_of(from.strides[longest]), runs.width);
  if (distance_of(from.strides[longest]) >= runs.width) runs.height = take_axis(longest);
  cursor source(from);
  cursor target(to);
  for (std::size_t i = 0; i < from.size(); ++i) {
    runs.from = source.take();
    runs.to = target.take();
    backend::copy(runs, on.stream, caller);
  }
}

/// Copies regions that match_layouts() has accepted, as few runs of bytes as it can. Ordinary host
/// memory is always waited for.
[[gnu::noinline]] inline void copy_runs(const region& from, const region& to, const queue& on,
                                        source_location caller) {
  if (!from.is_pageable()) note_use(from.data);
  if (!to.is_pageable()) note_use(to.data);
  if (from.contiguous() && to.contiguous()) {
    const bool uploads = from.is_pageable() && to.is(memory_kind::device);
    if (uploads || (from.is(memory_kind::device) && to.is_pageable())) {
      const plain_vector<host_transfer> whole = {
          {(uploads ? from : to).data, (uploads ? to : from).data, from.bytes(), uploads}};
      run_transfers(whole, on, transfer_order::after_queue, caller);
      return;
    }
    backend::copy(to.data, from.data, from.bytes(), on.stream, caller);
  } else {
    copy_pitched(from, to, on, caller);
  }
  if (from.is_pageable() || to.is_pageable()) backend::wait(on.stream, caller);
}

/// Gives two regions of one size the same few axes, in the order of `to`'s memory. False if a copy
/// engine would have to transpose, reverse or repeat `from`.
[[gnu::noinline]] inline bool match_layouts(region& from, region& to) {
  if (from.contiguous() && to.contiguous()) return true;
  from = shaped_as(from, to.dims);
  to = shaped_as(to, from.dims);
  reindexing order = memory_order(to);
  for (int place = 0; place < order.dims.rank; ++place) {
    const int axis = order.source[place];
    if (from.strides[axis] == 0 && to.strides[axis] == 0) order.dims.extents[place] = 1;
  }
  from = order.of(from);
  to = order.of(to);
  merge_axes({&from, &to});
  std::ptrdiff_t least = 1;
  for (int axis = from.dims.rank; axis-- > 0;) {
    if (from.strides[axis] < least) return false;
    least = from.strides[axis];
  }
  return true;
}

/// Copies by the back end's own calls, if the layouts and devices allow it.
inline bool copy_directly(region from, region to, source_location caller,
                          waiting mode = waiting::as_needed) {
  const bool both_on_devices = from.is(memory_kind::device) && to.is(memory_kind::device);
  // One device cannot reach another's pool.
  if (both_on_devices && from.tag.device != to.tag.device) return false;
  if (!match_layouts(from, to)) return false;

  const on_device owner(device_for_copy(from, to, caller));
  const queue on = current_queue(caller);
  require_usable(to, true, mode, caller);
  if (from.is_pageable() && on.recorder != nullptr) {
    // The range may be gone when the graph runs, so the graph keeps a copy on the device.
    const allocation storage = allocation::temporary(from.bytes(), caller);
    const region kept = packed_at(from, storage.data(), storage.tag());
    copy_runs(from, kept, on.for_setup(), caller);
    copy_runs(kept, to, on, caller);
    end_call(on, !to.is(memory_kind::device), mode, caller);
  } else {
    copy_runs(from, to, on, caller);
    if (!from.is_pageable() && !to.is_pageable()) end_call(on, !both_on_devices, mode, caller);
  }
  return true;
}

/// Copies through host buffers, for layouts or pairs of devices that a copy engine cannot handle.
[[gnu::cold]] inline void copy_through_host(const region& from, const region& to,
                                            source_location caller) {
  const bool to_host = to.is_pageable();
  const bool read_first = !from.is_pageable() || may_overlap(from, to);
  plain_vector<char> source_bytes(read_first ? from.distinct_size() * from.element_bytes : 0);
  plain_vector<char> target_bytes(to_host ? 0 : to.bytes());
  const region source =
      read_first ? packed_at(from, source_bytes.data(), {memory_kind::host}) : from;
  const region target = to_host ? to : packed_at(to, target_bytes.data(), {memory_kind::host});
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
[[gnu::noinline]] inline void copy_resolved(const region& from, const region& to,
                                            source_location caller,
                                            waiting mode = waiting::as_needed) {
  if (from.empty() || same_elements(from, to)) return;
  require_usable(from, false, mode, caller);
  require_usable(to, true, mode, caller);
  const counted_copy counted(from.bytes(), caller, on_host_side(from) != on_host_side(to));
  const bool all_on_host = from.is_pageable() && to.is_pageable();
  if (!all_on_host && may_overlap(from, to)) {
    const on_device owner(device_for_copy(from, to, caller));
    const allocation storage =
        allocation::temporary(from.distinct_size() * from.element_bytes, caller);
    const region saved = packed_at(from, storage.data(), storage.tag());
    copy_directly(from, saved, caller, mode);
    if (!copy_directly(saved, to, caller, mode)) copy_through_host(saved, to, caller);
  } else if (all_on_host || !copy_directly(from, to, caller, mode)) {
    copy_through_host(from, to, caller);
  }
}

[[gnu::noinline]] inline void copy_region(const region& from, const region& to,
                                          source_location caller,
                                          waiting mode = waiting::as_needed) {
  common_shape(from.dims, to.dims, caller);
  require_distinct_elements(to, caller);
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
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  const std::size_t skipped = round_up(address, huge_page) - address;
  if (bytes < 4 * huge_page) return;
  madvise(static_cast<char*>(data) + skipped, (bytes - skipped) / huge_page * huge_page,
          MADV_HUGEPAGE);
#endif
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
