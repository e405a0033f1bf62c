// The host's processor.
#pragma once

#include <sched.h>

#include <cstddef>
#include <fstream>
#include <string>

#include "report.hpp"

namespace bench {

inline std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unnamed processor";
}

// As in a batch job that was given one core.
inline void keep_to_one_core() {
  cpu_set_t cores;
  require(sched_getaffinity(0, sizeof cores, &cores) == 0, "sched_getaffinity");
  std::size_t first = 0;
  while (!CPU_ISSET(first, &cores)) ++first;
  CPU_ZERO(&cores);
  CPU_SET(first, &cores);
  require(sched_setaffinity(0, sizeof cores, &cores) == 0, "sched_setaffinity");
}

}  // namespace bench
