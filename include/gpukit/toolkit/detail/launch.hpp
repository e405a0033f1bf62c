/// \file
/// What the `gpukit` command turns `<<<>>>` and `extern __shared__` into.
///
/// `name<<<grid>>>(arguments)` becomes `launcher(probe, body, configure(grid))(arguments)`. `body`
/// is a generic lambda that calls `name`, so the call is resolved as C++ resolves any other. If
/// `probe` finds that `name` is one function, the arguments take its parameters' types at once.
#pragma once

#include <gpukit/toolkit/detail/types.h>
#include <gpukit/backend/cpu/api/runtime_types.hpp>
#include <gpukit/backend/cpu/api/services.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

/// \cond
// NOLINTBEGIN(modernize-type-traits, modernize-use-constraints): it is C++14.
namespace gpukit_cpu {

struct grid_config {
  dim3 blocks, threads;
  std::size_t shared_bytes;
  cudaStream_t stream;
  code_site site;
  bool is_cooperative;
};

inline grid_config configure(dim3 blocks, dim3 threads, std::size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr,
                             code_site site = {__builtin_FILE(), __builtin_LINE()}) {
  return {blocks, threads, shared_bytes, stream, site, false};
}

/// Sets and gives the status of a launch that a GPU would refuse.
cudaError_t launch_status(const grid_config& grid);
void run_grid(thread_body body, const grid_config& grid);
bool is_capturing(cudaStream_t stream);
void capture_step(cudaStream_t stream, void* step, void (*run)(void*), void (*destroy)(void*));

template <class Body, class... Arguments>
void run_kernel(const grid_config& grid, const Body& body, Arguments&... arguments) {
  const auto thread = [&] { body(arguments...); };
  run_grid({run_threads<decltype(thread)>, &thread}, grid);
}

/// An argument in a graph. `T` may be a reference.
template <class T>
struct kept {
  T value;
};

template <class Body, class... T>
void capture_kernel(const grid_config& grid, const Body& body, kept<T>... arguments) {
  auto step = [=]() mutable { run_kernel(grid, body, arguments.value...); };
  using step_type = decltype(step);
  capture_step(
      grid.stream, new step_type(step), [](void* own) { (*static_cast<step_type*>(own))(); },
      [](void* own) { delete static_cast<step_type*>(own); });
}

/// Runs the kernel, or if the stream is being captured, stores each argument in the graph as a `T`.
template <class... T, class Body>
cudaError_t launch(const grid_config& grid, const Body& body, T&... arguments) {
  const cudaError_t status = launch_status(grid);
  if (status != cudaSuccess) return status;
  GPUKIT_OBSERVE(note_types(arguments...));
  is_capturing(grid.stream) ? capture_kernel(grid, body, kept<T>{arguments}...)
                            : run_kernel(grid, body, arguments...);
  return cudaSuccess;
}

template <class T>
using unqualified = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T>
using copy_if_possible = std::conditional_t<std::is_copy_constructible<unqualified<T>>::value,
                                            std::remove_reference_t<T>, T&>;

/// A constant is copied at once, since a `static const` member may have no address.
template <class T>
using value_if_constant = std::conditional_t<std::is_const<std::remove_reference_t<T>>::value &&
                                                 std::is_scalar<unqualified<T>>::value,
                                             unqualified<T>, T&&>;

/// For a kernel that is a template, is overloaded, or is given fewer arguments than it has.
template <class Body>
struct deducing_launcher {
  Body body;
  grid_config grid;

  template <class... A>
  __attribute__((always_inline)) void operator()(A&&... arguments) const {
    start<copy_if_possible<A>...>(static_cast<value_if_constant<A>>(arguments)...);
  }
  template <class... T, class... A>
  void start(A&&... arguments) const {
    launch<T...>(grid, body, arguments...);
  }
};

template <class Body, class... Parameters>
struct typed_launcher {
  deducing_launcher<Body> any;

