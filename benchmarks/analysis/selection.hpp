// top_k and median beside the Python libraries, and beside sorting a copy, which is made before
// the clock starts. The times are those that the host waits.
#pragma once

#include <gpukit/sort.hpp>

#include <cstddef>
#include <string>

#include "../support/device.hpp"
#include "../support/python.hpp"
#include "../support/report.hpp"
#include "../support/sampling.hpp"

namespace bench {

inline void selection_rows_on(report& rows, const std::string& data,
                              const gk::device_vector<float>& x) {
  gk::device_vector<float> sorted = x;
  gk::sort(sorted);
  const double low = sorted.get(x.size() / 2 - 1);
  const auto middle = static_cast<float>((low + sorted.get(x.size() / 2)) / 2);
  const gk::device_vector<float> best = gk::reverse(sorted.subspan(x.size() - 100, 100));
  const auto sample = [&](const auto& call) {
    sorted = x;
    gk::synchronize();
    return wall_seconds([&] {
      call();
      gk::synchronize();
    });
  };
  const auto peer = [&] { gk::sort(sorted); };
  const auto add = [&](const std::string& work, times seconds) {
    if (data == "random") {
      add_against_python(rows, work, "gpukit's sort", seconds, {5, 12});
    } else {
      rows.add(work, "gpukit's sort", seconds, {1.5, 5});
    }
  };

  if (const std::string work = "top_k, 100 of 1e8 " + data + " floats"; rows.wants(work)) {
    decltype(gk::top_k(x, 100)) top;
    const times seconds = in_turn(9, sample, peer, [&] { top = gk::top_k(x, 100); });
    require(gk::equal(top.values, best) && gk::equal(gk::gather(x, top.indices), best), work);
    add(work, seconds);
  }
  if (const std::string work = "median, 1e8 " + data + " floats"; rows.wants(work)) {
    add(work, in_turn(9, sample, peer, [&] { require(gk::median(x) == middle, work); }));
  }
}

inline void selection_rows(report& rows) {
  constexpr std::size_t size = 100'000'000;
  gk::device_vector<float> x = random_vector<float>(size, 1);
  selection_rows_on(rows, "random", x);
  gk::sort(x);
  selection_rows_on(rows, "sorted", x);
  gk::fill(x, 1.0F);
  selection_rows_on(rows, "equal", x);
  x = gk::cast<float>(random_vector<float>(size, 2) > 0.0F);
  selection_rows_on(rows, "two-valued", x);
}

}  // namespace bench
