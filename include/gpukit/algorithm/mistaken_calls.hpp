/// \file
/// Overloads that only explain a call which NumPy or `<algorithm>` would take, such as `sum(m, 0)`.
///
/// Each argument needs a conversion, so a function of the user's with the same name always wins.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/memory/array.hpp>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

struct some_array {
  template <gpukit_array Array>
  some_array(const Array& /*array*/) {}
};

struct numbered_axis {
  template <integer Number>
  constexpr numbered_axis(Number /*axis*/) {
    static_assert(never<Number>,
                  "gpukit: an axis is not a number; write per_col for a result for each column, "
                  "as NumPy's axis 0 gives, or per_row, or along(axis)");
  }
};

struct second_operand {
  template <class Operand>
    requires plain_number<Operand> || array<Operand>
  constexpr second_operand(const Operand& /*operand*/) {
    static_assert(never<Operand>,
                  "gpukit: min and max reduce one array, whole or per_row or per_col; to compare "
                  "element by element, write minimum(x, y) or maximum(x, y)");
  }
};

struct leading_number {
  template <plain_number Number>
  constexpr leading_number(Number number) {
    static_cast<void>(second_operand(number));
  }
};

/// What these overloads return. It can be assigned and computed with, which keeps the explanation
/// the only error.
using mistaken_result = expression<generated_node<float, 1, constant<float>>>;

}  // namespace detail

/// \cond
detail::mistaken_result min(detail::some_array, detail::second_operand);
detail::mistaken_result max(detail::some_array, detail::second_operand);
detail::mistaken_result min(detail::leading_number, detail::some_array);
detail::mistaken_result max(detail::leading_number, detail::some_array);
detail::mistaken_result sum(detail::some_array, detail::numbered_axis);
detail::mistaken_result mean(detail::some_array, detail::numbered_axis);
detail::mistaken_result variance(detail::some_array, detail::numbered_axis);
detail::mistaken_result norm(detail::some_array, detail::numbered_axis);
detail::mistaken_result argmin(detail::some_array, detail::numbered_axis);
detail::mistaken_result argmax(detail::some_array, detail::numbered_axis);
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
