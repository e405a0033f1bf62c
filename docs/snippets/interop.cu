// The manual's code that uses Thrust, cuBLAS and libcu++, and so needs the CUDA back end.
#include <gpukit/gpukit.hpp>

#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reverse.h>
#include <cuda/std/mdspan>

#include "expect.hpp"

void ours_in_thrust() {
  // docs: interop.md
  gk::device_vector<int> x{1, 2, 3};
  auto policy = thrust::cuda::par.on(gk::current_stream().native());
  thrust::reverse(policy, x.data(), x.data() + x.size());  // {3, 2, 1}
  // docs: end
  expect_elements(x, {3, 2, 1});
}

void ours_in_cublas() {
  const int m = 1, k = 2, n = 3;
  const float one = 1, zero = 0;
  gk::device_matrix<float> a{{1, 2}}, b{{1, 2, 3}, {4, 5, 6}}, c(m, n);
  cublasHandle_t handle = nullptr;
  expect(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
  // docs: interop.md
  // a is m x k, b is k x n, and c is m x n.
  cublasSetStream(handle, gk::current_stream().native());
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data(), n, a.data(), k, &zero,
              c.data(), n);
  // docs: end
  expect_elements(c, {9, 12, 15});
  cublasDestroy(handle);
}

void theirs_in_gpukit() {
  // docs: interop.md
  thrust::device_vector<float> theirs(3);
  gk::device_vector<float> ours{1, 2, 3};
  gk::fill(theirs, 2);
  gk::copy(theirs * ours + 1, theirs);  // {3, 5, 7}
  // docs: end
  expect_elements(gk::device_vector<float>(theirs), {3, 5, 7});
}

void mdspans() {
  // docs: interop.md
  using grid = cuda::std::mdspan<float, cuda::std::dextents<int, 2>>;

  gk::device_matrix<float> m(2, 3);
  grid theirs = gk::as_mdspan<grid>(m);
  gk::matrix_view ours(theirs);
  // docs: end
  expect(theirs.extent(0) == 2 && theirs.extent(1) == 3);
  expect(ours.data() == m.data() && ours.rows() == 2 && ours.cols() == 3);
}

int main() {
  ours_in_thrust();
  ours_in_cublas();
  theirs_in_gpukit();
  mdspans();
  return 0;
}
