/// \file
/// The typical wall time of a piece of work, from many runs.
#pragma once

#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/make.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/runtime/queue.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iosfwd>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Three digits, in the unit that suits them: "850 ns", "12.5 us", "1.25 s".
[[gnu::noinline]] inline std::string duration_text(double seconds) {
  const char* const units[] = {"s", "ms", "us", "ns"};
  int unit = 0;
  for (; unit < 3 && seconds < 0.9995; ++unit) seconds *= 1000;
  const int decimals = static_cast<int>(seconds < 9.995) + static_cast<int>(seconds < 99.95);
  char digits[48];
  std::snprintf(digits, sizeof digits, "%.*f %s", unit == 3 ? 0 : decimals, seconds, units[unit]);
  return digits;
}

}  // namespace detail

/// How often benchmark() and compare() run a callable.
struct benchmark_options {
  any_size warm_up = 1;  ///< Runs that come first and are not timed.
  any_size repeats = 0;  ///< Timed runs. With 0, as many as fit in `seconds`, from 3 to 10,000.
  double seconds = 0.1;  ///< The time to spend on timed runs, if `repeats` is 0.
};

/// The times of several runs, in seconds.
struct benchmark_result {
  double median = 0;     ///< Half of the runs took no longer.
  double spread = 0;     ///< The interquartile range: the width of the middle half of the times.
  double fastest = 0;    ///< The shortest time.
  double slowest = 0;    ///< The longest time.
  std::size_t runs = 0;  ///< How many were timed.

  /// Prints, for instance, "1.25 ms median, spread 20.0 us (1.21 ms to 1.90 ms, 80 runs)".
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const benchmark_result& r) {
    using detail::duration_text;
    return stream << detail::text({duration_text(r.median), " median, spread ",
                                   duration_text(r.spread), " (", duration_text(r.fastest), " to ",
                                   duration_text(r.slowest), ", ", r.runs,
                                   r.runs == 1 ? " run)" : " runs)"});
  }
};

namespace detail {

// What follows is all templates, which cost a program that measures nothing very little to compile.

/// The median, spread and range of `times`, which it sorts. There must be at least one.
template <class Times>
benchmark_result summarise(Times& times) {
  std::qsort(times.data(), times.size(), sizeof(double), [](const void* a, const void* b) {
    const double x = *static_cast<const double*>(a);
    const double y = *static_cast<const double*>(b);
    return static_cast<int>(x > y) - static_cast<int>(x < y);
  });
  const auto quartile = [&](std::size_t which) {
    const std::size_t quarters = which * (times.size() - 1);
    const double below = times[quarters / 4];
    return below + (times[divide_up(quarters, 4)] - below) * static_cast<double>(quarters % 4) / 4;
  };
  return {quartile(2), quartile(3) - quartile(1), times.front(), times.back(), times.size()};
}

inline double seconds_since(std::int64_t start) {
  return static_cast<double>(nanoseconds_now() - start) / 1e9;
}

inline void check_options(const benchmark_options& options, source_location caller) {
  static_cast<void>(options.warm_up.checked("warm-up count", caller));
  static_cast<void>(options.repeats.checked("repeat count", caller));
  if (options.seconds >= 0 && options.seconds <= std::numeric_limits<double>::max()) return;
  refuse(caller, {"the time budget must be finite and at least 0, not ", options.seconds, " s"});
}

/// Calls `run()` as often as the timed runs of `options` ask.
template <class Run>
void repeat(const benchmark_options& options, Run run) {
  constexpr std::size_t least_runs = 3;
  constexpr std::size_t most_runs = 10'000;
  const std::size_t asked = options.repeats.checked("repeat count", {});
  const std::int64_t start = nanoseconds_now();
  for (std::size_t done = 0; done < (asked != 0 ? asked : most_runs); ++done) {
    if (asked == 0 && done >= least_runs && seconds_since(start) >= options.seconds) return;
    run();
  }
}

/// Makes the optimiser assume that `value` is read and changed.
template <class T>
void keep([[maybe_unused]] T& value) {
#ifndef __CUDA_ARCH__
  asm volatile("" : : "r"(__builtin_addressof(value)) : "memory");
#endif
}

/// `f()`. An expression has done no work yet, so it is evaluated.
template <class F>
decltype(auto) evaluated_call(F& f, [[maybe_unused]] source_location caller) {
  if constexpr (lazy_array<std::invoke_result_t<F&>>) {
    return gpukit::eval(f(), caller);
  } else {
    return f();
  }
}

/// The wall time of one `f()`, which the optimiser can neither drop nor move.
template <class F>
double seconds_of(F& f, bool waits_for_device, source_location caller) {
  const std::int64_t start = nanoseconds_now();
  keep(f);
  if constexpr (std::is_void_v<std::invoke_result_t<F&>>) {
    f();
  } else {
    auto&& result = detail::evaluated_call(f, caller);
    keep(result);
  }
  keep(f);
  if (waits_for_device) wait_for_device(caller);
  return seconds_since(start);
}

/// A `std::vector<double>` that is not instantiated until `Dependent` is known.
template <class Dependent>
using time_list = std::vector<std::conditional_t<std::is_void_v<Dependent>, Dependent, double>>;

/// Warms `f` up and times it. The caller has made `already_run` of the warm-up runs.
template <class F>
benchmark_result measure_runs(F& f, const benchmark_options& options, std::size_t already_run,
                              bool waits_for_device, source_location caller) {
  for (std::size_t i = already_run; i < options.warm_up.checked("warm-up count", caller); ++i) {
    detail::seconds_of(f, waits_for_device, caller);
  }
  time_list<F> times;
  repeat(options, [&] { times.push_back(detail::seconds_of(f, waits_for_device, caller)); });
  return summarise(times);
}

}  // namespace detail

/// Runs `f()` many times, and measures each run up to the end of the work that it queued on the
/// current device.
///
/// Earlier work is waited for first, and is not counted. What `f` returns is kept from the
/// optimiser, and evaluated if it is an expression. Throws argument_error for a negative count or
/// time, or while a graph is recorded.
/// ```cpp
/// auto total = [&] { return gk::sum(a); };
/// std::cout << gk::benchmark(total) << '\n';
/// gk::benchmark_result r = gk::benchmark(total, {.warm_up = 3, .repeats = 50});
/// ```
template <class F>
  requires std::invocable<F&>
benchmark_result benchmark(F&& f, const benchmark_options& options = {},
                           source_location caller = source_location::current()) {
  GPUKIT_TRACE_AROUND("benchmark");
  detail::require_not_recording("hold a benchmark", caller);
  detail::check_options(options, caller);
  detail::wait_for_device(caller);
  return detail::measure_runs(f, options, 0, true, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
