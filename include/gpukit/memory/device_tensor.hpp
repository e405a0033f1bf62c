/// \file
/// The container for an array of any rank in device memory.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_matrix.hpp>
#include <gpukit/memory/device_vector.hpp>
#include <gpukit/memory/host_access.hpp>
#include <gpukit/memory/tensor_view.hpp>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// A row-major array of `Rank` axes, from 1 to 8, in pooled device memory and without gaps.
/// Expressions that hold a tensor broadcast as NumPy's do.
///
/// `{extents}` may also be another tensor's shape(). Copies are deep. A bad extent, axis or index
/// throws argument_error, and a size that does not fit throws out_of_memory; either leaves the
/// tensor as it was. A temporary tensor gives no view.
/// ```cpp
/// gk::device_tensor<float, 3> u({4, 4, 4}), next(u.shape());
/// u.set({0, 0, 0}, 8);
/// ```
template <class T, int Rank>
class device_tensor : public host_access<device_tensor<T, Rank>, const T, Rank> {
  static_assert(detail::valid_rank<Rank>());
  using extent_list = detail::extents_of<Rank>;

 public:
  using value_type = T;              ///< The element type.
  static constexpr int rank = Rank;  ///< The number of axes.

  /// Every extent is 0. It needs no device.
  device_tensor() = default;

  /// All zeros: `device_tensor<float, 3> u({nz, ny, nx})`.
  explicit device_tensor(const extent_list& extents,
                         source_location caller = source_location::current())
      : device_tensor(extents, detail::zero<T>(), caller) {}

  /// All `value`.
  device_tensor(const extent_list& extents, const T& value,
                source_location caller = source_location::current())
      : extents_(checked(extents, caller)), elements_(size(), value, caller) {}

  /// All garbage.
  device_tensor(const extent_list& extents, no_init_t tag,
                source_location caller = source_location::current())
      : extents_(checked(extents, caller)), elements_(size(), tag, caller) {}

  /// The elements of a host range, vector or expression of that size, row after row.
  template <detail::array Source>
  device_tensor(const extent_list& extents, const Source& source,
                source_location caller = source_location::current())
      : extents_(checked(extents, caller, detail::shape_of(source, caller))),
        elements_(size(), no_init, caller) {
    gpukit::copy(source, elements_, caller);
  }

  /// The listed elements, row after row.
  device_tensor(const extent_list& extents, std::initializer_list<T> values,
                source_location caller = source_location::current())
      : extents_(checked(extents, caller, detail::vector_shape(values.size()))),
        elements_(values, caller) {}

  /// The shape and elements of any array or expression of this rank.
  template <detail::array Source>
    requires(!std::is_same_v<Source, std::array<std::size_t, Rank>>)
  device_tensor(const Source& source, source_location caller = source_location::current()) {
    static_assert(detail::same_rank<detail::rank_of<Source>(), Rank>());
    extents_ = detail::extent_array<Rank>(detail::shape_of(source, caller));
    elements_ = device_vector<T>(source, caller);
  }

  /// A deep copy, on the current device.
  device_tensor(const device_tensor&) = default;

  /// Takes `other`'s storage, and leaves its extents 0.
  device_tensor(device_tensor&& other) noexcept { swap(other); }

  /// As assign().
  device_tensor& operator=(const device_tensor& other) {
    if (this != &other) assign(other, {});
    return *this;
  }

  /// Takes `other`'s storage, and leaves its extents 0. Its own is freed, so views of that dangle.
  device_tensor& operator=(device_tensor&& other) noexcept {
    device_tensor(std::move(other)).swap(*this);
    return *this;
  }

  /// As assign().
  template <detail::array Source>
  device_tensor& operator=(const Source& source) {
    assign(source, {});
    return *this;
  }

  /// Frees the storage.
  ~device_tensor() = default;

  /// Takes the shape and elements of `source`, which may refer to this tensor. The storage is
  /// reused if the size is the same. A source of lower rank has no shape to give, so it is written
  /// as copy() would: broadcast, or row after row if it is a vector of this size.
  template <detail::array Source>
  void assign(const Source& source, source_location caller = source_location::current()) {
    static_assert(detail::same_rank<detail::larger(detail::rank_of<Source>(), Rank), Rank>());
    if constexpr (detail::rank_of<Source>() == Rank) {
      const auto extents = detail::extent_array<Rank>(detail::shape_of(source, caller));
      will_change();
      elements_.assign(source, caller);
      extents_ = extents;
    } else if constexpr (detail::rank_of<Source>() < Rank) {
      gpukit::copy(source, *this, caller);
    }
  }

