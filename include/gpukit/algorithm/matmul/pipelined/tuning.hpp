/// \file
/// The tiles that each scheme is compiled with, and their speeds on an H100.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/async_kernel.hpp>
#include <gpukit/algorithm/matmul/pipelined/fma_engine.hpp>
#include <gpukit/algorithm/matmul/pipelined/mma_engine.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/warpgroup_kernel.hpp>
#include <gpukit/core/config.hpp>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

template <class... Designs>
struct design_list {};

/// No asynchronous design takes more than the 99 KiB of shared memory that sm_86 has.
template <class Scheme>
struct designs_of {
  using type = design_list<warpgroup_design<Scheme, 256, 2950>, warpgroup_design<Scheme, 64, 1400>,
                           async_design<Scheme, mma_engine<Scheme, 64, 64>, 128, 128, 3, 2, 1500>,
                           async_design<Scheme, mma_engine<Scheme, 32, 32>, 64, 64, 3, 4, 900>>;
};

/// Its second set of sums, and its three planes, halve the tiles.
template <>
struct designs_of<split_scheme> {
  using type =
      design_list<warpgroup_design<split_scheme, 128, 2800>,
                  async_design<split_scheme, mma_engine<split_scheme, 32, 32>, 64, 64, 2, 2, 1300>>;
};

template <>
struct designs_of<double_scheme> {
  using type = design_list<
      async_design<double_scheme, mma_engine<double_scheme, 64, 32>, 128, 128, 3, 1, 1645>,
      async_design<double_scheme, mma_engine<double_scheme, 32, 32>, 64, 64, 3, 3, 1480>,
      async_design<double_scheme, mma_engine<double_scheme, 16, 32>, 64, 32, 4, 4, 1200>>;
};

template <>
struct designs_of<ieee_scheme> {
  using type = design_list<async_design<ieee_scheme, fma_engine<64, 64>, 128, 256, 2, 1, 205>,
                           async_design<ieee_scheme, fma_engine<32, 32>, 64, 64, 3, 4, 186>>;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