  void operator()(Parameters... arguments) const {
    launch<Parameters...>(any.grid, any.body, arguments...);
  }
  template <class... A, std::enable_if_t<sizeof...(A) != sizeof...(Parameters), int> = 0>
  __attribute__((always_inline)) void operator()(A&&... arguments) const {
    any(std::forward<A>(arguments)...);
  }
};

template <class Body>
struct parameter_probe {
  template <class... Parameters>
  typed_launcher<Body, Parameters...>* operator()(void (*kernel)(Parameters...)) const;
};

template <class Probe, class Body>
auto choose_launcher(const Probe& probe, const deducing_launcher<Body>& any, int /*preferred*/)
    -> std::remove_pointer_t<decltype(probe(parameter_probe<Body>{}))> {
  return {any};
}

template <class Probe, class Body>
deducing_launcher<Body> choose_launcher(const Probe& /*probe*/, const deducing_launcher<Body>& any,
                                        long /*otherwise*/) {
  return any;
}

template <class Probe, class Body>
auto launcher(const Probe& probe, const Body& body, const grid_config& grid) {
  return choose_launcher(probe, deducing_launcher<Body>{body, grid}, 0);
}

template <class... Parameters>
auto calling(void (*kernel)(Parameters...)) {
  return [kernel](Parameters&... arguments) { kernel(arguments...); };
}

/// For a kernel that an expression gives, such as an element of a table.
template <class... Parameters>
auto launcher(void (*kernel)(Parameters...), const grid_config& grid) {
  return typed_launcher<decltype(calling(kernel)), Parameters...>{{calling(kernel), grid}};
}

using untyped_launcher = cudaError_t (*)(const void* kernel, void** arguments,
                                         const grid_config& grid);
void note_kernel(const void* kernel, untyped_launcher launch);

template <class... Parameters, std::size_t... Place>
untyped_launcher untyped_launcher_for(std::index_sequence<Place...> /*places*/) {
  return [](const void* kernel, __attribute__((unused)) void** arguments, const grid_config& grid) {
    return launch<Parameters...>(
        grid, calling(reinterpret_cast<void (*)(Parameters...)>(const_cast<void*>(kernel))),
        *static_cast<std::remove_reference_t<Parameters>*>(arguments[Place])...);
  };
}

/// Gives `kernel`, and remembers how to call it once it has been cast to `void*`.
template <class... Parameters>
auto remembered(void (*kernel)(Parameters...)) {
  note_kernel(reinterpret_cast<const void*>(kernel),
              untyped_launcher_for<Parameters...>(std::index_sequence_for<Parameters...>{}));
  return kernel;
}

template <class T>
T&& remembered(T&& other) {
  return std::forward<T>(other);
}

void* dynamic_shared_memory();

/// What `alignas` makes of a type or a number.
template <class T>
constexpr std::size_t alignment_for() {
  return alignof(T);
}
template <std::size_t Bytes>
constexpr std::size_t alignment_for() {
  return Bytes;
}

/// Initialises a reference to an array of any type.
struct dynamic_shared {
  template <class Array>
  operator Array&() const {
    return *static_cast<Array*>(dynamic_shared_memory());
  }
};

bool is_on_device();

/// Chooses between the two bodies of a `__host__ __device__` function that tests `__CUDA_ARCH__`.
constexpr bool takes_device_body() { return !__builtin_is_constant_evaluated() && is_on_device(); }

bool is_cooperative();
void sync_grid(code_site site);

/// What `assert` calls in device code.
[[noreturn]] void fail_assertion(const char* condition, const char* file, unsigned line,
                                 const char* function);

/// macOS's `assert` gives the arguments in another order.
[[noreturn]] inline void fail_mac_assertion(const char* function, const char* file, int line,
                                            const char* condition) {
  fail_assertion(condition, file, static_cast<unsigned>(line), function);
}

/// What `clock` is in device code.
inline long device_clock() {
  const long long now = nanoseconds();
  poll(nullptr, static_cast<std::uint64_t>(now));
  return static_cast<long>(now);
}

}  // namespace gpukit_cpu
// NOLINTEND(modernize-type-traits, modernize-use-constraints)
/// \endcond
