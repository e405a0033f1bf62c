/// \file
/// CUDA's status codes, in its words, and the exception that matches each.
#pragma once

#include <gpukit/backend/cpu/api/runtime_types.hpp>
#include <gpukit/backend/status_codes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/text.hpp>

#include <string>

namespace gpukit::inline GPUKIT_ABI {
namespace detail::backend {

struct status_words {
  cudaError_t status;
  const char* name;
  const char* meaning;
};

#define GPUKIT_WORDS(name, number, meaning) {name, #name, meaning},
inline constexpr status_words known_statuses[] = {GPUKIT_STATUSES(GPUKIT_WORDS)};
#undef GPUKIT_WORDS

inline status_words words_for(cudaError_t status) noexcept {
  for (const status_words& known : known_statuses) {
    if (known.status == status) return known;
  }
  return {status, "unrecognized error code", "unrecognized error code"};
}

/// This thread's latest failure of a runtime call.
GPUKIT_SHARED_STATE inline constinit thread_local cudaError_t last_error = cudaSuccess;

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(cudaError_t status,
                                                        source_location caller) {
  last_error = cudaSuccess;
  const status_words words = words_for(status);
  const std::string reason = text({words.meaning, " (", words.name, ")"});
  if (means_no_device(status)) throw no_device("no usable GPU: " + reason, caller);
  if (means_lost_context(status)) throw kernel_fault("a kernel failed: " + reason, true, caller);
  if (means_missing_architecture(status) || means_bad_configuration(status)) {
    throw launch_error(reason, caller);
  }
  if (status == cudaErrorMemoryAllocation) throw out_of_memory(reason, caller);
  throw cuda_error(reason, status, caller);
}

}  // namespace detail::backend

/// Throws the exception that matches `status`, unless it is `cudaSuccess`. Wrap your own CUDA
/// runtime calls in it.
/// ```cpp
/// gk::check(cudaMalloc(&a, bytes));
/// ```
inline void check(cudaError_t status, source_location caller = source_location::current()) {
  if (status != cudaSuccess) detail::backend::fail(status, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
