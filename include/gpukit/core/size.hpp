/// \file
/// Sizes and indices that are checked rather than wrapped.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/integer.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// No size, in elements or bytes, exceeds this. A larger one is a negative number that wrapped.
inline constexpr std::size_t max_size = INT64_MAX;

/// `a * b`. Throws argument_error if that exceeds max_size; `what` names the unit in the message.
inline std::size_t checked_product(std::size_t a, std::size_t b, const char* what,
                                   source_location caller) {
  if (b != 0 && a > max_size / b) {
    refuse(caller, {a, " x ", b, " ", what, " overflows the largest size, ", max_size});
  }
  return a * b;
}

}  // namespace detail

/// A size or index parameter. It converts from any integer and remembers the sign, so that the
/// function can refuse a negative one. A floating-point size does not compile.
class any_size {
 public:
  /// Takes `value` without narrowing it.
  template <detail::integer I>
  GPUKIT_FN constexpr any_size(I value)
      : bits_(static_cast<std::size_t>(value)), negative_(detail::is_negative(value)) {}

  /// Does not compile: its message says that a size such as `1e6` must be an integer.
  template <std::floating_point F>
  GPUKIT_FN constexpr any_size(F /*value*/) {
    static_assert(!std::floating_point<F>,
                  "gpukit: a size must be an integer; write 1'000'000, not 1e6");
  }

  /// \cond
  // For the library's own use. On the host, refuses a value that is negative or over 2^63 - 1.
  [[nodiscard]] GPUKIT_FN constexpr std::size_t checked(
      [[maybe_unused]] const char* what, [[maybe_unused]] source_location caller) const {
#ifndef __CUDA_ARCH__
    if (bits_ > detail::max_size) refuse(what, caller);
#endif
    return bits_;
  }
  // For a parameter that may be negative.
  [[nodiscard]] GPUKIT_FN constexpr std::int64_t as_signed() const {
    return static_cast<std::int64_t>(bits_);
  }
  /// \endcond

 private:
  [[noreturn]] void refuse(const char* what, source_location caller) const {
    if (negative_) detail::refuse(caller, {what, " ", as_signed(), " is negative"});
    detail::refuse(caller, {what, " ", bits_, " is over the limit of ", detail::max_size,
                            "; it may be the negative number ", as_signed(), ", wrapped"});
  }

  std::size_t bits_ = 0;
  bool negative_ = false;
};

namespace detail {

/// `index`, which on the host must be below `size`.
GPUKIT_FN constexpr std::size_t checked_index(any_size index, [[maybe_unused]] std::size_t size,
                                              const char* what, source_location caller) {
  const std::size_t value = index.checked(what, caller);
#ifndef __CUDA_ARCH__
  if (value >= size) {
    refuse(caller, {what, " ", value, " is out of range: it must be below ", size});
  }
#endif
  return value;
}

struct interval {
  std::size_t first, count;
};

/// `count` of `size` things from `first` on, which on the host must all exist.
GPUKIT_FN constexpr interval checked_interval(any_size first, any_size count,
                                              [[maybe_unused]] std::size_t size,
                                              [[maybe_unused]] const char* things,
                                              source_location caller) {
  const interval part{first.checked("offset", caller), count.checked("count", caller)};
#ifndef __CUDA_ARCH__
  if (part.first + part.count > size) {
    refuse(caller, {part.count, " ", things, " from offset ", part.first,
                    " are out of range: there are ", size});
  }
#endif
  return part;
}

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
