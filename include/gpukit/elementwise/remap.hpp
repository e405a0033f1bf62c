/// \file
/// Expressions that rearrange or repeat another's elements.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/remap_reader.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class Mapping, class Input>
struct remap_node {
  using value_type = typename Input::value_type;
  static constexpr int rank = Mapping::rank(Input::rank);
  static constexpr bool is_tensor = Input::is_tensor && rank != 0;
  static constexpr bool is_transparent = rank == 0;
  static constexpr bool runs_user_code = Input::runs_user_code;
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = Input::operand_count;
  Input input;
  std::size_t repeats;

  [[nodiscard]] shape dims(source_location caller) const {
    return Mapping::result(input.dims(caller), repeats, caller);
  }
  void describe(statement& work) const { describe_at_random(input, work); }
  template <int Mode>
  remap_reader<Mapping, reader_of<Input>> bind(const region* regions) const {
    return {input.template bind<own_layouts>(regions), Mapping::of(input.dims({}), repeats)};
  }
};

template <class Mapping, class In>
auto remap(In&& in, std::size_t repeats, source_location caller) {
  static_cast<void>(Mapping::result(shape_of(in, caller), repeats, caller));
  auto input = node_of(std::forward<In>(in));
  return expression(remap_node<Mapping, decltype(input)>{input, repeats});
}

inline shape gathered_shape(const shape& source, const shape& indices, source_location caller) {
  if (source.size() == 0 && indices.size() != 0) {
    refuse(caller, {"gather cannot take ", shape_text(indices), " from an empty array"});
  }
  return indices;
}

template <class Source, class Indices>
struct gather_node {
  using value_type = typename Source::value_type;
  static constexpr int rank = Indices::rank;
  static constexpr bool is_tensor = Indices::is_tensor;
  static constexpr bool is_transparent = Indices::is_transparent;
  static constexpr bool runs_user_code = Source::runs_user_code || Indices::runs_user_code;
  static constexpr bool may_transpose = Indices::may_transpose;
  static constexpr std::size_t operand_count = 1 + Source::operand_count + Indices::operand_count;
  Source source;
  Indices indices;

  [[nodiscard]] shape dims(source_location caller) const {
    return gathered_shape(source.dims(caller), indices.dims(caller), caller);
  }
  void describe(statement& work) const {
    work.add(index_report("gather", source.dims({}).size()));
    describe_at_random(source, work);
    indices.describe(work);
  }
  template <int Mode>
  gather_reader<reader_of<Source>, reader_of<Indices, Mode>> bind(const region* regions) const {
    return {source.template bind<own_layouts>(regions + 1),
            indices.template bind<Mode>(regions + 1 + Source::operand_count),
            index_guard::of(*regions)};
  }
};

}  // namespace detail

/// The expression with the elements of `in` in reverse order. A matrix keeps its shape.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// gk::device_vector<float> y = gk::reverse(x);  // {3, 2, 1}
/// ```
template <detail::array In>
auto reverse(In&& in) {
  return detail::remap<detail::reversing>(std::forward<In>(in), 1, {});
}

/// The matrix expression of `count` rows, each of which is `row`.
/// ```cpp
/// gk::device_vector<float> x{1, 2};
/// auto y = gk::repeat_rows(x, 2);  // [[1, 2], [1, 2]]
/// ```
template <detail::array In>
auto repeat_rows(In&& row, any_size count, source_location caller = source_location::current()) {
  return detail::remap<detail::as_each_row>(std::forward<In>(row),
                                            count.checked("row count", caller), caller);
}

/// The matrix expression of `count` columns, each of which is `column`.
/// ```cpp
/// gk::device_vector<float> x{1, 2};
/// auto y = gk::repeat_cols(x, 2);  // [[1, 1], [2, 2]]
/// ```
template <detail::array In>
auto repeat_cols(In&& column, any_size count, source_location caller = source_location::current()) {
  return detail::remap<detail::as_each_column>(std::forward<In>(column),
                                               count.checked("column count", caller), caller);
}

/// An array of one element as a scalar operand, read on the device. It lets the result of
/// reduce_into() be used without a trip to the host. Throws argument_error for any other size.
/// ```cpp
/// gk::device_vector<float> x{1, 3}, total(1);
/// gk::reduce_into(x, total, 0.0f, std::plus<>{});
/// x /= gk::scalar(total);  // {0.25, 0.75}
/// ```
template <detail::array In>
auto scalar(In&& one_element, source_location caller = source_location::current()) {
  return detail::remap<detail::as_every_element>(std::forward<In>(one_element), 1, caller);
}

/// The expression `source[indices[i]]`, with the shape of `indices`. A matrix `source` is indexed
/// row after row. Throws argument_error if `source` is empty and `indices` is not.
///
/// The call that consumes it always waits. If an index is out of range, that call follows no such
/// index and throws kernel_fault; its output is then unspecified, but the process can go on.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// gk::device_vector<int> indices{2, 0};
/// gk::device_vector<float> y = gk::gather(x, indices);  // {3, 1}
/// ```
template <detail::array Source, detail::array Indices>
auto gather(Source&& source, Indices&& indices) {
  static_assert(detail::valid_indices<detail::value_of<Indices>>());
  detail::gathered_shape(detail::shape_of(source, {}), detail::shape_of(indices, {}), {});
  auto values = detail::node_of(std::forward<Source>(source));
  auto places = detail::node_of(std::forward<Indices>(indices));
  if constexpr (detail::integer<detail::value_of<Indices>>) {
    return expression(detail::gather_node<decltype(values), decltype(places)>{values, places});
  } else {
    return expression(values);  // Keeps the assertion above the only error.
  }
}

}  // namespace gpukit::inline GPUKIT_ABI
