/// \file
/// The device side of a fused statement.
///
/// `in_row` turns its tree of readers into one for a team's row, which is indexed by column. On the
/// way it works out each reduction, inner ones first, and replaces it by its result, as a constant.
#pragma once

#include <gpukit/algorithm/fusion/row_team.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/layout.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/output.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/execution/row_staging.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// One row of an array, in shared memory or not. The plan says whether it has packs.
template <class T>
struct stored_row {
  using value_type = T;
  static constexpr std::size_t widest = sizeof(T);
  T* first;
  int step;
  bool is_shared = false;  ///< Set only where the compiler can see it, and use 32-bit addresses.

  __device__ GPUKIT_INLINE T& operator[](std::size_t col) const {
    if (is_shared) return *bytes_past(first, static_cast<int>(col) * step);
    return *backend::stepped(first, static_cast<int>(col), step);
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<T, N> load(std::size_t col) const {
    return pack<T, N>::load(first + col);
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE void store(unsigned col, const pack<T, N>& values) const {
    if constexpr (N == 1) {
      (*this)[col] = values[0];
    } else {
      values.store(first + col);
    }
  }
};

/// An input or output of up to `Axes` axes.
template <class T, int Axes>
struct stored_rows {
  using value_type = T;
  static constexpr std::size_t widest = sizeof(T);
  T* data;
  index_map<Axes> starts;
  unsigned offset, pitch;
  int step;

  static stored_rows of(const row_role& role) {
    return {role.split.starts.data_as<T>(), index_map<Axes>::of(role.split.starts), role.offset,
            role.pitch,
            role.offset != 0 && role.split.step != 0 ? int{sizeof(T)}
                                                     : static_cast<int>(role.split.step)};
  }

  template <class Team>
  __device__ GPUKIT_INLINE stored_row<T> row_of(const Team& team) const {
    if (!Team::is_alone && offset == 0)
      return {bytes_past(data, starts.locate(team.row).offset), step};
    unsigned char* const row = backend::dynamic_shared_base() + (offset + team.row_in_tile * pitch);
    return {reinterpret_cast<T*>(row), step, Team::is_alone};
  }
};

/// One row of any other reader.
template <class Reader>
struct offset_reader {
  using value_type = typename Reader::value_type;
  static constexpr std::size_t widest = Reader::widest;
  Reader input;
  std::size_t first;

  __device__ GPUKIT_INLINE value_type operator[](std::size_t col) const {
    return input[first + col];
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<value_type, N> load(std::size_t col) const {
    return load_anywhere<N>(input, first + col);
  }
};

template <class Input, class Fold>
struct row_fold_reader {
  using value_type = typename Fold::result_type;
  static constexpr std::size_t widest = widest_of<Input>;
  Input input;
  Fold fold;
  int duplicate_of;
};

/// What a reader becomes in a row, and how many reductions that takes.
template <class Reader>
struct row_form {
  using type = offset_reader<Reader>;
  static constexpr std::size_t folds = 0;

  /// The reader has `cols` columns, and its first reduction is number `First` of the statement's.
  template <std::size_t First, class Team>
  __device__ GPUKIT_INLINE static type in_row(const Reader& in, unsigned cols, Team& team) {
    return {in, team.row * cols};
  }
};

template <class T, int Axes>
struct row_form<stored_rows<T, Axes>> {
  using type = stored_row<T>;
  static constexpr std::size_t folds = 0;

  template <std::size_t First, class Team>
  __device__ GPUKIT_INLINE static type in_row(const stored_rows<T, Axes>& in, unsigned /*cols*/,
                                              Team& team) {
    return in.row_of(team);
  }
};

template <class Result, class F, std::size_t... I, class... Inputs>
struct row_form<map_reader<Result, F, std::index_sequence<I...>, Inputs...>> {
  using type = map_reader<Result, F, std::index_sequence<I...>, typename row_form<Inputs>::type...>;
  static constexpr std::size_t folds = (row_form<Inputs>::folds + ...);
  template <std::size_t Input>
  static constexpr std::size_t folds_before = ((I < Input ? row_form<Inputs>::folds : 0) + ...);

  template <std::size_t First, class Reader, class Team>
  __device__ GPUKIT_INLINE static type in_row(const Reader& in, unsigned cols, Team& team) {
    return {
        {row_form<Inputs>::template in_row<First + folds_before<I>>(held_in<I>(in), cols, team)}...,
        in.f};
  }
};

template <class Input, class Fold>
struct row_form<row_fold_reader<Input, Fold>> {
  using result_type = typename Fold::result_type;
  using type = generated_reader<result_type, constant<result_type>>;
  static constexpr std::size_t folds = 1 + row_form<Input>::folds;

  template <std::size_t First, class Team>
  __device__ GPUKIT_INLINE static type in_row(const row_fold_reader<Input, Fold>& in,
                                              unsigned /*cols*/, Team& team) {
    constexpr bool is_kept = sizeof(result_type) <= sizeof team.results[0];
    uninitialized<result_type> result;
    if constexpr (is_kept && First != 0) {
      if (in.duplicate_of >= 0) {
        std::uint64_t bits = 0;  // Masked, since an index would take the array out of registers.
        GPUKIT_UNROLL for (int earlier = 0; earlier < int{First}; ++earlier) {
          bits |= team.results[earlier] & (earlier == in.duplicate_of ? UINT64_MAX : 0);
        }
        __builtin_memcpy(static_cast<void*>(&result.value), &bits, sizeof(result_type));
        return {{result.value}};
      }
    }
    const auto row = row_form<Input>::template in_row<First + 1>(in.input, team.cols, team);
    const result_type own = team.finish(own_total(team, row, team.cols, in.fold, 0), in.fold);
    if constexpr (is_kept)
      __builtin_memcpy(&team.results[First], static_cast<const void*>(&own), sizeof own);
    return {{own}};
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
