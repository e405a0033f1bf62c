/// \file
/// The container for device memory.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/basic_vector.hpp>

#include <initializer_list>

namespace gpukit::inline GPUKIT_ABI {

/// Elements in pooled device memory. The host reaches them by get(), set(), to_host() and copy():
/// there are no iterators, so a slow host loop over device memory does not compile.
///
/// It has the constructors of basic_vector.
/// ```cpp
/// gk::device_vector<float> a(3), b(3, 1.5f);     // zeros; a value
/// gk::device_vector<float> c(3, gk::no_init);    // garbage
/// gk::device_vector<float> d(host), e{1, 2, 3};  // a range; a list
/// gk::device_vector<float> f = d + b * e;        // an expression
/// ```
template <class T>
class device_vector : public basic_vector<T, detail::memory_kind::device> {
  using base = basic_vector<T, detail::memory_kind::device>;

 public:
  using base::operator=;

  /// \cond
  GPUKIT_VECTOR_CONSTRUCTORS(device_vector)

  template <class Index>
  T& operator[](Index /*i*/) const {
    static_assert(detail::never<Index>,
                  "gpukit: a device_vector cannot be indexed; on the host use get(i), set(i, v) or "
                  "to_host(), and in a lambda capture its view()");
  }
  /// \endcond
};

/// \cond
template <detail::array Source>
device_vector(const Source&) -> device_vector<detail::value_of<Source>>;
template <class T>
device_vector(any_size, T) -> device_vector<T>;
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
