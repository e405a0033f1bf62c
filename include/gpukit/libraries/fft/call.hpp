/// \file
/// Turns a Fourier transform's arguments into the packed device arrays that a back end takes.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/make.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/strided_copy.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/libraries/fft/cache.hpp>
#include <gpukit/libraries/fft/kernels.hpp>
#include <gpukit/libraries/fft/problem.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Holds an engine for as long as a graph may run it.
struct kept_fft_engine : retained_resource {
  explicit kept_fft_engine(std::shared_ptr<fft_engine> kept) : engine(std::move(kept)) {}
  std::shared_ptr<fft_engine> engine;
};

/// cuFFT wants even real numbers aligned as complex ones. It makes several passes over its output,
/// which would be slow in pinned memory.
template <class T>
bool suits_fft_engine(const region& r) {
  return r.contiguous() && r.begin() % sizeof(complex<real_part<T>>) == 0 &&
         !r.is(memory_kind::pinned);
}

/// The operand for `x` if a forward transform into `target` can take it as it is, or an empty one.
template <class From, class To, class In>
operand direct_fft_input([[maybe_unused]] const In& x, const region& target,
                         [[maybe_unused]] fft_direction direction) {
  if constexpr (memory_array<In> && std::is_same_v<value_of<In>, From>) {
    const region r = region_of(x);
    const bool in_place = std::is_same_v<From, To> && same_elements(r, target);
    if (direction == fft_direction::forward && suits_fft_engine<From>(r)) {
      return {r, access::read, in_place ? visiting::in_step : visiting::at_random};
    }
  }
  return {};
}

/// `x` as packed `From`s, for a transform that writes `To`s to `result`.
///
/// An inverse is scaled here and not afterwards, so that one pass also evaluates an expression and
/// makes the copy that a complex-to-real transform destroys.
template <class From, class To, class In>
region packed_fft_input(operation& call, const In& x, const region& result,
                        const fft_extent& signal, fft_direction direction) {
  const double factor =
      direction == fft_direction::forward ? 1 : 1 / static_cast<double>(signal.points());
  const shape dims = shape_of(x, call.caller());
  const region packed = std::is_same_v<From, To> ? result : call.room_for(fresh_region<From>(dims));
  const scaled_to<From> scale{{}, static_cast<real_part<From>>(factor)};
  assign_region<From, output_kind{1}>(make_map<From>(scale, node_of(x)),
                                      packed.by_rows(vector_shape(dims.size())), call.caller(),
                                      waiting::as_needed);
  return packed;
}

template <class From, class To>
void enqueue_fft(const operation& call, const planned_fft& plan, fft_direction direction, From* in,
                 To* out, void* workspace) {
  constexpr unsigned threads = 256;
  const fft_extent& signal = plan.problem.signal;
  const std::size_t blocks = smaller(divide_up(signal.rows, threads), max_grid_blocks);
  if (plan.engine == nullptr) {
    enqueue(call, transform_single_points<From, To>, blocks, threads, in, out, signal.rows);
    return;
  }
  if constexpr (!complex_number<To>) {
    enqueue(call, make_end_bins_hermitian<To>, blocks, threads, in, signal);
  }
  if (recording* const graph = call.on().recorder) graph->retain<kept_fft_engine>(plan.engine);
  plan.engine->enqueue(in, out, workspace, direction, call.on(), call.caller());
}

/// Use as `static_assert(valid_fft<...>())`, which explains a refusal.
template <class From, class To, class In, class Out>
constexpr bool valid_fft() {
  static_assert(valid_output<Out>());
  static_assert(fft_real<real_part<To>>,
                "gpukit: a Fourier transform's output must be of float or double precision");
  static_assert(std::is_same_v<value_of<Out>, To>,
                "gpukit: the output of irfft is real and that of the other transforms complex, in "
                "the plan's precision if there is a plan");
  static_assert(complex_number<From> || !complex_number<value_of<In>>,
                "gpukit: rfft and a real fft_plan need real input; use fft for complex input");
  static_assert(
      std::is_integral_v<value_of<In>> || sizeof(real_part<value_of<In>>) <= sizeof(real_part<To>),
      "gpukit: this Fourier transform would narrow its input; cast the input first");
  return true;
}

/// Throws argument_error unless an input of `dims` is what `problem` takes.
inline void require_fft_input(const fft_problem& problem, const shape& dims,
                              source_location caller) {
  if (fft_extent_of(dims) == fft_extent{problem.signal.rows, problem.input_length()}) return;
  refuse(caller, {"this plan takes ", problem.signal.rows, " x ", problem.input_length(),
                  " elements, but was given ", shape_text(dims)});
}

/// Runs `plan`, which is from `From`s to `To`s.
template <class From, class To, class In, class Out>
void run_fft(const planned_fft& plan, fft_direction direction, const In& x, Out& out,
             source_location caller) {
  static_assert(valid_fft<From, To, In, Out>());
  require_fft_input(plan.problem, shape_of(x, caller), caller);
  const region target = region_of(out, caller);
  common_shape(plan.problem.output_shape(shape_of(x, caller)), target.dims, caller);
  if (target.empty()) return;

  operation call(caller);
  if (call.on().device != plan.device) {
    refuse(caller, {"the plan is for device ", plan.device, ", but device ", call.on().device,
                    " is current; use device_scope(", plan.device, "), or make another plan"});
  }
  operand written = whole_operand<suits_fft_engine<To>>(out, access::write, caller);
  written.order = visiting::in_step;
  call.start({caller, {direct_fft_input<From, To>(x, target, direction), written}});
  const region result = call[1];
  // Taken before anything is written, so that running out of memory changes nothing.
  void* const workspace =
      plan.engine != nullptr ? call.scratch(plan.engine->workspace_bytes()).data() : nullptr;
  const region source =
      call[0].empty() ? packed_fft_input<From, To>(call, x, result, plan.problem.signal, direction)
                      : call[0];
  enqueue_fft(call, plan, direction, source.data_as<From>(), result.data_as<To>(), workspace);
  call.finish();
}

/// Runs `plan`, and returns the result in a new container of the rank of `x`.
template <class From, class To, class In>
auto new_fft(const planned_fft& plan, fft_direction direction, const In& x,
             source_location caller) {
  require_fft_input(plan.problem, shape_of(x, caller), caller);
  auto out =
      make_container<To, rank_of<In>(), In>(plan.problem.output_shape(shape_of(x, caller)), caller);
  detail::run_fft<From, To>(plan, direction, x, out, caller);
  return out;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
