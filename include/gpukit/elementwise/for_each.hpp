/// \file
/// Running a callable for every index, as the body of a parallel loop.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/by_indices.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class F>
__global__ void __launch_bounds__(for_each_threads) for_each_kernel(const F f, std::size_t size) {
  static_assert(device_can_call<F, std::size_t>,
                "gpukit: for_each_index(n, f) calls f(i), so f must be const and take one index");
  if constexpr (device_can_call<F, std::size_t>) {
    for (const std::size_t i : grid_stride(size)) f(i);
  }
}

template <class F>
struct by_row_and_col {
  F f;
  std::size_t cols;

  __device__ void operator()(std::size_t i) const {
    const row_and_col at = split_index(i, cols);
    static_assert(
        device_can_call<F, std::size_t, std::size_t>,
        "gpukit: for_each_index(rows, cols, f) calls f(i, j), so f must be const and take two "
        "indices");
    if constexpr (device_can_call<F, std::size_t, std::size_t>) f(at.row, at.col);
  }
};

template <class F>
void for_each(any_size count, const F& f, source_location caller, waiting mode) {
  const std::size_t size = count.checked("size", caller);
  if (size == 0) return;
  operation call({.caller = caller, .mode = mode, .runs_user_code = true});
  enqueue(call, for_each_kernel<F>, smaller(divide_up(size, for_each_threads), max_grid_blocks),
          for_each_threads, for_device(f), size);
  call.finish();
}

template <class F>
void for_each(any_size rows, any_size cols, const F& f, source_location caller, waiting mode) {
  const std::size_t height = rows.checked("row count", caller);
  const std::size_t width = cols.checked("column count", caller);
  detail::for_each(checked_product(height, width, "indices", caller),
                   by_row_and_col<F>{for_device(f), width}, caller, mode);
}

template <class Number, std::size_t Rank, class F>
void for_each(std::span<const Number, Rank> extents, const F& f, source_location caller,
              waiting mode) {
  static_assert(valid_rank<int{Rank}>());
  const shape dims = checked_extents(extents.data(), Rank, caller);
  detail::for_each(dims.size(),
                   with_indices<void>(for_device(f), dims, std::make_index_sequence<Rank>{}),
                   caller, mode);
}

}  // namespace detail

/// Calls `f(i)` on the device for each `std::size_t` i below `size`, in no order, and waits.
///
/// `f` reaches memory through the views that it captures by value. Throws argument_error for a
/// negative size, and kernel_fault if `f` fails.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto view = x.view();
/// gk::for_each_index(x.size(), [=] GPUKIT_FN(std::size_t i) { view[i] *= 2; });  // {2, 4, 6}
/// ```
template <class F>
void for_each_index(any_size size, const F& f,
                    source_location caller = source_location::current()) {
  GPUKIT_TRACE("for_each_index");
  detail::for_each(size, f, caller, detail::waiting::as_needed);
}

/// Calls `f(i, j)` on the device for each i below `rows` and j below `cols`, and waits.
/// Neighbouring threads have neighbouring j.
template <class F>
void for_each_index(any_size rows, any_size cols, const F& f,
                    source_location caller = source_location::current()) {
  GPUKIT_TRACE("for_each_index");
  detail::for_each(rows, cols, f, caller, detail::waiting::as_needed);
}

/// Calls `f(i, j, k)` for every index of `{extents}`, with a `std::ptrdiff_t` for each axis, and
/// waits. Neighbouring threads have neighbouring last indices.
template <class F, std::size_t Rank>
  requires(Rank > 1)
void for_each_index(const any_size (&extents)[Rank], const F& f,
                    source_location caller = source_location::current()) {
  GPUKIT_TRACE("for_each_index");
  detail::for_each(std::span(extents), f, caller, detail::waiting::as_needed);
}

/// Calls `f(i, j, k)` for every index of a tensor's shape(), and waits.
template <class F, std::size_t Rank>
void for_each_index(const std::array<std::size_t, Rank>& extents, const F& f,
                    source_location caller = source_location::current()) {
  GPUKIT_TRACE("for_each_index");
  detail::for_each(std::span(extents), f, caller, detail::waiting::as_needed);
}

/// Queues `f(i)` for each i below `size`. It does not wait, so a later call reports a fault.
template <class F>
void for_each_index_async(any_size size, const F& f,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("for_each_index_async");
  detail::for_each(size, f, caller, detail::waiting::never);
}

/// Queues `f(i, j)` for each i below `rows` and j below `cols`. It does not wait, so a later call
/// reports a fault.
template <class F>
void for_each_index_async(any_size rows, any_size cols, const F& f,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("for_each_index_async");
  detail::for_each(rows, cols, f, caller, detail::waiting::never);
}

/// Queues `f(i, j, k)` for every index of `{extents}`. It does not wait, so a later call reports a
/// fault.
template <class F, std::size_t Rank>
  requires(Rank > 1)
void for_each_index_async(const any_size (&extents)[Rank], const F& f,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("for_each_index_async");
  detail::for_each(std::span(extents), f, caller, detail::waiting::never);
}

/// Queues `f(i, j, k)` for every index of a tensor's shape(). It does not wait, so a later call
/// reports a fault.
template <class F, std::size_t Rank>
void for_each_index_async(const std::array<std::size_t, Rank>& extents, const F& f,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("for_each_index_async");
  detail::for_each(std::span(extents), f, caller, detail::waiting::never);
}

}  // namespace gpukit::inline GPUKIT_ABI
