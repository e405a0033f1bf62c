/// \file
/// Other ways to see an array's elements, as tensors. None copies anything.
///
/// Of a named container, a view or a host range, each gives a tensor_view, which copy() and fill()
/// can write through. Of an expression or a temporary container, each gives an expression.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/remap.hpp>
#include <gpukit/elementwise/slicing.hpp>
#include <gpukit/elementwise/view_node.hpp>
#include <gpukit/memory/tensor_view.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <int Rank, bool Permutes = false, class In>
auto reindexed(In&& in, reindexing how) {
  if constexpr (Rank == 0) {
    how.append(1, 0, 0);
    return gpukit::scalar(detail::reindexed<1>(std::forward<In>(in), how), {});
  } else if constexpr (viewable<In>) {
    return tensor_view<viewed_element<In>, Rank>(how.of(region_of(in)));
  } else {
    static_assert(valid_rank<Rank>());
    return expression(make_view<Rank, true, Permutes>(node_of(std::forward<In>(in)), how));
  }
}

/// The shape that `count` of `extents`, one of which may be -1, give to the elements of `from`.
template <class Number>
shape reshaped_extents(const shape& from, const Number* extents, std::size_t count,
                       source_location caller) {
  shape dims;
  int unknown = -1;
  for (int axis = 0; axis < smaller(static_cast<int>(count), max_rank); ++axis) {
    const any_size extent = extents[axis];
    if (extent.as_signed() == -1 && unknown >= 0) {
      refuse(caller, {"only one extent can be -1, but axes ", unknown, " and ", axis, " are"});
    }
    if (extent.as_signed() == -1) unknown = axis;
    dims.append(unknown == axis ? 1 : extent.checked("extent", caller));
  }
  const std::size_t known = checked_shape(dims, caller).size();
  if (unknown >= 0 && (known == 0 || from.size() % known != 0)) {
    refuse(caller, {"cannot reshape ", shape_text(from), ": no one extent in place of -1 makes ",
                    from.size(), " elements from the others' ", known});
  }
  if (unknown >= 0) dims.extents[unknown] = from.size() / known;
  if (dims.size() != from.size()) {
    refuse(caller, {"cannot reshape ", shape_text(from), " to ", shape_text(dims), ": one has ",
                    from.size(), " elements and the other ", dims.size()});
  }
  return dims;
}

/// Gives `Function` the two ways to write extents. Its `call` takes a pointer to `Rank` numbers.
template <class Function>
struct taking_extents {  // NOLINT(bugprone-crtp-constructor-accessibility): it never casts itself
  template <array In, std::size_t Rank>
  auto operator()(In&& in, const any_size (&extents)[Rank],
                  source_location caller = source_location::current()) const {
    return Function::template call<int{Rank}>(std::forward<In>(in), extents, caller);
  }

  template <array In, integer Number, std::size_t Rank>
  auto operator()(In&& in, const std::array<Number, Rank>& extents,
                  source_location caller = source_location::current()) const {
    return Function::template call<int{Rank}>(std::forward<In>(in), extents.data(), caller);
  }
};

struct reshape_function : taking_extents<reshape_function> {
  template <int Rank, class In, class Number>
  static auto call(In&& in, const Number* extents, source_location caller) {
    const shape from = shape_of(in, caller);
    const shape dims = reshaped_extents(from, extents, Rank, caller);
    if constexpr (viewable<In>) {
      region r = region_of(in);
      if (!try_reshape(r, dims)) {
        refuse(caller, {"no view can see this view of ", shape_text(from), " as ", shape_text(dims),
                        ", since its elements are not evenly spaced; write reshape(eval(x), ...)"});
      }
      return tensor_view<viewed_element<In>, Rank>(r);
    } else {
      static_assert(valid_rank<Rank>());
      auto input = node_of(std::forward<In>(in));
      return expression(positioned_node<decltype(input), Rank, true>{input, dims});
    }
  }
};

struct as_tensor_function : reshape_function {
  using reshape_function::operator();

  template <array In>
  auto operator()(In&& in, source_location caller = source_location::current()) const {
    const reindexing same = reversal(shape_of(in, caller), 0);
    return detail::reindexed<rank_of<In>()>(std::forward<In>(in), same);
  }
};

