/// \file
/// A view of evenly spaced elements.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/assert.hpp>
#include <gpukit/memory/device_span.hpp>
#include <gpukit/memory/host_access.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/view_base.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// Elements a fixed stride apart, such as a matrix's column. Otherwise it is like a device_span.
/// ```cpp
/// gk::device_matrix<float> m{{1, 2, 3}, {4, 5, 6}};
/// gk::strided_span<float> column = m.col(1);  // {2, 5}
/// ```
template <class T>
class strided_span : public host_access<strided_span<T>, T, 1> {
  static_assert(detail::valid_element<T>());

 public:
  using element_type = T;                     ///< `T`, with its `const`.
  using value_type = detail::unqualified<T>;  ///< `T`, without `const`.
  static constexpr int rank = 1;              ///< It is a vector.

  /// An empty view.
  strided_span() = default;

  /// Adopts `size` elements of your own device memory, each `stride` elements after the last.
  GPUKIT_FN strided_span(T* data, any_size size, any_size stride,
                         source_location caller = source_location::current())
      : data_(data),
        size_(size.checked("size", caller)),
        stride_(stride.checked("stride", caller)) {
    detail::require_adoptable(data_, size_, 1, stride_, caller);
  }

  /// A read-only view of `other`'s elements.
  template <detail::adds_const<T> U>
  GPUKIT_FN strided_span(const strided_span<U>& other)
      : strided_span(detail::view_access::tag(other), other.data(), other.size(), other.stride()) {}

  /// `other`'s elements, with a stride of 1.
  template <class U>
    requires std::is_same_v<U, T> || detail::adds_const<U, T>
  GPUKIT_FN strided_span(const device_span<U>& other)
      : strided_span(detail::view_access::tag(other), other.data(), other.size(), 1) {}

  /// The first element's address.
  [[nodiscard]] GPUKIT_FN T* data() const { return data_; }
  /// The number of elements.
  [[nodiscard]] GPUKIT_FN std::size_t size() const { return size_; }
  /// Whether there are none.
  [[nodiscard]] GPUKIT_FN bool empty() const { return size_ == 0; }
  /// The distance from one element to the next, in elements.
  [[nodiscard]] GPUKIT_FN std::size_t stride() const { return stride_; }

  /// Element `i`, checked only under `GPUKIT_CHECK_BOUNDS`. The host may use this only on memory
  /// that it can touch.
  template <detail::integer I>
  GPUKIT_FN T& operator[](I i) const {
    detail::require_reachable(tag_);
    detail::check_bounds("index", i, size_);
    return data_[static_cast<std::size_t>(i) * stride_];
  }

  /// The `count` elements from `offset` on.
  [[nodiscard]] GPUKIT_FN strided_span subspan(
      any_size offset, any_size count, source_location caller = source_location::current()) const {
    const auto part = detail::checked_interval(offset, count, size_, "elements", caller);
    return {tag_, detail::start_of_part(data_, part.first * stride_, part.count == 0), part.count,
            stride_};
  }

  /// \cond
  GPUKIT_FN strided_span(detail::memory_tag tag, T* data, std::size_t size, std::size_t stride)
      : data_(data), tag_(tag), size_(size), stride_(stride) {}
  strided_span(const strided_span&) = default;
  strided_span& operator=(const strided_span&) & = default;
  template <class Value>
  void operator=(const Value& /*value*/) && {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_assignment_to_temporary_view<Value>();
  }
  [[nodiscard]] detail::region memory_region() const {
    return detail::make_region(data_, detail::vector_shape(size_), stride_, 1, tag_);
  }
  /// \endcond

 private:
  friend detail::view_access;

  T* data_ = nullptr;
  detail::marked_tag tag_;
  std::size_t size_ = 0;
  std::size_t stride_ = 1;
};

}  // namespace gpukit::inline GPUKIT_ABI
