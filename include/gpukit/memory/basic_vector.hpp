/// \file
/// What the one-dimensional containers share.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/kernel/assert.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_span.hpp>
#include <gpukit/memory/fill.hpp>
#include <gpukit/memory/host_access.hpp>

#include <cstddef>
#include <initializer_list>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// The type of no_init.
struct no_init_t {
  /// Explicit, so that `{}` never means it.
  explicit no_init_t() = default;
};

/// Asks a container to leave its new elements as garbage.
inline constexpr no_init_t no_init{};

/// The constructors and members of device_vector, managed_buffer and pinned_buffer. Use those by
/// name.
///
/// Copies are deep. A bad size or index throws argument_error, and a size that does not fit throws
/// out_of_memory; either leaves the container as it was.
template <class T, detail::memory_kind Kind>
class basic_vector : public host_access<basic_vector<T, Kind>, const T, 1> {
  static_assert(detail::valid_element<T>());
  static_assert(!std::is_const_v<T>, "gpukit: make the container const, not its element type");

 public:
  using value_type = T;           ///< The element type.
  static constexpr int rank = 1;  ///< It is a vector.

  /// Empty. It needs no device.
  basic_vector() = default;

  /// `size` zeros.
  explicit basic_vector(any_size size, source_location caller = source_location::current())
      : basic_vector(size, detail::zero<T>(), caller) {}

  /// `size` copies of `value`.
  basic_vector(any_size size, const T& value, source_location caller = source_location::current()) {
    change_size(size.checked("size", caller), &value, caller);
  }

  /// `size` elements of garbage.
  basic_vector(any_size size, no_init_t /*tag*/,
               source_location caller = source_location::current())
      : storage_(allocate(size.checked("size", caller), caller)) {}

  /// The listed elements.
  basic_vector(std::initializer_list<T> values,
               source_location caller = source_location::current()) {
    take_elements(values, caller);
  }

  /// The elements of a host range, a view, another container or an expression.
  template <detail::array Source>
  basic_vector(const Source& source, source_location caller = source_location::current()) {
    take_elements(source, caller);
  }

  /// A deep copy, on the current device.
  basic_vector(const basic_vector& other) : may_oversubscribe_(other.may_oversubscribe_) {
    take_elements(other, {});
  }

  /// Takes `other`'s storage and leaves it empty.
  basic_vector(basic_vector&& other) noexcept : may_oversubscribe_(other.may_oversubscribe_) {
    swap(other);
  }

  /// As assign().
  basic_vector& operator=(const basic_vector& other) {
    if (this != &other) assign(other, {});
    return *this;
  }

  /// Takes `other`'s storage and leaves it empty. Its own is freed, so views of that dangle.
  basic_vector& operator=(basic_vector&& other) noexcept {
    basic_vector(std::move(other)).swap(*this);
    return *this;
  }

  /// As assign().
  template <detail::array Source>
    requires(!std::is_base_of_v<basic_vector, Source>)
  basic_vector& operator=(const Source& source) {
    assign(source, {});
    return *this;
  }

  /// As assign().
  basic_vector& operator=(std::initializer_list<T> values) {
    assign(values, {});
    return *this;
  }

  /// Frees the storage.
  ~basic_vector() = default;

  /// Takes the size and elements of `source`, which may refer to this container. The storage is
  /// reused if the size is the same.
  template <detail::array Source>
  void assign(const Source& source, source_location caller = source_location::current()) {
    will_change();
    take_elements(source, caller);
  }

  /// Changes the size, keeping the first elements. New ones are garbage. Unless the size is the
  /// same, the elements move, though not to another device.
  void resize(any_size new_size, no_init_t /*tag*/,
              source_location caller = source_location::current()) {
    will_change();
    change_size(new_size.checked("size", caller), nullptr, caller);
  }

  /// Changes the size, keeping the first elements. New ones are copies of `value`.
  void resize(any_size new_size, const T& value,
              source_location caller = source_location::current()) {
    will_change();
    change_size(new_size.checked("size", caller), &value, caller);
  }

