/// \file
/// The node that slices, permutes, reverses or broadcasts an expression, by doing so to its leaves.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// An expression refers to named containers, which can be resized before it is consumed.
inline void require_unchanged(const shape& then, const shape& now, source_location caller) {
  if (then == now) return;
  refuse(caller, {"this expression was made from an array of ", shape_text(then),
                  ", which now has ", shape_text(now)});
}

template <class Input, int Rank, bool IsTensor, bool Permutes>
struct view_node {
  static_assert(Input::is_transparent);
  using value_type = typename Input::value_type;
  static constexpr int rank = Rank;
  static constexpr bool is_tensor = IsTensor;
  static constexpr bool is_transparent = true;
  static constexpr bool runs_user_code = Input::runs_user_code;
  static constexpr bool may_transpose = Permutes || Input::may_transpose;
  static constexpr std::size_t operand_count = Input::operand_count;
  Input input;
  shape from;
  reindexing how;

  [[nodiscard]] shape dims(source_location caller) const {
    require_unchanged(from, input.dims(caller), caller);
    return how.dims;
  }
  void describe(statement& work) const {
    const std::size_t first = work.operands.size();
    input.describe(work);
    work.reindex_from(first, how);
  }
  template <int Mode>
  auto bind(const region* regions) const {
    return input.template bind<Mode == own_layouts ? Rank : Mode>(regions);
  }
};

template <class Input, int Rank, bool IsTensor, bool Permutes>
inline constexpr std::size_t row_folds_in<view_node<Input, Rank, IsTensor, Permutes>> =
    row_folds_in<Input>;

template <int Rank, bool IsTensor, bool Permutes, class Input>
auto make_view(const Input& input, const reindexing& how) {
  return view_node<transparent_of<Input>, Rank, IsTensor, Permutes>{made_transparent(input),
                                                                    input.dims({}), how};
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
