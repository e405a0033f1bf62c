/// \file
/// The name that this header had before CUDA 12.9.
#pragma once

#include <gpukit/toolkit/nvtx3/nvToolsExtCudaRt.h>
