/// \file
/// Expressions whose elements a callable makes from their neighbours in another array.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/boundary.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/stencil_reader.hpp>
#include <gpukit/elementwise/view_node.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/window.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

inline constexpr int max_stencil_radius = 16;
inline constexpr std::size_t max_window_cells = 1331;

/// The radius of the window that `F` takes, or 0 if it takes none that is allowed.
template <class F, class T, int Rank, int Radius = 1>
constexpr int radius_taken() {
  if constexpr (Radius > max_stencil_radius || cells_within(Radius, Rank) > max_window_cells) {
    return 0;
  } else if constexpr (std::is_invocable_v<const F&, const window<T, Rank, Radius>&>) {
    return Radius;
  } else {
    return radius_taken<F, T, Rank, Radius + 1>();
  }
}

/// Use as `static_assert(has_neighbours<Rank>())`, which explains a refusal.
template <int Rank>
constexpr bool has_neighbours() {
  static_assert(Rank >= 1 && Rank <= 3,
                "gpukit: stencil, convolve and correlate take an array of 1 to 3 axes");
  return true;
}

template <class Input, class F, int Radius, bool HasConstant>
struct stencil_node {
  using element = typename Input::value_type;
  using value_type = element_from<F, window<element, Input::rank, Radius>>;
  static_assert(valid_element<value_type>());
  static constexpr int rank = Input::rank;
  static constexpr bool is_tensor = true;
  static constexpr bool is_transparent = false;
  static constexpr bool runs_user_code = true;
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = Input::operand_count;
  Input input;
  F f;
  edge<element> beyond;

  [[nodiscard]] shape dims(source_location caller) const { return input.dims(caller); }
  void describe(statement& work) const { describe_at_random(input, work, visiting::indirect); }
  template <int Mode>
  auto bind(const region* regions) const {
    constexpr int mode = Mode == flat_layouts ? flat_layouts : own_layouts;
    using reader = stencil_reader<value_type, F, reader_of<Input, mode>, rank, Radius, HasConstant>;
    const shape own = dims({});
    const shape layers = as_layers(own);
    return reader{input.template bind<mode>(regions),
                  f,
                  beyond.value,
                  coordinates<rank>::of(own),
                  decltype(reader::layers)::of(layers[0], layers.size(1), beyond),
                  decltype(reader::rows)::of(layers[1], layers[2], beyond),
                  decltype(reader::cols)::of(layers[2], 1, beyond)};
  }
};

struct stencil_function {
  template <array In, class F, class Boundary>
    requires std::is_constructible_v<edge<value_of<In>>, Boundary>
  auto operator()(In&& in, const F& f, const Boundary& beyond) const {
    constexpr int rank = rank_of<In>();
    static_assert(has_neighbours<rank>());
    static_assert(
        !is_device_only_lambda<F>,
        "gpukit: nvcc hides the return type of a __device__ lambda from the host; mark the "
        "lambda GPUKIT_FN instead");
    auto input = node_of(std::forward<In>(in));
    if constexpr (rank < 1 || rank > 3 || is_device_only_lambda<F>) {
      return expression(input);  // Keeps an assertion above the only error.
    } else if constexpr (constexpr int radius = radius_taken<F, value_of<In>, rank>();
                         radius == 0) {
      static_assert(never<F>,
                    "gpukit: a stencil's callable must be const and take a const window<T, Rank, "
                    "Radius>& with the "
                    "array's element type and number of axes, and a radius from 1 to 16, or to 5 "
                    "with 3 axes");
      return expression(input);
    } else {
      constexpr bool has_constant = !std::is_same_v<Boundary, boundary::rule>;
      return expression(stencil_node<decltype(input), device_callable<F>, radius, has_constant>{
          input, for_device(f), beyond});
    }
  }
};

}  // namespace detail

/// `stencil(x, f, boundary)` is the tensor expression whose element is `f(w)`, where `w` is the
/// window of `x` around that element. The type of `f`'s parameter sets the radius, which is 1 if
/// that is `auto`.
///
/// `x` is any array of 1 to 3 axes; the windows of a zip hold tuples. An expression is worked out
/// again for each window that needs it. `x` may also be the output, and is then copied first. The
/// call that consumes the result waits for `f`.
/// ```cpp
/// auto average = [] GPUKIT_FN(const gk::window<float, 2>& w) {
///   return (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1)) / 4;
/// };
///
/// next = gk::stencil(u, average, gk::boundary::constant(0));
/// ```
inline constexpr detail::stencil_function stencil{};

}  // namespace gpukit::inline GPUKIT_ABI
