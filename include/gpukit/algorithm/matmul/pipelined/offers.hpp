/// \file
/// Offers a chooser the pipelined kernels that suit its product, its device and the compiled code.
#pragma once

#include <gpukit/algorithm/matmul/choice.hpp>
#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/algorithm/matmul/pipelined/panels.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/tuning.hpp>
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Stands for precision::ieee in a call that could not ask for another.
struct ieee_only {};

#ifdef __CUDACC__

/// Bulk copies count in 32 bits, with a sign.
inline constexpr std::size_t max_pipelined_size = INT32_MAX - 1024;

/// Panels are multiples of this, which keeps them aligned.
inline constexpr std::size_t least_panel_side = 128;

/// With a shorter k, the IEEE kernel rounds so few times that precision::split could not match it.
inline constexpr std::size_t least_split_depth = 128;

struct panel_plan {
  std::size_t rows, cols;
  std::size_t bytes;  ///< More than the limit if no panel fits.
  double count;
  double repacking_nanoseconds;
};

template <class Design, class Problem>
panel_plan plan_panels(const Problem& problem, std::size_t limit) {
  std::size_t rows = problem.a.outer;
  std::size_t cols = problem.b.outer;
  scratch_layout room = scratch_layout::of<Design>(problem, rows, cols);
  while (room.partials > limit) {
    const std::size_t a_bytes = rows > least_panel_side ? room.b - room.a : 0;
    const std::size_t b_bytes = cols > least_panel_side ? room.partials - room.b : 0;
    if (a_bytes + b_bytes == 0) break;
    std::size_t& side = a_bytes > b_bytes ? rows : cols;
    side = round_up(divide_up(side, 2), least_panel_side);
    room = scratch_layout::of<Design>(problem, rows, cols);
  }
  const auto down = static_cast<double>(divide_up(problem.a.outer, rows));
  const auto across = static_cast<double>(divide_up(problem.b.outer, cols));
  const auto repacking = [&](std::size_t outer, std::size_t bytes) {
    const std::size_t squares = round_up(outer, repack_side) * round_up(problem.k, repack_side);
    return bytes == 0 ? 0
                      : launch_nanoseconds + streaming_nanoseconds(larger(2 * bytes, 3 * squares));
  };
  return {rows, cols, room.partials, down * across,
          repacking(rows, room.b - room.a) * (down > 1 ? down * across : 1) +
              repacking(cols, room.partials - room.b) * across +
              (Design::scheme::cuts_values ? launch_nanoseconds : 0)};
}

template <class Design, class Problem>
void offer_design(matmul_chooser<Problem>& chooser, const schedule& ieee_work) {
  const device_info& device = chooser.device();
  if (device.compute_major < 8 || Design::shared_bytes > device.max_shared_bytes) return;
  const panel_plan panels = plan_panels<Design>(chooser.problem(), chooser.limits().packed_bytes);
  if (panels.bytes > chooser.limits().packed_bytes) return;
  schedule work = chooser.schedule_for(Design::profile, panels.rows, panels.cols);
  work.nanoseconds = work.nanoseconds * panels.count + panels.repacking_nanoseconds;
  if (Design::scheme::mode == precision::split) work.nanoseconds += 2 * launch_nanoseconds;
  const std::size_t ieee_partial_bytes =
      ieee_work.parts == 1 ? 0 : ieee_work.parts * panels.rows * panels.cols * sizeof(float);
  const auto kernel = Design::template kernel<typename Problem::output>();
  const matmul_choice<Problem> choice{
      {Design::profile.kernel, Design::scheme::mode, Design::rows, Design::cols, work.parts,
       panels.bytes + larger(work.partial_bytes, ieee_partial_bytes)},
      work,
      enqueue_panels<Design, Problem>,
      reinterpret_cast<void (*)()>(kernel),
      panels.rows,
      panels.cols,
      ieee_work};
  if (!chooser.would_take(choice)) return;
  const kernel_limits loaded =
      backend::prepare_kernel(reinterpret_cast<const void*>(kernel), device.index,
                              Design::shared_bytes, chooser.call().caller());
  if (loaded.max_threads >= static_cast<int>(Design::threads)) chooser.take(choice);
}

template <class Scheme, class Problem>
void offer_scheme(matmul_chooser<Problem>& chooser, const schedule& ieee_work = {}) {
  [&]<class... Designs>(design_list<Designs...>) {
    (offer_design<Designs>(chooser, ieee_work), ...);
  }(typename designs_of<Scheme>::type{});
}

template <class Problem, class Mode>
void offer_pipelined(matmul_chooser<Problem>& chooser, [[maybe_unused]] Mode mode) {
  using a = typename Problem::a_type;
  using b = typename Problem::b_type;
  constexpr bool numbers =
      Problem::ring_type::plain_numbers && plain_number<typename Problem::c_type>;
  using one_type = std::conditional_t<numbers && std::is_same_v<a, b>, a, void>;
  const Problem& problem = chooser.problem();
  if (larger(larger(problem.a.outer, problem.b.outer), problem.k) > max_pipelined_size) return;

  if constexpr (numbers && std::is_same_v<typename Problem::sum, unsigned>) {
    offer_scheme<digit_scheme<larger(digits_of<a>, digits_of<b>)>>(chooser);
  } else if constexpr (std::is_same_v<one_type, half>) {
    offer_scheme<half_scheme>(chooser);
  } else if constexpr (std::is_same_v<one_type, bfloat16>) {
    offer_scheme<bfloat16_scheme>(chooser);
  } else if constexpr (std::is_same_v<one_type, double>) {
    offer_scheme<double_scheme>(chooser);
  } else if constexpr (std::is_same_v<one_type, float>) {
    offer_scheme<ieee_scheme>(chooser);
    if constexpr (std::is_same_v<Mode, precision>) {
      if (mode == precision::tf32) offer_scheme<tf32_scheme>(chooser);
      // The same parts of k give the same order of additions, and so the same overflows.
      const schedule ieee_work = chooser.best().work;
      if (mode == precision::split && problem.k >= least_split_depth)
        offer_scheme<split_scheme>(chooser, ieee_work);
    }
  }
}

#else

template <class Problem, class Mode>
void offer_pipelined(matmul_chooser<Problem>& /*chooser*/, Mode /*mode*/) {}

#endif

}  // namespace gpukit::inline GPUKIT_ABI::detail
