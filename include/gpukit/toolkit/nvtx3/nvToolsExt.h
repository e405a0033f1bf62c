/// \file
/// NVTX's simple marks and ranges, which do nothing without a profiler.
#pragma once

/// \cond
// NOLINTBEGIN(modernize-*, readability-identifier-naming, readability-named-parameter): NVTX's, and
// C.
typedef unsigned long long nvtxRangeId_t;

static inline void nvtxMarkA(const char* name) { (void)name; }
static inline int nvtxRangePushA(const char* name) { return (void)name, 0; }
static inline int nvtxRangePop(void) { return 0; }
static inline nvtxRangeId_t nvtxRangeStartA(const char* name) { return (void)name, 0; }
static inline void nvtxRangeEnd(nvtxRangeId_t range) { (void)range; }

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
// NOLINTEND(modernize-*, readability-identifier-naming, readability-named-parameter)
/// \endcond
