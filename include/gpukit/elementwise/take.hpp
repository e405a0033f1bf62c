/// \file
/// Expressions that index one array by another.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/execution/index_check.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Sees the source as outer x `guard.size` x inner, and the result as outer x indices x inner. For
/// an index that is out of range it reads index 0, so that later steps see a real value.
template <class Source, class Indices>
struct take_reader {
  using value_type = typename Source::value_type;
  static constexpr std::size_t widest = sizeof(value_type);
  Source source;
  Indices indices;
  index_guard guard;
  divider inner, index_count;

  __device__ GPUKIT_INLINE value_type operator[](std::size_t i) const { return source[locate(i)]; }

  template <unsigned N>
  __device__ GPUKIT_INLINE pack<value_type, N> load(std::size_t i) const {
    if (inner.split(i).col + N <= inner.cols) return load_anywhere<N>(source, locate(i));
    return load_singly<N>(*this, i);
  }

  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return true;
  }

  [[nodiscard]] __device__ GPUKIT_INLINE std::size_t locate(std::size_t i) const {
    const std::size_t within = inner.divide(i);
    const auto given = indices[index_count.divide(i)];
    auto index = static_cast<std::size_t>(given);
    if (is_negative(given) && 0 - index <= guard.size) index += guard.size;
    return (i * guard.size + (guard.admits(index) ? index : 0)) * inner.cols + within;
  }
};

inline shape taken_shape(const shape& source, const shape& indices, int axis,
                         source_location caller) {
  shape dims;
  for (int own = 0; own < source.rank; ++own) {
    if (own != axis) dims.append(source[own]);
    for (int k = 0; own == axis && k < indices.rank; ++k) dims.append(indices[k]);
  }
  if (source[axis] == 0 && dims.size() != 0) {
    refuse(caller,
           {"take cannot index axis ", axis, " of ", shape_text(source), ", which is empty"});
  }
  return checked_shape(dims, caller);
}

template <class Source, class Indices>
struct take_node {
  using value_type = typename Source::value_type;
  static constexpr int rank = Source::rank - 1 + Indices::rank;
  static constexpr bool is_tensor = true;
  static constexpr bool is_transparent = false;
  static constexpr bool runs_user_code = Source::runs_user_code || Indices::runs_user_code;
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = 1 + Source::operand_count + Indices::operand_count;
  Source source;
  Indices indices;
  int axis;

  [[nodiscard]] shape dims(source_location caller) const {
    return taken_shape(source.dims(caller), indices.dims(caller), axis, caller);
  }
  void describe(statement& work) const {
    work.add(index_report("take", source.dims({})[axis]));
    describe_at_random(source, work);
    describe_at_random(indices, work);
  }
  template <int Mode>
  take_reader<reader_of<Source>, reader_of<Indices>> bind(const region* regions) const {
    return {source.template bind<own_layouts>(regions + 1),
            indices.template bind<own_layouts>(regions + 1 + Source::operand_count),
            index_guard::of(*regions), divider::by(source.dims({}).size(axis + 1)),
            divider::by(indices.dims({}).size())};
  }
};

struct take_function {
  template <array Source, array Indices, int Count>
  auto operator()(Source&& source, Indices&& indices, const axis_list<Count>& chosen,
                  source_location caller = source_location::current()) const {
    static_assert(valid_indices<value_of<Indices>>());
    static_assert(valid_rank<rank_of<Source>() - 1 + rank_of<Indices>()>());
    const int axis = only_axis(chosen, rank_of<Source>(), caller);
    taken_shape(shape_of(source, caller), shape_of(indices, caller), axis, caller);
    auto values = node_of(std::forward<Source>(source));
    if constexpr (integer<value_of<Indices>>) {
      auto places = node_of(std::forward<Indices>(indices));
      return expression(take_node<decltype(values), decltype(places)>{values, places, axis});
    } else {
      return expression(values);  // Keeps the assertion above the only error.
    }
  }
};

}  // namespace detail

/// `take(x, indices, along(k))` is the tensor expression in which the axes of `indices` replace
/// axis k of `x`, as in NumPy. A negative index counts from the end.
///
/// Throws argument_error if there are indices and the axis is empty. The call that consumes it
/// waits, and throws kernel_fault if an index is out of range, as with gather().
/// ```cpp
/// gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
/// gk::device_vector<int> indices{2, 0};
/// auto y = gk::take(m, indices, gk::along(1));  // [[3, 1], [6, 4]]
/// ```
inline constexpr detail::take_function take{};

}  // namespace gpukit::inline GPUKIT_ABI