struct broadcast_to_function : taking_extents<broadcast_to_function> {
  template <int Rank, class In, class Number>
  static auto call(In&& in, const Number* extents, source_location caller) {
    static_assert(same_rank<larger(rank_of<In>(), Rank), Rank>());
    const shape from = shape_of(in, caller);
    const shape dims = checked_extents(extents, Rank, caller);
    if (!can_broadcast(from, dims)) {
      refuse(caller, {"cannot broadcast ", shape_text(from), " to ", shape_text(dims),
                      ": from the last axis on, each extent must be equal or 1"});
    }
    return detail::reindexed<Rank>(std::forward<In>(in), broadcasting(from, dims));
  }
};

struct slice_function {
  template <array In, class... Parts>
  auto operator()(In&& in, const Parts&... parts) const {
    constexpr int added = (int{std::is_same_v<Parts, new_axis_t>} + ... + 0);
    constexpr bool is_valid = int{sizeof...(Parts)} - added <= rank_of<In>();
    static_assert((slice_part<Parts> && ...),
                  "gpukit: each part of a slice is an integer, all, range(start, stop) or "
                  "new_axis; to index by an array, use take");
    static_assert(is_valid, "gpukit: this slice has more parts than the array has axes");
    if constexpr (is_valid && (slice_part<Parts> && ...)) {
      slicer cutter{shape_of(in, {})};
      (cutter.add(parts), ...);
      constexpr int rank = rank_of<In>() + added - (int{integer<Parts>} + ... + 0);
      return detail::reindexed<rank>(std::forward<In>(in), cutter.finish());
    } else {
      return as_tensor_function{}(in);  // Keeps an assertion above the only error.
    }
  }
};

struct permute_function {
  template <array In>
  auto operator()(In&& in, const per_axis<rank_of<In>()>& axes,
                  source_location caller = source_location::current()) const {
    const shape from = shape_of(in, caller);
    checked_axes(axes.values, from.rank, caller);
    reindexing how;
    for (const std::int64_t given : axes.values) {
      const int axis = checked_axis(given, from.rank, caller);
      how.append(from[axis], axis);
    }
    return detail::reindexed<rank_of<In>(), true>(std::forward<In>(in), how);
  }
};

template <class Member>
struct member_at : library_operator {
  std::size_t offset;

  template <class Struct>
  GPUKIT_DEVICE_ONLY Member operator()(const Struct& whole) const {
    return *reinterpret_cast<const Member*>(reinterpret_cast<const char*>(&whole) + offset);
  }
};

struct field_function {
  template <array In, class Member, class Struct>
  auto operator()(In&& in, Member Struct::* member,
                  source_location caller = source_location::current()) const {
    constexpr bool is_member = std::is_base_of_v<Struct, value_of<In>>;
    static_assert(
        is_member && std::is_object_v<Member> && (viewable<In> || !std::is_array_v<Member>),
        "gpukit: field needs a data member of the array's element type; one that is a C "
        "array also needs stored elements");
    const uninitialized<std::conditional_t<is_member, value_of<In>, Struct>> probe;
    const auto offset = static_cast<std::size_t>(
        reinterpret_cast<const char*>(__builtin_addressof(probe.value.*member)) -
        reinterpret_cast<const char*>(&probe));
    if constexpr (viewable<In>) {
      using item = std::remove_all_extents_t<Member>;
      using element = std::conditional_t<std::is_const_v<element_of<In>>, const item, item>;
      region r = region_of(in, caller);
      if (!r.empty()) r.data += offset;
      r.element_bytes = sizeof(item);
      append_axes_of<Member>(r);
      return tensor_view<element, rank_of<In>() + int{std::rank_v<Member>}>(r);
    } else {
      return as_tensor_function{}(map_expression(member_at<unqualified<Member>>{{}, offset},
                                                 node_of(std::forward<In>(in))));
    }
  }

 private:
  template <class Member>
  static void append_axes_of([[maybe_unused]] region& r) {
    if constexpr (std::is_array_v<Member>) {
      r.strides[r.dims.rank] = sizeof(std::remove_extent_t<Member>);
      r.dims.append(std::extent_v<Member>);
      append_axes_of<std::remove_extent_t<Member>>(r);
    }
  }
};

}  // namespace detail

