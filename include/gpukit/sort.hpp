/// \file
/// Sorts, order statistics, searches, masks and groups. CUDA uses CUB, and the CPU back end the
/// standard library.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/libraries/sort/call.hpp>
#include <gpukit/libraries/sort/groups.hpp>
#include <gpukit/libraries/sort/lines.hpp>
#include <gpukit/libraries/sort/mask.hpp>
#include <gpukit/libraries/sort/quantile.hpp>
#include <gpukit/libraries/sort/search.hpp>
#include <gpukit/libraries/sort/segments.hpp>
#include <gpukit/libraries/sort/top_k.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

struct sort_function {
  template <array Keys, sorting::callable Compare = std::less<>>
  void operator()(Keys&& keys, const Compare& compare = {},
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("sort");
    static_assert(sorting::sortable_in_place<Keys>());
    sorting::sort_keys(keys, compare, caller);
  }

  template <array Keys, sorting::callable Compare, axis_choice Axes>
  void operator()(Keys&& keys, const Compare& compare, const Axes& axes,
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("sort");
    static_assert(sorting::sortable_in_place<Keys>());
    sorting::sort_lines(keys, compare, axes, caller);
  }

  template <array Keys, axis_choice Axes>
  void operator()(Keys&& keys, const Axes& axes,
                  source_location caller = source_location::current()) const {
    (*this)(std::forward<Keys>(keys), std::less<>{}, axes, caller);
  }
};

struct sort_by_key_function {
  template <array Keys, array Values, sorting::callable Compare = std::less<>>
  void operator()(Keys&& keys, Values&& values, const Compare& compare = {},
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("sort_by_key");
    static_assert(sorting::sortable_in_place<Keys&>() && sorting::sortable_in_place<Values>());
    sorting::sort_pairs(keys, values, compare, caller);
  }

  template <array Keys, array Values, sorting::callable Compare, axis_choice Axes>
  void operator()(Keys&& keys, Values&& values, const Compare& compare, const Axes& axes,
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("sort_by_key");
    static_assert(sorting::sortable_in_place<Keys&>() && sorting::sortable_in_place<Values>());
    sorting::sort_lines(keys, compare, axes, caller, values);
  }

  template <array Keys, array Values, axis_choice Axes>
  void operator()(Keys&& keys, Values&& values, const Axes& axes,
                  source_location caller = source_location::current()) const {
    (*this)(std::forward<Keys>(keys), std::forward<Values>(values), std::less<>{}, axes, caller);
  }
};

struct copy_if_function {
  template <array In, sorting::callable Test>
  [[nodiscard]] auto operator()(const In& in, const Test& test,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE("copy_if");
    return sorting::selected(in, test, caller);
  }

  template <array In, array Out, sorting::callable Test>
  std::size_t operator()(const In& in, Out&& out, const Test& test,
                         source_location caller = source_location::current()) const {
    GPUKIT_TRACE("copy_if");
    return sorting::copy_selected(in, out, test, caller);
  }

  template <array In, array Mask>
  [[nodiscard]] auto operator()(const In& in, const Mask& mask,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE("copy_if");
    common_shape(shape_of(in, caller), shape_of(mask, caller), caller);
    return device_vector<value_of<In>>(gpukit::gather(in, sorting::nonzero_indices(mask, caller)),
                                       caller);
  }
};

struct unique_function {
  template <array In>
  [[nodiscard]] auto operator()(const In& in,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE("unique");
    return sorting::distinct_keys(in, caller);
  }
};

struct scatter_function {
  template <class Values, array Indices, array Out>
  void operator()(const Values& values, const Indices& indices, Out&& out,
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("scatter");
    sorting::scatter_values(values, indices, out, caller);
  }
};

}  // namespace detail

/// `sort(keys)` puts a container, view or host range in ascending order, in place, and
/// `sort(keys, compare)` in the order of a strict weak ordering such as `std::greater<>{}`.
///
/// Equal keys keep their order, and -0 equals +0. NaNs go last, and are never passed to the
/// comparator. No key's bits change. A matrix is one sequence, row after row. It waits if the
/// comparison is your own code or the host can touch `keys`. It is a function object, so that an
/// unqualified call never finds `std::sort` or `thrust::sort` instead.
///
/// Add `along(k)`, per_row, per_col or segments to sort each line or segment separately. That
/// waits.
/// ```cpp
/// gk::device_vector<float> x{3, 0, 3, 1};
/// gk::sort(x);  // {0, 1, 3, 3}
/// ```
inline constexpr detail::sort_function sort{};

/// `sort_by_key(keys, values, compare)` sorts `keys` as sort does, and moves each value with its
/// key. Either may be a zip, and it takes an axis or segments as sort does. Throws argument_error
/// if the sizes differ or the two share memory.
/// ```cpp
/// gk::device_vector<float> score{0.5f, 2.0f, -1.0f};
/// gk::device_vector<int> id{10, 11, 12};
///
/// auto order = gk::argsort(score);               // {2, 0, 1}
/// gk::sort_by_key(score, id, std::greater<>{});  // id is {11, 10, 12}
/// ```
inline constexpr detail::sort_by_key_function sort_by_key{};

