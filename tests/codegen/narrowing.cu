// Converts a float to each 16-bit type, so that the PTX shows which instructions do it.
#include <gpukit/core/half.hpp>

__global__ void narrow(float value, gpukit::half* half, gpukit::bfloat16* bfloat) {
  *half = gpukit::half(value);
  *bfloat = gpukit::bfloat16(value);
}
