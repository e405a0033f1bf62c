// c = a * b on host vectors, copies included, and a round trip through managed memory.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/transform.h>
#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "../support/device.hpp"
#include "../support/sampling.hpp"

namespace bench {

template <class T>
__global__ void multiply(std::size_t n, const T* a, const T* b, T* c) {
  const std::size_t i = gk::global_index();
  if (i < n) c[i] = a[i] * b[i];
}

template <class T>
__global__ void double_each(std::size_t n, T* x) {
  const std::size_t i = gk::global_index();
  if (i < n) x[i] *= 2;
}

inline unsigned blocks_for(std::size_t n) { return static_cast<unsigned>((n + 255) / 256); }

// The peers' device memory is allocated outside the timed call.
inline void product_rows(report& rows, std::size_t n, const std::string& size, target by_launch,
                         target by_transform) {
  const std::string launch_work = "host c = a * b by launch, " + size;
  const std::string transform_work = "host c = a * b by transform, " + size;
  if (!rows.wants(launch_work) && !rows.wants(transform_work)) return;
  const std::vector<float> a = random_vector<float>(n, 9).to_host();
  const std::vector<float> b = random_vector<float>(n, 10).to_host();
  std::vector<float> c(n);
  thrust::device_vector<float> da(n), db(n), dc(n);

  const auto loop = [&] { std::ranges::transform(a, b, c.begin(), std::multiplies<>{}); };
  const auto by_hand = [&] {
    gk::check(cudaMemcpy(da.data().get(), a.data(), n * sizeof(float), cudaMemcpyHostToDevice));
    gk::check(cudaMemcpy(db.data().get(), b.data(), n * sizeof(float), cudaMemcpyHostToDevice));
    multiply<<<blocks_for(n), 256>>>(n, da.data().get(), db.data().get(), dc.data().get());
    gk::check(cudaMemcpy(c.data(), dc.data().get(), n * sizeof(float), cudaMemcpyDeviceToHost));
  };
  const auto by_thrust = [&] {
    thrust::copy(a.begin(), a.end(), da.begin());
    thrust::copy(b.begin(), b.end(), db.begin());
    thrust::transform(da.begin(), da.end(), db.begin(), dc.begin(), cuda::std::multiplies<>{});
    thrust::copy(dc.begin(), dc.end(), c.begin());
  };
  const auto launch = [&] {
    gk::launch(multiply<float>, gk::launch_config::cover(n), n, a, b, gk::out(c));
  };
  const auto transform = [&] { gk::transform(a, b, c, std::multiplies<>{}); };

  loop();
  const std::vector<float> expected = c;
  const auto sample = [&](const auto& call) {
    std::ranges::fill(c, -2.0F);
    const double seconds = wall_seconds(call);
    require(c == expected, "host c = a * b");
    return seconds;
  };
  const int samples = n > 50'000'000 ? 5 : 21;
  if (rows.wants(launch_work)) {
    rows.add(launch_work, "hand-written CUDA", in_turn(samples, sample, by_hand, launch),
             by_launch);
  }
  if (rows.wants(transform_work)) {
    rows.add(transform_work, "hand-written CUDA", in_turn(samples, sample, by_hand, transform),
             by_transform);
    rows.add(transform_work, "Thrust", in_turn(samples, sample, by_thrust, transform), {});
    rows.add(transform_work, "a loop on one core", in_turn(samples, sample, loop, transform), {});
  }
}

// Iterating lets gpukit bring the buffer back in one move. Indexing leaves that to page faults.
inline void managed_row(report& rows, const std::string& work, bool iterate, target aim) {
  constexpr std::size_t n = 10'000'000;
  gk::managed_buffer<int> x(n, gk::no_init);
  const auto sample = [&](const auto& kernel) {
    long total = 0;
    const double seconds = wall_seconds([&] {
      for (std::size_t i = 0; i < n; ++i) x[i] = static_cast<int>(i);
      kernel();
      for (const int value : std::span(iterate ? x.begin() : x.data(), n)) total += value;
    });
    require(total == long{n} * (long{n} - 1), work);
    return seconds;
  };
  const auto peer = [&] {
    double_each<<<blocks_for(n), 256>>>(n, x.data());
    gk::check(cudaDeviceSynchronize());
  };
  const auto ours = [&] { gk::launch(double_each<int>, gk::launch_config::cover(n), n, x); };
  rows.add(work, "no prefetch", in_turn(15, sample, peer, ours), aim);
}

inline void whole_job_rows(report& rows) {
  product_rows(rows, 100'000'000, "1e8", {3.5, 6}, {4, 8});
  product_rows(rows, 10'000'000, "1e7", {3, 6}, {3, 8});
  if (const char* work = "40 MB managed: write, kernel, read"; rows.wants(work)) {
    managed_row(rows, work, true, {1.3, 1.5});
  }
  if (const char* work = "40 MB managed, read by index"; rows.wants(work)) {
    managed_row(rows, work, false, {});
  }
}

}  // namespace bench
