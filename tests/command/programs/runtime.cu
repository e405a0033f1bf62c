// Runtime calls beyond a first course's, and the status of a launch that fails.

#undef NDEBUG
#include <assert.h>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

#include "expect.h"

template <class T>
__global__ void add(T* out, T value) {
  out[threadIdx.x] += value;
}
__global__ void needs_room(int* out) {
  extern __shared__ int room[];
  room[20000] = 1;
  *out = room[20000];
}
__global__ void insists(int value) { assert(value > 0); }

void refused_launches() {
  int* const out = cells<int>(1);
  add<<<1, 2048>>>(out, 1);
  EXPECT(cudaGetLastError() != cudaSuccess, true);
  add<<<0, 1>>>(out, 1);
  EXPECT(cudaGetLastError() != cudaSuccess, true);
  needs_room<<<1, 1, 100000>>>(out);
  EXPECT(cudaGetLastError(), cudaErrorInvalidValue);
  FINISH();
  EXPECT(*out, 0);
  OK(cudaFuncSetAttribute(needs_room, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  needs_room<<<1, 1, 100000>>>(out);
  FINISH();
  EXPECT(*out, 1);
}

void questions() {
  int value = 0, blocks = 0, threads = 0;
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
  EXPECT(value, 32);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, add<int>, 256, 0));
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add<int>, 0, 256));
  OK(cudaDeviceGetAttribute(&threads, cudaDevAttrMultiProcessorCount, 0));
  EXPECT(blocks, value * threads);
  size_t limit = 0;
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  EXPECT(limit, 4096);
  OK(cudaProfilerStart());

  cudaFuncCache preference;
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
  OK(cudaFuncSetCacheConfig(add<int>, cudaFuncCachePreferL1));
  OK(cudaDeviceGetCacheConfig(&preference));
  EXPECT(preference, cudaFuncCachePreferShared);
#ifdef GPUKIT_COMMAND  // nvcc warns that these are deprecated.
  cudaSharedMemConfig banks;
  OK(cudaFuncSetSharedMemConfig(add<int>, cudaSharedMemBankSizeEightByte));
  OK(cudaDeviceGetSharedMemConfig(&banks));
  EXPECT(banks, cudaSharedMemBankSizeFourByte);
#endif
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  EXPECT(device.reservedSharedMemPerBlock, 1024);

  nvtxEventAttributes_t range = {};
  range.version = NVTX_VERSION;
  range.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = "questions";
  nvtxRangePushEx(&range);
  nvtxRangePop();
}

void memory() {
  int rows[2][3][4], back[2][3][4] = {};
  for (int i = 0; i < 24; ++i) rows[i / 12][i / 4 % 3][i % 4] = i;
  cudaPitchedPtr box;
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(sizeof rows[0][0], 3, 2);
  OK(cudaMalloc3D(&box, copy.extent));
  copy.srcPtr = make_cudaPitchedPtr(rows, sizeof rows[0][0], 4, 3);
  copy.dstPtr = box;
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  OK(cudaMemset2D(box.ptr, box.pitch, 0, sizeof(int), 5));
  OK(cudaMemcpy2D(back, sizeof back[0][0], box.ptr, box.pitch, sizeof back[0][0], 6,
                  cudaMemcpyDeviceToHost));
  EXPECT(back[1][1][0] + back[1][1][1] + back[1][2][0], 37);
  EXPECT(cudaMemcpy2D(back, 4, box.ptr, box.pitch, 8, 2, cudaMemcpyDeviceToHost),
         cudaErrorInvalidPitchValue);

  int* const plain = (int*)calloc(1024, sizeof(int));
  int* mapped = NULL;
  cudaPointerAttributes facts;
  OK(cudaHostRegister(plain, 4096, cudaHostRegisterMapped));
  EXPECT(cudaHostRegister(plain, 4096, 0), cudaErrorHostMemoryAlreadyRegistered);
  cudaGetLastError();
  OK(cudaHostGetDevicePointer(&mapped, plain, 0));
  add<<<1, 1>>>(mapped, 3);
  FINISH();
  OK(cudaPointerGetAttributes(&facts, plain));
  EXPECT(*plain + 10 * facts.type, 3 + 10 * cudaMemoryTypeHost);
  OK(cudaHostUnregister(plain));
  free(plain);

  int* const managed = cells<int>(4);
#if CUDART_VERSION >= 13000
  const cudaMemLocation place = {cudaMemLocationTypeDevice, 0};
  OK(cudaMemPrefetchAsync(managed, 16, place, 0));
  OK(cudaMemAdvise(managed, 16, cudaMemAdviseSetPreferredLocation, place));
#endif
#if CUDART_VERSION < 13000 || defined(GPUKIT_COMMAND)
  OK(cudaMemPrefetchAsync(managed, 16, cudaCpuDeviceId));
  OK(cudaMemAdvise(managed, 16, cudaMemAdviseSetReadMostly, 0));
  OK(cudaThreadSynchronize());
#endif
  OK(cudaMallocAsync(&mapped, 16, cudaStreamPerThread));
  OK(cudaFreeAsync(mapped, cudaStreamPerThread));
  FINISH();
}

void graphs() {
  int* out = cells<int>(2);
  cudaStream_t first, second;
  cudaEvent_t fork, join;
  cudaGraph_t captured, built;
  cudaGraphExec_t ready;
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreate(&second));
  OK(cudaEventCreate(&fork));
  OK(cudaEventCreate(&join));
  int value = 1;
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(fork, first));
  OK(cudaStreamWaitEvent(second, fork));
  add<<<1, 1, 0, first>>>(out, value);
  value = 10;
  add<int><<<1, 1, 0, second>>>(out + 1, value);
  OK(cudaEventRecord(join, second));
  OK(cudaStreamWaitEvent(first, join));
  OK(cudaStreamEndCapture(first, &captured));
  FINISH();
  EXPECT(out[0] + out[1], 0);

  value = 100;
  void* arguments[] = {&out, &value};
  const cudaKernelNodeParams kernel = {(void*)add<int>, 1, 2, 0, arguments, NULL};
  cudaGraphNode_t child, node;
  OK(cudaGraphCreate(&built, 0));
  OK(cudaGraphAddChildGraphNode(&child, built, NULL, 0, captured));
  OK(cudaGraphAddKernelNode(&node, built, &child, 1, &kernel));
  value = 0;
  OK(cudaGraphInstantiate(&ready, built, NULL, NULL, 0));
  OK(cudaGraphDestroy(built));
  for (int run = 0; run < 2; ++run) OK(cudaGraphLaunch(ready, second));
  OK(cudaLaunchHostFunc(second, [](void* cell) { *(int*)cell = 5; }, &value));
  FINISH();
  EXPECT(out[0] * 1000 + out[1] + value, 202225);
}

// The only argument says how the last kernel fails. It prints a message, which differs.
int main(int argc, char** argv) {
  if (argc == 1) {
    refused_launches();
    questions();
    memory();
    graphs();
    return failures();
  }
  const bool asserts = strcmp(argv[1], "assert") == 0;
  asserts ? insists<<<2, 2>>>(0) : add<<<2, 2>>>((int*)NULL, 1);
  const cudaError_t fault = asserts ? cudaErrorAssert : cudaErrorIllegalAddress;
  void* data = NULL;
  EXPECT(cudaDeviceSynchronize(), fault);
  EXPECT(cudaMalloc(&data, 4), fault);
  EXPECT(cudaGetLastError(), fault);
  return failures();
}
