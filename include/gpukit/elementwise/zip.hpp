/// \file
/// Several arrays as one array of tuples, to read or to write.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/tuple.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/memory/device_tensor.hpp>
#include <gpukit/memory/overlap.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// The callable of a zip's node. If it `IsWritable`, each input is an array_node of an output.
template <bool IsWritable, bool IsStrided>
struct zipping : library_operator {
  static constexpr bool is_strided = IsStrided;
  static constexpr bool is_writable = IsWritable;

  template <class... T>
  GPUKIT_DEVICE_ONLY tuple<T...> operator()(const T&... values) const {
    return {values...};
  }
};

template <class A>
concept writable_operand = memory_array<A> && !std::is_const_v<element_of<A>> &&
                           (std::is_lvalue_reference_v<A> || non_owning<A>);

/// Throws argument_error unless `count` arrays can be written together.
[[gnu::noinline]] inline void require_separate(const region* arrays, std::size_t count,
                                               source_location caller) {
  for (std::size_t i = 0; i < count; ++i) {
    require_distinct_elements(arrays[i], caller);
    for (std::size_t j = 0; j < i; ++j) {
      if (arrays[j].dims != arrays[i].dims) {
        refuse(caller, {"the outputs of a zip must have one shape, but number ", j, " has ",
                        shape_text(arrays[j].dims), " and number ", i, " has ",
                        shape_text(arrays[i].dims)});
      }
      if (may_overlap(arrays[j], arrays[i])) {
        refuse(caller,
               {"outputs ", j, " and ", i, " of a zip share memory; give each its own array"});
      }
    }
  }
}

}  // namespace detail

/// What zip gives: an expression of tuples, which is also an output if each of its arrays is.
template <class Node>
class [[nodiscard]] zip_expression : public expression<Node> {
 public:
  // NOLINTBEGIN(misc-unconventional-assign-operator, cppcoreguidelines-c-copy-assignment-signature)
  /// Writes the elements of `source` to the zipped arrays, as copy() does.
  template <detail::array Source>
  void operator=(const Source& source) const {
    gpukit::copy(source, *this, {});
  }

  /// Writes elements too, so `zip(a, b) = zip(b, a)` swaps them.
  void operator=(const zip_expression& source) const { gpukit::copy(source, *this, {}); }
  // NOLINTEND(misc-unconventional-assign-operator, cppcoreguidelines-c-copy-assignment-signature)

  /// \cond
  static constexpr bool is_zip = true;
  explicit zip_expression(const Node& zipped) : expression<Node>(zipped) {}
  zip_expression(const zip_expression&) = default;
  ~zip_expression() = default;

  /// The regions of the zipped arrays. Throws argument_error unless they can be written together.
  [[nodiscard]] auto outputs(source_location caller) const {
    static_assert(is_writable,
                  "gpukit: a zip is an output only if each of its arrays is a named container, a "
                  "view or a host range, and not const");
    std::array<detail::region, count> arrays;
    if constexpr (is_writable) {
      detail::statement leaves{caller};
      this->node().describe_inputs(leaves, {});
      for (std::size_t i = 0; i < count; ++i) arrays[i] = leaves.operands[i].memory;
      detail::require_separate(arrays.data(), count, caller);
    }
    return arrays;
  }

  template <class Source>
  void assign(const Source& source, source_location caller, detail::waiting mode) const {
    constexpr detail::output_kind kind{
        Node::rank, is_strided,
        detail::may_broadcast_into<Source::is_tensor, detail::larger(Source::rank, 1),
                                   zip_expression>,
        count};
    detail::assign_regions<typename Node::value_type, kind>(source, outputs(caller).data(), caller,
                                                            mode);
  }

  template <class Source>
  void assign_array(const Source& source, source_location caller, detail::waiting mode) const {
    detail::assign(detail::node_of(source), *this, caller, mode);
  }
  /// \endcond

 private:
  static constexpr std::size_t count = std::tuple_size_v<typename Node::value_type>;
  static constexpr bool is_writable = decltype(Node::f)::is_writable;
  static constexpr bool is_strided = decltype(Node::f)::is_strided;
};

namespace detail {

struct zip_function {
  template <class... Arrays>
  auto operator()(Arrays&&... arrays) const {
    static_assert((array<Arrays> || ...), "gpukit: zip takes at least one array");
    shared_shape({}, arrays...);
    using callable = zipping<(writable_operand<Arrays> && ...), (strided_array<Arrays> || ...)>;
    return zip_expression(
        map_expression(callable{}, node_of(std::forward<Arrays>(arrays))...).node());
  }
};

/// Calls `write(stored)` on a new container of tuples, and then copies that to the zip `out`. With
/// `access::update`, the container starts with `out`'s elements.
template <zipped Out, class Write>
void write_through_copy(const Out& out, access use, source_location caller, const Write& write) {
  static_cast<void>(out.outputs(caller));
  auto stored = make_container<value_of<Out>, rank_of<Out>(), Out>(shape_of(out, caller), caller);
  if (use == access::update) gpukit::copy(out, stored, caller);
  write(stored);
  gpukit::copy(stored, out, caller);
}

}  // namespace detail

/// `zip(a, b, ...)` is the array whose element i is `tuple{a[i], b[i], ...}`. The arrays are read
/// as those of elementwise() are. Throws argument_error if their sizes differ.
///
/// As the output of copy(), transform or fill(), it writes all of its arrays in one kernel, which
/// reads every input first: `copy(zip(a + b, a - b), zip(a, b))`. That throws argument_error if
/// they differ in shape or share memory. A reduction such as `sum(zip(a, b))` gives a tuple of
/// results, from one pass.
/// ```cpp
/// gk::device_vector<float> position{0, 1}, speed{2, 4};
/// gk::copy(gk::zip(position + speed, speed - position), gk::zip(position, speed));  // one kernel
/// auto [furthest, fastest] = gk::max(gk::zip(position, speed));  // 5 and 3, from one pass
/// ```
inline constexpr detail::zip_function zip{};

}  // namespace gpukit::inline GPUKIT_ABI
