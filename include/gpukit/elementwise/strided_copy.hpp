/// \file
/// Makes copy() rearrange a view's elements with a kernel, where one can be compiled.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>

#if GPUKIT_HAS_KERNELS
namespace gpukit::inline GPUKIT_ABI::detail {

inline bool kernel_should_copy(const region& from, const region& to, source_location caller) {
  if (from.empty() || (from.contiguous() && to.contiguous())) return false;
  if (from.is_pageable() && to.is_pageable()) return false;
  const int device = backend::current_device(caller);
  const auto elsewhere = [device](const region& r) {
    return r.is(memory_kind::device) && r.tag.device != device;
  };
  return !elsewhere(from) && !elsewhere(to);
}

template <class From, class To>
  requires(strided_array<From> || strided_array<To>)
void copy_stored(fastest_copy /*tag*/, const From& from, To& to, source_location caller,
                 waiting mode) {
  const region source = resolved(region_of(from), caller);
  const region target = resolved(region_of(to), caller);
  if (kernel_should_copy(source, target, caller)) {
    assign(node_of(from), to, caller, mode);
  } else {
    copy_region(source, target, caller, mode);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
