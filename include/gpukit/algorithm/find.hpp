/// \file
/// Finding the first element that matches, without reading much beyond it.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/find/run.hpp>
#include <gpukit/algorithm/predicates.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/combine.hpp>

namespace gpukit::inline GPUKIT_ABI {

/// The index of the first element that satisfies `test`, as a `std::optional`: in a matrix
/// a position, and in a tensor a `std::array` of indices. It waits. It stops soon after a match,
/// but `test` may see some later elements.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto is_large = [] GPUKIT_FN(float v) { return v > 1; };
/// std::optional<std::size_t> index = gk::find_if(x, is_large);  // 1
/// ```
template <detail::array In, detail::meant_as_callable Test>
[[nodiscard]] auto find_if(const In& in, const Test& test,
                           source_location caller = source_location::current()) {
  GPUKIT_TRACE("find_if");
  return detail::find_first(detail::answers(in, test), caller);
}

/// The index of the first element that is true, as in `find_if(x > 0)`, in a `std::optional`. It
/// waits.
template <detail::array In>
[[nodiscard]] auto find_if(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("find_if");
  return gpukit::find_if(in, detail::is_true{}, caller);
}

/// The index of the first element that equals `value`, in a `std::optional` as find_if() gives it.
/// It waits.
/// ```cpp
/// gk::device_vector<float> x{5, 9, 2};
/// std::optional<std::size_t> index = gk::find(x, 9);  // 1
/// ```
template <detail::array In, detail::scalar_operand Value>
[[nodiscard]] auto find(const In& in, const Value& value,
                        source_location caller = source_location::current()) {
  GPUKIT_TRACE("find");
  return detail::find_first(
      detail::combine<detail::equal_to>(expression(detail::node_of(in)), value).node(), caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
