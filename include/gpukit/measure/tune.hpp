/// \file
/// Finding the block size at which a kernel runs fastest.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/launch/argument.hpp>
#include <gpukit/launch/config.hpp>
#include <gpukit/measure/benchmark.hpp>
#include <gpukit/measure/saved_arguments.hpp>
#include <gpukit/measure/timer.hpp>
#include <gpukit/measure/tuning_table.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

// These two carry the caller's line, since no default argument can follow a parameter pack.
struct located_size {
  template <class Number>
    requires std::is_convertible_v<Number, any_size>
  located_size(Number given, source_location at = source_location::current())
      : size(given), caller(at) {}
  any_size size;
  source_location caller;
};

struct located_configs {
  located_configs(std::initializer_list<launch_config> given,
                  source_location at = source_location::current())
      : first(std::data(given)), count(given.size()), caller(at) {}
  template <host_range Configs>
  located_configs(const Configs& given, source_location at = source_location::current())
      : first(std::data(given)), count(shape_of(given, at).size()), caller(at) {}
  const launch_config* first;
  std::size_t count;
  source_location caller;
};

/// The message that `failure` was made from, without what its constructor added.
inline std::string_view reason_of(const error& failure) {
  std::string_view message = failure.what();
  if (failure.where().line() != 0) {
    message.remove_prefix(message.find(' ', std::strlen(failure.where().file_name())) + 1);
  }
  return message.substr(0, message.rfind("; the process must restart"));
}

/// Fills in `result`, whose rows have their configurations. `run(config)` gives one run's seconds.
template <class Tuning, class Run>
void time_rows(Tuning& result, const Run& run, source_location caller) {
  auto& rows = result.rows;
  for (auto& row : rows) {
    try {
      run(row.config);
    } catch (const launch_error& refusal) {
      row.skipped = reason_of(refusal);
    }
  }
  // The rows take turns, so that a device that is still raising its clock favours none.
  std::vector<time_list<Run>> times(rows.size());
  repeat({.seconds = 0.02 * static_cast<double>(rows.size())}, [&] {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].skipped.empty()) times[i].push_back(run(rows[i].config));
    }
  });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (times[i].empty()) continue;
    rows[i].time = summarise(times[i]);
    if (result.best_time.runs != 0 && result.best_time.median <= rows[i].time.median) continue;
    result.best = rows[i].config;
    result.best_time = rows[i].time;
  }
  if (result.best_time.runs != 0) return;
  std::string reasons;
  for (const auto& row : rows) reasons.append("\n  ").append(row.skipped);
  refuse<launch_error>(caller,
                       {"tune cannot launch the kernel in any of the ways given:", reasons});
}

/// `tuning` as a dependent type, so that code which uses it is compiled only if tune() is called.
template <class... Dependent>
using tuning_for = std::conditional_t<never<Dependent...>, void, tuning>;

template <class... Parameters, std::size_t... I, class... Arguments>
void bind_and_tune(void (*kernel)(Parameters...), tuning_for<Parameters...>& result,
                   source_location caller, std::index_sequence<I...> /*positions*/,
                   Arguments&... arguments) {
  static_assert(sizeof...(Parameters) == sizeof...(Arguments),
                "gpukit: tune needs exactly one argument for each parameter of the kernel, after "
                "the size");
  if constexpr (sizeof...(Parameters) == sizeof...(Arguments)) {
    GPUKIT_TRACE("tune");
    require_not_recording("tune a kernel", caller);
    if (result.rows.empty()) refuse(caller, {"tune needs at least 1 configuration, not 0"});
    operation call(caller);
    const queue& on = call.on();
    (require_known_extent<Parameters>(arguments, I + 1, caller), ...);
    call.start(describe_launch<Parameters...>(on.device, caller, waiting::as_needed, arguments...));
    wait_for_device(caller);
    const saved_arguments<Parameters...> original(call.regions(), on, caller);
    const timed_event start(caller);
    const timed_event stop(caller);

    const auto bound_launch = [&](const auto&... bound) {
      const auto run = [&](const launch_config& config) {
        const launch_shape shape =
            checked_launch_shape(reinterpret_cast<const void*>(kernel), config, on.device, caller);
        original.restore();
        try {
          backend::record(start.native(), on.stream, caller);
          if (has_blocks(shape)) {
            backend::launch(kernel, shape, on.stream, caller, bound...);
          }
          backend::record(stop.native(), on.stream, caller);
          backend::wait(on.stream, caller);
        } catch (const kernel_fault& fault) {
          if (!fault.must_restart()) original.restore();
          throw kernel_fault(text({"while tune tried blocks of ", extent_text(config.threads),
                                   " threads, ", reason_of(fault)}),
                             fault.must_restart(), caller);
        }
        return backend::milliseconds_between(start.native(), stop.native(), caller) / 1e3;
      };
      time_rows(result, run, caller);
      run(result.best);  // What a kernel writes may depend on its configuration.
    };
    bound_launch(bound_argument<Parameters>(arguments, call[I])...);
    call.finish();
  }
}

