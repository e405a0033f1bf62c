// What the tensor benchmarks' results must be, worked out by plain CUDA.
#pragma once

#include <array>
#include <cstddef>

#include "../support/device.hpp"

namespace bench {

// Turns a row-major index into an offset, with a stride for each of up to four axes.
struct strided_index {
  std::size_t extents[4] = {1, 1, 1, 1};
  std::size_t strides[4] = {};

  [[nodiscard]] __host__ __device__ std::size_t size() const {
    return extents[0] * extents[1] * extents[2] * extents[3];
  }

  __device__ std::size_t operator()(std::size_t i) const {
    std::size_t offset = 0;
    for (int axis = 3; axis >= 0; --axis) {
      offset += i % extents[axis] * strides[axis];
      i /= extents[axis];
    }
    return offset;
  }
};

// Indices of the shape `seen` into a row-major array of the shape `stored`. Along each axis the two
// agree, or one has extent 1.
template <std::size_t Rank>
strided_index indices_into(const std::array<std::size_t, Rank>& stored,
                           const std::array<std::size_t, Rank>& seen) {
  strided_index index;
  std::size_t stride = 1;
  for (std::size_t axis = Rank; axis-- > 0; stride *= stored[axis]) {
    index.extents[axis] = seen[axis];
    index.strides[axis] = stored[axis] == 1 ? 0 : stride;
  }
  return index;
}

template <std::size_t Rank>
strided_index permuted_indices(const std::array<std::size_t, Rank>& stored,
                               const std::array<std::size_t, Rank>& axes) {
  const strided_index own = indices_into(stored, stored);
  strided_index index;
  for (std::size_t k = 0; k < Rank; ++k) {
    index.extents[k] = own.extents[axes[k]];
    index.strides[k] = own.strides[axes[k]];
  }
  return index;
}

// `out` is `a`, plus `b` if there is one.
struct is_sum_of {
  const float *out, *a;
  strided_index in_a;
  const float* b = nullptr;
  strided_index in_b{};

  __device__ bool operator()(std::size_t i) const {
    return out[i] == a[in_a(i)] + (b != nullptr ? b[in_b(i)] : 0);
  }
};

// Adds to each of the `kept` totals the elements at its `folded` offsets.
template <class T>
__global__ void add_along(const T* in, strided_index kept, strided_index folded, T* totals) {
  constexpr std::size_t run = 256;
  for (const std::size_t job : gk::grid_stride(kept.size() * ((folded.size() + run - 1) / run))) {
    const std::size_t total = job % kept.size();
    const std::size_t first = job / kept.size() * run;
    const T* const own = in + kept(total);
    T sum = 0;
    for (std::size_t k = first; k < min(folded.size(), first + run); ++k) sum += own[folded(k)];
    atomicAdd(totals + total, sum);
  }
}

// `out` holds the running totals of `in` over `length` elements that lie `inner` apart.
struct is_running_total {
  const float *out, *in;
  std::size_t length, inner;

  __device__ bool operator()(std::size_t i) const {
    return out[i] == in[i] + (i / inner % length == 0 ? 0 : out[i - inner]);
  }
};

// One timed call of `work`, which writes `out`.
template <class Array, class Work, class Right>
double checked_seconds(Array& out, const Work& work, const Right& right, const std::string& name) {
  poison(out);
  const double seconds = device_seconds(work);
  require_each(out.size(), right, name);
  return seconds;
}

}  // namespace bench
