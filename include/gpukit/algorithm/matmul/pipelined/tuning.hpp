/// \file
/// The tiles that each scheme is compiled with, and their costs. ../tuning.hpp says how those were
/// found.
#pragma once

#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/pipelined/async_kernel.hpp>
#include <gpukit/algorithm/matmul/pipelined/fma_engine.hpp>
#include <gpukit/algorithm/matmul/pipelined/mma_engine.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/warpgroup_kernel.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/core/config.hpp>

#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// Where costs come in pairs, the second is for `tf32`.
template <class Scheme>
constexpr design_costs costs_for(const design_costs (&pair)[2]) {
  return pair[Scheme::mode == precision::tf32].with_steps_times(Scheme::products);
}

template <class Scheme>
struct wide_warpgroups : warpgroup_design<Scheme, 256> {
  static constexpr design_costs costs =
      costs_for<Scheme>({{10100, 1090, 62.3, 9.83, 469, 751, 93.9, 0.447, 1.17},
                         {9590, 920, 10.4, 11.3, 1550, 561, 330, 0.572, 1.23}});
};

template <class Scheme>
struct narrow_warpgroups : warpgroup_design<Scheme, 64> {
  static constexpr design_costs costs =
      costs_for<Scheme>({{8350, 507, 134, 9.21, 297, 977, 911, 0.616, 1.17},
                         {8270, 571, 68.2, 23.6, 469, 450, 1430, 0.631, 1.2}});
};

/// No asynchronous design takes more than the 99 KiB of shared memory that sm_86 has. The costs of
/// this one and of split_warps, which Hopper never runs, are estimates.
template <class Scheme>
struct large_warps : async_design<Scheme, mma_engine<Scheme, 64, 64>, 128, 128, 3, 2> {
  static constexpr design_costs costs =
      costs_for<Scheme>({{6000, 1350, 0, 200, 1500, 500, 3000, 1.2, 1.15},
                         {6000, 1350, 0, 200, 1500, 500, 3000, 1.2, 1.15}});
};

template <class Scheme>
struct small_warps
    : async_design<Scheme, mma_engine<Scheme, 32, 32>, 64, 64, 3, Scheme::cuts_values ? 4 : 3,
                   Scheme::cuts_values ? operand_support::aligned : operand_support::flexible> {
  static constexpr design_costs costs =
      costs_for<Scheme>({{7110, 656, 101, 226, 1170, 29.5, 298, 1.54, 1.35},
                         {8030, 801, 9.84, 393, 1680, 244, 99.2, 1.38, 1.5}});
};

/// For precision::split, a second set of sums and three planes halve the tiles.
struct split_warpgroups : warpgroup_design<split_scheme, 128> {
  static constexpr design_costs costs = {13800, 3000, 81.9, 30, 1250, 938, 1500, 0.95, 1.5};
};

struct split_warps : async_design<split_scheme, mma_engine<split_scheme, 32, 32>, 64, 64, 2, 2> {
  static constexpr design_costs costs = {6000, 2400, 0, 300, 500, 500, 2000, 1.3, 1.15};
};

struct large_flexible_tf32 : async_design<tf32_scheme, mma_engine<tf32_scheme, 64, 32>, 128, 128, 3,
                                          1, operand_support::flexible> {
  static constexpr design_costs costs = {5550, 1800, 22.8, 30.1, 4570, 273, 532, 1.06, 1.18};
};

template <class Scheme>
struct large_doubles : async_design<Scheme, mma_engine<Scheme, 64, 32>, 128, 128, 3, 1> {
  static constexpr design_costs costs = {3090, 1900, 0, 9.92, 7290, 750, 1800, 0.329, 1.06};
};

template <class Scheme>
struct small_doubles : async_design<Scheme, mma_engine<Scheme, 32, 32>, 64, 64, 3, 3> {
  static constexpr design_costs costs = {7790, 577, 0, 286, 1330, 344, 112, 0.854, 1.13};
};

struct narrow_doubles : async_design<double_scheme, mma_engine<double_scheme, 16, 32>, 64, 32, 4, 4,
                                     operand_support::row_major> {
  static constexpr design_costs costs = {7770, 360, 0, 89.4, 950, 262, 398, 0.899, 1.13};
};

