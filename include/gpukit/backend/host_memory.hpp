/// \file
/// How much memory Linux could still give out, for a GPU that shares the host's.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace gpukit::inline GPUKIT_ABI::detail {

/// What is unused, and the file cache that would be dropped on demand, without swapping. Zero if
/// the system does not say.
inline std::size_t available_host_bytes() {
  std::FILE* const file = std::fopen("/proc/meminfo", "re");
  if (file == nullptr) return 0;
  constexpr std::string_view label = "MemAvailable:";
  std::size_t kibibytes = 0;
  char line[128];
  while (std::fgets(line, sizeof line, file) != nullptr) {
    if (std::string_view(line).starts_with(label)) {
      kibibytes = std::strtoull(line + label.size(), nullptr, 10);
      break;
    }
  }
  std::fclose(file);
  return kibibytes * 1024;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
