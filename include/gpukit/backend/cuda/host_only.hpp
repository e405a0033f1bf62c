/// \file
/// Declares the built-in names that the library's kernels use, so that a plain `.cpp` file of a
/// CUDA build can parse them. It never runs them: calling an algorithm there does not compile.
#pragma once

#include <gpukit/core/config.hpp>

#include <cuda_runtime.h>

/// \cond
#if !GPUKIT_HAS_KERNELS
#include <device_launch_parameters.h>

#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif

namespace gpukit::inline GPUKIT_ABI {

void __syncthreads();
int __syncthreads_or(int predicate);
void __syncwarp(unsigned mask = ~0U);
void __threadfence();
unsigned __isShared(const void* address);
unsigned __shfl_sync(unsigned mask, unsigned value, int lane);
unsigned __shfl_down_sync(unsigned mask, unsigned value, unsigned distance);
unsigned __shfl_up_sync(unsigned mask, unsigned value, unsigned distance);
unsigned __ballot_sync(unsigned mask, int predicate);
int __all_sync(unsigned mask, int predicate);
int __ffs(int bits);
void __nanosleep(unsigned nanoseconds);
unsigned __umulhi(unsigned a, unsigned b);
unsigned long long __umul64hi(unsigned long long a, unsigned long long b);
template <class T>
T atomicMin(T* address, T value);
template <class T>
T atomicAdd(T* address, T value);
template <class T>
T atomicExch(T* address, T value);
template <class T>
T atomicOr(T* address, T value);
template <class T>
T atomicCAS(T* address, T expected, T desired);

}  // namespace gpukit::inline GPUKIT_ABI
#endif
/// \endcond
