/// \file
/// Matches a file's array to a container, and an array to a file.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/type_name.hpp>
#include <gpukit/elementwise/make.hpp>
#include <gpukit/elementwise/strided_copy.hpp>
#include <gpukit/libraries/npy/element_type.hpp>
#include <gpukit/libraries/npy/file.hpp>
#include <gpukit/libraries/npy/header.hpp>
#include <gpukit/libraries/npy/stream.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_tensor.hpp>
#include <gpukit/memory/device_vector.hpp>
#include <gpukit/memory/tensor_view.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::npy {

/// A container that owns its elements, and can be constructed with their number.
template <class C>
concept loadable = memory_array<C> && !non_owning<C> &&
                   (stored_array<C> || requires(C& c) { c.resize(std::size_t{}); });

/// The file's shape, for a container of `rank`. A scalar is a vector of one.
inline shape shape_for(const header& stored, int rank, const file_task& task) {
  const std::size_t axes = stored.extents.size();
  if (axes == 0 && rank == 1) return vector_shape(1);
  if (axes != static_cast<std::size_t>(rank)) {
    std::string cure = axes <= 1 ? "load it as a device_vector" : "load it as a device_matrix";
    if (axes > 2) cure = text({"load it as a device_tensor of rank ", axes});
    if (axes > max_rank)
      cure = text({"a tensor has at most ", max_rank, " axes, so reshape it first"});
    task.refuse({"its shape is ", tuple_text(stored.extents), ", but the container's rank is ",
                 rank, "; ", cure});
  }
  return checked_extents(stored.extents.data(), axes, task.caller());
}

inline void require_lossless(const header& stored, const conversion& how, std::string_view wanted,
                             const file_task& task) {
  if (how.convert != nullptr) return;
  const std::string cure =
      how.own_type == nullptr ? "no element type can, so narrow it in NumPy with astype"
                              : text({"load it as ", how.own_type, ", and convert that with cast"});
  task.refuse(
      {"it holds ", stored.type.name(), ", and ", wanted, " cannot hold every such value; ", cure});
}

template <class Container>
Container container_of(const shape& dims, [[maybe_unused]] source_location caller) {
  if constexpr (tensor<Container>) {
    return Container(extent_array<Container::rank>(dims), no_init, caller);
  } else if constexpr (rank_of<Container>() == 2) {
    return Container(dims.rows(), dims.cols(), no_init, caller);
  } else if constexpr (stored_array<Container>) {
    return Container(dims.size(), no_init, caller);
  } else {
    return Container(dims.size());
  }
}

/// `r`, with its first axis varying fastest.
inline region in_fortran_order(region r) {
  auto stride = static_cast<std::ptrdiff_t>(r.element_bytes);
  for (int axis = 0; axis < r.dims.rank; ++axis) {
    r.strides[axis] = stride;
    stride = strides_along(stride, r.dims[axis]);
  }
  return r;
}

template <class Container>
Container load(const std::filesystem::path& path, source_location caller) {
  using element = value_of<Container>;
  constexpr int rank = rank_of<Container>();
  require_not_recording("read a file", caller);
  const file_task task("load", path, caller);
  const input_file file(path, task);
  const header stored = read_header(file, task);
  const shape dims = shape_for(stored, rank, task);
  const element_reader reader{file, stored, conversion_to<element>(stored.type)};
  require_lossless(stored, reader.how, type_name<element>(), task);

  auto result = container_of<Container>(dims, caller);
  const region target = region_of(result, caller);
  if constexpr (rank > 1) {
    if (stored.fortran_order && !in_fortran_order(target).contiguous()) {
      const device_vector<element> as_stored(dims.size(), no_init, caller);
      reader.read_all(as_stored.memory_region(), caller);
      const region turned = in_fortran_order(as_stored.memory_region().by_rows(dims));
      gpukit::copy(tensor_view<const element, rank>(turned), tensor_view<element, rank>(target),
                   caller);
      return result;
    }
  }
  reader.read_all(target, caller);
  return result;
}

inline void save_region(const std::filesystem::path& path, const region& source,
                        const element_type& type, source_location caller) {
  const file_task task("save", path, caller);
  replacement_file file(path, task);
  const std::string start = header_bytes(type, source.dims);
  file.append(start.data(), start.size());
  write_elements(file, source, caller);
  file.commit();
}

template <class Array>
void save(const std::filesystem::path& path, const Array& array, source_location caller) {
  require_not_recording("write a file", caller);
  constexpr element_type type = element_type_of<value_of<Array>>();
  if constexpr (memory_array<Array>) {
    const region source = region_of(array, caller);
    if (source.contiguous()) {
      save_region(path, source, type, caller);
      return;
    }
  }
  if constexpr (lazy_array<Array> || strided_array<Array>) {
    const auto packed = gpukit::eval(array, caller);
    save_region(path, packed.memory_region(), type, caller);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::npy
