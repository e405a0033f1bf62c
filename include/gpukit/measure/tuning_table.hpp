/// \file
/// What tune() finds, and its report as a table.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/launch/config.hpp>
#include <gpukit/measure/benchmark.hpp>

#include <cstdio>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {

/// One configuration that tune() tried.
struct tuning_row {
  launch_config config;   ///< What was tried.
  benchmark_result time;  ///< Of the kernel alone. It has no runs if this was skipped.
  std::string skipped;    ///< Why the kernel cannot be launched so, or empty if it can.
};

/// What tune() found.
struct tuning {
  std::vector<tuning_row> rows;  ///< In the order given.
  launch_config best;            ///< The one with the lowest median.
  benchmark_result best_time;    ///< Its times.

  /// Prints a table with a line for each row, and no newline after the last.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const tuning& t) {
    const auto cell = [&](const std::string& words) {
      char padded[80];
      std::snprintf(padded, sizeof padded, " %11s", words.c_str());
      stream << padded;
    };
    bool has_shared = false;
    for (const tuning_row& row : t.rows) has_shared |= row.config.shared_bytes.value != 0;
    cell("threads");
    cell("blocks");
    if (has_shared) cell("shared");
    cell("median");
    cell("spread");
    bool marked = false;
    for (const tuning_row& row : t.rows) {
      stream << '\n';
      cell(detail::extent_text(row.config.threads));
      cell(detail::extent_text(row.config.blocks));
      if (has_shared) cell(detail::text({row.config.shared_bytes.value}));
      if (!row.skipped.empty()) {
        stream << "  skipped: " << row.skipped;
        continue;
      }
      cell(detail::duration_text(row.time.median));
      cell(detail::duration_text(row.time.spread));
      if (row.time.median == t.best_time.median && !std::exchange(marked, true)) {
        stream << "  fastest";
      }
    }
    if (GPUKIT_CUDA == 0) stream << "\nOn the CPU back end, these times say nothing about a GPU.";
    return stream;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI
