/// \file
/// Finding, describing, choosing and waiting for devices.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/core/version.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {

/// Whether there is a device to run on. Never throws.
[[nodiscard]] inline bool available() noexcept {
  try {
    return detail::backend::count_devices().count > 0;
  } catch (...) {
    return false;
  }
}

/// Every device that this process can see; empty if there is none.
/// ```cpp
/// for (const gk::device_info& device : gk::devices()) {
///   const gk::device_scope scope(device);
///   gk::trim_memory();  // on each device in turn
/// }
/// ```
[[nodiscard]] inline std::vector<device_info> devices(
    source_location caller = source_location::current()) {
  std::vector<device_info> found(static_cast<std::size_t>(detail::backend::count_devices().count));
  int index = 0;
  for (device_info& device : found) device = detail::backend::info_of(index++, caller);
  return found;
}

/// The device that this thread's calls use. Throws no_device if there is none.
[[nodiscard]] inline const device_info& current_device(
    source_location caller = source_location::current()) {
  return detail::backend::info_of(detail::backend::current_device(caller), caller);
}

/// Makes another device current in this thread until the scope ends.
/// ```cpp
/// for (const gk::device_info& device : gk::devices()) {
///   const gk::device_scope scope(device);
///   gk::trim_memory();  // on each device in turn
/// }
/// ```
class device_scope : detail::immovable {
 public:
  /// Selects device `index`. Throws argument_error if there is no such device.
  [[nodiscard]] explicit device_scope(any_size index,
                                      source_location caller = source_location::current())
      : previous_(detail::backend::current_device(caller)) {
    const auto count = static_cast<std::size_t>(detail::backend::count_devices().count);
    detail::backend::set_device(
        static_cast<int>(detail::checked_index(index, count, "device", caller)), caller);
  }

  /// Selects `device`, one of devices().
  [[nodiscard]] explicit device_scope(const device_info& device,
                                      source_location caller = source_location::current())
      : device_scope(device.index, caller) {}

  /// Restores the device that was current.
  ~device_scope() { detail::backend::exchange_device(previous_); }

 private:
  int previous_;
};

/// Waits for all work on the current device, and throws kernel_fault if any of it failed. Only the
/// `_async` calls and timing need it.
/// ```cpp
/// gk::launch_async(reverse_block, config, x);
/// gk::synchronize();  // throws if the kernel failed
/// ```
inline void synchronize(source_location caller = source_location::current()) {
  GPUKIT_TRACE("synchronize");
  detail::wait_for_device(caller);
}

/// The versions, the devices and their free memory, as lines of text for a log or a bug report. If
/// there is no device it says why, and does not throw.
[[nodiscard]] inline std::string describe() {
  using detail::text;
  std::string lines =
      text({"gpukit ", GPUKIT_VERSION_MAJOR, ".", GPUKIT_VERSION_MINOR, ".", GPUKIT_VERSION_PATCH,
            ", ", backend_name, " back end: ", detail::backend::versions(), "\n"});
  const detail::device_count_result census = detail::backend::count_devices();
  if (census.count == 0) return lines + census.why_none + "\n";
  for (int index = 0; index < census.count; ++index) {
    lines += text({"device ", index, ": "});
    try {
      const device_info& device = detail::backend::info_of(index, {});
      lines += text({device.name, ", compute capability ", device.compute_major, ".",
                     device.compute_minor, ", ", device.multiprocessors, " multiprocessors, "});
      const device_scope scope(index, {});
      lines += text({detail::backend::free_bytes({}) >> 20, " of ", device.memory_bytes >> 20,
                     " MiB free\n"});
    } catch (const error& unusable) {
      lines += text({unusable.what(), "\n"});
    }
  }
  return lines;
}

}  // namespace gpukit::inline GPUKIT_ABI
