/// \file
/// The untyped description of any container, view or host range: where it is and how it is laid
/// out.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/shape.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

constexpr std::size_t distance_of(std::ptrdiff_t stride) {
  return stride < 0 ? 0 - static_cast<std::size_t>(stride) : static_cast<std::size_t>(stride);
}

/// `stride * count`. It wraps, since an expression can have more bytes than any memory.
constexpr std::ptrdiff_t strides_along(std::ptrdiff_t stride, std::size_t count) {
  return static_cast<std::ptrdiff_t>(static_cast<std::size_t>(stride) * count);
}

struct region {
  char* data = nullptr;  ///< The element whose indices are all 0.
  std::size_t element_bytes = 1;
  shape dims = vector_shape(0);
  std::ptrdiff_t strides[max_rank] = {};  ///< In bytes. They may be negative or zero.
  memory_tag tag{};
  bool page_locked = false;  ///< A host range that its owner has pinned.

  [[nodiscard]] std::size_t size() const { return dims.size(); }
  [[nodiscard]] std::size_t bytes() const { return size() * element_bytes; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] bool is(memory_kind kind) const { return tag.kind == kind; }
  /// Ordinary host memory, which a copy engine cannot reach.
  [[nodiscard]] bool is_pageable() const { return is(memory_kind::host) && !page_locked; }

  template <class T>
  [[nodiscard]] T* data_as() const {
    return static_cast<T*>(static_cast<void*>(data));
  }

  /// Whether the elements lie side by side, row after row.
  [[nodiscard, gnu::noinline]] bool contiguous() const {
    auto expected = static_cast<std::ptrdiff_t>(element_bytes);
    for (int axis = dims.rank; axis-- > 0;) {
      if (dims[axis] != 1 && strides[axis] != expected) return empty();
      expected = strides_along(expected, dims[axis]);
    }
    return true;
  }

  /// The strides of a vector or matrix, in elements.
  [[nodiscard]] std::size_t row_stride() const { return distance_of(strides[0]) / element_bytes; }
  [[nodiscard]] std::size_t col_stride() const {
    return dims.rank < 2 ? 1 : distance_of(strides[1]) / element_bytes;
  }

  [[nodiscard]] bool column_major() const {
    return dims.rank == 2 && dims[0] > 1 && dims[1] > 1 && strides[0] != 0 &&
           distance_of(strides[0]) < distance_of(strides[1]);
  }

  /// The number of elements, counting once those that a zero stride repeats.
  [[nodiscard, gnu::noinline]] std::size_t distinct_size() const {
    std::size_t count = 1;
    for (int axis = 0; axis < dims.rank; ++axis) {
      count *= strides[axis] != 0 ? dims[axis] : smaller<std::size_t>(dims[axis], 1);
    }
    return count;
  }

  /// From the lowest element to the end of the highest, gaps included.
  [[nodiscard, gnu::noinline]] std::size_t footprint() const {
    if (empty()) return 0;
    std::size_t reach = element_bytes;
    for (int axis = 0; axis < dims.rank; ++axis) {
      reach += distance_of(strides[axis]) * (dims[axis] - 1);
    }
    return reach;
  }

