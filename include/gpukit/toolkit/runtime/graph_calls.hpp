/// \file
/// The runtime calls on graphs, and the less common ones on streams.
///
/// A node can only depend on earlier ones, so a graph runs its nodes in the order of their making.
#pragma once

#include <gpukit/toolkit/cuda_runtime_api.h>
#include <gpukit/backend/cpu/graph.hpp>
#include <gpukit/backend/cpu/runtime_stream.hpp>
#include <gpukit/toolkit/runtime/launch_calls.hpp>

#include <cstddef>
#include <deque>
#include <utility>

/// \cond
// NOLINTBEGIN(readability-identifier-naming): these are CUDA's.
struct CUgraphNode_st {
  gpukit::detail::backend::step_list steps;
};
struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};
struct CUgraphExec_st {
  gpukit::detail::backend::step_list steps;
};
// NOLINTEND(readability-identifier-naming)

namespace gpukit_cpu {

/// Adds, as one node, what `queue(stream)` queues.
template <class Queue>
cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* earlier,
                     std::size_t count, const Queue& queue) {
  if (const cudaError_t status =
          value_status(node != nullptr && graph != nullptr && (earlier != nullptr || count == 0)))
    return status;
  cudaStream_t stream = backend::create_stream(stream_order::independent, {});
  backend::begin_capture(stream, {});
  const cudaError_t status = queue(stream);
  if (status == cudaSuccess)
    *node = &graph->nodes.emplace_back(CUgraphNode_st{std::move(stream->joined->steps)});
  backend::destroy_stream(stream);
  return status;
}

inline backend::step_list steps_of(const CUgraph_st& graph) {
  backend::step_list all;
  for (const CUgraphNode_st& node : graph.nodes)
    all.insert(all.end(), node.steps.begin(), node.steps.end());
  return all;
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME cudaStream_t gpukit_stream_of_this_thread() {
  thread_local cudaStream_t own =
      gpukit_cpu::backend::create_stream(gpukit_cpu::stream_order::with_default, {});
  return own;
}

GPUKIT_RUNTIME cudaError_t cudaStreamCreateWithPriority(cudaStream_t* result, unsigned flags,
                                                        int /*priority*/) {
  return cudaStreamCreateWithFlags(result, flags);
}

GPUKIT_RUNTIME cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return gpukit_cpu::device_status();
}

GPUKIT_RUNTIME cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                                  const cudaStreamAttrValue* value) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  return value_status(attribute == cudaStreamAttributeAccessPolicyWindow && value != nullptr);
}

GPUKIT_RUNTIME cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function,
                                              void* argument) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  if (function == nullptr) return value_status(false);
  backend::submit(stream, {}, [=](gpukit::source_location) {
    GPUKIT_OBSERVE(wait_for_queued_work());
    GPUKIT_ACT_AS(host);
    function(argument);
  });
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                                 void* argument, unsigned flags) {
  if (callback == nullptr || flags != 0) return gpukit_cpu::value_status(false);
  const cudaError_t status = cudaStreamSynchronize(stream);
  if (status == cudaSuccess) callback(stream, status, argument);
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaStreamBeginCapture(cudaStream_t stream,
                                                  cudaStreamCaptureMode /*mode*/) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  if (stream == nullptr) return failure(cudaErrorStreamCaptureUnsupported);
  if (backend::is_capturing(stream)) return failure(cudaErrorIllegalState);
  backend::begin_capture(stream, {});
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                                 cudaStreamCaptureStatus* result) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  return report(result, backend::is_capturing(stream) ? cudaStreamCaptureStatusActive
                                                      : cudaStreamCaptureStatusNone);
}

GPUKIT_RUNTIME cudaError_t cudaGraphCreate(cudaGraph_t* result, unsigned flags) {
  const cudaError_t status = gpukit_cpu::value_status(result != nullptr && flags == 0);
  if (status == cudaSuccess) *result = new CUgraph_st;
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* result) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  if (!backend::is_capturing(stream)) return failure(cudaErrorIllegalState);
  if (const cudaError_t status = cudaGraphCreate(result, 0)) return status;
  for (const auto& step : stream->joined->steps) (*result)->nodes.push_back({{step}});
  backend::abandon_capture(stream);
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  const cudaError_t status = gpukit_cpu::value_status(graph != nullptr);
  delete graph;
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes,
                                             std::size_t* count) {
  if (const cudaError_t status = gpukit_cpu::value_status(graph != nullptr && count != nullptr))
    return status;
  *count =
      nodes == nullptr ? graph->nodes.size() : gpukit::detail::smaller(*count, graph->nodes.size());
  for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) nodes[i] = &graph->nodes[i];
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaGraphInstantiate(cudaGraphExec_t* result, cudaGraph_t graph,
                                                unsigned long long /*flags*/) {
  const cudaError_t status = gpukit_cpu::value_status(result != nullptr && graph != nullptr);
  if (status == cudaSuccess) *result = new CUgraphExec_st{gpukit_cpu::steps_of(*graph)};
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* result, cudaGraph_t graph,
                                                         unsigned long long flags) {
  return cudaGraphInstantiate(result, graph, flags);
}

GPUKIT_RUNTIME cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = handle_status(exists(stream))) return status;
  if (graph == nullptr) return value_status(false);
  if (backend::is_capturing(stream)) return failure(cudaErrorStreamCaptureUnsupported);
  backend::launch_graph(&graph->steps, stream, {});
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
  const cudaError_t status = gpukit_cpu::value_status(graph != nullptr);
  delete graph;
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                                 const cudaGraphNode_t* earlier,
                                                 std::size_t count) {
  return gpukit_cpu::add_node(node, graph, earlier, count,
                              [](cudaStream_t) { return cudaSuccess; });
}

GPUKIT_RUNTIME cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                                  const cudaGraphNode_t* earlier, std::size_t count,
                                                  const cudaKernelNodeParams* call) {
  return gpukit_cpu::add_node(node, graph, earlier, count, [call](cudaStream_t stream) {
    if (call == nullptr) return gpukit_cpu::value_status(false);
    return cudaLaunchKernel(call->func, call->gridDim, call->blockDim, call->kernelParams,
                            call->sharedMemBytes, stream);
  });
}

GPUKIT_RUNTIME cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                                const cudaGraphNode_t* earlier, std::size_t count,
                                                const cudaHostNodeParams* call) {
  return gpukit_cpu::add_node(node, graph, earlier, count, [call](cudaStream_t stream) {
    return call == nullptr ? gpukit_cpu::value_status(false)
                           : cudaLaunchHostFunc(stream, call->fn, call->userData);
  });
}

GPUKIT_RUNTIME cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                                    const cudaGraphNode_t* earlier,
                                                    std::size_t count, void* to, const void* from,
                                                    std::size_t bytes, cudaMemcpyKind kind) {
  return gpukit_cpu::add_node(node, graph, earlier, count, [=](cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
  });
}

GPUKIT_RUNTIME cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                                      const cudaGraphNode_t* earlier,
                                                      std::size_t count, cudaGraph_t child) {
  return gpukit_cpu::add_node(node, graph, earlier, count, [child](cudaStream_t stream) {
    if (child != nullptr) stream->joined->steps = gpukit_cpu::steps_of(*child);
    return gpukit_cpu::value_status(child != nullptr);
  });
}
/// \endcond
