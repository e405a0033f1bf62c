// The memory that the process holds while it is at rest, and whether that has grown.
#pragma once

#include <gpukit/gpukit.hpp>

#include <malloc.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <optional>

#include "step.hpp"

namespace soak {

// Otherwise glibc keeps tens of MiB of freed memory for each thread. Call it before any starts.
inline void make_malloc_return_memory() {
  mallopt(M_MMAP_THRESHOLD, mebibyte);  // NOLINT(concurrency-mt-unsafe)
}

struct footprint {
  std::size_t live = 0;      // by gpukit's own count
  std::size_t device = 0;    // all that the device does not call free
  std::size_t resident = 0;  // in the host's memory
};

inline footprint footprint_at_rest() {
  gk::trim_memory();
  malloc_trim(0);
  std::size_t free = 0, total = 0, mapped_pages = 0, resident_pages = 0;
  gk::check(cudaMemGetInfo(&free, &total));
  std::ifstream statistics("/proc/self/statm");
  require(!(statistics >> mapped_pages >> resident_pages).fail(), "cannot read /proc/self/statm");
  return {gk::memory_stats().live_bytes, total - free,
          resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE))};
}

// Prints one figure. With no allowance, it cannot fail.
inline bool stayed(const char* what, std::size_t before, std::size_t after,
                   std::optional<std::size_t> allowance) {
  const bool within = !allowance || after <= before + *allowance;
  std::cout << "  " << what << ": " << before << " bytes before, " << after << " after, change "
            << static_cast<std::int64_t>(after - before);
  if (allowance) {
    std::cout << (within ? ", within " : ", MORE THAN ") << *allowance << '\n';
  } else {
    std::cout << ", not judged\n";
  }
  return within;
}

// The driver keeps what it takes for a kernel that is first used after the warm-up, and for its
// deepest queues. Other processes move a GPU's free memory too, so that is judged only on request.
inline std::optional<std::size_t> device_allowance(bool card_is_unshared) {
  if (!on_gpu) return 0;
  if (card_is_unshared) return 64 * mebibyte;
  return std::nullopt;
}

// The same holds on the host, as it does for the stacks of emulated threads. A sanitizer holds on
// to freed memory, and AddressSanitizer looks for leaks itself.
inline std::optional<std::size_t> resident_allowance() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return std::nullopt;
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  return std::nullopt;
#endif
#endif
  return (on_gpu ? 128 : 32) * mebibyte;
}

inline void require_no_growth(const footprint& before, const footprint& after,
                              bool card_is_unshared) {
  const bool live = stayed("gpukit's live memory", before.live, after.live, 0);
  const bool device = stayed("the device's used memory", before.device, after.device,
                             device_allowance(card_is_unshared));
  const bool host =
      stayed("resident memory", before.resident, after.resident, resident_allowance());
  require(live && device && host, "memory did not end where it began");
}

}  // namespace soak
