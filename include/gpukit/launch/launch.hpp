/// \file
/// Running the user's kernels.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/launch/argument.hpp>
#include <gpukit/launch/config.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/runtime/queue.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

// A launch_config with the caller's line, since no default argument can follow a parameter pack.
struct located_config {
  template <std::same_as<launch_config> Config>
  located_config(const Config& given, source_location at = source_location::current())
      : config(given), caller(at) {}
  launch_config config;
  source_location caller;
};

/// A located_config for a configuration that is written in braces.
struct braced_config {
  extent3 blocks = 1;
  extent3 threads = 1;
  byte_count shared_bytes = 0;
  source_location caller = source_location::current();

  [[nodiscard]] located_config located() const {
    return {launch_config{blocks, threads, shared_bytes}, caller};
  }
};

template <class... Parameters, std::size_t... I, class... Arguments>
void bind_and_launch(void (*kernel)(Parameters...), const located_config& located, waiting mode,
                     std::index_sequence<I...> /*positions*/, Arguments&... arguments) {
  GPUKIT_TRACE(mode == waiting::never ? "launch_async" : "launch");
  static_assert(sizeof...(Parameters) == sizeof...(Arguments),
                "gpukit: launch needs exactly one argument for each parameter of the kernel");
  if constexpr (sizeof...(Parameters) == sizeof...(Arguments)) {
    const source_location caller = located.caller;
    operation call(caller);
    const launch_shape shape = checked_launch_shape(reinterpret_cast<const void*>(kernel),
                                                    located.config, call.on().device, caller);
    call.start(describe_launch<Parameters...>(call.on().device, caller, mode, arguments...));
    if (has_blocks(shape)) {
      detail::queue_kernel(call.on(), kernel, shape, caller,
                           bound_argument<Parameters>(arguments, call[I])...);
    }
    call.finish();
  }
}

/// A C array may be a `__managed__` one, which only a check at run time can tell.
template <class A>
concept surely_on_host = host_range<A> && !non_owning<A> && !std::is_array_v<plain<A>>;

template <class Count>
constexpr void refuse_bare_count() {
  static_assert(never<Count>,
                "gpukit: launch takes one configuration after the kernel; write {blocks, threads} "
                "or launch_config::cover(n)");
}

}  // namespace detail

/// Runs `kernel`, a `__global__` function, with a launch_config, and waits for it.
///
/// Each argument is bound by its parameter's type. Containers and views are passed in place. A host
/// range is copied in, and back too unless the parameter is `const`; in(), out() and inout() choose
/// otherwise. Host ranges that overlap share one device copy, and are written only if the kernel
/// succeeds.
///
/// Throws launch_error if the device or the kernel cannot take `config`; argument_error for a plain
/// host pointer or a number that does not fit its parameter; and kernel_fault if the kernel fails.
/// ```cpp
/// gk::device_vector<int> numbers{6, 9};
/// gk::launch(divide, {.blocks = 1, .threads = 2}, numbers, 3);
/// ```
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const detail::located_config& config,
            Arguments&&... arguments) {
  detail::bind_and_launch(kernel, config, detail::waiting::as_needed,
                          std::index_sequence_for<Arguments...>{}, arguments...);
}

/// Runs `kernel` and waits, with the configuration in braces:
/// `launch(f, {.blocks = 4, .threads = 64}, x)`.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const detail::braced_config& config,
            Arguments&&... arguments) {
  gpukit::launch(kernel, config.located(), arguments...);
}

/// As launch(), but it does not wait, so it takes no host ranges and a later call reports a fault.
/// Call synchronize() before the host touches managed memory that the kernel uses.
/// ```cpp
/// gk::launch_async(reverse_block, config, x);
/// gk::synchronize();  // throws if the kernel failed
/// ```
template <class... Parameters, class... Arguments>
void launch_async(void (*kernel)(Parameters...), const detail::located_config& config,
                  Arguments&&... arguments) {
  if constexpr (sizeof...(Parameters) == sizeof...(Arguments)) {
    static_assert(!((detail::takes_array<Parameters> && detail::surely_on_host<Arguments>) || ...),
                  "gpukit: launch_async takes no host range, since it could not wait for the copy; "
                  "use a device_vector, or launch");
  }
  detail::bind_and_launch(kernel, config, detail::waiting::never,
                          std::index_sequence_for<Arguments...>{}, arguments...);
}

/// Queues `kernel` without waiting, with the configuration in braces.
template <class... Parameters, class... Arguments>
void launch_async(void (*kernel)(Parameters...), const detail::braced_config& config,
                  Arguments&&... arguments) {
  gpukit::launch_async(kernel, config.located(), arguments...);
}

/// \cond
template <class... Parameters, std::convertible_to<extent3> Count, class... Arguments>
void launch(void (* /*kernel*/)(Parameters...), const Count& /*blocks*/,
            const Arguments&... /*rest*/) {
  detail::refuse_bare_count<Count>();
}

template <class... Parameters, std::convertible_to<extent3> Count, class... Arguments>
void launch_async(void (* /*kernel*/)(Parameters...), const Count& /*blocks*/,
                  const Arguments&... /*rest*/) {
  detail::refuse_bare_count<Count>();
}
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
