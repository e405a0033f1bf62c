// Elementwise kernels beside CUB's DeviceTransform.
#pragma once

#include <cub/device/device_transform.cuh>
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

#include "../support/device.hpp"
#include "../support/sampling.hpp"

namespace bench {

inline constexpr std::size_t large_size = std::size_t{1} << 28;

struct multiply_pair {
  GPUKIT_FN float operator()(float a, float b) const { return a * b; }
};

struct threshold {
  GPUKIT_FN std::uint8_t operator()(std::uint8_t level) const { return level > 128 ? 255 : 0; }
};

struct rgb {
  std::uint8_t r, g, b;
};

struct to_grey {
  GPUKIT_FN std::uint8_t operator()(rgb p) const {
    return static_cast<std::uint8_t>(0.299F * static_cast<float>(p.r) +
                                     0.587F * static_cast<float>(p.g) +
                                     0.114F * static_cast<float>(p.b));
  }
};

template <class F, class Out, class In, std::size_t Inputs>
struct is_result_of {
  const Out* out;
  const In* in[Inputs];

  __device__ bool operator()(std::size_t i) const {
    if constexpr (Inputs == 1) {
      return out[i] == F{}(in[0][i]);
    } else {
      return out[i] == F{}(in[0][i], in[1][i]);
    }
  }
};

template <class F, class Out, class A, class... B>
void transform_row(report& rows, const std::string& work, target aim, gk::device_span<A> a,
                   gk::device_span<B>... b) {
  gk::device_vector<Out> out(a.size(), gk::no_init);
  const is_result_of<F, Out, A, 1 + sizeof...(B)> right{out.data(), {a.data(), b.data()...}};
  const auto sample = [&](auto call) {
    poison(out);
    const double seconds = device_seconds(call);
    require_each(out.size(), right, work);
    return seconds;
  };
  const auto peer = [&] {
    gk::check(cub::DeviceTransform::Transform(cuda::std::make_tuple(a.data(), b.data()...),
                                              out.data(), static_cast<int>(a.size()), F{}));
  };
  const auto ours = [&] { gk::transform_async(a, b..., out, F{}); };
  const std::size_t bytes = a.size() * ((sizeof(Out) + sizeof(A)) + ... + sizeof(B));
  rows.add(work, "CUB DeviceTransform", in_turn(51, sample, peer, ours), aim,
           bytes_moved(static_cast<double>(bytes)));
}

inline void elementwise_rows(report& rows) {
  if (const char* work = "c = a * b, 2^28 floats"; rows.wants(work)) {
    auto a = random_vector<float>(large_size, 1);
    auto b = random_vector<float>(large_size, 2);
    transform_row<multiply_pair, float>(rows, work, {0.98, 1.02}, a.view(), b.view());
  }
  if (const char* work = "threshold, 2^28 bytes"; rows.wants(work)) {
    auto levels = random_vector<std::uint8_t>(large_size, 3);
    transform_row<threshold, std::uint8_t>(rows, work, {0.98, 1.02}, levels.view());
  }
  if (const char* work = "RGB to grey, 2^28 pixels"; rows.wants(work)) {
    auto bytes = random_vector<std::uint8_t>(3 * large_size, 4);
    const gk::device_span<rgb> pixels(reinterpret_cast<rgb*>(bytes.data()), large_size);
    transform_row<to_grey, std::uint8_t>(rows, work, {0.98, 1.03}, pixels);
  }
}

}  // namespace bench
