/// \file
/// How a scan along one axis is cut into tiles, for an array seen as outer x length x inner.
///
/// A *line* is the `length` rows of one outer index. A tile is a strip of columns, and holds
/// several whole lines or one *part* of a long one.
#pragma once

#include <gpukit/algorithm/scan/tuning.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/divider.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

struct axis_scan_plan {
  std::size_t rows, inner;
  divider length;
  divider strips, parts;   ///< Tiles across the array, and down a line.
  std::size_t batch_rows;  ///< Those of one line, or of the several that share a tile.
  unsigned width, down;    ///< Threads across a tile, and down it.
  unsigned digit_bits;     ///< A tile reads up to 2^this of the earlier parts' totals at once.

  /// A thread takes `each` rows.
  static axis_scan_plan of(std::size_t outer, std::size_t length, std::size_t inner,
                           unsigned threads, unsigned each) {
    const std::size_t rows = outer * length;
    const auto widest = larger<std::size_t>(threads / divide_up(rows, each),
                                            smaller(scan_strip_width, threads / 2));
    const std::size_t strips = divide_up(inner, widest);
    const auto width = static_cast<unsigned>(divide_up(inner, strips));
    const unsigned down = threads / width;
    const std::size_t capacity = std::size_t{down} * each;
    return {rows,
            inner,
            divider::by(length),
            divider::by(strips),
            divider::by(divide_up(length, capacity)),
            larger<std::size_t>(capacity / length, 1) * length,
            width,
            down,
            smaller(static_cast<unsigned>(31 - __builtin_clz(down)), 5U)};
  }

  [[nodiscard]] std::size_t blocks() const {
    return divide_up(rows, batch_rows) * parts.cols * strips.cols;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