/// The indices that put `keys` in sort's order, so that `gather(keys, argsort(keys))` is sorted.
///
/// `keys` may also be an expression, and is unchanged. It waits as sort does. Throws argument_error
/// if an `Index` cannot hold the last index.
/// ```cpp
/// gk::device_vector<float> score{0.5f, 2.0f, -1.0f};
/// gk::device_vector<int> id{10, 11, 12};
///
/// auto order = gk::argsort(score);  // {2, 0, 1}
/// ```
template <class Index = std::size_t, detail::array Keys,
          detail::sorting::callable Compare = std::less<>>
[[nodiscard]] device_vector<Index> argsort(const Keys& keys, const Compare& compare = {},
                                           source_location caller = source_location::current()) {
  GPUKIT_TRACE("argsort");
  return detail::sorting::sorting_indices<Index>(keys, compare, caller);
}

/// argsort() for each line or segment, in a container of the shape of `keys`. An index counts along
/// the axis, or with segments from the start of the array.
template <class Index = std::size_t, detail::array Keys, detail::sorting::callable Compare,
          detail::axis_choice Axes>
[[nodiscard]] auto argsort(const Keys& keys, const Compare& compare, const Axes& axes,
                           source_location caller = source_location::current()) {
  GPUKIT_TRACE("argsort");
  return detail::sorting::sorting_indices_in_lines<Index>(keys, compare, axes, caller);
}

/// argsort() for each line or segment, in ascending order.
template <class Index = std::size_t, detail::array Keys, detail::axis_choice Axes>
[[nodiscard]] auto argsort(const Keys& keys, const Axes& axes,
                           source_location caller = source_location::current()) {
  return gpukit::argsort<Index>(keys, std::less<>{}, axes, caller);
}

/// The `k` greatest elements and their flat indices, as a top_k_result of two device_vectors. With
/// `std::less<>{}` they are the least.
///
/// They are the first `k` that sort would give with `compare`, so of equal elements the earliest
/// comes first, and NaN comes last. It waits. Throws argument_error if there are fewer than `k`.
/// ```cpp
/// auto [best, places] = gk::top_k(score, 2);
/// ```
template <detail::array In, detail::sorting::callable Compare = std::greater<>>
[[nodiscard]] auto top_k(const In& in, any_size k, const Compare& compare = {},
                         source_location caller = source_location::current()) {
  GPUKIT_TRACE("top_k");
  return detail::sorting::top_of_all(in, k, compare, caller);
}

/// top_k() for each line along one axis. The results have the extent `k` along it.
template <detail::array In, detail::sorting::callable Compare, detail::named_axes Axes>
[[nodiscard]] auto top_k(const In& in, any_size k, const Compare& compare, const Axes& axes,
                         source_location caller = source_location::current()) {
  GPUKIT_TRACE("top_k");
  return detail::sorting::top_of_lines(in, k, compare, axes, caller);
}

/// The `k` greatest elements of each line along one axis.
template <detail::array In, detail::named_axes Axes>
[[nodiscard]] auto top_k(const In& in, any_size k, const Axes& axes,
                         source_location caller = source_location::current()) {
  return gpukit::top_k(in, k, std::greater<>{}, axes, caller);
}

/// The value that a fraction `q` of the elements lie below, interpolated linearly as NumPy does by
/// default. It has the type that mean() gives, and is NaN if an element is, or if there are none.
///
/// It waits. Throws argument_error unless `q` is from 0 to 1.
/// ```cpp
/// float quartile = gk::quantile(x, 0.25);  // of {0, 1, 3, 3}: 0.75
/// ```
template <detail::array In>
[[nodiscard]] auto quantile(const In& in, double q,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("quantile");
  return detail::sorting::quantiles_of_all(in, {&q, 1}, caller)[0];
}

/// A `std::vector` of the quantile() for each of `qs`: `quantile(x, {0.25, 0.75})`.
template <detail::array In>
[[nodiscard]] auto quantile(const In& in, const std::vector<double>& qs,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("quantile");
  return detail::sorting::quantiles_of_all(in, qs, caller);
}

/// The quantile() of each line along one axis, as a device_tensor. With per_row, per_col, or the
/// segments or groups of a vector, it is a device_vector.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto quantile(const In& in, double q, const Axes& axes,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("quantile");
  return detail::sorting::quantiles_of_lines<false>(in, {&q, 1}, axes, caller);
}

/// Several quantiles of each line or group. The result has a leading axis for `qs`.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto quantile(const In& in, const std::vector<double>& qs, const Axes& axes,
                            source_location caller = source_location::current()) {
  GPUKIT_TRACE("quantile");
  return detail::sorting::quantiles_of_lines<true>(in, qs, axes, caller);
}

