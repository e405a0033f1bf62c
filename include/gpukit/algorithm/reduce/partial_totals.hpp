/// \file
/// What a kernel leaves when several of its blocks share each result.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/memory/allocation.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A matrix of parts x results. With one part the kernel stores its results itself, and this has no
/// storage.
struct partial_totals {
  std::size_t parts, results;
  allocation storage;

  template <class Total>
  static partial_totals of(std::size_t parts, std::size_t results, source_location caller) {
    return {parts, results,
            allocation::temporary(parts == 1 ? 0 : parts * results * sizeof(Total), caller)};
  }

  template <class Total>
  [[nodiscard]] Total* data() const {
    return static_cast<Total*>(storage.data());
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
