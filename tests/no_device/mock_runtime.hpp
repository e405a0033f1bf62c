// Stands in for the CUDA runtime, with one GPU of the test's choosing that runs no kernel. The real
// runtime accepts no mock driver that reports success, so these definitions replace its own.
#pragma once

#include <cstddef>

namespace mock {

struct card {
  bool has_concurrent_managed_access = true;
  bool shares_host_memory = false;
  std::size_t free_bytes = std::size_t{1} << 30;
  int bus = 0;  // Its PCI bus.
  bool sees_other_cards = false;
  bool is_capturing = false;
  int status_of_waits = 0;
};

// Set it before the first call of gpukit, which remembers what it is told.
extern card gpu;

// Whether work has been queued since the last wait.
extern bool is_busy;

}  // namespace mock
