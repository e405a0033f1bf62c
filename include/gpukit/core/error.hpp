/// \file
/// The exceptions that the library throws.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/text.hpp>

#include <stdexcept>
#include <string>

namespace gpukit::inline GPUKIT_ABI {

/// The base of every gpukit exception. `what()` starts with the caller's file and line, except
/// after an operator or a variadic builder, which cannot know them.
class GPUKIT_SHARED_STATE error : public std::runtime_error {
 public:
  /// An error with `message`, blamed on `caller`.
  explicit error(const std::string& message, source_location caller = source_location::current())
      : std::runtime_error(caller.line() == 0 ? message
                                              : detail::text({caller.file_name(), ":",
                                                              caller.line(), ": ", message})),
        caller_(caller) {}

  /// The call that failed. Its `line()` is 0 where that is not known.
  [[nodiscard]] const source_location& where() const noexcept { return caller_; }

 private:
  source_location caller_;
};

/// A size, shape, index, pointer or value was refused. Nothing has changed.
class GPUKIT_SHARED_STATE argument_error : public error {
 public:
  /// An error with `message`, blamed on `caller`.
  explicit argument_error(const std::string& message,
                          source_location caller = source_location::current())
      : error(message, caller) {}
};

/// A kernel was refused before it ran. Nothing has changed.
class GPUKIT_SHARED_STATE launch_error : public error {
 public:
  /// An error with `message`, blamed on `caller`.
  explicit launch_error(const std::string& message,
                        source_location caller = source_location::current())
      : error(message, caller) {}
};

/// A kernel failed while it ran.
class GPUKIT_SHARED_STATE kernel_fault : public error {
 public:
  /// A fault with `message`; `must_restart` says that the device is lost to this process.
  kernel_fault(const std::string& message, bool must_restart,
               source_location caller = source_location::current())
      : error(
            detail::text(
                {message,
                 must_restart ? "; the process must restart before it can use the GPU again" : ""}),
            caller),
        must_restart_(must_restart) {}

  /// Whether every later call in this process will fail too.
  [[nodiscard]] bool must_restart() const noexcept { return must_restart_; }

 private:
  bool must_restart_;
};

/// An allocation did not fit the device, or the limit from set_memory_limit().
class GPUKIT_SHARED_STATE out_of_memory : public error {
 public:
  /// An error with `message`, blamed on `caller`.
  explicit out_of_memory(const std::string& message,
                         source_location caller = source_location::current())
      : error(message, caller) {}
};

/// There is no GPU, or no driver that can run this program.
class GPUKIT_SHARED_STATE no_device : public error {
 public:
  /// An error with `message`, blamed on `caller`.
  explicit no_device(const std::string& message,
                     source_location caller = source_location::current())
      : error(message, caller) {}
};

/// A CUDA call failed for a reason that has no exception of its own.
class GPUKIT_SHARED_STATE cuda_error : public error {
 public:
  /// An error with `message` for the CUDA status `code`.
  cuda_error(const std::string& message, int code,
             source_location caller = source_location::current())
      : error(message, caller), code_(code) {}

  /// The `cudaError_t` value.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// A computation has no answer for this data, such as solving with a singular matrix.
class GPUKIT_SHARED_STATE numerical_error : public error {
 public:
  /// An error with `message`, blamed on `caller`.
  explicit numerical_error(const std::string& message,
                           source_location caller = source_location::current())
      : error(message, caller) {}
};

namespace detail {

/// Throws an `Error` with `message`. Out of line, so that a check costs its caller only a
/// comparison.
template <class Error = argument_error>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(source_location caller, text_parts message) {
  throw Error(text(message), caller);
}

/// Runs `work` and drops any exception, for clean-up in a destructor. The cause of such a failure
/// makes the next ordinary call throw.
template <class Work>
void ignoring_failure(Work work) noexcept {
  try {
    work();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace detail

}  // namespace gpukit::inline GPUKIT_ABI
