/// \file
/// CUDA's runtime calls, for C and C++. They are defined in runtime/.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/toolkit/detail/types.h>
#include <gpukit/backend/cpu/api/keywords.hpp>
#include <gpukit/backend/cpu/api/runtime_calls.hpp>

/// \cond
// NOLINTBEGIN(modernize-redundant-void-arg): C needs it.
GPUKIT_CALL cudaError_t cudaDeviceGetAttribute(int* result, enum cudaDeviceAttr attribute,
                                               int device);
GPUKIT_CALL cudaError_t cudaChooseDevice(int* device, const struct cudaDeviceProp* wanted);
GPUKIT_CALL cudaError_t cudaDriverGetVersion(int* version);
GPUKIT_CALL cudaError_t cudaRuntimeGetVersion(int* version);
GPUKIT_CALL cudaError_t cudaSetDeviceFlags(unsigned flags);
GPUKIT_CALL cudaError_t cudaGetDeviceFlags(unsigned* flags);
GPUKIT_CALL cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value);
GPUKIT_CALL cudaError_t cudaDeviceGetLimit(size_t* value, enum cudaLimit limit);
GPUKIT_CALL cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference);
GPUKIT_CALL cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks);
GPUKIT_CALL cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache* preference);
GPUKIT_CALL cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig* banks);
GPUKIT_CALL cudaError_t cudaCtxResetPersistingL2Cache(void);
GPUKIT_CALL cudaError_t cudaProfilerStart(void);
GPUKIT_CALL cudaError_t cudaProfilerStop(void);
GPUKIT_CALL cudaError_t cudaThreadSynchronize(void);
GPUKIT_CALL cudaError_t cudaThreadExit(void);
GPUKIT_CALL cudaError_t cudaDeviceCanAccessPeer(int* result, int device, int peer);
GPUKIT_CALL cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
GPUKIT_CALL cudaError_t cudaDeviceDisablePeerAccess(int peer);
GPUKIT_CALL cudaError_t cudaFuncSetCacheConfig(const void* kernel, enum cudaFuncCache preference);
GPUKIT_CALL cudaError_t cudaFuncSetSharedMemConfig(const void* kernel,
                                                   enum cudaSharedMemConfig banks);
GPUKIT_CALL cudaError_t cudaFuncSetAttribute(const void* kernel, enum cudaFuncAttribute attribute,
                                             int value);
GPUKIT_CALL cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes* result,
                                              const void* kernel);
GPUKIT_CALL cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                      const void* kernel,
                                                                      int threads,
                                                                      size_t shared_bytes);

GPUKIT_CALL cudaError_t cudaMallocPitch(void** result, size_t* pitch, size_t width, size_t height);
GPUKIT_CALL cudaError_t cudaMalloc3D(struct cudaPitchedPtr* result, struct cudaExtent extent);
GPUKIT_CALL cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from,
                                          size_t from_pitch, size_t width, size_t height,
                                          enum cudaMemcpyKind kind,
                                          cudaStream_t stream GPUKIT_DEFAULT(nullptr));
GPUKIT_CALL cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                     size_t width, size_t height, enum cudaMemcpyKind kind);
GPUKIT_CALL cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms* copy,
                                          cudaStream_t stream GPUKIT_DEFAULT(nullptr));
GPUKIT_CALL cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms* copy);
GPUKIT_CALL cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width,
                                          size_t height,
                                          cudaStream_t stream GPUKIT_DEFAULT(nullptr));
GPUKIT_CALL cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width,
                                     size_t height);
GPUKIT_CALL cudaError_t cudaMemset3D(struct cudaPitchedPtr box, int value,
                                     struct cudaExtent extent);
GPUKIT_CALL cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from,
                                            int from_device, size_t bytes,
                                            cudaStream_t stream GPUKIT_DEFAULT(nullptr));
