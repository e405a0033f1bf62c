/// \file
/// Weighted sums of each element's neighbours, as `scipy.ndimage` defines them.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/boundary.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/functions.hpp>
#include <gpukit/elementwise/stencil.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Both arrays are seen as layers x rows x columns. Weight `j` along an axis multiplies the element
/// at `index + j - origin`. If it `Flips`, the weights are taken backwards.
template <class Result, class Input, class Weights, bool Flips>
struct weighted_reader {
  using value_type = Result;
  using element = typename Input::value_type;
  using total_type = widened<Result>;
  static constexpr std::size_t widest = Input::widest;
  Input input;
  Weights weights;
  edge<element> beyond;
  coordinates<3> indices;
  std::ptrdiff_t sizes[3];  ///< The weights' extents.

  __device__ GPUKIT_INLINE Result operator[](std::size_t i) const { return load<1>(i)[0]; }

  template <unsigned N>
  [[nodiscard]] __device__ GPUKIT_INLINE pack<Result, N> load(std::size_t i) const {
    std::ptrdiff_t first[3];
    indices.split(i, first);
    bool is_inside = true;
    GPUKIT_UNROLL for (int axis = 0; axis < 3; ++axis) {
      first[axis] -= (sizes[axis] - (Flips ? 1 : 0)) / 2;
      is_inside &=
          first[axis] >= 0 && first[axis] + sizes[axis] + (axis == 2 ? N - 1 : 0) <= extent(axis);
    }
    const auto totals = is_inside ? sum_windows<N, true>(first) : sum_windows<N, false>(first);
    pack<Result, N> results;
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      results[k] = convert<Result>(totals[k]);
    return results;
  }

  /// Adds one row of weights to `N` neighbouring windows, from `column` of the row at `start`, and
  /// steps `weight` past them. The input elements are kept in a sliding window of registers.
  template <unsigned N, bool Inside>
  __device__ GPUKIT_INLINE void add_row(pack<total_type, N>& totals, std::ptrdiff_t start,
                                        std::ptrdiff_t column, std::ptrdiff_t& weight) const {
    const auto element_at = [&](std::ptrdiff_t x) {
      return Inside ? input[static_cast<std::size_t>(start + column + x)] : at(start, column + x);
    };
    auto values = zero_bits<pack<element, N>>();
    GPUKIT_UNROLL for (unsigned k = 1; k < N; ++k)
      values[k] = element_at(k - 1);
    const auto take_weight = [&](std::ptrdiff_t x) {
      GPUKIT_UNROLL for (unsigned k = 1; k < N; ++k)
        values[k - 1] = values[k];
      values[N - 1] = element_at(x + (N - 1));
      add(totals, values, convert<total_type>(weights[static_cast<std::size_t>(weight)]));
      weight += Flips ? -1 : 1;
    };
    std::ptrdiff_t x = 0;
    GPUKIT_NO_UNROLL for (; Inside && x + unpacked_batch <= sizes[2]; x += unpacked_batch) {
      GPUKIT_UNROLL for (unsigned k = 0; k < unpacked_batch; ++k)
        take_weight(x + k);
    }
    GPUKIT_NO_UNROLL for (; x < sizes[2]; ++x)
      take_weight(x);
  }

  /// The totals of `N` neighbouring windows from the corner `first`. Windows `Inside` the array
  /// need no boundary.
  template <unsigned N, bool Inside>
  [[nodiscard]] __device__ GPUKIT_INLINE pack<total_type, N> sum_windows(
      const std::ptrdiff_t (&first)[3]) const {
    auto totals = zero_bits<pack<total_type, N>>();
    std::ptrdiff_t weight = Flips ? sizes[0] * sizes[1] * sizes[2] - 1 : 0;
    GPUKIT_NO_UNROLL for (std::ptrdiff_t z = 0; z < sizes[0]; ++z) {
      const std::ptrdiff_t layer = Inside ? first[0] + z : place(0, first[0] + z);
      GPUKIT_NO_UNROLL for (std::ptrdiff_t y = 0; y < sizes[1]; ++y) {
        const std::ptrdiff_t row = Inside ? first[1] + y : place(1, first[1] + y);
        const std::ptrdiff_t start =
            !Inside && (layer | row) < 0 ? -1 : (layer * extent(1) + row) * extent(2);
        add_row<N, Inside>(totals, start, first[2], weight);
      }
    }
    return totals;
  }

  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return indices.extents[2].cols % N == 0;
  }

  [[nodiscard]] __device__ GPUKIT_INLINE std::ptrdiff_t extent(int axis) const {
    return static_cast<std::ptrdiff_t>(indices.extents[axis].cols);
  }

  /// The index that stands for `index`, or -1 for the boundary's constant.
  [[nodiscard]] __device__ GPUKIT_INLINE std::ptrdiff_t place(int axis,
                                                              std::ptrdiff_t index) const {
    if (static_cast<std::size_t>(index) < indices.extents[axis].cols) return index;
    return beyond.is_constant ? -1 : beyond.inside(index, extent(axis));
  }

  /// An element of the row that begins at `start`, which is -1 for a row of the boundary's
  /// constant.
  [[nodiscard]] __device__ GPUKIT_INLINE element at(std::ptrdiff_t start,
                                                    std::ptrdiff_t index) const {
    const std::ptrdiff_t col = place(2, index);
    return (start | col) < 0 ? beyond.value : input[static_cast<std::size_t>(start + col)];
  }

  /// As in SciPy, a weight of zero is skipped, so a NaN under it does not reach the result.
  template <unsigned N>
  __device__ GPUKIT_INLINE static void add(pack<total_type, N>& totals,
                                           const pack<element, N>& values,
                                           const total_type& weight) {
    if (weight == total_type{}) return;
    const total_type factor = Flips ? weight : convert<total_type>(conjugate{}(weight));
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      totals[k] = totals[k] + factor * convert<total_type>(values[k]);
  }
};

