/// \file
/// Lists the kernels that are compiled for a call's types, and hands the product to one.
#pragma once

#include <gpukit/algorithm/matmul/choice.hpp>
#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/fitted_kernel.hpp>
#include <gpukit/algorithm/matmul/merge_kernel.hpp>
#include <gpukit/algorithm/matmul/pipelined/offers.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/run.hpp>
#include <gpukit/algorithm/matmul/tiled_kernel.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/algorithm/matmul/vector_shapes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/execution/operation.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// What the generic kernels multiply with, and how many times for each product. Of a user's
/// arithmetic, only the size is known.
template <class Rules>
constexpr std::pair<multiplier, double> generic_multiplier() {
  using sum = typename Rules::sum;
  using real = real_part<sum>;
  if constexpr (Rules::ring_type::is_ordinary && std::is_floating_point_v<real>) {
    return {sizeof(real) == 4 ? multiplier::float32 : multiplier::float64,
            complex_number<sum> ? 6 : 1};
  } else {
    return {std::is_same_v<sum, double> ? multiplier::float64 : multiplier::integer,
            sizeof(sum) <= 4 ? 1 : sizeof(sum) / 4.0};
  }
}

template <class Rules>
matmul_candidate fitted_offer() {
  constexpr std::size_t bytes = matmul_element_bytes<Rules>;
  using block = fitted_block<bytes>;
  constexpr auto unit = generic_multiplier<Rules>();
  return {{matmul_kernel::generic, precision::ieee, tiling::fitted, unit.first, unit.second,
           block::side, block::side, 1, sizeof(typename Rules::sum), block::threads,
           sizeof(fitted_memory<block, Rules>), block::resident_blocks, fitted_costs[bytes > 4]},
          nullptr,
          enqueue_fitted<block, Rules>,
          enqueue_merge<Rules>};
}

template <class Rules, bool PipelinedKernels>
matmul_candidate tiled_offer() {
  constexpr std::size_t bytes = matmul_element_bytes<Rules>;
  using tile = fixed_tile<bytes>;
  constexpr auto unit = generic_multiplier<Rules>();
  return {{matmul_kernel::generic, precision::ieee, tiling::fixed, unit.first, unit.second,
           tile::rows, tile::cols, tile::depth, sizeof(typename Rules::sum), tile::threads,
           2 * (tile::rows + tile::cols) * tile::depth * bytes, tile::resident_blocks,
           fixed_costs[bytes > 4].with_steps_times(bytes > 8 ? 0.5 : 1)},
          reinterpret_cast<void (*)()>(tiled_matmul_kernel<tile, Rules, PipelinedKernels>),
          enqueue_tiled<tile, Rules>,
          enqueue_merge<Rules>};
}

/// Calls `use` with the candidate_list for `Rules`.
template <class Rules, bool Batches, class Use>
auto with_candidates(const Use& use) {
  static_assert(matmul_element_bytes<Rules> <= max_matmul_element_bytes,
                "gpukit: matmul takes elements of at most 256 bytes");
  return [&]<class... Designs>(design_list<Designs...>) {
    if constexpr (matmul_element_bytes<Rules> <= max_tiled_element_bytes) {
      constexpr bool pipelined = (!Designs::scheme::cuts_values || ...);
      const matmul_candidate offers[] = {fitted_offer<Rules>(), tiled_offer<Rules, pipelined>(),
                                         pipelined_offer<Designs, Rules>()...};
      return use(candidate_list{offers, 2 + sizeof...(Designs)});
    } else {
      const matmul_candidate only = fitted_offer<Rules>();
      return use(candidate_list{&only, 1});
    }
  }(pipelined_designs<Rules, Batches>());
}

template <bool Batches, class Rules>
matmul_plan plan_of(const operation& call, const Rules& rules, const product_layout& product) {
  if (is_vector_shaped(product)) return {matmul_kernel::vector};
  return with_candidates<Rules, Batches>([&](const candidate_list& offers) {
    return planned_product(call, offers, product, rules.mode).plan();
  });
}

template <bool Batches, class Rules>
void enqueue_matmul(operation& call, const Rules& rules, const product_layout& product) {
  bool may_use_scratch = true;
  try {
    if (is_vector_shaped(product)) return enqueue_vector_shaped(call, rules, product);
  } catch (const out_of_memory&) {
    may_use_scratch = false;  // Nothing was queued, so another kernel can take over.
  }
  with_candidates<Rules, Batches>([&](const candidate_list& offers) {
    enqueue_product(call, offers, &rules, product, rules.mode, may_use_scratch);
  });
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
