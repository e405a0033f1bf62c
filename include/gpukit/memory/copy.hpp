/// \file
/// Copying between any two arrays.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/transfer.hpp>

#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Copies a view with gaps by a kernel. Returns false, having copied nothing, if a copy engine or
/// the host should do it.
///
/// copy() must be the same code in `.cpp` and `.cu` files, since the linker keeps only one. So a
/// file that can compile this kernel sets the pointer when the program starts.
template <class From, class To>
inline bool (*copy_by_kernel)(const From&, To&, source_location, waiting) = nullptr;

/// Lets argument-dependent lookup find the overload that sets copy_by_kernel, in
/// elementwise/strided_copy.hpp.
struct copy_kernel_tag {};

inline void register_copy_kernel(copy_kernel_tag /*tag*/, const void* /*from*/,
                                 const void* /*to*/) {}

template <class From, class To>
void copy_stored(const From& from, To& to, source_location caller, waiting mode) {
  constexpr bool may_broadcast = may_broadcast_into<tensor<From>, rank_of<From>(), To>;
  if constexpr (strided_array<From> || strided_array<To> || may_broadcast) {
    register_copy_kernel(copy_kernel_tag{}, __builtin_addressof(from), __builtin_addressof(to));
    const auto by_kernel = copy_by_kernel<From, To>;
    if (by_kernel != nullptr && by_kernel(from, to, caller, mode)) return;
  }
  region source = region_of(from, caller);
  const region target = region_of(to, caller);
  if (may_broadcast && can_broadcast(source.dims, target.dims)) {
    source = broadcasting(source.dims, target.dims).of(source);
  }
  copy_region(source, target, caller, mode);
}

template <class From, class To>
void copy_array(const From& from, To& to, source_location caller, waiting mode) {
  if constexpr (zipped<To>) {
    to.assign_array(from, caller, mode);
  } else if constexpr (lazy_array<From>) {
    from.evaluate_into(to, caller, mode);
  } else {
    static_assert(valid_output<To>());
    static_assert(
        std::is_same_v<value_of<From>, value_of<To>>,
        "gpukit: a copy needs the same element type on both sides; convert with transform");
    copy_stored(from, to, caller, mode);
  }
}

}  // namespace detail

/// Copies a container, view, host range or expression into a container, view, host range or zip.
///
/// The two may overlap. It has finished when it returns, unless only device memory is involved.
/// If either is a tensor, `from` may broadcast to the shape of `to`. Throws argument_error, and
/// writes nothing, if the sizes differ otherwise or `to` is a broadcast view.
/// ```cpp
/// std::vector<float> host{7, 8};
/// gk::copy(host, x.subspan(1, 2));  // into elements 1 and 2
/// ```
template <detail::array From, detail::array To>
void copy(const From& from, To&& to, source_location caller = source_location::current()) {
  GPUKIT_TRACE("copy");
  detail::copy_array(from, to, caller, detail::waiting::as_needed);
}

/// As copy(), but it does not wait, so it refuses a host range unless that is pinned. Wait for the
/// stream before the host touches pinned or managed memory that the copy uses.
/// ```cpp
/// gk::copy_async(pinned, x);
/// gk::synchronize();  // the host may now change `pinned`
/// ```
template <detail::array From, detail::array To>
void copy_async(const From& from, To&& to, source_location caller = source_location::current()) {
  GPUKIT_TRACE("copy_async");
  detail::copy_array(from, to, caller, detail::waiting::never);
}

}  // namespace gpukit::inline GPUKIT_ABI