  /// Changes the size, keeping the first elements. New ones are zero.
  void resize(any_size new_size, source_location caller = source_location::current()) {
    resize(new_size, detail::zero<T>(), caller);
  }

  /// Frees the storage and leaves the container empty.
  void clear() noexcept {
    will_change();
    storage_ = {};
  }

  /// Exchanges storage with `other`, copying nothing.
  void swap(basic_vector& other) noexcept {
    will_change();
    other.will_change();
    std::swap(may_oversubscribe_, other.may_oversubscribe_);
    std::swap(maybe_on_device_, other.maybe_on_device_);
    storage_.swap(other.storage_);
  }

  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return storage_.bytes() / sizeof(T); }
  /// Whether there are none.
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The first element's address, or null.
  [[nodiscard]] T* data() noexcept { return used_storage(); }
  /// The first element's address, or null.
  [[nodiscard]] const T* data() const noexcept { return used_storage(); }

  /// Element `i`, if the host can touch this kind of memory. Checked only under
  /// `GPUKIT_CHECK_BOUNDS`.
  template <detail::integer I>
    requires(Kind != detail::memory_kind::device)
  T& operator[](I i) {
    detail::check_bounds("index", i, size());
    return first()[i];
  }

  /// Element `i`, if the host can touch this kind of memory. Checked only under
  /// `GPUKIT_CHECK_BOUNDS`.
  template <detail::integer I>
    requires(Kind != detail::memory_kind::device)
  const T& operator[](I i) const {
    detail::check_bounds("index", i, size());
    return first()[i];
  }

  /// The first element, if the host can touch this kind of memory. Managed memory that a call has
  /// used is first brought back in one move, which is far quicker than page by page.
  [[nodiscard]] T* begin() noexcept
    requires(Kind != detail::memory_kind::device)
  {
    fetch_to_host();
    return first();
  }
  /// The first element, read-only. Managed memory that a call has used is first brought back.
  [[nodiscard]] const T* begin() const noexcept
    requires(Kind != detail::memory_kind::device)
  {
    fetch_to_host();
    return first();
  }
  /// One past the last element, if the host can touch this kind of memory.
  [[nodiscard]] T* end() noexcept
    requires(Kind != detail::memory_kind::device)
  {
    return first() + size();
  }
  /// One past the last element, if the host can touch this kind of memory.
  [[nodiscard]] const T* end() const noexcept
    requires(Kind != detail::memory_kind::device)
  {
    return first() + size();
  }

  /// A view of all the elements. A temporary container has none, since it would dangle.
  [[nodiscard]] device_span<T> view() & {
    used_storage();
    return device_view<T>();
  }
  /// A read-only view of all the elements.
  [[nodiscard]] device_span<const T> view() const& {
    used_storage();
    return device_view<const T>();
  }
  /// As view().
  operator device_span<T>() & { return view(); }
  /// As view().
  operator device_span<const T>() const& { return view(); }

  /// A view of the `count` elements from `offset` on.
  [[nodiscard]] device_span<T> subspan(any_size offset, any_size count,
                                       source_location caller = source_location::current()) & {
    return view().subspan(offset, count, caller);
  }

  /// A read-only view of the `count` elements from `offset` on.
  [[nodiscard]] device_span<const T> subspan(
      any_size offset, any_size count, source_location caller = source_location::current()) const& {
    return view().subspan(offset, count, caller);
  }

  /// Copies `value` to element `i`.
  void set(any_size i, const T& value, source_location caller = source_location::current()) {
    view().set(i, value, caller);
  }

  /// \cond
  void view() const&& = delete;
  void subspan(any_size, any_size, source_location = {}) const&& = delete;
  [[nodiscard]] detail::region memory_region() const {
    return device_view<const T>().memory_region();
  }

  // As allocation::will_change(), for a container that is built on this one.
  void will_change(const detail::storage_description& description = {}) noexcept {
    storage_.will_change(description);
  }

 protected:
  void permit_oversubscription() noexcept { may_oversubscribe_ = true; }
  /// \endcond

 private:
  [[nodiscard]] T* first() const noexcept { return static_cast<T*>(storage_.data()); }

  /// first(), and tells any graph being recorded that the storage is in use: the caller may pass
  /// the pointer to a kernel in a way that the graph cannot see.
  T* used_storage() const noexcept {  // NOLINT(modernize-use-nodiscard): view() wants the effect
    detail::ignoring_failure([this] { detail::note_use(first()); });
    return first();
  }

  template <class Element>
  static device_span<Element> span_of(const detail::allocation& storage) {
    return {storage.tag(), static_cast<Element*>(storage.data()), storage.bytes() / sizeof(T)};
  }

  template <class Element>
  device_span<Element> device_view() const {
    if constexpr (Kind == detail::memory_kind::managed)
      __atomic_store_n(&maybe_on_device_, true, __ATOMIC_RELAXED);
    return span_of<Element>(storage_);
  }

  void fetch_to_host() const noexcept {
    if (__atomic_load_n(&maybe_on_device_, __ATOMIC_RELAXED) &&
        __atomic_exchange_n(&maybe_on_device_, false, __ATOMIC_RELAXED)) {
      storage_.fetch_to_host();
    }
  }

  [[nodiscard]] detail::allocation allocate(std::size_t count, source_location caller) const {
    return {detail::checked_product(count, sizeof(T), "bytes", caller), Kind, caller,
            may_oversubscribe_};
  }

  template <class Source>
  void take_elements(const Source& source, source_location caller) {
    GPUKIT_TRACE("assign");
    const std::size_t count = detail::shape_of(source, caller).size();
    const bool reuse = count == size();
    detail::allocation fresh = allocate(reuse ? 0 : count, caller);
    gpukit::copy(source, span_of<T>(reuse ? storage_ : fresh), caller);
    if (!reuse) storage_.swap(fresh);
  }

  void change_size(std::size_t count, const T* value, source_location caller) {
    GPUKIT_TRACE(empty() ? "construct" : "resize");
    if (count == size()) return;
    detail::allocation fresh;
    if (empty()) {
      fresh = allocate(count, caller);
    } else {
      const detail::on_device owner(storage_.tag().device);
      fresh = allocate(count, caller);
    }
    const std::size_t kept = detail::smaller(count, size());
    const device_span<T> whole = span_of<T>(fresh);
    if (value != nullptr) {
      detail::fill_region(whole.subspan(kept, count - kept).memory_region(), value, caller);
    }
    gpukit::copy(subspan(0, kept), whole.subspan(0, kept), caller);
    storage_.swap(fresh);
  }

  bool may_oversubscribe_ = false;
  mutable bool maybe_on_device_ = false;  ///< Of managed pages. Accessed atomically.
  detail::allocation storage_;
};

}  // namespace gpukit::inline GPUKIT_ABI

/// \cond
// Gives a container basic_vector's constructors. Inheriting them would be shorter, but then
// nvcc 13.0 crashes on some uses, and GCC deduces no element type from braces.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class's name.
#define GPUKIT_VECTOR_CONSTRUCTORS(name)                                                     \
  name() = default;                                                                          \
  explicit name(any_size size, source_location caller = source_location::current())          \
      : base(size, caller) {}                                                                \
  name(any_size size, const T& value, source_location caller = source_location::current())   \
      : base(size, value, caller) {}                                                         \
  name(any_size size, no_init_t tag, source_location caller = source_location::current())    \
      : base(size, tag, caller) {}                                                           \
  name(std::initializer_list<T> values, source_location caller = source_location::current()) \
      : base(values, caller) {}                                                              \
  template <detail::array Source>                                                            \
  name(const Source& source, source_location caller = source_location::current())            \
      : base(source, caller) {}
// NOLINTEND(bugprone-macro-parentheses)
/// \endcond
