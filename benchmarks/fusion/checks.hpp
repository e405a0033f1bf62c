// Compares results with ones that plain CUDA has worked out in double precision.
#pragma once

#include <gpukit/gpukit.hpp>

#include <array>
#include <cstddef>
#include <string>

#include "../support/python.hpp"
#include "../tensors/checks.hpp"

namespace bench {

template <int Rank>
using floats = gk::device_tensor<float, Rank>;

template <std::size_t Rank>
floats<Rank> random_tensor(const std::size_t (&extents)[Rank], std::uint64_t seed) {
  std::size_t size = 1;
  for (const std::size_t extent : extents) size *= extent;
  return {std::to_array(extents), random_vector<float>(size, seed)};
}

// `expected(i)` gives element i of `out`. Results smaller than `scale` are held to its precision.
template <class Expected>
struct is_near {
  const float* out;
  Expected expected;
  double scale = 1;

  __device__ bool operator()(std::size_t i) const {
    const double wanted = expected(i);
    return fabs(out[i] - wanted) <= 1e-4 * fmax(fabs(wanted), scale);
  }
};

template <class Expected>
is_near<Expected> near(const float* out, const Expected& expected, double scale = 1) {
  return {out, expected, scale};
}

}  // namespace bench
