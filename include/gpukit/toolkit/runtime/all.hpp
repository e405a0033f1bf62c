/// \file
/// Every definition that the toolkit's headers need.
#pragma once

#include <gpukit/backend/cpu/managed_variables.hpp>
#include <gpukit/backend/cpu/runtime_symbol.hpp>
#include <gpukit/backend/cpu/services.hpp>
#include <gpukit/toolkit/runtime/device_calls.hpp>
#include <gpukit/toolkit/runtime/graph_calls.hpp>
#include <gpukit/toolkit/runtime/launch_calls.hpp>
#include <gpukit/toolkit/runtime/memory_calls.hpp>
#include <gpukit/toolkit/runtime/numbers.hpp>
