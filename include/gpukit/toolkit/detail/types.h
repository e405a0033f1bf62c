/// \file
/// The runtime's types and constants that gpukit.hpp leaves out, with CUDA's values.
#pragma once

#include <gpukit/backend/cpu/api/runtime_types.hpp>
#include <gpukit/backend/cpu/api/vector_types.hpp>

/// \cond
// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): CUDA's, and C.
// NVIDIA's helper_cuda.h looks for __DRIVER_TYPES_H__.
#define __DRIVER_TYPES_H__
#define CUDART_VERSION 13000
#define CUDART_CB
#define CUDARTAPI

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
// clang-format off
#define GPUKIT_WIDE_VECTORS(name, T)                                                                  \
  GPUKIT_VECTOR_TYPE(name##4_16a, 16, T x; T y; T z; T w, (T x, T y, T z, T w), x, y, z, w)           \
  GPUKIT_VECTOR_TYPE(name##4_32a, 32, T x; T y; T z; T w, (T x, T y, T z, T w), x, y, z, w)
// clang-format on
GPUKIT_WIDE_VECTORS(long, long)
GPUKIT_WIDE_VECTORS(ulong, unsigned long)
GPUKIT_WIDE_VECTORS(longlong, long long)
GPUKIT_WIDE_VECTORS(ulonglong, unsigned long long)
GPUKIT_WIDE_VECTORS(double, double)
#undef GPUKIT_WIDE_VECTORS
// NOLINTEND(bugprone-macro-parentheses)

// Programs test for these, though nothing here returns them.
#define cudaErrorCudartUnloading ((cudaError_t)4)
#define cudaErrorInvalidHostPointer ((cudaError_t)16)
#define cudaErrorDevicesUnavailable ((cudaError_t)46)
#define cudaErrorMissingConfiguration ((cudaError_t)52)
#define cudaErrorECCUncorrectable ((cudaError_t)214)
#define cudaErrorUnsupportedLimit ((cudaError_t)215)
#define cudaErrorPeerAccessAlreadyEnabled ((cudaError_t)704)
#define cudaErrorPeerAccessNotEnabled ((cudaError_t)705)
#define cudaErrorSetOnActiveProcess ((cudaError_t)708)
#define cudaErrorMisalignedAddress ((cudaError_t)716)

#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)
#define cudaStreamLegacy ((cudaStream_t)0)
#define cudaStreamPerThread gpukit_stream_of_this_thread()

GPUKIT_FLAG cudaDeviceScheduleAuto = 0;
GPUKIT_FLAG cudaDeviceScheduleSpin = 1;
GPUKIT_FLAG cudaDeviceScheduleYield = 2;
GPUKIT_FLAG cudaDeviceScheduleBlockingSync = 4;
GPUKIT_FLAG cudaDeviceBlockingSync = 4;
GPUKIT_FLAG cudaDeviceMapHost = 8;
GPUKIT_FLAG cudaDeviceLmemResizeToMax = 16;
GPUKIT_FLAG cudaHostRegisterDefault = 0;
GPUKIT_FLAG cudaHostRegisterPortable = 1;
GPUKIT_FLAG cudaHostRegisterMapped = 2;
GPUKIT_FLAG cudaHostRegisterReadOnly = 8;
GPUKIT_FLAG cudaMemAttachSingle = 4;

// Each attribute of a device, with its number and the property that holds it.
#define GPUKIT_DEVICE_ATTRIBUTES(X)                                         \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock)                              \
  X(MaxBlockDimX, 2, maxThreadsDim[0])                                      \
  X(MaxBlockDimY, 3, maxThreadsDim[1])                                      \
  X(MaxBlockDimZ, 4, maxThreadsDim[2])                                      \
  X(MaxGridDimX, 5, maxGridSize[0])                                         \
  X(MaxGridDimY, 6, maxGridSize[1])                                         \
  X(MaxGridDimZ, 7, maxGridSize[2])                                         \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                          \
  X(TotalConstantMemory, 9, totalConstMem)                                  \
  X(WarpSize, 10, warpSize)                                                 \
  X(MaxPitch, 11, memPitch)                                                 \
  X(MaxRegistersPerBlock, 12, regsPerBlock)                                 \
  X(ClockRate, 13, clockRate)                                               \
  X(TextureAlignment, 14, textureAlignment)                                 \
  X(GpuOverlap, 15, deviceOverlap)                                          \
  X(MultiProcessorCount, 16, multiProcessorCount)                           \
  X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                        \
  X(Integrated, 18, integrated)                                             \
  X(CanMapHostMemory, 19, canMapHostMemory)                                 \
  X(ComputeMode, 20, computeMode)                                           \
  X(ConcurrentKernels, 31, concurrentKernels)                               \
  X(EccEnabled, 32, ECCEnabled)                                             \
  X(PciBusId, 33, pciBusID)                                                 \
  X(PciDeviceId, 34, pciDeviceID)                                           \
  X(TccDriver, 35, tccDriver)                                               \
  X(MemoryClockRate, 36, memoryClockRate)                                   \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth)                               \
  X(L2CacheSize, 38, l2CacheSize)                                           \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)           \
  X(AsyncEngineCount, 40, asyncEngineCount)                                 \
  X(UnifiedAddressing, 41, unifiedAddressing)                               \
  X(PciDomainId, 50, pciDomainID)                                           \
  X(ComputeCapabilityMajor, 75, major)                                      \
  X(ComputeCapabilityMinor, 76, minor)                                      \
  X(StreamPrioritiesSupported, 78, streamPrioritiesSupported)               \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor)       \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)               \
  X(ManagedMemory, 83, managedMemory)                                       \
  X(IsMultiGpuBoard, 84, isMultiGpuBoard)                                   \
  X(HostNativeAtomicSupported, 86, hostNativeAtomicSupported)               \
  X(SingleToDoublePrecisionPerfRatio, 87, singleToDoublePrecisionPerfRatio) \
  X(PageableMemoryAccess, 88, pageableMemoryAccess)                         \
  X(ConcurrentManagedAccess, 89, concurrentManagedAccess)                   \
  X(ComputePreemptionSupported, 90, computePreemptionSupported)             \
  X(CooperativeLaunch, 95, cooperativeLaunch)                               \
  X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)               \
  X(HostRegisterSupported, 99, hostRegisterSupported)                       \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)            \
  X(MaxPersistingL2CacheSize, 108, persistingL2CacheMaxSize)                \
  X(MaxAccessPolicyWindowSize, 109, accessPolicyMaxWindowSize)              \
  X(MemoryPoolsSupported, 115, memoryPoolsSupported)

