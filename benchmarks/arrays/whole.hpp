// Algorithms over one long array, beside Thrust and CUB.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/transform.h>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <gpukit/gpukit.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../support/device.hpp"
#include "../support/sampling.hpp"

namespace bench {

inline constexpr int many_floats = 1 << 28;
inline constexpr int many_bytes = 1 << 30;

// Scratch for any of the CUB calls here.
struct cub_scratch {
  std::size_t size = std::size_t{64} << 20;
  gk::device_vector<char> room = gk::device_vector<char>(size, gk::no_init);
};

// Times calls that hand their result to the host, and checks it with `right`.
template <class Right, class Peer, class Ours>
times to_host_times(const std::string& work, Right right, Peer peer, Ours ours, int samples = 31) {
  const auto sample = [&](const auto& call) {
    decltype(call()) result{};
    gk::synchronize();
    const double seconds = wall_seconds([&] { result = call(); });
    require(right(result), work);
    return seconds;
  };
  return in_turn(samples, sample, peer, ours);
}

// Times calls that leave `out` on the device, and checks each element with `right`.
template <class Out, class Right, class Peer, class Ours>
times on_device_times(const std::string& work, Out& out, Right right, Peer peer, Ours ours) {
  const auto sample = [&](const auto& call) {
    poison(out);
    const double seconds = device_seconds(call);
    require_each(out.size(), right, work);
    return seconds;
  };
  return in_turn(31, sample, peer, ours);
}

struct is_sum_with_reverse {
  const float *a, *b, *c;
  __device__ bool operator()(std::size_t i) const { return c[i] == a[i] + b[many_floats - 1 - i]; }
};

inline void reverse_row(report& rows, const std::string& work) {
  const auto a = random_vector<float>(many_floats, 1);
  const auto b = random_vector<float>(many_floats, 2);
  gk::device_vector<float> c(many_floats, gk::no_init);
  const auto peer = [&] {
    thrust::transform(thrust::cuda::par_nosync, a.data(), a.data() + many_floats,
                      thrust::make_reverse_iterator(b.data() + many_floats), c.data(),
                      cuda::std::plus<>{});
  };
  rows.add(work, "Thrust",
           on_device_times(work, c, is_sum_with_reverse{a.data(), b.data(), c.data()}, peer,
                           [&] { c = a + gk::reverse(b); }),
           {1.00, 1.05}, bytes_moved(12.0 * many_floats));
}

inline void dot_row(report& rows, const std::string& work) {
  const auto a = random_vector<float>(many_floats, 1);
  const auto b = random_vector<float>(many_floats, 2);
  const auto product = [&](auto zero) {
    return thrust::inner_product(thrust::device, a.data(), a.data() + many_floats, b.data(), zero);
  };
  const double exact = product(0.0);
  rows.add(work, "thrust::inner_product",
           to_host_times(
               work, [&](float found) { return std::abs(found - exact) < 0.1; },
               [&] { return product(0.0F); }, [&] { return gk::dot(a, b); }),
           {1.00, 1.08}, bytes_moved(8.0 * many_floats));
}

// gk::argmax hands its result to the host, so the peer fetches its own too.
inline void argmax_row(report& rows, const std::string& work) {
  constexpr std::size_t planted = 123'456'789;
  auto a = random_vector<float>(many_floats, 1);
  a.set(planted, 2);
  cub_scratch scratch;
  gk::pinned_buffer<std::int64_t> index(1);
  gk::device_vector<float> value(1);
  const auto peer = [&] {
    index[0] = 0;
    gk::check(cub::DeviceReduce::ArgMax(scratch.room.data(), scratch.size, a.data(), value.data(),
                                        index.data(), many_floats));
    gk::check(cudaStreamSynchronize(nullptr));
    return static_cast<std::size_t>(index[0]);
  };
  rows.add(work, "CUB DeviceReduce",
           to_host_times(
               work, [](std::size_t found) { return found == planted; }, peer,
               [&] { return gk::argmax(a); }),
           {0.98, 1.04}, bytes_moved(4.0 * many_floats));
}

template <class T>
struct holds {
  const T* found;
  const T* expected;
  __device__ bool operator()(std::size_t i) const { return found[i] == expected[i]; }
};

inline std::vector<std::uint64_t> count_values(const gk::device_vector<std::uint8_t>& values) {
  std::vector<std::uint64_t> counts(256);
  for (const std::uint8_t value : values.to_host()) ++counts[value];
  return counts;
}

inline void byte_sum_row(report& rows, const std::string& work) {
  const auto a = random_vector<std::uint8_t>(many_bytes, 3);
  gk::device_vector<std::uint64_t> total(1);
  const gk::device_vector<std::uint64_t> exact{
      thrust::reduce(thrust::device, a.data(), a.data() + many_bytes, std::uint64_t{0})};
  cub_scratch scratch;
  const auto peer = [&] {
    gk::check(cub::DeviceReduce::Sum(scratch.room.data(), scratch.size, a.data(), total.data(),
                                     many_bytes));
  };
  rows.add(work, "CUB DeviceReduce",
           on_device_times(work, total, holds<std::uint64_t>{total.data(), exact.data()}, peer,
                           [&] { gk::reduce_into(a, total, std::uint64_t{0}, std::plus<>{}); }),
           {1.05, 1.15}, bytes_moved(many_bytes));
}

struct is_running_sum {
  const float *in, *out;
  __device__ bool operator()(std::size_t i) const {
    return out[i] == (i == 0 ? 0 : out[i - 1]) + in[i];
  }
};

// The values are small whole numbers, so that every order of adding them is exact.
inline void scan_row(report& rows, const std::string& work) {
  const gk::device_vector<float> a = gk::round(4 * random_vector<float>(many_floats, 1));
  gk::device_vector<float> out(many_floats, gk::no_init);
  cub_scratch scratch;
  const auto peer = [&] {
    gk::check(cub::DeviceScan::InclusiveSum(scratch.room.data(), scratch.size, a.data(), out.data(),
                                            many_floats));
  };
  rows.add(work, "CUB DeviceScan",
           on_device_times(work, out, is_running_sum{a.data(), out.data()}, peer,
                           [&] { gk::inclusive_scan(a, out, std::plus<>{}); }),
           {0.95, 1.10}, bytes_moved(8.0 * many_floats));
}

inline void find_row(report& rows, const std::string& work) {
  const auto a = random_vector<float>(many_floats, 1);
  const float* const end = a.data() + many_floats;
  rows.add(work, "thrust::find",
           to_host_times(
               work, [](bool absent) { return absent; },
               [&] { return thrust::find(thrust::device, a.data(), end, 2.0F) == end; },
               [&] { return !gk::find(a, 2.0F); }, 11),
           {15, 25}, bytes_moved(4.0 * many_floats));
}

inline void histogram_row(report& rows, const std::string& work,
                          const gk::device_vector<std::uint8_t>& a) {
  const std::vector<std::uint64_t> exact = count_values(a);
  gk::device_vector<unsigned> narrow(256);
  gk::device_vector<std::uint64_t> wide;
  cub_scratch scratch;
  const auto peer = [&] {
    poison(narrow);
    const double seconds = device_seconds([&] {
      gk::check(cub::DeviceHistogram::HistogramEven(scratch.room.data(), scratch.size, a.data(),
                                                    narrow.data(), 257, 0, 256, many_bytes));
    });
    require(std::ranges::equal(narrow.to_host(), exact), work);
    return seconds;
  };
  const auto ours = [&] {
    wide.clear();
    const double seconds = device_seconds([&] { wide = gk::histogram(a, 256, 0, 256); });
    require(wide.to_host() == exact, work);
    return seconds;
  };
  rows.add(work, "CUB DeviceHistogram",
           in_turn(
               31, [](const auto& side) { return side(); }, peer, ours),
           {0.95, 1.25}, bytes_moved(many_bytes));
}

inline void whole_array_rows(report& rows) {
  if (const char* work = "a + reverse(b), 2^28 floats"; rows.wants(work)) reverse_row(rows, work);
  if (const char* work = "dot, 2^28 floats, wall"; rows.wants(work)) dot_row(rows, work);
  if (const char* work = "argmax, 2^28 floats, wall"; rows.wants(work)) argmax_row(rows, work);
  if (const char* work = "sum, 2^30 bytes"; rows.wants(work)) byte_sum_row(rows, work);
  if (const char* work = "inclusive scan, 2^28 floats"; rows.wants(work)) scan_row(rows, work);
  if (const char* work = "find an absent value, 2^28 floats, wall"; rows.wants(work))
    find_row(rows, work);
  if (const char* work = "histogram, 2^30 uniform bytes"; rows.wants(work)) {
    histogram_row(rows, work, random_vector<std::uint8_t>(many_bytes, 3));
  }
  if (const char* work = "histogram, 2^30 equal bytes"; rows.wants(work)) {
    histogram_row(rows, work, gk::device_vector<std::uint8_t>(many_bytes, 77));
  }
}

}  // namespace bench
