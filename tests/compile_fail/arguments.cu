// Arguments that launch() cannot bind to their parameters.
#include <gpukit/gpukit.hpp>

#include <complex>
#include <string>
#include <vector>

namespace gk = gpukit;

__global__ void reads(const float*) {}
__global__ void writes(float*) {}
__global__ void takes_matrix(gk::matrix_view<float>) {}

struct particles {
  std::vector<float> x, v;
};

template <class T>
__global__ void takes(T) {}

void use(gk::device_vector<float>& v, std::vector<float>& host, float& x) {
  const gk::launch_config one;
  gk::launch(takes<float>, one, x);
  gk::launch(takes<int>, one, INT_MAX);  // Needs no <climits> under nvcc, so none on the CPU.
  gk::launch(reads, one, host);
  gk::launch(reads, {4}, v);
  gk::launch_async(writes, one, v);
#if defined(CASE_too_few)
  // error: launch needs exactly one argument for each parameter
  gk::launch(reads, one);
#elif defined(CASE_too_many_async)
  // error: exactly one argument for each parameter
  gk::launch_async(reads, one, v, v);
#elif defined(CASE_too_few_to_tune)
  // error: tune needs exactly one argument for each parameter
  gk::tune(reads, v.size());
#elif defined(CASE_counts_without_braces)
  // error: launch takes one configuration after the kernel
  gk::launch(reads, 4, dim3(16, 16), v);
#elif defined(CASE_count_without_braces_async)
  // error: launch takes one configuration after the kernel
  gk::launch_async(reads, v.size(), v);
#elif defined(CASE_floating_block_count)
  // error: a count of blocks or threads must be an integer
  gk::launch(reads, {.blocks = ceil(1000 / 256.0), .threads = 256}, v);
#elif defined(CASE_array_as_value)
  // error: a kernel takes an array as a pointer
  gk::launch(takes<float>, one, v);
#elif defined(CASE_no_conversion)
  // error: an argument does not convert to its kernel parameter
  gk::launch(takes<float>, one, nullptr);
#elif defined(CASE_owning_value)
  // error: goes to the device as bytes, so it cannot own memory
  // backend: cpu
  struct named {
    std::string name;
  };
  gk::launch(takes<named>, one, named{});
#elif defined(CASE_struct_of_vectors)
  // error: cannot own memory; for a struct of vectors.*pass a struct of their views
  // backend: cpu
  gk::launch(takes<particles>, one, particles{});
#elif defined(CASE_struct_of_vectors_under_nvcc)
  // warning: cannot use the containers in a struct.*pass a struct of their views
  // backend: cuda
  gk::launch(takes<particles>, one, particles{});
#elif defined(CASE_std_complex_value)
  // error: use gpukit::complex
  gk::launch(takes<std::complex<float>>, one, std::complex<float>());
#elif defined(CASE_std_complex_pointer)
  // error: use gpukit::complex
  gk::launch(takes<std::complex<float>*>, one, std::vector<std::complex<float>>(1));
#elif defined(CASE_element_type)
  // error: element type differs from that of its kernel parameter
  gk::launch(reads, one, std::vector<double>(1));
#elif defined(CASE_vector_as_matrix)
  // error: a matrix_view parameter needs a matrix
  gk::launch(takes_matrix, one, v);
#elif defined(CASE_out_to_const_parameter)
  // error: is bound to a const parameter
  gk::launch(reads, one, gk::out(host));
#elif defined(CASE_out_of_const)
  // error: out and inout write to their argument
  const float fixed = 0;
  gk::launch(writes, one, gk::out(fixed));
#elif defined(CASE_const_array_to_writer)
  // error: a const array is bound to a parameter that can write
  const std::vector<float> fixed(1);
  gk::launch(writes, one, fixed);
#elif defined(CASE_reference)
  // error: a kernel cannot take a reference
  gk::launch(takes<float&>, one, x);
#elif defined(CASE_variable_as_pointer)
  // error: for one host variable pass in
  gk::launch(writes, one, x);
#elif defined(CASE_pointer_without_size)
  // error: a pointer does not say how many elements to copy
  gk::launch(reads, one, gk::in(host.data()));
#elif defined(CASE_expression)
  // error: a kernel cannot take an expression
  gk::launch(reads, one, v + 1);
#elif defined(CASE_async_host_range)
  // error: launch_async takes no host range
  gk::launch_async(reads, one, host);
#endif
}
