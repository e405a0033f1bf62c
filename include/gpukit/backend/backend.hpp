/// \file
/// Selects the host side of the back end: devices, streams, memory and launches.
///
/// Both back ends define the same functions in `detail::backend`. Those that take a `caller` throw
/// on failure; the rest never throw. All work on the current device unless they name another.
#pragma once

#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA
#include <gpukit/backend/cuda/device.hpp>
#include <gpukit/backend/cuda/graph.hpp>
#include <gpukit/backend/cuda/launch.hpp>
#include <gpukit/backend/cuda/memory.hpp>
#include <gpukit/backend/cuda/status.hpp>
#include <gpukit/backend/cuda/stream.hpp>
#else
#include <gpukit/backend/cpu/api/runtime_calls.hpp>
#include <gpukit/backend/cpu/api/symbol_calls.hpp>
#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/graph.hpp>
#include <gpukit/backend/cpu/launch.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/status.hpp>
#include <gpukit/backend/cpu/stream.hpp>
#ifndef GPUKIT_LINKED_RUNTIME
#include <gpukit/backend/cpu/runtime_copy.hpp>
#include <gpukit/backend/cpu/runtime_device.hpp>
#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/backend/cpu/runtime_memory.hpp>
#include <gpukit/backend/cpu/runtime_stream.hpp>
#include <gpukit/backend/cpu/runtime_symbol.hpp>
#endif
#endif
