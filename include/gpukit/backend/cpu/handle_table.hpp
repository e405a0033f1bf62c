/// \file
/// The streams or events that exist, so that a runtime call can refuse any other handle.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>

#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

template <class Object>
class handle_table {
 public:
  Object* create(const Object& value, ownership held_by = {}) {
    auto* const handle = new Object(value);
    held_by.block = handle;
    live_.add(handle, 1, {listed}, SIZE_MAX, held_by);
    return handle;
  }

  bool has(const Object* handle) { return live_.find(handle).kind == listed; }

  void destroy(Object* handle) noexcept {
    live_.remove(handle);
    delete handle;
  }

  /// Destroys `handle` if it exists and is the user's.
  bool destroy_users(Object* handle) noexcept {
    if (live_.remove_users(handle, listed) == nullptr) return false;
    delete handle;
    return true;
  }

  void destroy_all_users(int device) noexcept {
    live_.remove_all_users(device, [](void* handle) { delete static_cast<Object*>(handle); });
  }

 private:
  static constexpr memory_kind listed = memory_kind::adopted;
  address_map live_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
