// Sums beside CUB's DeviceReduce and thrust::reduce.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <cub/device/device_reduce.cuh>
#include <gpukit/gpukit.hpp>

#include <cmath>
#include <cstddef>
#include <functional>
#include <string>

#include "../support/device.hpp"
#include "../support/sampling.hpp"

namespace bench {

// Random floats, and what their sum should be.
class summands {
 public:
  explicit summands(std::size_t size) : values(random_vector<float>(size, 5)) {
    for (const float value : values.to_host()) exact_ += value;
  }

  // The sum's own spread is 0.58 sqrt(n), so this notices a few missing elements.
  void require_sum(float total, const std::string& work) const {
    require(std::abs(total - exact_) < 2e-5 * std::sqrt(static_cast<double>(values.size())), work);
  }

  gk::device_vector<float> values;

 private:
  double exact_ = 0;
};

inline void sum_on_device_row(report& rows, const std::string& work) {
  constexpr int size = 1 << 28;
  const summands in(size);
  gk::device_vector<float> total(1);
  std::size_t scratch_bytes = 0;
  gk::check(cub::DeviceReduce::Sum(nullptr, scratch_bytes, in.values.data(), total.data(), size));
  gk::device_vector<char> scratch(scratch_bytes);
  const auto sample = [&](auto call) {
    poison(total);
    const double seconds = device_seconds(call);
    in.require_sum(total.get(0), work);
    return seconds;
  };
  const auto peer = [&] {
    gk::check(cub::DeviceReduce::Sum(scratch.data(), scratch_bytes, in.values.data(), total.data(),
                                     size));
  };
  const auto ours = [&] { gk::reduce_into(in.values, total, 0.0F, std::plus<>{}); };
  rows.add(work, "CUB DeviceReduce", in_turn(101, sample, peer, ours), {1.00, 1.05},
           bytes_moved(4.0 * size));
}

inline void sum_to_host_row(report& rows, const std::string& work, std::size_t size) {
  const summands in(size);
  const auto sample = [&](auto call) {
    float total = 0;
    gk::synchronize();
    const double seconds = wall_seconds([&] { total = call(); });
    in.require_sum(total, work);
    return seconds;
  };
  const float* const first = in.values.data();
  const auto peer = [&] { return thrust::reduce(thrust::device, first, first + size); };
  const auto ours = [&] { return gk::sum(in.values); };
  rows.add(work, "thrust::reduce", in_turn(501, sample, peer, ours), {2, 3});
}

inline void reduction_rows(report& rows) {
  if (const char* work = "sum, 2^28 floats"; rows.wants(work)) sum_on_device_row(rows, work);
  for (const int exponent : {3, 6, 7}) {
    const std::string work = "sum to the host, 1e" + std::to_string(exponent) + " floats, wall";
    if (rows.wants(work)) {
      sum_to_host_row(rows, work, static_cast<std::size_t>(std::lround(std::pow(10, exponent))));
    }
  }
}

}  // namespace bench
