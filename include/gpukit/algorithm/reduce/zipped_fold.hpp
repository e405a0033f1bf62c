/// \file
/// Several folds in one pass, one for each value of a tuple.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/tuple.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Indices, class... Folds>
struct zipped_fold;

template <std::size_t... I, class... Folds>
struct zipped_fold<std::index_sequence<I...>, Folds...> : slot<I, Folds>... {
  using total_type = tuple<typename Folds::total_type...>;
  using result_type = tuple<typename Folds::result_type...>;
  static constexpr bool runs_user_code = (Folds::runs_user_code || ...);

  template <class X>
  __device__ GPUKIT_INLINE total_type start(const X& x, std::size_t i) const {
    return {held_in<I>(*this).start(get<I>(x), i)...};
  }
  template <class X>
  __device__ GPUKIT_INLINE total_type add(const total_type& total, const X& x,
                                          std::size_t i) const {
    return {held_in<I>(*this).add(get<I>(total), get<I>(x), i)...};
  }
  __device__ GPUKIT_INLINE total_type merge(const total_type& a, const total_type& b) const {
    return {held_in<I>(*this).merge(get<I>(a), get<I>(b))...};
  }
  __device__ GPUKIT_INLINE total_type shifted(const total_type& total, std::size_t by) const
    requires(counts_indices<Folds> || ...)
  {
    return {detail::shifted(held_in<I>(*this), get<I>(total), by)...};
  }
  __device__ result_type finish(const total_type& total, std::size_t count) const {
    return {held_in<I>(*this).finish(get<I>(total), count)...};
  }
  [[nodiscard]] result_type empty(source_location caller) const {
    return {held_in<I>(*this).empty(caller)...};
  }
};

template <class... Folds>
zipped_fold<std::index_sequence_for<Folds...>, Folds...> zip_folds(const Folds&... folds) {
  return {{folds}...};
}

/// The fold that `Reduction` gives for elements of type `T`. A tuple's values are folded apart.
template <class T>
struct fold_maker {
  template <class Reduction>
  static auto make(const Reduction& reduction) {
    return reduction.template fold<T>();
  }
};
template <class... T>
struct fold_maker<tuple<T...>> {
  template <class Reduction>
  static auto make(const Reduction& reduction) {
    return zip_folds(fold_maker<T>::make(reduction)...);
  }
};

/// The fold for the elements of the array `In`.
template <class In, class Reduction>
auto fold_for(const Reduction& reduction) {
  return fold_maker<value_of<In>>::make(reduction);
}

/// The reduction whose fold for `T`s is a `Fold<T>`.
template <template <class> class Fold>
struct reduction_by {
  template <class T>
  static Fold<T> fold() {
    return {};
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