/// `as_tensor(x, {extents})` sees any array, a host range too, as a tensor of that shape, as
/// reshape does. `as_tensor(x)` keeps a vector's or a matrix's shape, and makes it broadcast.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3, 4};
/// auto y = gk::as_tensor(x, {2, 2});  // [[1, 2], [3, 4]]
/// ```
inline constexpr detail::as_tensor_function as_tensor{};

/// `slice(x, parts...)` is Python's `x[parts...]`.
///
/// An integer takes one index and drops its axis; a negative one counts from the end. all and
/// range keep the axis, and new_axis adds one. Axes after the last part are taken whole. With no
/// axis left, the result is a scalar operand, as scalar() gives. Throws argument_error for an
/// integer that is out of range.
/// ```cpp
/// gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
/// auto y = gk::slice(m, gk::all, gk::range(1, 3));  // [[2, 3], [5, 6]]
/// ```
inline constexpr detail::slice_function slice{};

/// `permute(x, {axes})` has axis `axes[k]` of `x` as its axis k, as NumPy's `transpose` does.
/// Throws argument_error for an axis that is out of range or repeated.
/// ```cpp
/// gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
/// auto y = gk::permute(m, {1, 0});  // [[1, 4], [2, 5], [3, 6]]
/// ```
inline constexpr detail::permute_function permute{};

/// `reshape(x, {extents})` has the elements of `x`, row after row, in that shape. One extent may be
/// -1, for whatever is left. Throws argument_error if the sizes differ, or if `x` is a view whose
/// strides no view of that shape can describe.
/// ```cpp
/// gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
/// auto y = gk::reshape(m, {-1, 2});  // [[1, 2], [3, 4], [5, 6]]
/// ```
inline constexpr detail::reshape_function reshape{};

/// `broadcast_to(x, {extents})` repeats `x` along its axes of extent 1 and along new leading ones.
/// Throws argument_error if that cannot give the shape. Writing to repeated elements of the result
/// throws it too.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto y = gk::broadcast_to(x, {2, 3});  // [[1, 2, 3], [1, 2, 3]]
/// ```
inline constexpr detail::broadcast_to_function broadcast_to{};

/// `field(x, &particle::mass)` is that member of each element. A member that is a C array adds its
/// axes at the end. Two fields of one array do not overlap, so one can be computed from another in
/// place.
/// ```cpp
/// gk::device_vector<particle> particles{{.mass = 1, .charge = -1}, {.mass = 2, .charge = 1}};
/// auto masses = gk::field(particles, &particle::mass);  // {1, 2}
/// ```
inline constexpr detail::field_function field{};

/// `in` backwards along each of `axes`, as NumPy's `flip` gives it.
template <detail::array In, int Count>
auto reverse(In&& in, const axis_list<Count>& axes,
             source_location caller = source_location::current()) {
  const detail::shape from = detail::shape_of(in, caller);
  const auto how = detail::reversal(from, detail::checked_axes(axes.axes, from.rank, caller));
  return detail::reindexed<detail::rank_of<In>()>(std::forward<In>(in), how);
}

/// The transpose of a matrix expression, or of any tensor with two axes.
/// ```cpp
/// gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
/// auto y = gk::transpose(m);  // [[1, 4], [2, 5], [3, 6]]
/// ```
template <detail::array Matrix>
  requires detail::lazy_array<Matrix> || detail::tensor<Matrix>
auto transpose(Matrix&& matrix) {
  static_assert(detail::rank_of<Matrix>() == 2, "gpukit: transpose needs a matrix");
  const detail::shape from = detail::shape_of(matrix, {});
  detail::reindexing how;
  how.append(from.cols(), 1);
  how.append(from.rows(), 0);
  if constexpr (detail::tensor<Matrix>) {
    return detail::reindexed<2, true>(std::forward<Matrix>(matrix), how);
  } else {
    return expression(
        detail::make_view<2, false, true>(detail::node_of(std::forward<Matrix>(matrix)), how));
  }
}

}  // namespace gpukit::inline GPUKIT_ABI
