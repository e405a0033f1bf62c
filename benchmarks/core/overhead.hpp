// The fixed costs of a container and of a launch.
#pragma once

#include <thrust/device_vector.h>
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <optional>
#include <string>

#include "../support/device.hpp"
#include "../support/sampling.hpp"

namespace bench {

struct is_zero {
  const float* values;
  __device__ bool operator()(std::size_t i) const { return values[i] == 0; }
};

// Each side is timed until the device has written the zeros, and again while it frees them. Between
// the two the zeros are checked and spoiled, since the next vector may get the same memory.
inline void zeroed_vector_row(report& rows, const std::string& work) {
  constexpr std::size_t size = 1'000'000;
  const auto sample = [&](auto make) {
    std::optional<decltype(make())> vector;
    gk::synchronize();
    const double making = wall_seconds([&] { vector.emplace(make()); });
    const gk::device_span<float> zeros(thrust::raw_pointer_cast(vector->data()), size);
    require_each(size, is_zero{zeros.data()}, work);
    poison(zeros);
    gk::synchronize();
    return making + wall_seconds([&] { vector.reset(); });
  };
  const auto peer = [] { return thrust::device_vector<float>(size); };
  const auto ours = [] {
    gk::device_vector<float> zeros(size);
    gk::synchronize();
    return zeros;
  };
  rows.add(work, "thrust::device_vector", in_turn(301, sample, peer, ours), {5, 20});
}

template <int = 0>
__global__ void empty_kernel() {}

inline void launch_row(report& rows, const std::string& work) {
  const auto sample = [](auto call) { return wall_seconds(call); };
  const auto peer = [] {
    empty_kernel<<<1, 1>>>();
    gk::check(cudaStreamSynchronize(nullptr));
  };
  const auto ours = [] { gk::launch(empty_kernel<>, {.blocks = 1, .threads = 1}); };
  rows.add(work, "<<<>>> and a wait", in_turn(5001, sample, peer, ours), {0.9, 1.0});
}

inline void overhead_rows(report& rows) {
  if (const char* work = "make and drop 1e6 zeroed floats, wall"; rows.wants(work)) {
    zeroed_vector_row(rows, work);
  }
  if (const char* work = "launch of an empty kernel, wall"; rows.wants(work))
    launch_row(rows, work);
}

}  // namespace bench