/// \cond
// Without these, a list of one q would be taken for a number.
template <detail::array In>
[[nodiscard]] auto quantile(const In& in, std::initializer_list<double> qs,
                            source_location caller = source_location::current()) {
  return gpukit::quantile(in, std::vector<double>(qs), caller);
}
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto quantile(const In& in, std::initializer_list<double> qs, const Axes& axes,
                            source_location caller = source_location::current()) {
  return gpukit::quantile(in, std::vector<double>(qs), axes, caller);
}
/// \endcond

/// The middle element, or the mean of the two in the middle: quantile() at 0.5.
/// ```cpp
/// float middle = gk::median(score);  // 0.5
/// ```
template <detail::array In>
[[nodiscard]] auto median(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("median");
  return gpukit::quantile(in, 0.5, caller);
}

/// The median() of each line or group.
template <detail::array In, detail::axis_choice Axes>
[[nodiscard]] auto median(const In& in, const Axes& axes,
                          source_location caller = source_location::current()) {
  GPUKIT_TRACE("median");
  return gpukit::quantile(in, 0.5, axes, caller);
}

/// The groups of the elements whose keys are equal, for reductions to take in place of an axis.
///
/// `keys` is any array whose elements sort can order, such as a zip of two columns. All NaNs are
/// one key, and so are -0 and +0. It waits.
/// ```cpp
/// gk::device_vector<int> station{7, 3, 7, 3, 9};
/// gk::device_vector<float> rain{1, 2, 5, 4, 8};
///
/// auto groups = gk::group_by(station);  // groups.keys() is {3, 7, 9}
/// auto means = gk::mean(rain, groups);  // {3, 3, 8}
/// ```
template <detail::array Keys>
[[nodiscard]] auto group_by(const Keys& keys, source_location caller = source_location::current()) {
  GPUKIT_TRACE("group_by");
  return detail::sorting::grouped(keys, caller);
}

/// `unique(in)` is a device_vector of the keys that group_by() would find: the distinct elements,
/// in sort's order. It waits. Like sort, it is a function object.
/// ```cpp
/// auto distinct = gk::unique(x);  // of {0, 1, 3, 3}: {0, 1, 3}
/// ```
inline constexpr detail::unique_function unique{};

/// `lower_bound(sorted, queries, compare)` is the expression, in the shape of `queries`, that
/// counts the elements of `sorted` that go before each query. `compare` is optional, and is the one
/// that `sorted` was sorted by. Like sort, it is a function object.
/// ```cpp
/// const gk::device_vector<float> queries{1, 2};
/// auto counts = gk::eval(gk::lower_bound(x, queries));  // in {0, 1, 3, 3}: {1, 2}
/// ```
inline constexpr detail::sorting::bound_function<false> lower_bound{};

/// `upper_bound(sorted, queries, compare)` is like lower_bound, but counts equal elements too.
inline constexpr detail::sorting::bound_function<true> upper_bound{};

/// The flat indices of the elements that are true or not zero, in ascending order. It waits.
/// ```cpp
/// auto places = gk::nonzero(x > 2);  // of {0, 1, 3, 3}: {2, 3}
/// ```
template <detail::array Mask>
[[nodiscard]] device_vector<std::size_t> nonzero(
    const Mask& mask, source_location caller = source_location::current()) {
  GPUKIT_TRACE("nonzero");
  return detail::sorting::nonzero_indices(mask, caller);
}

/// `scatter(values, indices, out)` does `out[indices[i]] = values[i]` for every i. An element that
/// is named twice with different values becomes unspecified. Otherwise it is like scatter_add().
/// Like sort, it is a function object.
/// ```cpp
/// gk::device_vector<float> out(4);
/// const gk::device_vector<float> values{7, 8};
/// gk::scatter(values, std::vector{2, 0}, out);  // {8, 0, 7, 0}
/// ```
inline constexpr detail::scatter_function scatter{};

namespace random {

/// The indices below `size` in a random order, which is the same on both back ends. Shuffle with
/// `gather(x, permutation(x.size(), seed))`. Throws argument_error if an `Index` is too narrow.
template <class Index = std::size_t>
[[nodiscard]] device_vector<Index> permutation(
    any_size size, std::uint64_t seed, source_location caller = source_location::current()) {
  GPUKIT_TRACE("permutation");
  return detail::sorting::sorting_indices<Index>(
      random::integers<std::uint64_t>(size, seed, caller), std::less<>{}, caller);
}

}  // namespace random

/// `copy_if(in, test)` returns a device_vector of the elements that pass `test`, in their order.
/// `copy_if(in, mask)` does so for those at which an array of the same size is true.
/// `copy_if(in, out, test)` writes those that pass to the start of the vector `out`, which may
/// alias `in`, and returns how many there are.
///
/// All wait, so a graph cannot record them. Throws argument_error, and writes nothing, if more
/// pass than `out` holds. Like sort, it is a function object.
/// ```cpp
/// auto high = gk::copy_if(score, score > 0);  // {2, 0.5}
/// ```
inline constexpr detail::copy_if_function copy_if{};

}  // namespace gpukit::inline GPUKIT_ABI

#include <gpukit/core/restore_macros.hpp>
