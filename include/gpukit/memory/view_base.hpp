/// \file
/// What the views share: a tag that says where their memory lives, and the checks that use it.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/runtime/recording.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Whether a view of `From` converts to one of `To`: it may only gain `const`.
template <class From, class To>
concept adds_const = std::is_same_v<const From, To> && !std::is_const_v<From>;

/// A `std::mdspan` or `cuda::std::mdspan` with strides and plain references.
template <class M>
concept strided_mdspan = requires(const M& m) {
  requires std::is_same_v<typename M::data_handle_type, typename M::element_type*>;
  requires std::is_same_v<typename M::reference, typename M::element_type&>;
  requires M::is_always_strided();
  m.data_handle();
};

/// A view's memory_tag, followed by a pattern that lets a graph find the view among the bytes of a
/// lambda or a struct. In every view it comes straight after the pointer, and before a size.
struct alignas(8) marked_tag {
  GPUKIT_FN constexpr marked_tag(memory_tag given = {}) : tag(given) {}
  GPUKIT_FN constexpr operator memory_tag() const { return tag; }

  memory_tag tag;
  std::uint16_t mark_low = 0x9d5b;
  std::uint32_t mark_high = 0xc3a7'61e9;
};

/// Tells `graph` of the views among a kernel's argument, such as a lambda's captures.
[[gnu::cold, gnu::noinline]] inline void note_views_in(const void* argument, std::size_t bytes,
                                                       recording& graph) {
  struct view_start {
    const void* data = nullptr;
    marked_tag marked;
    std::size_t size = 0;
  };
  constexpr marked_tag wanted;
  for (std::size_t at = 0; at + sizeof(view_start) <= bytes; at += alignof(view_start)) {
    view_start view;
    __builtin_memcpy(&view, static_cast<const char*>(argument) + at, sizeof view);
    const marked_tag& seen = view.marked;
    const bool is_view = seen.mark_low == wanted.mark_low && seen.mark_high == wanted.mark_high;
    if (is_view && view.size != 0 && seen.tag.kind != memory_kind::host) graph.note_use(view.data);
  }
}

/// Lets the library, and not its users, ask a view which kind of memory it refers to.
struct view_access {
  template <class View>
  GPUKIT_FN static memory_tag tag(const View& view) {
    return view.tag_;
  }
};

/// Throws where indexing a view would fault on a GPU.
GPUKIT_FN GPUKIT_INLINE void require_reachable([[maybe_unused]] memory_tag tag) {
#ifndef __CUDA_ARCH__
  if (tag.kind == memory_kind::device && !backend::inside_kernel()) {
    refuse({}, {"the host cannot index a view of device memory; use get, set or to_host"});
  }
  if (tag.kind == memory_kind::host && backend::inside_kernel()) {
    refuse({}, {"a kernel cannot index a view of host memory; pass it as an argument of launch"});
  }
#endif
}

/// On the host, throws argument_error if `count` elements cannot be at `data`.
template <class T>
GPUKIT_FN void require_adoptable([[maybe_unused]] T* data, [[maybe_unused]] std::size_t count,
                                 [[maybe_unused]] source_location caller) {
#ifndef __CUDA_ARCH__
  checked_product(count, sizeof(T), "bytes", caller);
  if (data == nullptr && count != 0) {
    refuse(caller, {"a null pointer cannot hold ", count, " elements"});
  }
#endif
}

/// On the host, throws argument_error if `count` runs of `length` elements, each `stride` after the
/// last, overlap or cannot be at `data`.
template <class T>
GPUKIT_FN void require_adoptable([[maybe_unused]] T* data, [[maybe_unused]] std::size_t count,
                                 [[maybe_unused]] std::size_t length,
                                 [[maybe_unused]] std::size_t stride,
                                 [[maybe_unused]] source_location caller) {
#ifndef __CUDA_ARCH__
  if (stride < length) {
    refuse(caller, {"stride ", stride, " makes elements overlap: it must be at least ", length});
  }
  require_adoptable(data, length == 0 ? 0 : checked_product(count, stride, "elements", caller),
                    caller);
#endif
}

/// An empty part of a view keeps the view's pointer, which may be null or have nothing after it.
template <class T>
GPUKIT_FN constexpr T* start_of_part(T* data, std::size_t offset, bool is_empty) {
  return is_empty ? data : data + offset;
}

template <class Value>
constexpr void refuse_assignment_to_temporary_view() {
  static_assert(never<Value>,
                "gpukit: assigning to a temporary view would write nothing; write through it with "
                "copy(from, view) or fill(view, value)");
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
