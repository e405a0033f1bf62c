/// \file
/// Part of cuda_runtime.h here.
#pragma once

#include <gpukit/toolkit/cuda_runtime.h>