template <class Kernel, class Sizes, class... Arguments>
tuning_for<Kernel> tune_sizes(Kernel kernel, const located_size& n, const Sizes& sizes,
                              Arguments&... arguments) {
  tuning_for<Kernel> result;
  for (const auto& threads : sizes) {
    result.rows.push_back({launch_config::cover(n.size, threads, n.caller), {}, {}});
  }
  detail::bind_and_tune(kernel, result, n.caller, std::index_sequence_for<Arguments...>{},
                        arguments...);
  return result;
}

}  // namespace detail

/// Times `kernel` with `launch_config::cover(n, threads)` for 64, 128, 256, 512 and 1,024 threads
/// a block, and waits. The kernel must be correct at each.
///
/// The arguments are bound as by launch(), and only the kernel is timed. Every run starts from the
/// original arguments, and they end as after one run with the best configuration. That does not
/// cover memory which the kernel reaches otherwise: a `__device__` variable, or a pointer or view
/// inside an argument. A size that the kernel cannot be launched with is skipped.
///
/// Throws launch_error if all are skipped; argument_error as launch() does, for a raw pointer that
/// the kernel may write through, or while a graph is recorded; and kernel_fault, naming the block
/// size, if a run fails.
/// ```cpp
/// gk::tuning t = gk::tune(scale, n, n, x);  // 64, 128, 256, 512 and 1,024 threads
/// std::cout << t << '\n';
/// gk::launch(scale, t.best, n, x);
/// ```
template <class... Parameters, class... Arguments>
tuning tune(void (*kernel)(Parameters...), const detail::located_size& n,
            Arguments&&... arguments) {
  constexpr int sizes[] = {64, 128, 256, 512, 1024};
  return detail::tune_sizes(kernel, n, sizes, arguments...);
}

/// Times `kernel` with your own block sizes: `tune(kernel, n, {128, 256, 512}, arguments...)`.
template <class... Parameters, class... Arguments>
tuning tune(void (*kernel)(Parameters...), const detail::located_size& n,
            std::initializer_list<any_size> block_sizes, Arguments&&... arguments) {
  return detail::tune_sizes(kernel, n, block_sizes, arguments...);
}

/// Times `kernel` with whole configurations, in braces or in a host range: for a list made at run
/// time, two-dimensional blocks, or dynamic shared memory. Throws argument_error if there are none.
template <class... Parameters, class... Arguments>
tuning tune(void (*kernel)(Parameters...), const detail::located_configs& configs,
            Arguments&&... arguments) {
  detail::tuning_for<Parameters...> result;
  for (std::size_t i = 0; i < configs.count; ++i) result.rows.push_back({configs.first[i], {}, {}});
  detail::bind_and_tune(kernel, result, configs.caller, std::index_sequence_for<Arguments...>{},
                        arguments...);
  return result;
}

}  // namespace gpukit::inline GPUKIT_ABI
