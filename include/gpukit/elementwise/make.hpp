/// \file
/// Making containers from other arrays.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_tensor.hpp>

namespace gpukit::inline GPUKIT_ABI {

/// A device_vector, device_matrix or device_tensor with `model`'s shape and element type. Its
/// elements are not initialised.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto y = gk::similar(x);  // a device_vector<float> of 3
/// ```
template <detail::array Model>
[[nodiscard]] auto similar(const Model& model,
                           source_location caller = source_location::current()) {
  return detail::make_container<detail::value_of<Model>, detail::rank_of<Model>(), Model>(
      detail::shape_of(model, caller), caller);
}

/// A device_vector, device_matrix or device_tensor that holds the elements of `source`.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto y = gk::eval(x + 10);  // a device_vector<float>: {11, 12, 13}
/// ```
template <detail::array Source>
[[nodiscard]] auto eval(const Source& source, source_location caller = source_location::current()) {
  GPUKIT_TRACE("eval");
  auto result = gpukit::similar(source, caller);
  gpukit::copy(source, result, caller);
  return result;
}

}  // namespace gpukit::inline GPUKIT_ABI