#define GPUKIT_ENUMERATOR(name, number, property) cudaDevAttr##name = (number),
enum cudaDeviceAttr { GPUKIT_DEVICE_ATTRIBUTES(GPUKIT_ENUMERATOR) };
#undef GPUKIT_ENUMERATOR

// clang-format off
enum cudaComputeMode { cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited,
                       cudaComputeModeExclusiveProcess };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize,
                 cudaLimitDevRuntimeSyncDepth, cudaLimitDevRuntimePendingLaunchCount,
                 cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize };
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1,
                     cudaFuncCachePreferEqual };
enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte,
                           cudaSharedMemBankSizeEightByte };
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1 = 0,
                          cudaSharedmemCarveoutMaxShared = 100 };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
                         cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice,
                      cudaMemoryTypeManaged };
enum cudaMemoryAdvise { cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly,
                        cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation,
                        cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy };
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice,
                           cudaMemLocationTypeHost, cudaMemLocationTypeHostNuma,
                           cudaMemLocationTypeHostNumaCurrent };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold = 4 };
enum cudaAccessProperty { cudaAccessPropertyNormal, cudaAccessPropertyStreaming,
                          cudaAccessPropertyPersisting };
typedef enum { cudaStreamAttributeAccessPolicyWindow = 1 } cudaStreamAttrID;
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal,
                             cudaStreamCaptureModeRelaxed };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
// clang-format on

typedef struct CUmemPoolHandle_st* cudaMemPool_t;
typedef struct CUgraph_st* cudaGraph_t;
typedef struct CUgraphExec_st* cudaGraphExec_t;
typedef struct CUgraphNode_st* cudaGraphNode_t;
typedef void (*cudaHostFn_t)(void* argument);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void* argument);

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};
struct cudaPointerAttributes {
  enum cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
};
struct cudaMemLocation {
  enum cudaMemLocationType type;
  int id;
};
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  void* srcArray;
  struct cudaPos srcPos;
  struct cudaPitchedPtr srcPtr;
  void* dstArray;
  struct cudaPos dstPos;
  struct cudaPitchedPtr dstPtr;
  struct cudaExtent extent;
  enum cudaMemcpyKind kind;
};
struct cudaAccessPolicyWindow {
  void* base_ptr;
  size_t num_bytes;
  float hitRatio;
  enum cudaAccessProperty hitProp, missProp;
};
typedef union {
  struct cudaAccessPolicyWindow accessPolicyWindow;
} cudaStreamAttrValue;
struct cudaKernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};
struct cudaHostNodeParams {
  cudaHostFn_t fn;
  void* userData;
};

static inline struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  const struct cudaExtent made = {width, height, depth};
  return made;
}
static inline struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  const struct cudaPos made = {x, y, z};
  return made;
}
static inline struct cudaPitchedPtr make_cudaPitchedPtr(void* data, size_t pitch, size_t width,
                                                        size_t height) {
  const struct cudaPitchedPtr made = {data, pitch, width, height};
  return made;
}
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)
/// \endcond