struct flexible_doubles : async_design<double_scheme, mma_engine<double_scheme, 16, 32>, 64, 32, 4,
                                       4, operand_support::flexible> {
  static constexpr design_costs costs = {6980, 423, 10.6, 63, 1050, 447, 675, 1.07, 1.18};
};

template <class Scheme>
struct large_floats : async_design<Scheme, fma_engine<64, 64, false>, 128, 256, 2, 1> {
  static constexpr design_costs costs = {4310, 7760, 0, 24, 4280, 726, 2710, 0.924, 0.948};
};

/// The fit gives it a `step` of 1360, and small_flexible_floats 1550. With those, the slower of the
/// two would win for squares of about 1,000.
struct small_floats : async_design<ieee_scheme, fma_engine<32, 32, false>, 64, 64, 3, 4> {
  static constexpr design_costs costs = {9390, 1340, 0, 658, 743, 496, 104, 1.17, 1.25};
};

struct large_flexible_floats : async_design<ieee_scheme, fma_engine<64, 64, true>, 128, 256, 2, 1,
                                            operand_support::flexible> {
  static constexpr design_costs costs = {4590, 9630, 0, 12.3, 4270, 664, 3460, 0.836, 1.09};
};

template <class Scheme>
struct small_flexible_floats
    : async_design<Scheme, fma_engine<32, 32, true>, 64, 64, 3, 4, operand_support::flexible> {
  static constexpr design_costs costs = {8620, 1600, 34.6, 543, 821, 534, 93.2, 0.905, 1.4};
};

template <class Scheme>
using tensor_designs = design_list<small_warps<Scheme>, large_warps<Scheme>,
                                   narrow_warpgroups<Scheme>, wide_warpgroups<Scheme>>;

template <class... Others>
using common_ieee_designs = design_list<small_flexible_floats<ieee_scheme>, small_floats,
                                        large_floats<ieee_scheme>, Others...>;

/// A second large kernel, which need not repack A, is worth compiling only for batches: their
/// products are of middling size and yet fill the device.
template <bool Batches, class... Others>
using ieee_designs =
    std::conditional_t<Batches, common_ieee_designs<Others..., large_flexible_floats>,
                       common_ieee_designs<Others...>>;

/// The pipelined designs for a call's types. It has `Batches` if an operand has over two axes.
template <class Rules, bool Batches>
constexpr auto pipelined_designs() {
  using a = typename Rules::a_type;
  using b = typename Rules::b_type;
  using c = typename Rules::c_type;
  constexpr bool numbers = Rules::ring_type::plain_numbers && plain_number<c>;
  constexpr bool complexes = Rules::ring_type::commutes && complex_number<a> && complex_number<c>;
  using one_type = std::conditional_t<(numbers || complexes) && std::is_same_v<a, b>, a, void>;
  if constexpr (numbers && std::is_same_v<typename Rules::sum, unsigned>) {
    return tensor_designs<digit_scheme<larger(digits_of<a>, digits_of<b>)>>{};
  } else if constexpr (std::is_same_v<one_type, half>) {
    return tensor_designs<half_scheme>{};
  } else if constexpr (std::is_same_v<one_type, bfloat16>) {
    return tensor_designs<bfloat16_scheme>{};
  } else if constexpr (std::is_same_v<one_type, double>) {
    return design_list<flexible_doubles, narrow_doubles, small_doubles<double_scheme>,
                       large_doubles<double_scheme>>{};
  } else if constexpr (std::is_same_v<one_type, complex<double>>) {
    using scheme = complex_scheme<double_scheme>;
    return design_list<small_doubles<scheme>, large_doubles<scheme>>{};
  } else if constexpr (std::is_same_v<one_type, complex<float>>) {
    using scheme = complex_scheme<ieee_scheme>;
    return design_list<small_flexible_floats<scheme>, large_floats<scheme>>{};
  } else if constexpr (std::is_same_v<one_type, float> && Rules::has_options) {
    return ieee_designs<Batches, small_warps<tf32_scheme>, large_warps<tf32_scheme>,
                        large_flexible_tf32, narrow_warpgroups<tf32_scheme>,
                        wide_warpgroups<tf32_scheme>, split_warps, split_warpgroups>{};
  } else if constexpr (std::is_same_v<one_type, float>) {
    return ieee_designs<Batches>{};
  } else {
    return design_list<>{};
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
