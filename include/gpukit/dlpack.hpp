/// \file
/// Passing arrays to and from NumPy, PyTorch, CuPy and JAX without a copy. It needs DLPack's
/// header.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/core/config.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/libraries/dlpack/description.hpp>
#include <gpukit/libraries/dlpack/ownership.hpp>

#include <optional>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// Gives a container's memory to another library. To go on using the container, pass a
/// `std::shared_ptr` to it, and keep its storage: do not resize it, swap it or move another into
/// it. For a library that predates DLPack 1.0, call `to_dlpack<DLManagedTensor>`.
///
/// It waits for the current stream, and the tensor's deleter waits for the device. Throws
/// argument_error inside graph::record.
/// ```cpp
/// gk::device_matrix<float> m{{1, 2, 3}, {4, 5, 6}};
/// auto tensor = gk::to_dlpack(std::move(m));  // tensor.release() hands it over
/// ```
template <detail::dlpack::managed_tensor Tensor = DLManagedTensorVersioned, class Owner>
[[nodiscard]] dlpack_ptr<Tensor> to_dlpack(Owner&& owner,
                                           source_location caller = source_location::current()) {
  static_assert(detail::dlpack::exportable<Owner>());
  return detail::dlpack::export_owner<Tensor>(std::forward<Owner>(owner), std::nullopt, caller);
}

/// Gives a container's memory to a library that will use it on the stream `consumer`, whose later
/// work then follows the current stream's. It waits only if the host can touch that memory.
template <detail::dlpack::managed_tensor Tensor = DLManagedTensorVersioned, class Owner>
[[nodiscard]] dlpack_ptr<Tensor> to_dlpack(Owner&& owner, cudaStream_t consumer,
                                           source_location caller = source_location::current()) {
  static_assert(detail::dlpack::exportable<Owner>());
  return detail::dlpack::export_owner<Tensor>(std::forward<Owner>(owner), consumer, caller);
}

/// Takes over another library's `DLManagedTensorVersioned` or `DLManagedTensor`, with any strides.
/// It does not wait: ask that library to make the tensor ready on current_stream().
///
/// Throws argument_error, and leaves the tensor with the caller, if it has another element type or
/// rank, is not on the current device, is misaligned, or is read-only while `T` is not `const`.
template <class T, int Rank, detail::dlpack::managed_tensor Tensor>
[[nodiscard]] dlpack_array<T, Rank> from_dlpack(
    Tensor* tensor, source_location caller = source_location::current()) {
  return detail::dlpack::import_tensor<T, Rank>(tensor, caller);
}

/// Takes over the tensor that a dlpack_ptr owns. If it throws, `tensor` still owns it.
/// ```cpp
/// auto theirs = gk::from_dlpack<float, 2>(std::move(tensor));
/// theirs *= 2;  // in the same memory
/// ```
template <class T, int Rank, class Tensor>
[[nodiscard]] dlpack_array<T, Rank> from_dlpack(
    dlpack_ptr<Tensor>&& tensor, source_location caller = source_location::current()) {
  auto array = detail::dlpack::import_tensor<T, Rank>(tensor.get(), caller);
  static_cast<void>(std::move(tensor).release());  // NOLINT(bugprone-unused-return-value)
  return array;
}

/// A view of a `DLTensor`, whose memory the caller keeps alive. Throws argument_error if it has
/// another element type or rank, is not on the current device, or is misaligned.
template <class T, int Rank>
[[nodiscard]] tensor_view<T, Rank> from_dlpack(
    const DLTensor& tensor, source_location caller = source_location::current()) {
  return detail::dlpack::view_of<T, Rank>(tensor, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI

#include <gpukit/core/restore_macros.hpp>
