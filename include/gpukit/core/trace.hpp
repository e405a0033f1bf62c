/// \file
/// Names the library's calls for Nsight Systems, if `GPUKIT_NVTX` is defined.
#pragma once

#include <gpukit/core/config.hpp>

/// \cond
#if defined(GPUKIT_NVTX) && (GPUKIT_CUDA || __has_include(<nvtx3/nvToolsExt.h>))
#include <gpukit/core/lock.hpp>

#include <nvtx3/nvToolsExt.h>

namespace gpukit::inline GPUKIT_ABI::detail {

GPUKIT_SHARED_STATE inline nvtxDomainHandle_t trace_domain() {
  static nvtxDomainHandle_t domain = nvtxDomainCreateA("gpukit");
  return domain;
}

/// Set while this thread is in a traced call whose nested calls are not to be traced.
GPUKIT_SHARED_STATE inline constinit thread_local bool trace_hidden = false;

class trace_range : immovable {
 public:
  trace_range(const char* name, bool hides_inner_calls) : shown_(!trace_hidden) {
    if (!shown_) return;
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = name;
    nvtxDomainRangePushEx(trace_domain(), &attributes);
    trace_hidden = hides_inner_calls;
  }

  ~trace_range() {
    if (!shown_) return;
    trace_hidden = false;
    nvtxDomainRangePop(trace_domain());
  }

 private:
  bool shown_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail

// Opens a public function that does device work. Only the outermost shows, so dot has no sum in it.
#define GPUKIT_TRACE(name) const ::gpukit::detail::trace_range gpukit_trace(name, true)
// Opens a public function that runs the user's host code, whose calls show inside its range.
#define GPUKIT_TRACE_AROUND(name) const ::gpukit::detail::trace_range gpukit_trace(name, false)
#else
#define GPUKIT_TRACE(name)
#define GPUKIT_TRACE_AROUND(name)
#endif
/// \endcond
