/// \file
/// Translates between DLPack's description of an array and a region.
#pragma once

#if !__has_include(<dlpack/dlpack.h>)
#error "gpukit/dlpack.hpp needs DLPack's header: install dlpack 1.0 or newer, as from conda-forge"
#endif

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/tensor_view.hpp>

#include <dlpack/dlpack.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#ifndef DLPACK_MAJOR_VERSION
#error "gpukit/dlpack.hpp needs DLPack 1.0 or newer, and this one is older: take conda-forge's"
#endif

namespace gpukit::inline GPUKIT_ABI::detail::dlpack {

template <class Tensor>
concept managed_tensor =
    std::is_same_v<Tensor, DLManagedTensorVersioned> || std::is_same_v<Tensor, DLManagedTensor>;

template <class T>
constexpr DLDataType type_of() {
  static_assert(plain_number<real_part<T>> && sizeof(real_part<T>) <= 8,
                "gpukit: DLPack carries bool, integers, or real or complex numbers of up to "
                "double's size");
  DLDataTypeCode code = complex_number<T> ? kDLComplex : kDLFloat;
  if (std::is_integral_v<T>) code = std::is_signed_v<T> ? kDLInt : kDLUInt;
  if (std::is_same_v<T, bool>) code = kDLBool;
  if (std::is_same_v<T, bfloat16>) code = kDLBfloat;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * sizeof(T)), 1};
}

/// The name of `type`, as NumPy and PyTorch print it.
inline std::string name_of(DLDataType type) {
  constexpr std::array kinds = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string one = type.code < kinds.size()
                              ? text({kinds[type.code], +type.bits})
                              : text({"numbers of DLPack's type code ", +type.code});
  if (type.lanes != 1) return text({"vectors of ", +type.lanes, " ", one});
  return type.code == kDLBool ? "bool" : one;
}

/// The CPU back end's device memory is the host's.
inline DLDevice device_of(memory_tag tag) {
  if (!GPUKIT_CUDA) return {kDLCPU, 0};
  if (tag.kind == memory_kind::managed) return {kDLCUDAManaged, 0};
  if (tag.kind == memory_kind::pinned) return {kDLCUDAHost, 0};
  return {kDLCUDA, tag.device};
}

/// Describes a region as a DLTensor, and stores the extents and strides that the DLTensor points
/// to.
class described_region {
 public:
  DLTensor describe(const region& r, DLDataType type) {
    for (int axis = 0; axis < r.dims.rank; ++axis) {
      extents_[axis] = static_cast<std::int64_t>(r.dims[axis]);
      strides_[axis] = r.strides[axis] / static_cast<std::ptrdiff_t>(r.element_bytes);
    }
    return {r.data, device_of(r.tag), r.dims.rank, type, extents_, strides_, 0};
  }

 private:
  std::int64_t extents_[max_rank] = {}, strides_[max_rank] = {};
};

inline void require_usable_device(DLDevice given, source_location caller) {
  const DLDeviceType type = given.device_type;
  const bool is_cuda = type == kDLCUDA || type == kDLCUDAManaged || type == kDLCUDAHost;
  if (type != kDLCPU && !is_cuda) {
    refuse(caller, {"the tensor's DLPack device type is ", static_cast<int>(type),
                    ", which is neither the CPU nor CUDA"});
  }
  if (is_cuda != (GPUKIT_CUDA != 0)) {
    refuse(caller, {is_cuda ? "the tensor is in CUDA's memory, but this is the CPU back end"
                            : "the tensor is on the CPU; move it to the GPU first"});
  }
  const int current = backend::current_device(caller);
  if (type == kDLCUDA && given.device_id != current) {
    refuse(caller, {"the tensor is on device ", given.device_id, ", but device ", current,
                    " is current; use device_scope(", given.device_id, ")"});
  }
}

inline void require_type(DLDataType given, DLDataType wanted, source_location caller) {
  if (given.code == wanted.code && given.bits == wanted.bits && given.lanes == 1) return;
  refuse(caller, {"the tensor holds ", name_of(given), ", but ", name_of(wanted),
                  " was asked for; from_dlpack copies nothing, so it cannot convert"});
}

template <class T, int Rank>
tensor_view<T, Rank> view_of(const DLTensor& tensor, source_location caller) {
  require_usable_device(tensor.device, caller);
  require_type(tensor.dtype, type_of<unqualified<T>>(), caller);
  if (larger(tensor.ndim, 1) != Rank || tensor.ndim < 0) {
    refuse(caller, {"the tensor has ", tensor.ndim, " axes, but ", Rank, " were asked for"});
  }
  // With no axes it is a scalar, which becomes a vector of one.
  std::array<std::int64_t, Rank> extents{1}, strides{1};
  std::copy_n(tensor.shape, tensor.ndim, extents.begin());
  if (tensor.strides != nullptr) std::copy_n(tensor.strides, tensor.ndim, strides.begin());
  char* const start = static_cast<char*>(tensor.data);
  auto* const data = reinterpret_cast<T*>(start == nullptr ? start : start + tensor.byte_offset);
  region r = (tensor.strides == nullptr ? tensor_view<T, Rank>(data, extents, caller)
                                        : tensor_view<T, Rank>(data, extents, strides, caller))
                 .memory_region();
  if (!r.empty() && r.address() % alignof(T) != 0) {
    refuse(caller, {"the tensor starts at ", address_text(r.data), ", but its elements need a ",
                    "multiple of ", alignof(T), "; copy it first"});
  }
  if (!GPUKIT_CUDA) r.tag = tag_on(memory_kind::device, backend::current_device(caller));
  return tensor_view<T, Rank>(resolved(r, caller));
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::dlpack
