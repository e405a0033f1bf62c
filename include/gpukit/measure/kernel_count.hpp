/// \file
/// Counting the kernels that a piece of code launches.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/runtime/queue.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

struct kernel_count_function {
  template <std::invocable F>
  [[nodiscard]] std::size_t operator()(F&& f) const {
    const std::size_t before = kernels_enqueued;
    static_cast<void>(std::forward<F>(f)());
    return kernels_enqueued - before;
  }
};

}  // namespace detail

/// `kernel_count(f)` calls `f()`, and gives the number of kernels that it launched on this thread,
/// which shows what fused. It does not wait.
///
/// It counts the algorithms' kernels and those of launch(), in a graph that `f` runs too. It does
/// not see copies, `<<<...>>>`, or the kernels inside NVIDIA's libraries.
/// ```cpp
/// auto kernels = gk::kernel_count([&] { y = e / gk::sum(e, last); });  // 1, which reads x once
/// ```
inline constexpr detail::kernel_count_function kernel_count{};

}  // namespace gpukit::inline GPUKIT_ABI
