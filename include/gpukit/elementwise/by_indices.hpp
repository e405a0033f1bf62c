/// \file
/// Calls a user's `f(i, j, k)` for a flat index.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/layout.hpp>
#include <gpukit/kernel/callable.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The type of one axis's index. It is signed, so that `i - 1` and `i - n / 2` can be negative.
template <auto Axis>
using signed_index = std::make_signed_t<decltype(Axis)>;

template <class Result, class F, std::size_t... Axis>
struct by_indices {
  static constexpr bool runs_user_code = true;
  F f;
  coordinates<sizeof...(Axis)> places;

  __device__ GPUKIT_INLINE Result operator()(std::size_t i) const {
    static_assert(!std::is_void_v<Result> || device_can_call<F, signed_index<Axis>...>,
                  "gpukit: for_each_index({extents}, f) calls f with an index for each axis, so f "
                  "must be const and take that many");
    std::ptrdiff_t index[sizeof...(Axis)];
    places.split(i, index);
    if constexpr (device_can_call<F, signed_index<Axis>...>) {
      return static_cast<Result>(f(index[Axis]...));
    } else {
      return Result();
    }
  }
};

template <class Result, class F, std::size_t... Axis>
by_indices<Result, F, Axis...> with_indices(const F& f, const shape& dims,
                                            std::index_sequence<Axis...> /*axes*/) {
  return {f, coordinates<sizeof...(Axis)>::of(dims)};
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
