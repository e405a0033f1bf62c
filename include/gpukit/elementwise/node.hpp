/// \file
/// The host side of an expression: a tree that holds its operands until a call consumes it.
///
/// Each node has a `value_type`, a `rank`, and `dims(caller)`, which checks that its operands still
/// match. `describe(work)` adds its `operand_count` operands to a statement, and
/// `bind<Mode>(regions)` makes its reader from where they were placed. It also says whether it:
///
/// - `is_tensor`, and so broadcasts;
/// - `is_transparent`: all that it knows of an index is in its operands' regions, so it can be
///   sliced, permuted or broadcast by doing that to them;
/// - `runs_user_code`; and `may_transpose`, by reading an operand across the order of its memory.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/shared.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The `Mode` of bind() is the number of strided axes that each leaf's reader must handle, or one
/// of these two values.
inline constexpr int own_layouts = -1;  ///< As many as the expression's own types can need.
inline constexpr int flat_layouts = 0;  ///< None: the plan has found every operand contiguous.

template <class Node, int Mode = own_layouts>
using reader_of = decltype(std::declval<const Node&>().template bind<Mode>(nullptr));

/// The reader of a leaf that has `OwnAxes` strided axes unless `Mode` says otherwise.
template <class T, int Mode, int OwnAxes = 0, bool IsTensor = false>
auto leaf_reader(const region& r) {
  constexpr int axes = Mode == own_layouts ? OwnAxes : Mode;
  if constexpr (axes > 0 && (Mode > 0 || IsTensor)) {
    return tensor_reader<T, axes>{{layout<T, axes>::of(r)}};
  } else {
    return memory_reader<T, axes>{layout<T, axes>::of(r)};
  }
}

/// Describes a node whose parent reads it at indices of its own choosing.
template <class Node>
void describe_at_random(const Node& node, statement& work, visiting order = visiting::at_random) {
  const std::size_t first = work.operands.size();
  node.describe(work);
  work.weaken_from(first, order);
}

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
  static constexpr bool is_tensor = tensor<Array>;
  static constexpr bool is_transparent = true;
  static constexpr bool runs_user_code = false;
  static constexpr bool may_transpose = strided_array<Array> && rank > 1;
  static constexpr std::size_t operand_count = 1;
  Holder holder;

  [[nodiscard]] shape dims(source_location caller) const { return shape_of(*holder, caller); }
  void describe(statement& work) const { work.add(region_of(*holder)); }
  template <int Mode>
  auto bind(const region* regions) const {
    return leaf_reader<value_type, Mode, strided_array<Array> ? rank : 0, is_tensor>(*regions);
  }
};

template <class T>
struct constant {
  T value;
  __device__ T operator()(std::size_t /*i*/) const { return value; }
};

/// Elements that need no memory. With `Rank` 0 it is a scalar, and matches any shape.
template <class T, int Rank, class Generate, bool IsTensor = false>
struct generated_node {
  static_assert(valid_element<T>());
  using value_type = T;
  static constexpr int rank = Rank;
  static constexpr bool is_tensor = IsTensor;
  static constexpr bool is_transparent = std::is_same_v<Generate, constant<T>>;
  static constexpr bool runs_user_code = requires { requires Generate::runs_user_code; };
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = 0;
  shape extent;
  Generate generate;

  [[nodiscard]] shape dims(source_location /*caller*/) const { return extent; }
  void describe(statement& /*work*/) const {}
  template <int Mode>
  generated_reader<T, Generate> bind(const region* /*regions*/) const {
    return {generate};
  }
};

/// Makes any node transparent, by an operand whose offsets are the node's flat indices. If it
/// `Reshapes`, it is a tensor of the shape `wanted`.
template <class Input, int Rank, bool Reshapes>
struct positioned_node {
  using value_type = typename Input::value_type;
  static constexpr int rank = Rank;
  static constexpr bool is_tensor = Reshapes || Input::is_tensor;
  static constexpr bool is_transparent = true;
  static constexpr bool runs_user_code = Input::runs_user_code;
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = 1 + Input::operand_count;
  Input input;
  shape wanted{};

  [[nodiscard]] shape dims(source_location caller) const {
    if (!Reshapes) return input.dims(caller);
    common_shape(wanted, vector_shape(input.dims(caller).size()), caller);
    return wanted;
  }
  void describe(statement& work) const {
    work.add(operand{.memory = fresh_region<char>(dims({})), .kind = operand_kind::positions});
    describe_at_random(input, work, visiting::indirect);
  }
  template <int Mode>
  auto bind(const region* regions) const {
    if constexpr (Mode > 0) {
      return positioned_reader<reader_of<Input>, Mode>{
          input.template bind<own_layouts>(regions + 1), regions->address(),
          index_map<Mode>::of(*regions)};
    } else {
      return input.template bind<Mode>(regions + 1);
    }
  }
};

template <class Node>
using transparent_of =
    std::conditional_t<Node::is_transparent, Node, positioned_node<Node, Node::rank, false>>;

template <class Node>
transparent_of<Node> made_transparent(const Node& node) {
  return transparent_of<Node>{node};
}

/// The shape of an elementwise result. `symbol` is the operator to name in a refusal.
template <bool HasTensor>
shape joined_shape(const shape& a, const shape& b, source_location caller,
                   const char* symbol = nullptr) {
  return HasTensor ? broadcast_shape(a, b, caller, symbol) : common_shape(a, b, caller, symbol);
}

/// Merges the shape `next` into `common`. It copies extent by extent, since a wide load of a shape
/// that has just been stored stalls the processor.
template <bool HasTensor>
[[gnu::noinline]] void join_into(shape& common, const shape& next, source_location caller) {
  if (common.rank == 0) {
    for (int axis = 0; axis < next.rank; ++axis) common.append(next[axis]);
  } else if (common != next) {
    common = joined_shape<HasTensor>(common, next, caller);
  }
}