  /// Exchanges shape and storage with `other`, copying nothing.
  void swap(device_tensor& other) noexcept {
    will_change();
    other.will_change();
    std::swap(extents_, other.extents_);
    elements_.swap(other.elements_);
  }

  /// The extents.
  [[nodiscard]] std::array<std::size_t, Rank> shape() const noexcept { return extents_; }

  /// The number of indices along `axis`. A negative one counts from the end.
  [[nodiscard]] std::size_t extent(any_size axis,
                                   source_location caller = source_location::current()) const {
    return dims()[detail::checked_axis(axis.as_signed(), Rank, caller)];
  }

  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return dims().size(); }
  /// Whether there are none.
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The first element's address, or null.
  [[nodiscard]] T* data() noexcept { return elements_.data(); }
  /// The first element's address, or null.
  [[nodiscard]] const T* data() const noexcept { return elements_.data(); }

  /// A view of the whole tensor.
  [[nodiscard]] tensor_view<T, Rank> view() & { return shaped(elements_.view()); }
  /// A read-only view of the whole tensor.
  [[nodiscard]] tensor_view<const T, Rank> view() const& { return shaped(elements_.view()); }
  /// As view().
  operator tensor_view<T, Rank>() & { return view(); }
  /// As view().
  operator tensor_view<const T, Rank>() const& { return view(); }

  /// Copies `value` to the element at `{i, j, k}`.
  void set(const detail::per_axis<Rank>& index, const T& value,
           source_location caller = source_location::current()) {
    detail::write_element(memory_region(), index.values, value, caller);
  }

  /// Copies `value` to element (`i`, `j`) of a tensor with two axes.
  void set(any_size i, any_size j, const T& value,
           source_location caller = source_location::current())
    requires(Rank == 2)
  {
    view().set(i, j, value, caller);
  }

  /// \cond
  static constexpr bool is_tensor = true;
  // Without this, `({n})` could also mean a copy of `device_tensor{n}`.
  template <detail::integer Extent>
  explicit device_tensor(const Extent (&extents)[1],
                         source_location caller = source_location::current())
      : device_tensor(extent_list(std::array{extents[0]}), caller) {}
  template <class... Indices>
  T& operator()(Indices... /*indices*/) const {
    static_assert(detail::never<Indices...>,
                  "gpukit: a device_tensor cannot be indexed; on the host use get({i, j, k}), set "
                  "or to_host(), and in a lambda capture its view() and write (i, j, k)");
  }
  void view() const&& = delete;
  [[nodiscard]] detail::region memory_region() const {
    return elements_.memory_region().by_rows(dims());
  }
  /// \endcond

 private:
  /// `extents`, which must be valid, and match the shape of the `source` if there is one.
  static std::array<std::size_t, Rank> checked(const extent_list& extents, source_location caller,
                                               const detail::shape& source = {}) {
    const detail::shape wanted = detail::checked_extents(extents.values, Rank, caller);
    detail::common_shape(wanted, source, caller);
    return detail::extent_array<Rank>(wanted);
  }

  [[nodiscard]] detail::shape dims() const noexcept { return detail::shape_from(extents_); }

  void will_change() noexcept { elements_.will_change({&extents_, sizeof extents_}); }

  template <class Element>
  [[nodiscard]] tensor_view<Element, Rank> shaped(device_span<Element> flat) const {
    return tensor_view<Element, Rank>(flat.memory_region().by_rows(dims()));
  }

  std::array<std::size_t, Rank> extents_{};
  device_vector<T> elements_;
};

/// \cond
template <detail::array Source>
device_tensor(const Source&) -> device_tensor<detail::value_of<Source>, detail::rank_of<Source>()>;
/// \endcond

namespace detail {

/// A new container of garbage, of the kind that a result of this `Rank` has when it comes from the
/// `Operands`: a device_tensor if any of those is a tensor.
template <class T, int Rank, class... Operands>
auto make_container(const shape& dims, source_location caller) {
  if constexpr (Rank > 0 && (tensor<Operands> || ...)) {
    return device_tensor<T, Rank>(extent_array<Rank>(dims), no_init, caller);
  } else if constexpr (Rank == 2) {
    return device_matrix<T>(dims.rows(), dims.cols(), no_init, caller);
  } else {
    return device_vector<T>(dims.size(), no_init, caller);
  }
}

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
