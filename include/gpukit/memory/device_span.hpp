/// \file
/// A view of neighbouring elements.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/assert.hpp>
#include <gpukit/memory/host_access.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/view_base.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// Neighbouring elements that the device can reach. It owns nothing, and is cheap to pass to a
/// kernel or capture in a lambda. On the host, a bad size or index throws argument_error.
/// ```cpp
/// gk::device_span<float> tail = x.subspan(1, 2);  // elements 1 and 2, not a copy
/// ```
template <class T>
class device_span : public host_access<device_span<T>, T, 1> {
  static_assert(detail::valid_element<T>());

 public:
  using element_type = T;                     ///< `T`, with its `const`.
  using value_type = detail::unqualified<T>;  ///< `T`, without `const`.
  static constexpr int rank = 1;              ///< It is a vector.

  /// An empty view.
  device_span() = default;

  /// Adopts `size` elements of your own device, managed or mapped memory.
  GPUKIT_FN device_span(T* data, any_size size, source_location caller = source_location::current())
      : data_(data), size_(size.checked("size", caller)) {
    detail::require_adoptable(data_, size_, caller);
  }

  /// A read-only view of `other`'s elements.
  template <detail::adds_const<T> U>
  GPUKIT_FN device_span(const device_span<U>& other)
      : device_span(detail::view_access::tag(other), other.data(), other.size()) {}

  /// The first element's address.
  [[nodiscard]] GPUKIT_FN T* data() const { return data_; }
  /// The number of elements.
  [[nodiscard]] GPUKIT_FN std::size_t size() const { return size_; }
  /// Whether there are none.
  [[nodiscard]] GPUKIT_FN bool empty() const { return size_ == 0; }

  /// Element `i`, checked only under `GPUKIT_CHECK_BOUNDS`. The host may use this only on memory
  /// that it can touch.
  template <detail::integer I>
  GPUKIT_FN T& operator[](I i) const {
    detail::require_reachable(tag_);
    detail::check_bounds("index", i, size_);
    return data_[i];
  }

  /// The `count` elements from `offset` on.
  [[nodiscard]] GPUKIT_FN device_span subspan(
      any_size offset, any_size count, source_location caller = source_location::current()) const {
    const auto part = detail::checked_interval(offset, count, size_, "elements", caller);
    return {tag_, data_ + part.first, part.count};
  }

  /// \cond
  GPUKIT_FN device_span(detail::memory_tag tag, T* data, std::size_t size)
      : data_(data), tag_(tag), size_(size) {}
  device_span(const device_span&) = default;
  device_span& operator=(const device_span&) & = default;
  template <class Value>
  void operator=(const Value& /*value*/) && {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_assignment_to_temporary_view<Value>();
  }
  [[nodiscard]] detail::region memory_region() const {
    return detail::make_region(data_, detail::vector_shape(size_), tag_);
  }
  /// \endcond

 private:
  friend detail::view_access;

  T* data_ = nullptr;
  detail::marked_tag tag_;
  std::size_t size_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI
