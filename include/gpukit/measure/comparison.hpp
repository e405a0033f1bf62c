/// \file
/// What compare() finds, and its report in words.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/measure/agreement.hpp>
#include <gpukit/measure/benchmark.hpp>

#include <cstddef>
#include <cstdio>
#include <iosfwd>
#include <string>

namespace gpukit::inline GPUKIT_ABI {

/// What compare() found. Times are medians, in seconds.
struct comparison {
  agreement results;                 ///< Whether the results agree, and where they do not.
  benchmark_result cpu;              ///< The CPU callable's times.
  benchmark_result gpu;              ///< The GPU callable's, with its copies and queued work.
  double copy_seconds = 0;           ///< In gpukit's copies between host and device.
  double kernel_seconds = 0;         ///< In the rest: kernels, their launches and host code.
  std::size_t copied_bytes = 0;      ///< In one run, both ways, without managed memory's pages.
  bool emulated = GPUKIT_CUDA == 0;  ///< The GPU was the CPU back end.

  /// Whether the results agree.
  explicit operator bool() const { return results.difference.empty(); }

  /// How many times as fast the GPU is, with its copies. Below 1, the CPU wins.
  [[nodiscard]] double speed_up() const { return cpu.median / gpu.median; }

  /// How many times as fast the GPU would be if the data were on the device, and stayed there.
  [[nodiscard]] double speed_up_without_copies() const { return cpu.median / kernel_seconds; }

  /// Prints the agreement, the times and a verdict on several lines, with no newline at the end.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const comparison& c) {
    c.print_agreement(stream);
    stream << "\n  CPU        " << c.cpu << "\n  GPU        " << c.gpu << "\n    copies   "
           << detail::duration_text(c.copy_seconds) << " for " << detail::bytes_text(c.copied_bytes)
           << "\n    kernels  " << detail::duration_text(c.kernel_seconds);
    const double noise = 0.1 * c.gpu.median;
    if (c.copy_seconds > noise && c.copy_seconds + c.kernel_seconds > c.gpu.median + noise) {
      stream << " (timed apart, the two take longer than together)";
    }
    c.print_verdict(stream << '\n');
    return stream;
  }

 private:
  template <class Stream>
  void print_agreement(Stream& stream) const {
    using detail::text;
    const agreement& r = results;
    stream << (*this ? "The results agree" : "The results DIFFER: ") << r.difference;
    if (r.size == 0) {
      stream << (*this ? ", but both are empty." : ".");
      return;
    }
    char largest[32];
    std::snprintf(largest, sizeof largest, "%.3g", r.largest_difference);
    stream << text({". Mismatches: ", r.mismatches, " of ", r.size, "; largest difference ",
                    largest, "; tolerance ", r.tolerance.relative, " relative, ",
                    r.tolerance.absolute, " absolute."});
    if (r.shared_nans != 0) stream << text({" NaN in both: ", r.shared_nans, "."});
  }

  template <class Stream>
  void print_verdict(Stream& stream) const {
    // A launch and the wait for it take about a tenth of this.
    constexpr double little_work_seconds = 100e-6;
    const auto times = [](double ratio) {
      char digits[48];
      std::snprintf(digits, sizeof digits, "%.*f times as fast", ratio < 100 ? 2 : 0, ratio);
      return std::string(digits);
    };
    if (emulated) {
      stream << "The speed-up means nothing here: the CPU back end only emulates a GPU.";
    } else if (speed_up() > 1) {
      stream << "The GPU wins: it is " << times(speed_up());
      if (copy_seconds > 0)
        stream << ", and " << times(speed_up_without_copies()) << " without copies";
      stream << '.';
    } else {
      stream << "The CPU wins: it is " << times(1 / speed_up()) << ". ";
      if (copy_seconds > 0 && kernel_seconds < cpu.median) {
        stream << "The copies are why: without them the GPU is " << times(speed_up_without_copies())
               << ". Keep the data on the device between calls.";
      } else if (cpu.median < little_work_seconds) {
        stream << "There is too little work to repay starting a kernel and waiting for it.";
      } else {
        stream << "Even without copies the GPU is slower: each kernel may have too little work, or "
                  "too few threads.";
      }
    }
  }
};

}  // namespace gpukit::inline GPUKIT_ABI
