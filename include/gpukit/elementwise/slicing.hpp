/// \file
/// The parts of a slice, and what they select by Python's rules.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// One end of a range: a number, or `{}` for none.
struct range_end {
  constexpr range_end() = default;
  template <plain_number Number>
  constexpr range_end(Number number) : is_given(true), index(any_size(number).as_signed()) {}

  bool is_given = false;
  std::int64_t index = 0;
};

}  // namespace detail

/// The part of a slice that Python writes `start:stop:step`.
class range {
 public:
  /// The range excludes `stop`. A negative `start` or `stop` counts from the end of the axis, one
  /// that is out of range is clamped, and `{}` is an open end: `range({}, {}, -1)` reverses. Throws
  /// argument_error if `step` is 0.
  constexpr range(detail::range_end start, detail::range_end stop, any_size step = 1,
                  source_location caller = source_location::current())
      : start_(start), stop_(stop), step_(step.as_signed()) {
    if (step_ == 0) detail::refuse(caller, {"a range's step cannot be 0"});
  }

  /// \cond
  // Adds what it selects of `axis`, which has `extent` indices, to `how`.
  void select(detail::reindexing& how, int axis, std::size_t extent) const {
    const auto size = static_cast<std::int64_t>(extent);
    const std::int64_t low = step_ < 0 ? -1 : 0;
    const std::int64_t high = step_ < 0 ? size - 1 : size;
    const auto place_of = [&](const detail::range_end& end, std::int64_t open) {
      if (!end.is_given) return open;
      return detail::larger(low,
                            detail::smaller(end.index < 0 ? end.index + size : end.index, high));
    };
    const std::int64_t first = place_of(start_, step_ < 0 ? high : low);
    const std::int64_t last = place_of(stop_, step_ < 0 ? low : high);
    const auto span = detail::larger<std::int64_t>(step_ < 0 ? first - last : last - first, 0);
    const std::size_t count =
        detail::divide_up(static_cast<std::size_t>(span), detail::distance_of(step_));
    how.append(count, axis, count > 1 ? step_ : 1);
    how.start[axis] = count != 0 ? static_cast<std::size_t>(first) : 0;
  }
  /// \endcond

 private:
  detail::range_end start_, stop_;
  std::int64_t step_;
};

/// The type of all.
struct all_t {
  /// Explicit, so that `{}` never converts to all.
  explicit all_t() = default;
};

/// The type of new_axis.
struct new_axis_t {
  /// Explicit, so that `{}` never converts to new_axis.
  explicit new_axis_t() = default;
};

/// The part of a slice that takes a whole axis, as Python's `:` does.
inline constexpr all_t all{};
/// The part of a slice that adds an axis of extent 1, as NumPy's `None` does.
inline constexpr new_axis_t new_axis{};

namespace detail {

template <class Part>
concept slice_part = integer<Part> || std::is_same_v<Part, range> || std::is_same_v<Part, all_t> ||
                     std::is_same_v<Part, new_axis_t>;

/// Builds a slice of an array of the shape `from`, a part at a time.
struct slicer {
  shape from;
  reindexing how{};
  int axis = 0;

  void add(const range& part) {
    part.select(how, axis, from[axis]);
    ++axis;
  }
  void add(all_t /*part*/) { add(range({}, {})); }
  void add(new_axis_t /*part*/) { how.append(1, 0, 0); }
  void add(any_size part) {
    const std::int64_t index = part.as_signed();
    const auto size = static_cast<std::int64_t>(from[axis]);
    if (index < -size || index >= size) {
      refuse({}, {"index ", index, " is out of range for axis ", axis, " of ", shape_text(from)});
    }
    how.start[axis++] = static_cast<std::size_t>(index < 0 ? index + size : index);
  }

  /// Takes the remaining axes whole.
  reindexing finish() {
    while (axis < from.rank) add(all_t{});
    return how;
  }
};

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
