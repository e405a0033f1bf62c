/// \file
/// Walks through a region on the host, row after row.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>
#include <cstring>

namespace gpukit::inline GPUKIT_ABI::detail {

class cursor {
 public:
  /// At element `first` of `r`, which is not empty.
  [[gnu::noinline]] explicit cursor(const region& r, std::size_t first = 0) : at_(merged(r)) {
    for (int axis = at_.dims.rank; axis-- > 0;) {
      index_[axis] = first % at_.dims[axis];
      first /= at_.dims[axis];
      at_.advance(axis, index_[axis]);
    }
  }

  /// Returns the current element, and moves on to the next.
  [[gnu::noinline]] char* take() {
    char* const current = at_.data;
    for (int axis = at_.dims.rank; axis-- > 0;) {
      at_.advance(axis, 1);
      if (++index_[axis] < at_.dims[axis]) break;
      at_.advance(axis, 0 - index_[axis]);
      index_[axis] = 0;
    }
    return current;
  }

 private:
  region at_;
  std::size_t index_[max_rank] = {};
};

[[gnu::noinline]] inline void copy_elements(cursor from, cursor to, std::size_t count,
                                            std::size_t element_bytes) {
  for (std::size_t i = 0; i < count; ++i) std::memcpy(to.take(), from.take(), element_bytes);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