template <class Result, class F, class Indices, class... Inputs>
struct map_node;

template <class Result, class F, std::size_t... I, class... Inputs>
struct map_node<Result, F, std::index_sequence<I...>, Inputs...> : slot<I, Inputs>... {
  static_assert(valid_element<Result>());
  using value_type = Result;
  static constexpr int rank = static_cast<int>(largest(std::size_t{Inputs::rank}...));
  static constexpr bool is_tensor = (Inputs::is_tensor || ...);
  static constexpr bool broadcasts = is_tensor && (int{Inputs::rank != 0} + ...) > 1;
  // Without a tensor, a vector stands for a matrix of its size, whose axes its region lacks.
  static constexpr bool is_transparent =
      ((Inputs::is_transparent && (is_tensor || Inputs::rank == rank || Inputs::rank == 0)) && ...);
  static constexpr bool runs_user_code = is_users_callable<F> || (Inputs::runs_user_code || ...);
  static constexpr bool may_transpose = (Inputs::may_transpose || ...);
  static constexpr std::size_t operand_count = (Inputs::operand_count + ...);
  F f;

  [[nodiscard]] shape dims(source_location caller) const {
    shape common;
    (join_into<is_tensor>(common, slot<I, Inputs>::held.dims(caller), caller), ...);
    return common;
  }
  void describe(statement& work) const { describe_inputs(work, broadcasts ? dims({}) : shape{}); }
  /// Adds the inputs to `work`, broadcast to `whole` unless that has no axes.
  void describe_inputs(statement& work, [[maybe_unused]] const shape& whole) const {
    const auto describe_input = [&](const auto& input) {
      const std::size_t first = work.operands.size();
      input.describe(work);
      if constexpr (broadcasts) {
        work.broadcast_from(first, input.dims({}), whole);
      }
    };
    (describe_input(slot<I, Inputs>::held), ...);
  }
  template <int Mode>
  auto bind(const region* regions) const {
    constexpr int mode = Mode == own_layouts && broadcasts ? rank : Mode;
    return map_reader<Result, F, std::index_sequence<I...>, reader_of<Inputs, mode>...>{
        {slot<I, Inputs>::held.template bind<mode>(regions + operands_before(I))}..., f};
  }
  static constexpr std::size_t operands_before(std::size_t input) {
    return ((I < input ? Inputs::operand_count : 0) + ...);
  }
};

/// How many reductions in `Node` a fused kernel could compute row by row, if they are along the
/// last axes.
template <class Node>
inline constexpr std::size_t row_folds_in = 0;
template <class Result, class F, class Indices, class... Inputs>
inline constexpr std::size_t row_folds_in<map_node<Result, F, Indices, Inputs...>> =
    (row_folds_in<Inputs> + ...);

template <class Result, class F, class... Inputs>
auto make_map(const F& f, const Inputs&... inputs) {
  if constexpr ((Inputs::is_tensor || ...) && (int{Inputs::rank != 0} + ...) > 1 &&
                !(Inputs::is_transparent && ...)) {
    return detail::make_map<Result>(f, made_transparent(inputs)...);
  } else {
    // NOLINTNEXTLINE(modernize-use-transparent-functors): this is the type that the user gave
    return map_node<Result, device_callable<F>, std::index_sequence_for<Inputs...>, Inputs...>{
        {inputs}..., for_device(f)};
  }
}

/// The statement that reads `node` in `order`. Its operands come first, and then `others`.
template <class Node>
statement reading(const Node& node, visiting order, source_location caller,
                  std::initializer_list<operand> others = {}) {
  statement work =
      statement::with_room(Node::operand_count + larger<std::size_t>(others.size(), 1), caller);
  work.runs_user_code = Node::runs_user_code;
  node.describe(work);
  work.weaken_from(0, order);
  for (const operand& other : others) work.add(other);
  return work;
}

/// Calls `use` with the reader of `node`, whose operands are the first of `call`. A tensor whose
/// operands turn out to be contiguous gets the reader that vectors would.
template <class Node, class Use>
void with_reader(const operation& call, const Node& node, const Use& use) {
  if constexpr (Node::is_tensor) {
    if (call.is_flat(Node::operand_count))
      return use(node.template bind<flat_layouts>(call.regions()));
  }
  use(node.template bind<own_layouts>(call.regions()));
}

/// with_reader(), and then with_best_loads() for packs of `N`.
template <unsigned N, class Node, class Use>
void with_best_reader(const operation& call, const Node& node, const Use& use) {
  with_reader(call, node, [&](const auto& in) { with_best_loads<N>(in, use); });
}

/// The bytes of the largest element that `Reader` handles, which sets the length of its packs.
template <class Reader>
inline constexpr std::size_t widest_of =
    Reader::widest != 0 ? Reader::widest : sizeof(typename Reader::value_type);

/// The shape that the arrays among `operands` agree on. Call it before node_of(), so that a refusal
/// does not consume an operand that was moved in. `symbol` is the operator to name in a refusal.
template <class... All>
shape shared_shape_for(const char* symbol, source_location caller, const All&... operands) {
  shape common;
  const auto include = [&]<class A>(const A& a) {
    if constexpr (array<A>) {
      common = joined_shape<(tensor<All> || ...)>(common, shape_of(a, caller), caller, symbol);
    }
  };
  (include(operands), ...);
  return common;
}

/// shared_shape_for(), for a call that is not an operator.
template <class... All>
shape shared_shape(source_location caller, const All&... operands) {
  return shared_shape_for(nullptr, caller, operands...);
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
