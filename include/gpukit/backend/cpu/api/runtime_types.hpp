/// \file
/// The types and constants of CUDA's runtime calls, with CUDA's values. C can read it too.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): CUDA's, and C.
#include <stddef.h>

/// \cond
#ifdef __cplusplus
#define GPUKIT_FLAG inline constexpr unsigned
#else
#define GPUKIT_FLAG static const unsigned
#endif

// Each status that the back end knows, with its number and its text.
#define GPUKIT_STATUSES(X)                                                                      \
  X(cudaSuccess, 0, "no error")                                                                 \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                               \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                              \
  X(cudaErrorInitializationError, 3, "initialization error")                                    \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                         \
  X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                                   \
  X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                        \
  X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                                \
  X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                   \
  X(cudaErrorInsufficientDriver, 35,                                                            \
    "CUDA driver version is insufficient for CUDA runtime version")                             \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                              \
  X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                               \
  X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                      \
  X(cudaErrorNoKernelImageForDevice, 209,                                                       \
    "no kernel image is available for execution on the device")                                 \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                             \
  X(cudaErrorIllegalState, 401, "the operation cannot be performed in the present state")       \
  X(cudaErrorNotReady, 600, "device not ready")                                                 \
  X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")                   \
  X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")              \
  X(cudaErrorLaunchTimeout, 702, "the launch timed out and was terminated")                     \
  X(cudaErrorAssert, 710, "device-side assert triggered")                                       \
  X(cudaErrorHostMemoryAlreadyRegistered, 712,                                                  \
    "part or all of the requested memory range is already mapped")                              \
  X(cudaErrorHostMemoryNotRegistered, 713,                                                      \
    "pointer does not correspond to a registered memory region")                                \
  X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                                  \
  X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")           \
  X(cudaErrorNotSupported, 801, "operation not supported")                                      \
  X(cudaErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing") \
  X(cudaErrorUnknown, 999, "unknown error")

#define GPUKIT_ENUMERATOR(name, number, meaning) name = (number),
GPUKIT_ENUM(cudaError){GPUKIT_STATUSES(GPUKIT_ENUMERATOR)};
#undef GPUKIT_ENUMERATOR
typedef enum cudaError cudaError_t;

GPUKIT_ENUM(cudaMemcpyKind){cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
                            cudaMemcpyDeviceToDevice, cudaMemcpyDefault};

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;

GPUKIT_FLAG cudaMemAttachGlobal = 1;
GPUKIT_FLAG cudaMemAttachHost = 2;
GPUKIT_FLAG cudaHostAllocDefault = 0;
GPUKIT_FLAG cudaHostAllocPortable = 1;
GPUKIT_FLAG cudaHostAllocMapped = 2;
GPUKIT_FLAG cudaHostAllocWriteCombined = 4;
GPUKIT_FLAG cudaStreamDefault = 0;
GPUKIT_FLAG cudaStreamNonBlocking = 1;
GPUKIT_FLAG cudaEventDefault = 0;
GPUKIT_FLAG cudaEventBlockingSync = 1;
GPUKIT_FLAG cudaEventDisableTiming = 2;

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment;
  size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
  int major, minor, multiProcessorCount, warpSize;
  int regsPerBlock, regsPerMultiprocessor;
  int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
  int maxThreadsDim[3], maxGridSize[3];
  int memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
  int pciBusID, pciDeviceID, pciDomainID;
  int integrated, ECCEnabled, tccDriver, isMultiGpuBoard, multiGpuBoardGroupID;
  int concurrentKernels, asyncEngineCount, cooperativeLaunch, streamPrioritiesSupported;
  int computePreemptionSupported, globalL1CacheSupported, localL1CacheSupported;
  int canMapHostMemory, unifiedAddressing, hostRegisterSupported, memoryPoolsSupported;
  int managedMemory, concurrentManagedAccess, pageableMemoryAccess, hostNativeAtomicSupported;
  int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost;
  int canUseHostPointerForRegisteredMem, hostRegisterReadOnlySupported, clusterLaunch;
  size_t reservedSharedMemPerBlock;

  // Programs print these, though there are no textures. They are 0.
  size_t texturePitchAlignment, surfaceAlignment;
  int maxTexture1D, maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2],
      maxTexture2DLayered[3];
  int maxTexture1DLinear, maxTexture2DLinear[3], maxTextureCubemap;
  int maxSurface1D, maxSurface2D[2], maxSurface3D[3];

  // CUDA 12 has these, and CUDA 13 does not.
  int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode;
  int cooperativeMultiDeviceLaunch, singleToDoublePrecisionPerfRatio;
};
/// \endcond
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)
