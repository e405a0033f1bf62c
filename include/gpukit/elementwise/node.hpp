/// \file
/// The host side of an expression: a tree that holds its operands until a call consumes it.
///
/// Each node has a `value_type`, a `rank`, `runs_user_code`, `may_transpose`, and `dims(caller)`,
/// which checks that its operands still match. `describe(work, order)` adds its `operand_count`
/// operands to a statement, and `bind(regions)` makes its reader from where they were placed.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/shared.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Node>
using reader_of = decltype(std::declval<const Node&>().bind(nullptr));

template <class View>
struct held_view {
  View view;
  const View& operator*() const { return view; }
};

/// `Holder` is a pointer to a named `Array`, a shared temporary, or a copy of a view.
template <class Array, class Holder>
struct array_node {
  using value_type = value_of<Array>;
  static constexpr int rank = rank_of<Array>();
  static constexpr bool runs_user_code = false;
  static constexpr bool may_transpose = strided_array<Array> && rank == 2;
  static constexpr std::size_t operand_count = 1;
  Holder holder;

  [[nodiscard]] shape dims(source_location caller) const { return region_of(*holder, caller).dims; }
  void describe(statement& work, visiting order) const {
    work.operands.push_back({region_of(*holder), access::read, order});
  }
  memory_reader<value_type, strided_array<Array>> bind(const region* regions) const {
    return {layout<value_type, strided_array<Array>>::of(*regions)};
  }
};

/// Elements that need no memory. With `Rank` 0 it is a scalar, and matches any shape.
template <class T, int Rank, class Generate>
struct generated_node {
  static_assert(valid_element<T>());
  using value_type = T;
  static constexpr int rank = Rank;
  static constexpr bool runs_user_code = false;
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = 0;
  shape extent;
  Generate generate;

  [[nodiscard]] shape dims(source_location /*caller*/) const { return extent; }
  void describe(statement& /*work*/, visiting /*order*/) const {}
  generated_reader<T, Generate> bind(const region* /*regions*/) const { return {generate}; }
};

template <class T>
struct constant {
  T value;
  __device__ T operator()(std::size_t /*i*/) const { return value; }
};

template <class Result, class F, class Indices, class... Inputs>
struct map_node;

template <class Result, class F, std::size_t... I, class... Inputs>
struct map_node<Result, F, std::index_sequence<I...>, Inputs...> : slot<I, Inputs>... {
  static_assert(valid_element<Result>());
  using value_type = Result;
  static constexpr int rank = static_cast<int>(largest(std::size_t{Inputs::rank}...));
  static constexpr bool runs_user_code = is_users_callable<F> || (Inputs::runs_user_code || ...);
  static constexpr bool may_transpose = (Inputs::may_transpose || ...);
  static constexpr std::size_t operand_count = (Inputs::operand_count + ...);
  F f;

  [[nodiscard]] shape dims(source_location caller) const {
    shape common;
    ((common = common_shape(common, slot<I, Inputs>::held.dims(caller), caller)), ...);
    return common;
  }
  void describe(statement& work, visiting order) const {
    (slot<I, Inputs>::held.describe(work, order), ...);
  }
  auto bind(const region* regions) const {
    return map_reader<Result, F, std::index_sequence<I...>, reader_of<Inputs>...>{
        {slot<I, Inputs>::held.bind(regions + operands_before(I))}..., f};
  }
  static constexpr std::size_t operands_before(std::size_t input) {
    return ((I < input ? Inputs::operand_count : 0) + ...);
  }
};

template <class Result, class F, class... Inputs>
auto make_map(const F& f, const Inputs&... inputs) {
  // NOLINTNEXTLINE(modernize-use-transparent-functors): this is the type that the user gave
  return map_node<Result, device_callable<F>, std::index_sequence_for<Inputs...>, Inputs...>{
      {inputs}..., for_device(f)};
}

/// The statement that reads `node` in `order`. Its operands come first, and then `others`.
template <class Node>
statement reading(const Node& node, visiting order, source_location caller,
                  std::initializer_list<operand> others = {}) {
  statement work{.caller = caller, .runs_user_code = Node::runs_user_code};
  work.operands.reserve(Node::operand_count + others.size());
  node.describe(work, order);
  work.operands.insert(work.operands.end(), others);
  return work;
}

/// The bytes of the largest element that `Reader` handles, which sets the length of its packs.
template <class Reader>
inline constexpr std::size_t widest_of =
    Reader::widest != 0 ? Reader::widest : sizeof(typename Reader::value_type);

/// The shape that the arrays among `all` agree on. Call it before node_of(), so that a refusal does
/// not consume an operand that was moved in. `symbol` is the operator to name in a refusal.
template <class... All>
shape shared_shape_for(const char* symbol, source_location caller, const All&... all) {
  shape common;
  const auto include = [&]<class A>(const A& a) {
    if constexpr (array<A>) common = common_shape(common, shape_of(a, caller), caller, symbol);
  };
  (include(all), ...);
  return common;
}

/// shared_shape_for() a call that is not an operator.
template <class... All>
shape shared_shape(source_location caller, const All&... all) {
  return shared_shape_for(nullptr, caller, all...);
}

/// The node for any operand. It refers to a named array and takes over a temporary one.
template <class Operand>
auto node_of(Operand&& operand) {
  using type = plain<Operand>;
  if constexpr (lazy_array<type>) {
    return operand.node();
  } else if constexpr (non_owning<type>) {
    return array_node<type, held_view<type>>{{operand}};
  } else if constexpr (memory_array<type> && std::is_lvalue_reference_v<Operand>) {
    return array_node<type, const type*>{&operand};
  } else if constexpr (memory_array<type>) {
    return array_node<type, shared<type>>{shared<type>(std::forward<Operand>(operand))};
  } else {
    using value = device_element<type>;
    return generated_node<value, 0, constant<value>>{{}, {value(operand)}};
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