  [[nodiscard]] std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(data); }

  /// The address of the lowest element.
  [[nodiscard, gnu::noinline]] std::uintptr_t begin() const {
    std::uintptr_t lowest = address();
    for (int axis = 0; axis < dims.rank; ++axis) {
      if (strides[axis] < 0 && !empty()) lowest -= distance_of(strides[axis]) * (dims[axis] - 1);
    }
    return lowest;
  }
  [[nodiscard]] std::uintptr_t end() const { return begin() + footprint(); }
  [[nodiscard]] char* lowest() const { return data - (address() - begin()); }

  /// This layout, with its first element at `elsewhere`.
  [[nodiscard]] region moved_to(std::uintptr_t elsewhere, memory_tag its_tag) const {
    region moved = *this;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside any allocation
    moved.data = reinterpret_cast<char*>(elsewhere);
    moved.tag = its_tag;
    moved.page_locked = false;
    return moved;
  }

  /// Moves the first element `count` places along `axis`.
  void advance(int axis, std::size_t count) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an expression's region starts at null
    data = reinterpret_cast<char*>(address() + static_cast<std::size_t>(strides[axis]) * count);
  }

  /// Elements of the shape `wanted` from here on, row after row without gaps.
  [[nodiscard]] region by_rows(const shape& wanted) const {
    return by_rows(data, element_bytes, wanted, tag, page_locked);
  }

  /// A contiguous region. It runs for every operand of every call, so it sets each number singly:
  /// clearing the arrays and then copying `wanted` whole stalls the processor.
  [[gnu::noinline]] static region by_rows(char* first, std::size_t bytes, const shape& wanted,
                                          const memory_tag& its_tag, bool is_locked) {
    region packed;
    packed.data = first;
    packed.element_bytes = bytes;
    packed.dims.rank = wanted.rank;
    packed.tag = its_tag;
    packed.page_locked = is_locked;
    auto stride = static_cast<std::ptrdiff_t>(bytes);
    for (int axis = max_rank; axis-- > 0;) {
      const bool exists = axis < wanted.rank;
      packed.dims.extents[axis] = exists ? wanted[axis] : 0;
      packed.strides[axis] = exists ? stride : 0;
      if (exists) stride = strides_along(stride, wanted[axis]);
    }
    return packed;
  }

  /// The element at `index`, which has a valid number for each axis.
  [[nodiscard]] region element(const std::size_t* index) const {
    region cell = *this;
    for (int axis = 0; axis < dims.rank; ++axis) cell.advance(axis, index[axis]);
    return cell.by_rows(vector_shape(1));
  }

  [[nodiscard]] region transposed() const {
    const auto across = dims.rank < 2 ? static_cast<std::ptrdiff_t>(element_bytes) : strides[1];
    return {data, element_bytes, matrix_shape(dims.cols(), dims.rows()), {across, strides[0]},
            tag,  page_locked};
  }
};

/// Contiguous elements at `data`.
template <class T>
region make_region(T* data, const shape& dims, memory_tag tag) {
  void* const address = const_cast<void*>(static_cast<const volatile void*>(data));
  return region::by_rows(static_cast<char*>(address), sizeof(T), dims, tag, false);
}

/// A vector or matrix whose strides count elements.
template <class T>
region make_region(T* data, const shape& dims, std::size_t row_stride, std::size_t col_stride,
                   memory_tag tag) {
  region r = make_region(data, dims, tag);
  r.strides[0] = strides_along(sizeof(T), row_stride);
  if (dims.rank == 2) r.strides[1] = strides_along(sizeof(T), col_stride);
  return r;
}

template <class T>
region host_region(T* data, std::size_t size) {
  return make_region(data, vector_shape(size), {memory_kind::host});
}

/// The layout of a new array of `dims`.
template <class T>
region fresh_region(const shape& dims) {
  return make_region(static_cast<T*>(nullptr), dims, {memory_kind::device});
}

/// Finds out where a host range or an adopted pointer really lives. A pinned host range stays a
/// host range. Throws argument_error if the device cannot reach an adopted pointer.
[[gnu::noinline]] inline region resolved(region r, source_location caller) {
  if (!(r.is(memory_kind::host) || r.is(memory_kind::adopted)) || r.empty()) return r;
  if (r.data == nullptr) refuse(caller, {"a null pointer cannot hold ", shape_text(r.dims)});
  const memory_tag found = backend::classify(r.lowest(), caller);
  if (r.is(memory_kind::adopted) && found.kind == memory_kind::host) {
    refuse(caller, {"a view was made from ", address_text(r.data),
                    ", which is host memory that the device cannot reach; pass the host range "
                    "itself, or as_matrix of it, and it will be copied"});
  }
  r.page_locked =
      r.is(memory_kind::host) && found.kind == memory_kind::pinned &&
      backend::classify(r.lowest() + r.footprint() - 1, caller).kind == memory_kind::pinned;
  if (r.is(memory_kind::adopted) || found.kind != memory_kind::pinned) r.tag = found;
  return r;
}

/// Throws argument_error if a kernel on `device` cannot use memory with this tag.
inline void require_on_device(memory_tag tag, int device, source_location caller) {
  if (tag.kind == memory_kind::device && tag.device != device) {
    refuse(caller, {"the data is on device ", tag.device, ", but device ", device,
                    " is current; use device_scope(", tag.device, "), or copy the data"});
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
