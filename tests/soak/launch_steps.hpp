// The steps that launch kernels of their own, and those whose calls must be refused.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "step.hpp"

namespace soak {

template <class T>
__global__ void scale_and_add(std::size_t n, T factor, const T* x, T* y) {
  const std::size_t i = gk::global_index();
  if (i < n) y[i] += factor * x[i];
}

template <class T>
__global__ void add_up(gk::device_span<const T> x, std::int64_t* total) {
  std::int64_t own = 0;
  for (const std::size_t i : gk::grid_stride(x.size())) own += x[i];
  const std::int64_t block = gk::block_reduce(own, std::plus<>{});
  if (threadIdx.x == 0) gk::atomic_add(total, block);
}

inline void launch_on_host_ranges(step& s) {
  const std::size_t n = s.size();
  const std::vector<int> x = s.values(n), before = s.values(n);
  const int factor = s.value();
  std::vector<int> y = before;
  gk::launch(scale_and_add<int>, gk::launch_config::cover(n), n, factor, x, y);
  require_each("y", y, n, [&](std::size_t i) { return before[i] + factor * x[i]; });

  std::int64_t total = -1;
  const std::size_t blocks = s.between(1, 4), warps = s.between(1, 4);
  gk::launch(add_up<int>, {.blocks = blocks, .threads = 32 * warps}, x, gk::out(total));
  require_equal("the total", total, std::accumulate(x.begin(), x.end(), std::int64_t{0}));
}

// The kernels' input is freed while they are queued on another stream, and its size asked for
// again.
inline void free_while_in_use(step& s) {
  const std::size_t n = s.size();
  const std::vector<int> host = s.values(n);
  const auto rounds = static_cast<int>(s.between(1, on_gpu ? 20 : 4));
  gk::device_vector<int> y(n);
  const gk::stream& other = s.shared.streams[s.between(0, s.shared.streams.size() - 1)];
  {
    const gk::device_vector<int> x(host);
    other.wait(gk::current_stream().record());
    const gk::stream_scope scope(other);
    for (int round = 0; round < rounds; ++round) {
      gk::launch_async(scale_and_add<int>, gk::launch_config::cover(n), n, 1, x, y);
    }
  }
  const int mark = s.value();
  const gk::device_vector<int> successor(n, mark);
  gk::current_stream().wait(other.record());
  require_each("y", y.to_host(), n, [&](std::size_t i) { return rounds * host[i]; });
  require_each("the next buffer", successor.to_host(), n, [&](std::size_t) { return mark; });
}

template <class Error, class Call>
void require_refusal(const std::string& what, Call call) {
  try {
    call();
  } catch (const Error&) {
    return;
  }
  require(false, what + " was accepted");
}

inline void bad_sizes(step& s) {
  const std::vector<int> host = s.values(s.size());
  const std::size_t n = host.size();
  gk::device_vector<int> x(host);
  const gk::device_vector<int> longer(n + 1);
  using refused = gk::argument_error;
  require_refusal<refused>("a negative size", [&] { x.resize(-static_cast<std::int64_t>(n)); });
  require_refusal<refused>("an overflowing size", [&] { x.resize(SIZE_MAX / 2); });
  require_refusal<refused>("a copy of another size", [&] { gk::copy(longer, x); });
  require_refusal<refused>("operands of two sizes", [&] { x = x + longer; });
  require_refusal<refused>("an index past the end", [&] { x.set(n, 0); });

  // The recording is abandoned halfway, with a temporary in it.
  require_refusal<refused>("a sum in a graph", [&] {
    return gk::graph::record([&] {
      const gk::device_vector<int> doubled = x + x;
      gk::copy(doubled, x);
      return gk::sum(x);
    });
  });
  require_same("after refusals", x.to_host(), host);
}

inline void bad_launches(step& s) {
  const std::size_t n = s.size();
  const std::vector<int> x = s.values(n);
  std::vector<int> y(n);
  const auto launch = [&](const gk::launch_config& config) {
    gk::launch(scale_and_add<int>, config, n, 1, x, y);
  };
  const gk::launch_config good = gk::launch_config::cover(n);
  gk::launch_config too_wide = good, too_greedy = good;
  too_wide.threads = s.between(1025, 5000);
  too_greedy.shared_bytes = 16 * mebibyte;
  require_refusal<gk::launch_error>("too many threads", [&] { launch(too_wide); });
  require_refusal<gk::launch_error>("too much shared memory", [&] { launch(too_greedy); });
  require_refusal<gk::argument_error>(
      "a host pointer", [&] { gk::launch(scale_and_add<int>, good, n, 1, x, y.data()); });
  launch(good);
  require_same("the one launch that ran", y, x);
}

// It asks for more than the whole card, so it never takes memory that another process may need.
inline void too_much_memory(step& s) {
  const std::vector<int> host = s.values(s.size());
  gk::device_vector<int> x(host);
  const std::size_t too_many = gk::current_device().memory_bytes / sizeof(int) + s.size();
  require_refusal<gk::out_of_memory>("a vector larger than the device",
                                     [&] { return gk::device_vector<int>(too_many, gk::no_init); });
  require_refusal<gk::out_of_memory>("growing past the device", [&] { x.resize(too_many); });
  require_same("after running out of memory", x.to_host(), host);
}

}  // namespace soak
