/// \file
/// The plain data that both back ends exchange with the layers above.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/extent.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpukit::inline GPUKIT_ABI {

/// What a device is and what it can launch.
struct device_info {
  int index = 0;                     ///< Its number among the visible devices.
  std::string name;                  ///< Its product name.
  int compute_major = 0;             ///< The 9 of compute capability 9.0.
  int compute_minor = 0;             ///< The 0 of compute capability 9.0.
  std::size_t memory_bytes = 0;      ///< All of its memory, used or not.
  int multiprocessors = 0;           ///< Streaming multiprocessors.
  int max_threads_per_block = 0;     ///< The most threads in a block.
  extent3 max_threads;               ///< The most threads along each direction of a block.
  extent3 max_blocks;                ///< The most blocks along each direction of a grid.
  std::size_t max_shared_bytes = 0;  ///< The most shared memory in a block, static plus dynamic.
};

namespace detail {

/// Devices beyond this many are not offered.
inline constexpr int max_devices = 64;

/// The device index that means the host.
inline constexpr int the_host = -1;

/// What matmul's choice of kernel needs to know of a device, beyond its device_info.
struct device_speeds {
  int kilohertz = 0;
  int memory_kilohertz = 0;
  int memory_bus_bits = 0;
  int float_to_double_ratio = 0;
};

enum class memory_kind : std::uint8_t {
  adopted,  ///< The user says that the device can reach it; checked when it is used.
  host,
  device,
  managed,
  pinned,
};

/// Where some memory lives.
struct memory_tag {
  memory_kind kind = memory_kind::adopted;
  std::uint8_t device = 0;
};

constexpr memory_tag tag_on(memory_kind kind, int device) {
  return {kind, static_cast<std::uint8_t>(device)};
}

/// Whether a stream and the default stream wait for each other.
enum class stream_order : std::uint8_t { with_default, independent };

enum class event_use : std::uint8_t { ordering, timing };

/// How many devices there are, and why if there are none.
struct device_count_result {
  int count = 0;
  std::string why_none;
};

/// What one compiled kernel can take on one device.
struct kernel_limits {
  int max_threads = 0;
  int registers = 0;
  std::size_t static_shared_bytes = 0;
  bool can_follow_up = false;  ///< It was compiled for sm_90 or newer. See enqueue_follow_up().
};

/// A launch configuration that has been checked.
struct launch_shape {
  extent3 blocks;
  extent3 threads;
  std::size_t shared_bytes = 0;
  unsigned cluster_blocks = 1;  ///< More than 1 needs sm_90, and is for the library's kernels only.
  bool is_follow_up = false;
};

/// The blocks or threads of a checked launch, as the back end's `dim3`.
template <class Dim3>
constexpr Dim3 narrowed(const extent3& size) {
  return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y),
          static_cast<unsigned>(size.z)};
}

/// A copy of `height` runs of `width` bytes, each a pitch after the last.
struct pitched_copy {
  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  std::size_t width;
  std::size_t height;
};

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
