/// \file
/// Programs often include this for the runtime. The driver API is not here.
#pragma once

#include <gpukit/toolkit/cuda_runtime.h>

#define CUDA_VERSION CUDART_VERSION
