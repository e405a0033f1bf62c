// Copies between a std::vector and the device, beside cudaMemcpy.
#pragma once

#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "../support/device.hpp"
#include "../support/host.hpp"
#include "../support/sampling.hpp"

namespace bench {

struct same_words {
  const int* a;
  const int* b;
  __device__ bool operator()(std::size_t i) const { return a[i] == b[i]; }
};

inline std::string size_name(std::size_t bytes) {
  if (bytes >= 1'000'000) return std::to_string(bytes / 1'000'000) + " MB";
  return bytes >= 1000 ? std::to_string(bytes / 1000) + " kB" : std::to_string(bytes) + " bytes";
}

inline std::string direction_name(bool up) { return up ? "to device, " : "to host, "; }

// One copy's source and target. Making it moves nothing through gpukit.
class copy_case {
 public:
  copy_case(std::size_t bytes, bool up)
      : up_(up),
        original_(random_vector<int>(bytes / sizeof(int), 8)),
        device_(original_),
        expected_(original_.size()) {
    gk::check(cudaMemcpy(expected_.data(), original_.data(), bytes, cudaMemcpyDeviceToHost));
    host = expected_;
  }

  // cudaMemcpy may return before the device has the data, so the peer waits as gpukit does.
  void by_cuda(int* on_host) {
    const std::size_t bytes = host.size() * sizeof(int);
    if (up_) {
      gk::check(cudaMemcpy(device_.data(), on_host, bytes, cudaMemcpyHostToDevice));
      gk::check(cudaStreamSynchronize(nullptr));
    } else {
      gk::check(cudaMemcpy(on_host, device_.data(), bytes, cudaMemcpyDeviceToHost));
    }
  }

  void by_gpukit() { up_ ? gk::copy(host, device_) : gk::copy(device_, host); }

  // `work` copies to or from `on_host`.
  template <class Work>
  double checked_seconds(int* on_host, const Work& work) {
    if (up_) {
      poison(device_);
    } else {
      std::fill_n(on_host, host.size(), -2);
    }
    gk::synchronize();
    const double seconds = wall_seconds(work);
    if (up_) {
      require_each(host.size(), same_words{device_.data(), original_.data()}, "upload");
    } else {
      require(std::equal(expected_.begin(), expected_.end(), on_host), "download");
    }
    return seconds;
  }

  // The peer uses `peers_memory`, which starts as a copy of `host`.
  times measure(int samples, int* peers_memory) {
    const auto peer = [&] { return checked_seconds(peers_memory, [&] { by_cuda(peers_memory); }); };
    const auto ours = [&] { return checked_seconds(host.data(), [&] { by_gpukit(); }); };
    return in_turn(samples, [](const auto& side) { return side(); }, peer, ours);
  }

  std::vector<int> host;

 private:
  bool up_;
  gk::device_vector<int> original_;
  gk::device_vector<int> device_;
  std::vector<int> expected_;
};

inline void copy_row(report& rows, const std::string& suffix, std::size_t bytes, bool up,
                     target aim) {
  const std::string work = direction_name(up) + size_name(bytes) + suffix;
  if (!rows.wants(work)) return;
  copy_case copy(bytes, up);
  const int samples = static_cast<int>(std::clamp<std::size_t>(800'000'000 / bytes, 7, 301)) | 1;
  rows.add(work, "cudaMemcpy", copy.measure(samples, copy.host.data()), aim,
           bytes >= 1'000'000 ? bytes_moved(static_cast<double>(bytes)) : rate{});
}

inline void beside_pinned_row(report& rows, bool up) {
  constexpr std::size_t bytes = 400'000'000;
  const std::string work = direction_name(up) + size_name(bytes) + ", beside pinned";
  if (!rows.wants(work)) return;
  copy_case copy(bytes, up);
  gk::pinned_buffer<int> pinned(copy.host.size(), gk::no_init);
  std::ranges::copy(copy.host, pinned.begin());
  rows.add(work, "pinned cudaMemcpy", copy.measure(7, pinned.data()), {0, 0.9}, bytes_moved(bytes));
}

inline void transfer_rows(report& rows) {
  for (const bool up : {true, false}) {
    // The largest goes first, so that the others find the slots pinned.
    copy_row(rows, "", 400'000'000, up, {up ? 4 : 2.5});
    beside_pinned_row(rows, up);
    copy_row(rows, "", 40'000'000, up, {up ? 3 : 2.3});
    copy_row(rows, "", 4'000'000, up, {1.3});
    for (const std::size_t bytes : {2'100'000U, 1'000'000U, 64'000U, 4000U, 4U}) {
      copy_row(rows, "", bytes, up, {0.9, 1.0});
    }
    const one_core batch_job;
    copy_row(rows, ", one core", 40'000'000, up, {0.9, 1.0});
  }
}

}  // namespace bench
