/// \file
/// The container for page-locked host memory.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/basic_vector.hpp>

#include <initializer_list>

namespace gpukit::inline GPUKIT_ABI {

/// Elements in page-locked host memory, which every device can reach.
///
/// It is a contiguous range on the host. Copies to and from it run at the link's full speed, and
/// copy_async() takes it. A kernel uses it where it is, so each access crosses the link: that suits
/// data that is read once. Making one costs about 0.5 ms a megabyte, and freeing one waits for the
/// device.
///
/// It has the constructors of basic_vector.
/// ```cpp
/// gk::pinned_buffer<float> pinned{1, 2, 3};
/// gk::copy_async(pinned, x);
/// gk::synchronize();  // the host may now change `pinned`
/// ```
template <class T>
class pinned_buffer : public basic_vector<T, detail::memory_kind::pinned> {
  using base = basic_vector<T, detail::memory_kind::pinned>;

 public:
  using iterator = T*;              ///< For the host.
  using const_iterator = const T*;  ///< For the host.

  using base::operator=;

  /// \cond
  GPUKIT_VECTOR_CONSTRUCTORS(pinned_buffer)
  /// \endcond
};

/// \cond
template <detail::array Source>
pinned_buffer(const Source&) -> pinned_buffer<detail::value_of<Source>>;
template <class T>
pinned_buffer(any_size, T) -> pinned_buffer<T>;
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
