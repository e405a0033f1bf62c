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
#include <initializer_list>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Strides count elements. In a matrix at least one of them is 1.
struct region {
  char* data = nullptr;
  std::size_t element_bytes = 1;
  shape dims = vector_shape(0);
  std::size_t row_stride = 1;
  std::size_t col_stride = 1;
  memory_tag tag;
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
  [[nodiscard]] bool contiguous() const {
    return empty() ||
           ((dims.cols == 1 || col_stride == 1) && (dims.rows == 1 || row_stride == dims.cols));
  }

  [[nodiscard]] bool column_major() const {
    return dims.rows > 1 && dims.cols > 1 && col_stride != 1;
  }

  /// From the first element to the end of the last, gaps included.
  [[nodiscard]] std::size_t footprint() const {
    if (empty()) return 0;
    return ((dims.rows - 1) * row_stride + (dims.cols - 1) * col_stride + 1) * element_bytes;
  }

  [[nodiscard]] std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(data); }
  [[nodiscard]] std::uintptr_t begin() const { return address(); }
  [[nodiscard]] std::uintptr_t end() const { return begin() + footprint(); }

  [[nodiscard]] region transposed() const {
    return {data, element_bytes, matrix_shape(dims.cols, dims.rows), col_stride, row_stride,
            tag,  page_locked};
  }

  /// A vector as the matrix `wanted`, of the same size, row after row. A matrix is already that.
  [[nodiscard]] region shaped_as(const shape& wanted) const {
    if (dims.rank == 2) return *this;
    return {data,
            element_bytes,
            matrix_shape(wanted.rows, wanted.cols),
            row_stride * wanted.cols,
            row_stride,
            tag,
            page_locked};
  }

  [[nodiscard]] region element(std::size_t row, std::size_t col) const {
    char* const at = data + (row * row_stride + col * col_stride) * element_bytes;
    return {at, element_bytes, vector_shape(1), 1, 1, tag};
  }

  /// The element at an index from the user.
  [[nodiscard]] region at(std::initializer_list<any_size> index, source_location caller) const {
    if (index.size() == 1)
      return element(checked_index(*index.begin(), size(), "index", caller), 0);
    const std::size_t row = checked_index(*index.begin(), dims.rows, "row", caller);
    return element(row, checked_index(index.begin()[1], dims.cols, "column", caller));
  }

  /// This shape, row after row without gaps.
  [[nodiscard]] region by_rows() const { return {data, element_bytes, dims, dims.cols, 1, tag}; }

  /// This layout, with its first element at `elsewhere`.
  [[nodiscard]] region moved_to(std::uintptr_t elsewhere, memory_tag its_tag) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside any allocation
    auto* const first = reinterpret_cast<char*>(elsewhere);
    return {first, element_bytes, dims, row_stride, col_stride, its_tag};
  }

  /// The same elements in the same order in memory, but at `elsewhere` and without gaps.
  [[nodiscard]] region packed_at(void* elsewhere, memory_tag its_tag) const {
    region packed{static_cast<char*>(elsewhere), element_bytes, dims, dims.cols, 1, its_tag};
    if (column_major()) {
      packed.row_stride = 1;
      packed.col_stride = dims.rows;
    }
    return packed;
  }
};

template <class T>
region make_region(T* data, shape dims, std::size_t row_stride, std::size_t col_stride,
                   memory_tag tag) {
  void* const address = const_cast<void*>(static_cast<const volatile void*>(data));
  return {static_cast<char*>(address), sizeof(T), dims, row_stride, col_stride, tag};
}

template <class T>
region host_region(T* data, std::size_t size) {
  return make_region(data, vector_shape(size), 1, 1, {memory_kind::host});
}

/// The layout of a new array of `dims`.
template <class T>
region fresh_region(const shape& dims) {
  return {nullptr, sizeof(T), dims, dims.cols, 1, {memory_kind::device}};
}

/// Elements as runs of neighbours, each a pitch after the last.
struct runs {
  std::size_t length, pitch;
};

/// The runs that a region that is not column-major has, in index order.
inline runs runs_of(const region& r) {
  if (r.contiguous()) return {r.size(), r.size()};
  if (r.dims.cols == 1) return {1, r.row_stride};
  if (r.dims.rows == 1) return {1, r.col_stride};
  return {r.dims.cols, r.row_stride};
}

inline region in_memory_order(const region& r) { return r.column_major() ? r.transposed() : r; }

/// False only if no byte is in both. Different columns of one matrix are told apart.
inline bool may_overlap(const region& a, const region& b) {
  if (a.empty() || b.empty() || a.end() <= b.begin() || b.end() <= a.begin()) return false;
  const region& low = a.begin() <= b.begin() ? a : b;
  const region& high = a.begin() <= b.begin() ? b : a;
  const runs lows = runs_of(in_memory_order(low));
  const runs highs = runs_of(in_memory_order(high));
  const std::size_t pitch = lows.pitch * low.element_bytes;
  if (pitch == 0 || pitch != highs.pitch * high.element_bytes) return true;
  const std::size_t offset = (high.begin() - low.begin()) % pitch;
  return offset < lows.length * low.element_bytes ||
         offset + highs.length * high.element_bytes > pitch;
}

/// Whether, in two regions of one size, each index names the same bytes.
inline bool same_elements(const region& a, const region& b) {
  if (a.data != b.data || a.element_bytes != b.element_bytes) return false;
  if (a.contiguous() && b.contiguous()) return true;
  return a.dims.cols == b.dims.cols && a.row_stride == b.row_stride && a.col_stride == b.col_stride;
}

/// Finds out where a host range or an adopted pointer really lives. A pinned host range stays a
/// host range. Throws argument_error if the device cannot reach an adopted pointer.
inline region resolved(region r, source_location caller) {
  if (r.empty() || !(r.is(memory_kind::host) || r.is(memory_kind::adopted))) return r;
  if (r.data == nullptr) refuse(caller, {"a null pointer cannot hold ", shape_text(r.dims)});
  const memory_tag found = backend::classify(r.data, caller);
  if (r.is(memory_kind::adopted) && found.kind == memory_kind::host) {
    refuse(caller, {"a view was made from ", address_text(r.data),
                    ", which is host memory that the device cannot reach; pass the host range "
                    "itself, or as_matrix of it, and it will be copied"});
  }
  r.page_locked = r.is(memory_kind::host) && found.kind == memory_kind::pinned &&
                  backend::classify(r.data + r.footprint() - 1, caller).kind == memory_kind::pinned;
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
