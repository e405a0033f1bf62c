#ifndef FACTOR
#define FACTOR 1
#endif

__device__ int offset = 100;
__device__ int times_factor(int x) { return FACTOR * x; }