GPUKIT_CALL cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                                       size_t bytes);
GPUKIT_CALL cudaError_t cudaHostRegister(void* data, size_t bytes, unsigned flags);
GPUKIT_CALL cudaError_t cudaHostUnregister(void* data);
GPUKIT_CALL cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes* result,
                                                 const void* data);
GPUKIT_CALL cudaError_t cudaMemPrefetchAsync(const void* data, size_t bytes,
                                             struct cudaMemLocation place, unsigned flags,
                                             cudaStream_t stream GPUKIT_DEFAULT(nullptr));
GPUKIT_CALL cudaError_t cudaMemAdvise(const void* data, size_t bytes, enum cudaMemoryAdvise advice,
                                      struct cudaMemLocation place);
GPUKIT_CALL cudaError_t
cudaStreamAttachMemAsync(cudaStream_t stream, void* data, size_t bytes GPUKIT_DEFAULT(0),
                         unsigned flags GPUKIT_DEFAULT(cudaMemAttachSingle));
GPUKIT_CALL cudaError_t cudaMallocAsync(void** result, size_t bytes, cudaStream_t stream);
GPUKIT_CALL cudaError_t cudaFreeAsync(void* data, cudaStream_t stream);
GPUKIT_CALL cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device);
GPUKIT_CALL cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                                void* value);

GPUKIT_CALL cudaError_t cudaStreamCreateWithPriority(cudaStream_t* result, unsigned flags,
                                                     int priority);
GPUKIT_CALL cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest);
GPUKIT_CALL cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                               const cudaStreamAttrValue* value);
GPUKIT_CALL cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function,
                                           void* argument);
GPUKIT_CALL cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                              void* argument, unsigned flags);
GPUKIT_CALL cudaError_t cudaStreamBeginCapture(cudaStream_t stream,
                                               enum cudaStreamCaptureMode mode);
GPUKIT_CALL cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                              enum cudaStreamCaptureStatus* result);
GPUKIT_CALL cudaError_t cudaGraphCreate(cudaGraph_t* result, unsigned flags);
GPUKIT_CALL cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* result);
GPUKIT_CALL cudaError_t cudaGraphDestroy(cudaGraph_t graph);
GPUKIT_CALL cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
GPUKIT_CALL cudaError_t cudaGraphInstantiate(cudaGraphExec_t* result, cudaGraph_t graph,
                                             unsigned long long flags GPUKIT_DEFAULT(0));
GPUKIT_CALL cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* result, cudaGraph_t graph,
                                                      unsigned long long flags GPUKIT_DEFAULT(0));
GPUKIT_CALL cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream);
GPUKIT_CALL cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph);
GPUKIT_CALL cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                              const cudaGraphNode_t* earlier, size_t count);
GPUKIT_CALL cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                               const cudaGraphNode_t* earlier, size_t count,
                                               const struct cudaKernelNodeParams* call);
GPUKIT_CALL cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* earlier, size_t count,
                                             const struct cudaHostNodeParams* call);
GPUKIT_CALL cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                                 const cudaGraphNode_t* earlier, size_t count,
                                                 void* to, const void* from, size_t bytes,
                                                 enum cudaMemcpyKind kind);
GPUKIT_CALL cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                                   const cudaGraphNode_t* earlier, size_t count,
                                                   cudaGraph_t child);
GPUKIT_CALL cudaStream_t gpukit_stream_of_this_thread(void);

GPUKIT_CALL cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads,
                                         void** arguments, size_t shared_bytes GPUKIT_DEFAULT(0),
                                         cudaStream_t stream GPUKIT_DEFAULT(nullptr));
GPUKIT_CALL cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 blocks, dim3 threads,
                                                    void** arguments,
                                                    size_t shared_bytes GPUKIT_DEFAULT(0),
                                                    cudaStream_t stream GPUKIT_DEFAULT(nullptr));
// NOLINTEND(modernize-redundant-void-arg)
/// \endcond

#include <gpukit/core/restore_macros.hpp>
