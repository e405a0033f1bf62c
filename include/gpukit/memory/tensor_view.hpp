/// \file
/// A view of an array of any rank, with any strides.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/assert.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/host_access.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/view_base.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// Elements along `Rank` axes, from 1 to 8, each with its own stride. It owns nothing, and is cheap
/// to pass to a kernel or capture in a lambda. On the host, a bad extent, axis or index throws
/// argument_error. slice, permute, reshape and as_tensor make one from any stored array.
/// ```cpp
/// auto from = u.view(), to = next.view();
/// gk::for_each_index(u.shape(), [=] GPUKIT_FN(long z, long y, long x) {
///   to(z, y, x) = (from(z, y, x) + from(z, y, (x + 1) % 4)) / 2;
/// });
/// ```
template <class T, int Rank>
class tensor_view : public host_access<tensor_view<T, Rank>, T, Rank> {
  static_assert(detail::valid_element<T>() && detail::valid_rank<Rank>());

 public:
  using element_type = T;                     ///< `T`, with its `const`.
  using value_type = detail::unqualified<T>;  ///< `T`, without `const`.
  static constexpr int rank = Rank;           ///< The number of axes.

  /// An empty view.
  tensor_view() = default;

  /// Adopts your own device, managed or mapped memory, row-major and without gaps:
  /// `tensor_view<float, 3>(p, {nz, ny, nx})`.
  tensor_view(T* data, const detail::extents_of<Rank>& extents,
              source_location caller = source_location::current())
      : tensor_view(
            detail::make_region(data, detail::checked_extents(extents.values, Rank, caller), {})) {
    detail::require_adoptable(data, size(), caller);
  }

  /// Adopts your own memory, with a stride in elements for each axis. A stride may be negative or
  /// zero.
  tensor_view(T* data, const detail::extents_of<Rank>& extents,
              const detail::per_axis<Rank>& strides,
              source_location caller = source_location::current())
      : tensor_view(data, extents, caller) {
    std::size_t reach = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      const std::size_t bytes = detail::checked_product(detail::distance_of(strides.values[axis]),
                                                        sizeof(T), "bytes", caller);
      reach += detail::checked_product(bytes, extents_[axis], "bytes", caller);
      reach = any_size(reach).checked("the view's span in bytes,", caller);
      strides_[axis] = strides.values[axis] * std::ptrdiff_t{sizeof(T)};
    }
  }

  /// Adopts the device memory of a `cuda::std::mdspan` or `std::mdspan`.
  template <detail::strided_mdspan Mdspan>
    requires std::is_same_v<typename Mdspan::element_type, T> ||
             detail::adds_const<typename Mdspan::element_type, T>
  explicit tensor_view(const Mdspan& from, source_location caller = source_location::current()) {
    static_assert(detail::same_rank<static_cast<int>(Mdspan::rank()), Rank>());
    std::array<std::int64_t, Rank> extents{}, strides{};
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      extents[axis] = static_cast<std::int64_t>(from.extent(axis));
      strides[axis] = static_cast<std::int64_t>(from.stride(axis));
    }
    *this = tensor_view(from.data_handle(), extents, strides, caller);
  }

  /// A read-only view of `other`'s elements.
  template <detail::adds_const<T> U>
  GPUKIT_FN tensor_view(const tensor_view<U, Rank>& other)
      : data_(other.data()), tag_(detail::view_access::tag(other)) {
    for (int axis = 0; axis < Rank; ++axis) {
      extents_[axis] = other.extent(axis);
      strides_[axis] = other.byte_stride(axis);
    }
  }

  /// The address of the element whose indices are all 0.
  [[nodiscard]] GPUKIT_FN T* data() const { return data_; }

  /// The extents.
  [[nodiscard]] std::array<std::size_t, Rank> shape() const {
    return detail::extent_array<Rank>(memory_region().dims);
  }

  /// The number of indices along `axis`. A negative one counts from the end.
  [[nodiscard]] GPUKIT_FN std::size_t extent(
      any_size axis, source_location caller = source_location::current()) const {
    return extents_[detail::checked_axis(axis.as_signed(), Rank, caller)];
  }

  /// The distance from one index to the next along `axis`. It is in bytes, since in a field() it
  /// need not be a whole number of elements.
  [[nodiscard]] GPUKIT_FN std::ptrdiff_t byte_stride(
      any_size axis, source_location caller = source_location::current()) const {
    return strides_[detail::checked_axis(axis.as_signed(), Rank, caller)];
  }

  /// The number of elements.
  [[nodiscard]] GPUKIT_FN std::size_t size() const {
    std::size_t count = 1;
    for (const std::size_t each : extents_) count *= each;
    return count;
  }

  /// Whether there are none.
  [[nodiscard]] GPUKIT_FN bool empty() const { return size() == 0; }

  /// The element at one index for each axis, checked only under `GPUKIT_CHECK_BOUNDS`. The host may
  /// use this only on memory that it can touch.
  template <detail::integer... Indices>
  GPUKIT_FN T& operator()(Indices... indices) const {
    static_assert(detail::one_for_each_axis<sizeof...(Indices), Rank>());
    detail::require_reachable(tag_);
    std::ptrdiff_t offset = 0;
    int axis = 0;
    ((detail::check_bounds("index", indices, extents_[axis]),
      offset += static_cast<std::ptrdiff_t>(indices) * strides_[axis], ++axis),
     ...);
    return *detail::bytes_past(data_, offset);
  }

  /// Element `i` of a view with one axis, as `(i)` gives it.
  template <detail::integer I>
  GPUKIT_FN T& operator[](I i) const {
    return (*this)(i);
  }

  /// \cond
  static constexpr bool is_tensor = true;
  explicit tensor_view(const detail::region& r) : data_(r.data_as<T>()), tag_(r.tag) {
    for (int axis = 0; axis < r.dims.rank; ++axis) {
      extents_[axis] = r.dims[axis];
      strides_[axis] = r.strides[axis];
    }
  }
  tensor_view(const tensor_view&) = default;
  tensor_view& operator=(const tensor_view&) & = default;
  template <class Value>
  void operator=(const Value& /*value*/) && {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_assignment_to_temporary_view<Value>();
  }
  [[nodiscard]] detail::region memory_region() const {
    detail::region r = detail::make_region(data_, {}, tag_);
    for (int axis = 0; axis < detail::smaller(Rank, detail::max_rank); ++axis) {
      r.dims.append(extents_[axis]);
      r.strides[axis] = strides_[axis];
    }
    return r;
  }
  /// \endcond

 private:
  friend detail::view_access;

  T* data_ = nullptr;
  detail::marked_tag tag_;
  std::size_t extents_[detail::larger(Rank, 1)] = {};
  std::ptrdiff_t strides_[detail::larger(Rank, 1)] = {};
};

/// A view of an mdspan has its element type and rank.
template <detail::strided_mdspan Mdspan>
tensor_view(const Mdspan&)
    -> tensor_view<typename Mdspan::element_type, static_cast<int>(Mdspan::rank())>;

}  // namespace gpukit::inline GPUKIT_ABI