template <class Input, class Weights, bool Flips>
struct weighted_node {
  using value_type =
      result_of<multiplies, typename Input::value_type, typename Weights::value_type>;
  static constexpr int rank = Input::rank;
  static constexpr bool is_tensor = true;
  static constexpr bool is_transparent = false;
  static constexpr bool runs_user_code = Input::runs_user_code || Weights::runs_user_code;
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = Input::operand_count + Weights::operand_count;
  Input input;
  Weights weights;
  edge<typename Input::value_type> beyond;

  [[nodiscard]] shape dims(source_location caller) const {
    require_weights(weights.dims(caller), caller);
    return input.dims(caller);
  }
  void describe(statement& work) const {
    describe_at_random(input, work, visiting::indirect);
    describe_at_random(weights, work);
  }
  template <int Mode>
  auto bind(const region* regions) const {
    constexpr int mode = Mode == flat_layouts ? flat_layouts : own_layouts;
    const auto size = [sizes = as_layers(weights.dims({}))](int axis) {
      return static_cast<std::ptrdiff_t>(sizes[axis]);
    };
    return weighted_reader<value_type, reader_of<Input, mode>, reader_of<Weights>, Flips>{
        input.template bind<mode>(regions),
        weights.template bind<own_layouts>(regions + Input::operand_count),
        beyond,
        coordinates<3>::of(as_layers(input.dims({}))),
        {size(0), size(1), size(2)}};
  }

  static void require_weights(const shape& given, source_location caller) {
    if (given.size() == 0)
      refuse(caller, {"a filter needs at least 1 weight, but has ", shape_text(given)});
  }
};

template <bool Flips>
struct filter_function {
  template <array In, array Weights>
  auto operator()(In&& in, Weights&& weights, const edge<value_of<In>>& beyond,
                  source_location caller = source_location::current()) const {
    constexpr int rank = rank_of<In>();
    static_assert(has_neighbours<rank>() && same_rank<rank_of<Weights>(), rank>());
    using node = weighted_node<decltype(node_of(std::declval<In>())),
                               decltype(node_of(std::declval<Weights>())), Flips>;
    node::require_weights(shape_of(weights, caller), caller);
    return expression(
        node{node_of(std::forward<In>(in)), node_of(std::forward<Weights>(weights)), beyond});
  }
};

}  // namespace detail

/// `correlate(x, weights, boundary)` is the tensor expression whose element i is the sum over j of
/// `conj(weights[j]) * x[i + j - n / 2]`, where n is the weights' extent, along each axis.
///
/// Both arrays have the same number of axes, from 1 to 3, and any extents. The result has the type
/// of `x * weights`. A weight of zero is skipped. `x` may also be the output, and is then copied
/// first. Throws argument_error if there are no weights.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 4}, weights{-1, 0, 1};
/// auto y = gk::correlate(x, weights, gk::boundary::nearest);  // {1, 3, 2}
/// ```
inline constexpr detail::filter_function<false> correlate{};

/// `convolve(x, weights, boundary)` sums `weights[j] * x[i - j + n / 2]`. Otherwise it is like
/// correlate.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 4}, weights{-1, 0, 1};
/// auto y = gk::convolve(x, weights, gk::boundary::nearest);  // {-1, -3, -2}
/// ```
inline constexpr detail::filter_function<true> convolve{};

}  // namespace gpukit::inline GPUKIT_ABI
