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
  if (from.empty() || (from.contiguous() && to.contiguous() && from.size() == to.size()))
    return false;
  if (from.is_pageable() && to.is_pageable()) return false;
  const int device = backend::current_device(caller);
  const auto elsewhere = [device](const region& r) {
    return r.is(memory_kind::device) && r.tag.device != device;
  };
  return !elsewhere(from) && !elsewhere(to);
}

/// Keeps copy_by_kernel set for as long as the program or plugin that holds the kernel is loaded.
template <class From, class To>
struct copy_kernel_registration : immovable {
  copy_kernel_registration() noexcept {
    if (copy_by_kernel<From, To> == nullptr) copy_by_kernel<From, To> = run;
  }

  ~copy_kernel_registration() {
    if (copy_by_kernel<From, To> == run) copy_by_kernel<From, To> = nullptr;
  }

  static bool run(const From& from, To& to, source_location caller, waiting mode) {
    const region source = resolved(region_of(from, caller), caller);
    if (!kernel_should_copy(source, resolved(region_of(to, caller), caller), caller)) return false;
    assign(node_of(from), to, caller, mode);
    return true;
  }
};

template <class From, class To>
inline const copy_kernel_registration<From, To> registered_copy_kernel;

/// Taking the address of registered_copy_kernel makes this translation unit initialise it,
/// whichever definition of copy() the linker keeps.
template <class From, class To>
void register_copy_kernel(copy_kernel_tag /*tag*/, const From* /*from*/, To* /*to*/) {
  static_cast<void>(&registered_copy_kernel<From, To>);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
