/// \file
/// Puts the process in a state that a test needs, and takes it out again if the test fails.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <vector>

namespace test {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

class simulation : gpukit::detail::immovable {
 public:
  explicit simulation(const gpukit::detail::simulated_conditions& conditions) {
    gpukit::detail::simulated = conditions;
  }
  ~simulation() { gpukit::detail::simulated = {}; }
};

/// Lets calls take `bytes` more than is in use now.
class memory_budget : gpukit::detail::immovable {
 public:
  explicit memory_budget(std::size_t bytes)
      : previous_(gpukit::set_memory_limit(gpukit::memory_stats().live_bytes + bytes)) {}
  ~memory_budget() { gpukit::set_memory_limit(previous_); }

 private:
  std::size_t previous_;
};

inline std::size_t pinned_lanes() {
  std::size_t count = 0;
  for (const auto& lane : gpukit::detail::this_staging_area().lanes) {
    if (lane.has_memory()) ++count;
  }
  return count;
}

/// Moves enough that later large copies are staged, if there are two cores.
inline void start_staging() {
  const std::vector<char> host(8 * mebibyte);
  gpukit::device_vector<char> device(host.size(), gpukit::no_init);
  for (int round = 0; round < 6; ++round) gpukit::copy(host, device);
}

}  // namespace test
