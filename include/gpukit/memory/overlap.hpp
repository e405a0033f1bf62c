/// \file
/// Whether regions share memory, with each other or with themselves.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Whether the two take different parts of every `pitch` bytes, as two columns of a matrix or two
/// fields of an array of structs do.
[[gnu::cold]] inline bool interleave(const region& a, const region& b, std::size_t pitch) {
  const auto width = [pitch](const region& r) {
    std::size_t bytes = r.element_bytes;
    for (int axis = 0; axis < r.dims.rank; ++axis) {
      const std::size_t stride = distance_of(r.strides[axis]);
      if (stride % pitch != 0) bytes += stride * (r.dims[axis] - 1);
    }
    return bytes;
  };
  const std::size_t offset = (b.begin() % pitch + pitch - a.begin() % pitch) % pitch;
  return width(a) <= offset && offset + width(b) <= pitch;
}

/// False only if no byte is in both.
[[gnu::noinline]] inline bool may_overlap(const region& a, const region& b) {
  if (a.empty() || b.empty() || a.end() <= b.begin() || b.end() <= a.begin()) return false;
  for (const region* r : {&a, &b}) {
    for (int axis = 0; axis < r->dims.rank; ++axis) {
      if (r->strides[axis] != 0 && interleave(a, b, distance_of(r->strides[axis]))) return false;
    }
  }
  return true;
}

/// Whether, counting row after row, each index names the same bytes in both.
[[gnu::noinline]] inline bool same_elements(const region& a, const region& b) {
  if (a.data != b.data || a.element_bytes != b.element_bytes || a.size() != b.size()) return false;
  if (a.contiguous() && b.contiguous()) return true;
  const region left = merged(a);
  const region right = merged(b);
  for (int axis = 0; axis < left.dims.rank; ++axis) {
    if (left.strides[axis] != right.strides[axis]) return false;
  }
  return left.dims == right.dims;
}

/// Throws argument_error if two indices of an output could name one element.
[[gnu::noinline]] inline void require_distinct_elements(const region& r, source_location caller) {
  if (r.contiguous()) return;
  const region sorted = memory_order(r).of(r);
  std::size_t reach = r.element_bytes;
  for (int axis = r.dims.rank; axis-- > 0;) {
    const std::size_t stride = distance_of(sorted.strides[axis]);
    if (sorted.dims[axis] > 1 && stride < reach) {
      refuse(caller, {"cannot write through this view of ", shape_text(r.dims),
                      ", which repeats its elements as a broadcast does; write to the original, or "
                      "to a copy made with eval"});
    }
    reach += stride * (sorted.dims[axis] - 1);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
