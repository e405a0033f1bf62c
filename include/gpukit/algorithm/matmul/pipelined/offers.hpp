/// \file
/// Describes each pipelined kernel to the code that chooses one. Only nvcc compiles any.
#pragma once

#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/merge_kernel.hpp>
#include <gpukit/algorithm/matmul/pipelined/repack.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/tuning.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Design, class Rules>
matmul_candidate pipelined_offer();

#ifdef __CUDACC__

template <class Scheme>
__global__ void check_split_kernel(product_magnitudes* magnitudes, std::size_t k) {
  magnitudes->can_split = Scheme::can_split(*magnitudes, k) ? 1 : 0;
}

template <class Design, class Rules>
matmul_candidate pipelined_offer() {
  using scheme = typename Design::scheme;
  constexpr unsigned reals = scheme::reals;
  matmul_candidate offer{{Design::kind, scheme::mode, tiling::pipelined, scheme::unit,
                          scheme::products * reals * reals, Design::rows, Design::cols / reals,
                          Design::depth / reals, sizeof(typename Rules::sum), Design::threads,
                          Design::shared_bytes, Design::resident_blocks, Design::costs,
                          operand_needs{{Design::a_directions, Design::b_directions},
                                        {Design::a_alignment, Design::b_alignment},
                                        sizeof(typename scheme::stored),
                                        scheme::planes,
                                        scheme::cuts_values,
                                        reals},
                          Design::rounds, Design::max_cluster_blocks},
                         reinterpret_cast<void (*)()>(Design::template kernel<Rules>()),
                         Design::template launch<Rules>,
                         enqueue_merge<Rules>,
                         {enqueue_repack<scheme, typename Rules::a_type>,
                          enqueue_repack<scheme, typename Rules::b_type>}};
  if constexpr (scheme::mode == precision::split) {
    offer.check_split = [](const operation& call, product_magnitudes* magnitudes, std::size_t k) {
      enqueue(call, check_split_kernel<scheme>, 1, 1, magnitudes, k);
    };
  }
  return offer;
}

#else

template <class Rules, bool Batches>
constexpr design_list<> pipelined_designs() {
  return {};
}

#endif

}  // namespace gpukit::inline GPUKIT_ABI::detail
