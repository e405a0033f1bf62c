/// \file
/// CUDA's cooperative groups: blocks, tiles, coalesced lanes and the grid, with their algorithms.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/toolkit/cuda_runtime.h>
#include <gpukit/toolkit/detail/group_algorithms.hpp>
#include <gpukit/toolkit/detail/groups.hpp>

#include <gpukit/core/restore_macros.hpp>
