// Misuse of containers, views and copy.
#include <gpukit/gpukit.hpp>

#include <complex>
#include <string>
#include <vector>

namespace gk = gpukit;

void use(gk::device_vector<float>& v, gk::device_matrix<float>& m) {
  gk::copy(m.row(0), v);
#if defined(CASE_std_complex)
  // error: use gpukit::complex
  gk::device_vector<std::complex<float>> z(1);
#elif defined(CASE_not_trivially_copyable)
  // error: an element must be trivially copyable
  gk::device_vector<std::string> names;
#elif defined(CASE_over_aligned)
  // error: alignment can be at most 256 bytes
  struct alignas(512) sector {};
  gk::device_vector<sector> sectors;
#elif defined(CASE_const_element)
  // error: make the container const, not its element type
  gk::device_vector<const float> fixed;
#elif defined(CASE_floating_size)
  // error: a size must be an integer
  v.resize(1e6);
#elif defined(CASE_host_index)
  // error: a device_vector cannot be indexed
  v[0] = 1;
#elif defined(CASE_host_matrix_index)
  // error: a device_matrix cannot be indexed
  m(0, 0) = 1;
#elif defined(CASE_host_matrix_brackets)
  // error: a device_matrix cannot be indexed
  m[0][0] = 1;
#elif defined(CASE_host_loop)
  // error: begin
  for (float x : v) m.set(0, 0, x);
#elif defined(CASE_view_of_temporary)
  // error: deleted
  auto dangling = gk::device_vector<float>(3).view();
#elif defined(CASE_row_of_temporary)
  // error: deleted
  auto dangling = gk::device_matrix<float>(3, 3).row(0);
#elif defined(CASE_row_of_transposed_temporary)
  // error: deleted
  auto dangling = gk::transpose(gk::matmul(m, m)).row(0);
#elif defined(CASE_block_of_reshaped_temporary)
  // error: deleted
  auto dangling = gk::as_matrix(std::vector<float>(4), 2, 2).block(0, 0, 1, 1) + 1;
#elif defined(CASE_assign_to_temporary_span)
  // error: assigning to a temporary view would write nothing
  m.row(0) = m.row(1);
#elif defined(CASE_assign_to_temporary_column)
  // error: assigning to a temporary view would write nothing
  m.col(0) = v + 1;
#elif defined(CASE_assign_to_temporary_block)
  // error: assigning to a temporary view would write nothing
  m.block(0, 0, 1, 1) = 0;
#elif defined(CASE_transpose_vector)
  // error: transpose needs a matrix; see a vector as one
  auto turned = gk::transpose(v);
#elif defined(CASE_copy_other_type)
  // error: a copy needs the same element type on both sides
  gk::copy(std::vector<double>(3), v);
#elif defined(CASE_copy_to_const)
  // error: an output cannot be const
  const std::vector<float> fixed(3);
  gk::copy(v, fixed);
#elif defined(CASE_copy_to_expression)
  // error: an output must be a container, a view or a host range
  gk::copy(v, v + 1);
#endif
}
