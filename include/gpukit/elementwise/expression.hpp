/// \file
/// Lazy arrays, and the functions that make them from a callable or a counter.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/core/type_name.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {

/// An array whose elements are worked out inside the one kernel that consumes it.
///
/// It reads a named container or host range when it is consumed, so that must still exist then. It
/// owns the temporaries that it was built from, so keeping it in an `auto` variable is safe.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto e = x + 10;  // no kernel runs yet
/// x = e;  // one kernel: {11, 12, 13}
/// ```
template <class Node>
class [[nodiscard]] expression {
 public:
  using value_type = typename Node::value_type;  ///< The element type.
  static constexpr int rank = Node::rank;        ///< The number of axes: 1 for a vector.

  /// The number of elements.
  [[nodiscard]] std::size_t size() const { return node_.dims({}).size(); }
  /// The number of rows. A vector is one column.
  [[nodiscard]] std::size_t rows() const { return node_.dims({}).rows(); }
  /// The number of columns.
  [[nodiscard]] std::size_t cols() const { return node_.dims({}).cols(); }

  /// The extents.
  [[nodiscard]] std::array<std::size_t, rank> shape() const {
    return detail::extent_array<rank>(node_.dims({}));
  }

  /// The number of indices along `axis`. A negative one counts from the end.
  [[nodiscard]] std::size_t extent(any_size axis,
                                   source_location caller = source_location::current()) const {
    return node_.dims(caller)[detail::checked_axis(axis.as_signed(), rank, caller)];
  }

  /// Writes the elements to `out`, as `copy(*this, out)` does.
  template <detail::array Out>
  void evaluate_into(Out&& out, source_location caller = source_location::current()) const {
    detail::assign(node_, out, caller);
  }

  /// Works the elements out and copies them to the host, row after row.
  [[nodiscard]] std::vector<value_type> to_host(
      source_location caller = source_location::current()) const {
    GPUKIT_TRACE("to_host");
    return device_vector<value_type>(*this, caller).to_host(caller);
  }

  /// \cond
  using node_type = Node;
  static constexpr bool is_tensor = Node::is_tensor;
  template <class Out>
  void evaluate_into(Out& out, source_location caller, detail::waiting mode) const {
    detail::assign(node_, out, caller, mode);
  }
  // NOLINTNEXTLINE(modernize-pass-by-value): moving a node would copy it again
  explicit expression(const Node& node) : node_(node) { static_cast<void>(node_.dims({})); }
  [[nodiscard]] const Node& node() const { return node_; }
  explicit operator bool() const {
    static_assert(
        detail::never<Node>,
        "gpukit: an expression has many elements, so it is neither true nor false; reduce "
        "it first, as all_of and equal do");
    return false;
  }
  /// \endcond

 private:
  Node node_;
};

namespace detail {

template <class Result>
struct returned_element {
  static_assert(!std::is_void_v<Result>, "gpukit: the callable must return the element's value");
  using type = Result;
};

/// The element type that `F` returns for `Arguments`.
template <class F, class... Arguments>
using element_from =
    typename returned_element<typename call_on<F, Arguments...>::result::type>::type;

template <class F, class... Nodes>
auto map_expression(const F& f, const Nodes&... inputs) {
  using result = element_from<device_callable<F>, typename Nodes::value_type...>;
  return expression(make_map<result>(f, inputs...));
}

template <class T>
struct count_from {
  T first;
  __device__ T operator()(std::size_t i) const {
    if constexpr (std::is_same_v<T, bool>) {
      return first != (i % 2 != 0);
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::size_t>(first) + i);
    } else if constexpr (float16<T>) {
      return static_cast<double>(first) + static_cast<double>(i);
    } else {
      return first + convert<T>(i);
    }
  }
};

}  // namespace detail

/// The expression whose element i is `f(inputs[i]...)`.
///
/// An input is a container, view, host range, expression or scalar. A zip gives `f` an argument for
/// each of its arrays, unless `f` takes the tuple. They broadcast if one is a tensor. Throws
/// argument_error if their sizes differ otherwise. `f` runs once for each element, in the call that
/// consumes the expression, and that call waits for it.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto square = [] GPUKIT_FN(float v) { return v * v; };
/// gk::device_vector<float> y = gk::elementwise(square, x);  // {1, 4, 9}
/// ```
template <class F, class... Inputs>
auto elementwise(const F& f, Inputs&&... inputs) {
  static_assert((detail::array<Inputs> || ...),
                "gpukit: elementwise takes the callable first, and then at least one array");
  detail::shared_shape({}, inputs...);
  return detail::map_expression(f, detail::node_of(std::forward<Inputs>(inputs))...);
}

/// The expression `first`, `first + 1` and so on, `size` in all. It needs no memory. An unsigned
/// `T` wraps; if a signed one would overflow, this throws argument_error.
/// ```cpp
/// gk::device_vector<float> y = gk::iota(3, 10.0f);  // {10, 11, 12}
/// ```
template <class T = std::size_t>
auto iota(any_size size, T first = T{}, source_location caller = source_location::current()) {
  const std::size_t count = size.checked("size", caller);
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    constexpr T last = std::numeric_limits<T>::max();
    if (count != 0 &&
        count - 1 > static_cast<std::size_t>(last) - static_cast<std::size_t>(first)) {
      detail::refuse(caller, {"counting ", count, " numbers from ", first, " passes ", last,
                              ", the largest ", detail::type_name<T>(), "; use a wider type"});
    }
  }
  return expression(
      detail::generated_node<T, 1, detail::count_from<T>>{detail::vector_shape(count), {first}});
}

}  // namespace gpukit::inline GPUKIT_ABI
