/// \file
/// The container for managed memory, which both the host and the device can touch.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/basic_vector.hpp>

#include <initializer_list>

namespace gpukit::inline GPUKIT_ABI {

/// The type of allow_oversubscription.
struct allow_oversubscription_t {
  /// Explicit, so that `{}` never means it.
  explicit allow_oversubscription_t() = default;
};

/// Lets a managed_buffer be larger than the device's free memory. Its pages then move back and
/// forth, which can be very slow and can stall a card that others share.
inline constexpr allow_oversubscription_t allow_oversubscription{};

/// Elements in managed memory: a contiguous range on the host, and a device array to every call.
///
/// A call that uses it moves it to the device first, and has finished when it returns. It throws
/// out_of_memory rather than exceed the device's free memory, unless its last constructor argument
/// is allow_oversubscription.
///
/// It has the constructors of basic_vector.
/// ```cpp
/// gk::managed_buffer<float> managed(3);
/// managed[0] = 4;        // on the host
/// gk::copy(managed, x);  // as a device array
/// ```
template <class T>
class managed_buffer : public basic_vector<T, detail::memory_kind::managed> {
  using base = basic_vector<T, detail::memory_kind::managed>;

 public:
  using iterator = T*;              ///< For the host.
  using const_iterator = const T*;  ///< For the host.

  using base::operator=;

  /// \cond
  GPUKIT_VECTOR_CONSTRUCTORS(managed_buffer)
  /// \endcond

  /// `size` zeros, which may exceed the device's memory.
  managed_buffer(any_size size, allow_oversubscription_t tag,
                 source_location caller = source_location::current())
      : managed_buffer(size, detail::zero<T>(), tag, caller) {}

  /// `size` copies of `value`, which may exceed the device's memory.
  managed_buffer(any_size size, const T& value, allow_oversubscription_t /*tag*/,
                 source_location caller = source_location::current()) {
    this->permit_oversubscription();
    this->resize(size, value, caller);
  }

  /// `size` elements of garbage, which may exceed the device's memory.
  managed_buffer(any_size size, no_init_t garbage, allow_oversubscription_t /*tag*/,
                 source_location caller = source_location::current()) {
    this->permit_oversubscription();
    this->resize(size, garbage, caller);
  }

  /// The elements of `source`, which may exceed the device's memory.
  template <detail::array Source>
  managed_buffer(const Source& source, allow_oversubscription_t /*tag*/,
                 source_location caller = source_location::current()) {
    this->permit_oversubscription();
    this->assign(source, caller);
  }
};

/// \cond
template <detail::array Source>
managed_buffer(const Source&) -> managed_buffer<detail::value_of<Source>>;
template <class T>
managed_buffer(any_size, T) -> managed_buffer<T>;
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
