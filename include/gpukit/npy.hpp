/// \file
/// Loading and saving arrays as NumPy's `.npy` files.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/libraries/npy/call.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {

/// What npy_info() tells of the array in a file.
struct npy_description {
  std::string dtype;               ///< NumPy's name for the element type, such as "float32".
  std::vector<std::size_t> shape;  ///< The extents. A scalar has none.
  bool fortran_order = false;      ///< Whether the file has the first axis varying fastest.
};

/// Reads only the header of a `.npy` file. Throws file_error if the file cannot be read, is cut
/// short, or does not hold numbers.
/// ```cpp
/// auto info = gk::npy_info("table.npy");  // dtype is "float32", and shape {2, 3}
/// ```
[[nodiscard]] inline npy_description npy_info(const std::filesystem::path& path,
                                              source_location caller = source_location::current()) {
  const detail::npy::file_task task("read", path, caller);
  const detail::npy::header stored = read_header(detail::npy::input_file(path, task), task);
  return {stored.type.name(), stored.extents, stored.fortran_order};
}

/// The array in a `.npy` file, as a gpukit container or a `std::vector`.
///
/// The container must have the file's rank, and an element type that holds every value of the
/// file's. Otherwise, and as npy_info() does, it throws file_error before it allocates. It waits.
/// ```cpp
/// auto table = gk::load_npy<gk::device_matrix<double>>("table.npy");
/// ```
template <class Container>
[[nodiscard]] Container load_npy(const std::filesystem::path& path,
                                 source_location caller = source_location::current()) {
  GPUKIT_TRACE("load_npy");
  static_assert(detail::npy::loadable<Container>,
                "gpukit: load_npy's template argument is the container to make, as in "
                "load_npy<device_vector<float>>(path)");
  if constexpr (detail::npy::loadable<Container>) {
    static_assert(detail::npy::valid_file_element<detail::value_of<Container>>());
    if constexpr (detail::npy::file_number<detail::value_of<Container>>) {
      return detail::npy::load<Container>(path, caller);
    }
  }
}

/// Writes a container, view, expression or host range to `path`, for `np.load` to read.
///
/// An old file is replaced only once the new one is whole and on disk. It waits. Throws file_error,
/// and leaves the old file as it was, if the new one cannot be written.
/// ```cpp
/// gk::save_npy("table.npy", gk::device_matrix<float>{{1, 2, 3}, {4, 5, 6}});
/// ```
template <detail::array Array>
void save_npy(const std::filesystem::path& path, const Array& array,
              source_location caller = source_location::current()) {
  GPUKIT_TRACE("save_npy");
  using element = detail::value_of<Array>;
  static_assert(detail::npy::valid_file_element<element>());
  static_assert(!std::is_same_v<element, bfloat16>,
                "gpukit: NumPy has no bfloat16; save cast<float>(x), which keeps every value");
  if constexpr (detail::npy::file_number<element>) detail::npy::save(path, array, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI

#include <gpukit/core/restore_macros.hpp>
