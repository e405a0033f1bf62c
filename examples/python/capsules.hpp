// Python's side of DLPack: the __dlpack__ method, and the capsules that it returns.
#pragma once

#include <gpukit/dlpack.hpp>

#include <nanobind/nanobind.h>

#include <cstdint>
#include <type_traits>

namespace gk = gpukit;
namespace nb = nanobind;

inline constexpr bool on_gpu = GPUKIT_CUDA != 0;

// Whoever takes the tensor renames the capsule, and must then call the tensor's deleter.
template <class Tensor>
struct capsule_names {
  static constexpr bool is_old = std::is_same_v<Tensor, DLManagedTensor>;
  static constexpr const char* fresh = is_old ? "dltensor" : "dltensor_versioned";
  static constexpr const char* taken = is_old ? "used_dltensor" : "used_dltensor_versioned";
};

template <class Tensor>
Tensor* tensor_in(PyObject* capsule) {
  const char* const name = capsule_names<Tensor>::fresh;
  if (PyCapsule_IsValid(capsule, name) == 0) return nullptr;
  return static_cast<Tensor*>(PyCapsule_GetPointer(capsule, name));
}

template <class Tensor>
nb::object capsule_of(gk::dlpack_ptr<Tensor> tensor) {
  const auto drop = [](PyObject* capsule) { gk::dlpack_ptr<Tensor>{tensor_in<Tensor>(capsule)}; };
  nb::object capsule = nb::steal(PyCapsule_New(tensor.get(), capsule_names<Tensor>::fresh, drop));
  if (!capsule.is_valid()) throw nb::python_error();
  static_cast<void>(tensor.release());  // NOLINT(bugprone-unused-return-value): the capsule has it
  return capsule;
}

// Python passes a stream as its address. 1 and None mean the default stream, and -1 no stream.
template <class Tensor, class Owner>
nb::object to_python(const Owner& owner, nb::handle stream) {
  const std::intptr_t address = stream.is_none() ? 1 : nb::cast<std::intptr_t>(stream);
  if (!on_gpu || address == -1) return capsule_of(gk::to_dlpack<Tensor>(owner));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return capsule_of(gk::to_dlpack<Tensor>(owner, reinterpret_cast<cudaStream_t>(address)));
}

template <class T, int Rank, class Tensor>
gk::dlpack_array<T, Rank> take(nb::handle capsule) {
  auto array = gk::from_dlpack<T, Rank>(tensor_in<Tensor>(capsule.ptr()));
  PyCapsule_SetName(capsule.ptr(), capsule_names<Tensor>::taken);
  return array;
}

// Told of gpukit's stream, the array's library makes that wait for its own work on the array.
template <class T, int Rank>
gk::dlpack_array<T, Rank> from_python(nb::handle array) {
  nb::dict options;
  const int place = nb::cast<int>(array.attr("__dlpack_device__")()[0]);
  if (on_gpu && (place == kDLCUDA || place == kDLCUDAManaged)) {
    options["stream"] = reinterpret_cast<std::intptr_t>(gk::current_stream().native());
  }
  try {
    const nb::object capsule = array.attr("__dlpack__")(
        nb::arg("max_version") = nb::make_tuple(DLPACK_MAJOR_VERSION, 0), **options);
    if (tensor_in<DLManagedTensor>(capsule.ptr())) return take<T, Rank, DLManagedTensor>(capsule);
    return take<T, Rank, DLManagedTensorVersioned>(capsule);
  } catch (const nb::python_error& failure) {
    if (!failure.matches(PyExc_TypeError)) throw;
  }
  // A library from before DLPack 1.0, such as NumPy 1, knows no max_version.
  return take<T, Rank, DLManagedTensor>(array.attr("__dlpack__")(**options));
}
