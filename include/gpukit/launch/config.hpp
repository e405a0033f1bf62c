/// \file
/// The shape of a launch, and its check against the device and the kernel.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/extent.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpukit::inline GPUKIT_ABI {

/// A number of bytes that converts from any integer without narrowing it.
struct byte_count {
  std::int64_t value = 0;  ///< The number.

  /// Zero.
  constexpr byte_count() = default;
  /// From `bytes`.
  template <detail::integer I>
  constexpr byte_count(I bytes) : value(detail::saturated(bytes)) {}
  /// The number.
  constexpr operator std::int64_t() const { return value; }
};

/// How many blocks and threads run a kernel. launch() checks it.
/// ```cpp
/// gk::launch_config config{.blocks = 1, .threads = 3, .shared_bytes = 3 * sizeof(float)};
/// ```
struct launch_config {
  extent3 blocks = 1;           ///< The grid. With no blocks, nothing runs.
  extent3 threads = 1;          ///< The threads in each block.
  byte_count shared_bytes = 0;  ///< Each block's memory for dynamic_shared().

  /// Enough blocks of `threads` for one thread an element. The last may have threads to spare, so
  /// the kernel checks its index. Throws argument_error if `n` is negative or `threads` is below 1.
  /// ```cpp
  /// gk::launch(swing_kernel, gk::launch_config::cover(angle.size()), angle);
  /// ```
  [[nodiscard]] static constexpr launch_config cover(
      any_size n, any_size threads = 256, source_location caller = source_location::current()) {
    return cover_2d(n, 1, threads.checked("thread count", caller), caller);
  }

  /// Enough blocks of `threads` for one thread an element of an image or matrix: x runs along its
  /// `width` and y along its `height`. Throws argument_error as cover() does.
  /// ```cpp
  /// const auto grid = gk::launch_config::cover_2d(n, n);
  /// ```
  [[nodiscard]] static constexpr launch_config cover_2d(
      any_size width, any_size height, extent3 threads = {16, 16},
      source_location caller = source_location::current()) {
    if (threads.x < 1 || threads.y < 1) {
      detail::refuse(
          caller, {"a block needs at least 1 thread each way, not ", threads.x, " x ", threads.y});
    }
    const auto blocks_for = [caller](any_size size, std::int64_t block) {
      return detail::divide_up(size.checked("size", caller), static_cast<std::size_t>(block));
    };
    return {.blocks = {blocks_for(width, threads.x), blocks_for(height, threads.y)},
            .threads = threads};
  }

  /// As many blocks as the current device can run at once, for a kernel that loops with
  /// grid_stride. Throws launch_error if `kernel` cannot have such blocks.
  /// ```cpp
  /// gk::launch(count_above, gk::launch_config::resident(count_above), x, 1, gk::out(count));  // 2
  /// ```
  template <class... Parameters>
  [[nodiscard]] static launch_config resident(void (*kernel)(Parameters...), extent3 threads = 256,
                                              byte_count shared_bytes = 0,
                                              source_location caller = source_location::current());
};

namespace detail {

inline std::string extent_text(const extent3& size) {
  if (size.z != 1) return text({size.x, " x ", size.y, " x ", size.z});
  return size.y != 1 ? text({size.x, " x ", size.y}) : text({size.x});
}

inline bool within(const extent3& size, std::int64_t least, const extent3& most) {
  return size.x >= least && size.y >= least && size.z >= least && size.x <= most.x &&
         size.y <= most.y && size.z <= most.z;
}

inline void check_against_device(const launch_config& config, const device_info& device,
                                 source_location caller) {
  const extent3& threads = config.threads;
  if (!within(threads, 1, device.max_threads) ||
      threads.x * threads.y * threads.z > device.max_threads_per_block) {
    refuse<launch_error>(caller,
                         {"a block cannot have ", extent_text(threads), " threads: ", device.name,
                          " allows from 1 to ", device.max_threads_per_block, ", within ",
                          extent_text(device.max_threads),
                          ". launch_config::cover(n) spreads n threads over enough blocks"});
  }
  if (!within(config.blocks, 0, device.max_blocks)) {
    refuse<launch_error>(
        caller, {"a grid cannot have ", extent_text(config.blocks), " blocks: ", device.name,
                 " allows from 0 up to ", extent_text(device.max_blocks)});
  }
}

/// `config` as a shape that `kernel` can run with on the current device, which is `device`.
inline launch_shape checked_launch_shape(const void* kernel, const launch_config& config,
                                         int device, source_location caller) {
  if (kernel == nullptr) refuse<launch_error>(caller, {"the kernel is a null pointer"});
  const device_info& info = backend::info_of(device, caller);
  check_against_device(config, info, caller);
  const auto shared_bytes = static_cast<std::size_t>(config.shared_bytes.value);
  const kernel_limits limits = backend::prepare_kernel(kernel, device, shared_bytes, caller);
  if (config.threads.x * config.threads.y * config.threads.z > limits.max_threads) {
    refuse<launch_error>(caller,
                         {"a block of this kernel cannot have ", extent_text(config.threads),
                          " threads: its __launch_bounds__ or its ", limits.registers,
                          " registers a thread allow at most ", limits.max_threads});
  }
  if (shared_bytes > info.max_shared_bytes - limits.static_shared_bytes) {
    refuse<launch_error>(caller,
                         {"a block cannot have ", config.shared_bytes.value,
                          " bytes of dynamic shared memory: ", info.name, " allows from 0 to ",
                          info.max_shared_bytes, ", of which the kernel's own variables take ",
                          limits.static_shared_bytes});
  }
  return {config.blocks, config.threads, shared_bytes};
}

inline bool has_blocks(const launch_shape& shape) {
  return shape.blocks.x != 0 && shape.blocks.y != 0 && shape.blocks.z != 0;
}

}  // namespace detail

/// \cond
template <class... Parameters>
launch_config launch_config::resident(void (*kernel)(Parameters...), extent3 threads,
                                      byte_count shared_bytes, source_location caller) {
  const auto* const address = reinterpret_cast<const void*>(kernel);
  const int device = detail::backend::current_device(caller);
  launch_config config{.threads = threads, .shared_bytes = shared_bytes};
  const detail::launch_shape shape = detail::checked_launch_shape(address, config, device, caller);
  const int each = detail::backend::blocks_per_multiprocessor(
      address, static_cast<int>(threads.x * threads.y * threads.z), shape.shared_bytes, caller);
  config.blocks =
      detail::larger(each, 1) * detail::backend::info_of(device, caller).multiprocessors;
  return config;
}
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
