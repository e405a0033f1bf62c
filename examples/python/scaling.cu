// A Python module that works on NumPy's, PyTorch's or CuPy's arrays where they are, and returns its
// own to them. Nothing is copied. test_scaling.py uses it.

#include <gpukit/dlpack.hpp>

#include <nanobind/nanobind.h>

#include <cstdint>
#include <memory>

#include "capsules.hpp"

namespace {

// Python's arrays share the memory, so it lasts until the last of them has gone.
struct result {
  std::shared_ptr<gk::device_tensor<float, 2>> elements;
  int device = gk::current_device().index;

  [[nodiscard]] nb::object capsule(nb::handle stream, nb::handle max_version, nb::handle dl_device,
                                   nb::handle copy) const {
    if (copy.is(Py_True) || !(dl_device.is_none() || dl_device.equal(place()))) {
      throw nb::buffer_error("a Result is shared where it is, and never copied");
    }
    const bool is_old = max_version.is_none() || nb::cast<int>(max_version[0]) < 1;
    return is_old ? to_python<DLManagedTensor>(elements, stream)
                  : to_python<DLManagedTensorVersioned>(elements, stream);
  }

  [[nodiscard]] nb::tuple place() const {
    return nb::make_tuple(int{on_gpu ? kDLCUDA : kDLCPU}, on_gpu ? device : 0);
  }

  // It only queues the work. A later from_dlpack() makes the other library's stream follow that.
  void add(float amount) const { *elements += amount; }

  [[nodiscard]] std::uintptr_t address() const {
    return reinterpret_cast<std::uintptr_t>(elements->data());
  }
};

// Multiplies each column of a matrix by its factor. It keeps the factors' array alive.
class scaler {
 public:
  explicit scaler(nb::handle factors) : factors_(from_python<const float, 1>(factors)) {}

  [[nodiscard]] result scaled(nb::handle matrix) const {
    const auto x = from_python<const float, 2>(matrix);
    return {std::make_shared<gk::device_tensor<float, 2>>(x * factors_)};
  }

  void scale(nb::handle matrix) const {
    auto x = from_python<float, 2>(matrix);
    x *= factors_;
  }

 private:
  gk::dlpack_array<const float, 1> factors_;
};

}  // namespace

NB_MODULE(scaling, m) {
  const nb::exception<gk::argument_error> refusal(m, "ArgumentError", PyExc_ValueError);
  m.attr("on_gpu") = on_gpu;
  m.def("live_bytes", [] { return gk::memory_stats().live_bytes; });

  const auto optional = [](const char* name) { return nb::arg(name).none() = nb::none(); };
  nb::class_<result>(m, "Result")
      .def("__dlpack__", &result::capsule, nb::kw_only(), optional("stream"),
           optional("max_version"), optional("dl_device"), optional("copy"))
      .def("__dlpack_device__", &result::place)
      .def("add", &result::add)
      .def_prop_ro("address", &result::address);

  nb::class_<scaler>(m, "Scaler")
      .def(nb::init<nb::handle>())
      .def("scaled", &scaler::scaled)
      .def("scale", &scaler::scale);
}
