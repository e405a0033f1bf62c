/// \file
/// Chooses the kernel for a product. A kernel for particular types or hardware takes the same
/// matmul_problem, and is tried here before the generic one.
#pragma once

#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/tiled_kernel.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/algorithm/matmul/vector_shapes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/memory/operation.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Problem>
void enqueue_matmul(operation& call, const Problem& problem) {
  constexpr std::size_t bytes =
      largest(sizeof(typename Problem::a_value), sizeof(typename Problem::b_value),
              sizeof(typename Problem::sum));
  static_assert(bytes <= max_matmul_element_bytes,
                "gpukit: matmul takes elements of at most 256 bytes");
  if (enqueue_if_vector_shaped(call, problem)) return;
  enqueue_tiled_matmul<decltype(choose_matmul_tile<bytes>())>(call, problem);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
