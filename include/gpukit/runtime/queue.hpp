/// \file
/// Where a call's work goes: a device and one of its streams.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>

namespace gpukit::inline GPUKIT_ABI::detail {

struct queue {
  int device;
  backend::stream_handle stream;
};

/// Throws no_device if there is none.
inline queue current_queue(source_location caller) {
  return {backend::current_device(caller), backend::default_stream()};
}

/// Visits the device that owns some resource. It never throws, so destructors can use it; if the
/// visit fails, so does the call that follows.
class on_device : immovable {
 public:
  explicit on_device(int device) noexcept
      : device_(device), previous_(backend::exchange_device(device)) {}
  ~on_device() {
    if (previous_ >= 0 && previous_ != device_) backend::exchange_device(previous_);
  }

 private:
  int device_;
  int previous_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
