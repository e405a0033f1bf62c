/// \file
/// Whether a GPU port gives the CPU's answer, and whether it is faster.
#pragma once

#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/measure/agreement.hpp>
#include <gpukit/measure/benchmark.hpp>
#include <gpukit/measure/comparison.hpp>
#include <gpukit/runtime/copy_account.hpp>
#include <gpukit/runtime/queue.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Counts this thread's copies while it lives.
class copy_counter : immovable {
 public:
  copy_counter() : outer_(open_copy_account) { open_copy_account = &account; }
  ~copy_counter() { open_copy_account = outer_; }

  copy_account account{.synchronize = wait_for_device};

 private:
  copy_account* outer_;
};

/// Splits the time of `gpu` into copies and the rest. It makes runs of its own, since timing the
/// copies keeps them from overlapping with kernels.
template <class Gpu>
void split_time(Gpu& gpu, const benchmark_options& options, comparison& into,
                source_location caller) {
  time_list<Gpu> copies;
  time_list<Gpu> rest;
  repeat(options, [&] {
    copy_counter counter;
    const double whole = detail::seconds_of(gpu, true, caller);
    copies.push_back(static_cast<double>(counter.account.nanoseconds) / 1e9);
    rest.push_back(whole - copies.back());
    into.copied_bytes = counter.account.bytes;
  });
  into.copy_seconds = summarise(copies).median;
  into.kernel_seconds = summarise(rest).median;
}

/// Runs `f` once, and copies its result before another run can change it.
template <class F>
auto first_result(F& f, double& seconds, source_location caller) {
  static_assert(!std::is_void_v<std::invoke_result_t<F&>>,
                "gpukit: compare needs each callable to return its result: a value, a host range, "
                "a container, a view or an expression");
  const std::int64_t start = nanoseconds_now();
  auto&& result = detail::evaluated_call(f, caller);
  keep(result);
  seconds = seconds_since(start);
  wait_for_device(caller);
  return detail::host_result_of(result, caller);
}

/// With no tolerance given, that of the coarser element type applies.
template <class Cpu, class Gpu>
comparison run_comparison(Cpu& cpu, Gpu& gpu, const compare_tolerance* given,
                          const benchmark_options& options, source_location caller) {
  GPUKIT_TRACE_AROUND("compare");
  require_not_recording("hold a comparison", caller);
  check_options(options, caller);
  if (given != nullptr && (!(given->relative >= 0) || !(given->absolute >= 0))) {
    refuse(caller, {"a tolerance must be at least 0, not ", given->relative, " relative and ",
                    given->absolute, " absolute"});
  }
  wait_for_device(caller);
  comparison found;
  double first_cpu = 0;
  {
    double first_gpu = 0;
    const auto expected = detail::first_result(cpu, first_cpu, caller);
    const auto actual = detail::first_result(gpu, first_gpu, caller);
    const auto a = default_tolerance<typename decltype(expected)::value_type>();
    const auto b = default_tolerance<typename decltype(actual)::value_type>();
    const compare_tolerance coarser = a.relative > b.relative ? a : b;
    found.results = detail::agreement_of(expected, actual, given != nullptr ? *given : coarser);
  }
  // A loop that takes seconds gains nothing from a warm-up, and nobody wants to wait for it again.
  const bool once_is_enough = options.repeats.checked("repeat count", caller) == 0 &&
                              first_cpu > larger(options.seconds, 1.0);
  found.cpu = once_is_enough ? benchmark_result{first_cpu, 0, first_cpu, first_cpu, 1}
                             : detail::measure_runs(cpu, options, 1, false, caller);
  found.gpu = detail::measure_runs(gpu, options, 1, true, caller);
  detail::split_time(gpu, options, found, caller);
  return found;
}

}  // namespace detail

/// Checks that `cpu()` and `gpu()` return the same result, and times both. It waits.
///
/// A result is a value, a host range, a container, a view or an expression. Numbers agree within
/// the default_tolerance() of the coarser type; NaN agrees only with NaN, and an infinity with
/// itself. Other elements need `==`. A difference is reported, not thrown.
///
/// Each callable runs many times. Its first run gives the result, and warms it up. Fetching a
/// result that `gpu` leaves on the device is not timed. Throws argument_error while a graph is
/// recorded.
/// ```cpp
/// gk::comparison c = gk::compare([&] { return std::accumulate(x.begin(), x.end(), 0.0); },
///                                [&] { return gk::sum(x); });
/// std::cout << c << '\n';
/// ```
template <class Cpu, class Gpu>
  requires(std::invocable<Cpu&> && std::invocable<Gpu&>)
[[nodiscard]] comparison compare(Cpu&& cpu, Gpu&& gpu,
                                 source_location caller = source_location::current()) {
  return detail::run_comparison(cpu, gpu, nullptr, {}, caller);
}

/// Compares and times `cpu()` and `gpu()` with your own tolerance, such as `{.relative = 1e-3}`,
/// and counts of runs. Throws argument_error if any of these is negative.
template <class Cpu, class Gpu>
  requires(std::invocable<Cpu&> && std::invocable<Gpu&>)
[[nodiscard]] comparison compare(Cpu&& cpu, Gpu&& gpu, const compare_tolerance& tolerance,
                                 const benchmark_options& options = {},
                                 source_location caller = source_location::current()) {
  return detail::run_comparison(cpu, gpu, &tolerance, options, caller);
}

/// Compares and times `cpu()` and `gpu()`, with one number as both the relative and the absolute
/// tolerance.
template <class Cpu, class Gpu>
  requires(std::invocable<Cpu&> && std::invocable<Gpu&>)
[[nodiscard]] comparison compare(Cpu&& cpu, Gpu&& gpu, double tolerance,
                                 const benchmark_options& options = {},
                                 source_location caller = source_location::current()) {
  return gpukit::compare(cpu, gpu, compare_tolerance{tolerance, tolerance}, options, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
