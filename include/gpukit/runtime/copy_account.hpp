/// \file
/// Adds up the time that a thread spends copying between host and device, while compare() asks.
#pragma once

#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

struct copy_account {
  std::int64_t nanoseconds = 0;
  std::size_t bytes = 0;
  /// Waits for the device. As a pointer, it is compiled only into programs that open an account.
  void (*synchronize)(source_location) = nullptr;
};

/// Where this thread's copies are counted, or null. It is null during a counted copy too, so that a
/// nested one is not counted twice.
GPUKIT_SHARED_STATE inline constinit thread_local copy_account* open_copy_account = nullptr;

/// Adds its lifetime to the open account, if there is one. It waits for the device at both ends, so
/// the time includes no earlier kernel, and no kernel overlaps it.
class counted_copy : immovable {
 public:
  counted_copy(std::size_t bytes, source_location caller, bool is_host_device_copy = true) {
    if (open_copy_account != nullptr && is_host_device_copy) start(bytes, caller);
  }
  ~counted_copy() {
    if (account_ != nullptr) stop();
  }

 private:
  [[gnu::cold, gnu::noinline]] void start(std::size_t bytes, source_location caller) {
    if (scoped_queue.recorder != nullptr) return;
    open_copy_account->synchronize(caller);
    account_ = open_copy_account;
    open_copy_account = nullptr;
    account_->bytes += bytes;
    account_->nanoseconds -= nanoseconds_now();
  }

  [[gnu::cold, gnu::noinline]] void stop() noexcept {
    ignoring_failure([this] { account_->synchronize({}); });
    account_->nanoseconds += nanoseconds_now();
    open_copy_account = account_;
  }

  copy_account* account_ = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
