/// \file
/// A toolkit header name. On the CPU back end, cuda_runtime.h has its contents.
#pragma once

#include <gpukit/toolkit/cuda_runtime.h>
