// load_npy of a file in the page cache, beside cupy.load, and beside reading it whole and copying
// that to the device.
#pragma once

#include <gpukit/npy.hpp>

#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "../support/device.hpp"
#include "../support/python.hpp"
#include "../support/report.hpp"
#include "../support/sampling.hpp"

namespace bench {

inline void file_rows(report& rows) {
  const std::string work = "load_npy, 1 GB";
  if (!rows.wants(work)) return;
  constexpr std::streamsize bytes = 1'000'000'000;
  const gk::device_vector<float> expected = random_vector<float>(bytes / sizeof(float), 1);
  const auto path =
      std::filesystem::temp_directory_path() / ("gpukit_" + std::to_string(getpid()) + ".npy");
  gk::save_npy(path, expected);

  gk::device_vector<float> x(expected.size());
  const auto host = std::make_unique<char[]>(bytes);
  const auto peer = [&] {
    std::ifstream(path, std::ios::binary).seekg(-bytes, std::ios::end).read(host.get(), bytes);
    gk::check(cudaMemcpy(x.data(), host.get(), bytes, cudaMemcpyHostToDevice));
  };
  const auto sample = [&](const auto& call) {
    poison(x);
    gk::synchronize();
    const double seconds = wall_seconds(call);
    require(gk::equal(x, expected), work);
    return seconds;
  };
  const times seconds =
      in_turn(3, sample, peer, [&] { x = gk::load_npy<gk::device_vector<float>>(path); });
  std::filesystem::remove(path);
  add_against_python(rows, work, "read, cudaMemcpy", seconds, {2, 5});
  rows.add(work + ", against C++", "read, cudaMemcpy", seconds, {});
}

}  // namespace bench
