// gpukit's memory in other libraries, and theirs in gpukit. The CPU back end has neither Thrust nor
// libcu++, so there the same tests run on small types of the same shape.
#include <gpukit/gpukit.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "support/checks.hpp"

#if GPUKIT_CUDA
#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/reverse.h>
#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <cuda/std/span>
#endif

namespace {

#if GPUKIT_CUDA
using their_vector = thrust::device_vector<int>;
using their_span = cuda::std::span<int>;
using their_extents = cuda::std::dextents<int, 2>;
using their_strides = cuda::std::array<int, 2>;
using their_mdspan = cuda::std::mdspan<int, their_extents, cuda::std::layout_stride>;
#else
class their_vector {
 public:
  template <class T>
  struct pointer {
    T* address;
    T* get() const { return address; }
  };

  explicit their_vector(std::size_t size) : elements_(size) {}
  pointer<int> data() { return {elements_.data()}; }
  pointer<const int> data() const { return {elements_.data()}; }
  pointer<const int> begin() const { return data(); }
  std::size_t size() const { return elements_.size(); }

 private:
  gk::device_vector<int> elements_;
};

using their_span = std::span<int>;
using their_strides = std::array<int, 2>;

struct their_extents {
  int rows, cols;
};

struct their_mdspan {
  using element_type = int;
  using data_handle_type = int*;
  using reference = int&;
  using index_type = int;
  using extents_type = their_extents;
  struct mapping_type {
    their_extents sizes;
    their_strides steps;
    mapping_type(their_extents s, their_strides t) : sizes(s), steps(t) {}
    their_strides strides() const { return steps; }
  };

  their_mdspan(int* data, mapping_type mapping) : first(data), layout(mapping) {}
  static constexpr std::size_t rank() { return 2; }
  static constexpr bool is_always_strided() { return true; }
  static constexpr std::size_t static_extent(std::size_t) { return SIZE_MAX; }
  int* data_handle() const { return first; }
  int extent(std::size_t r) const { return r == 0 ? layout.sizes.rows : layout.sizes.cols; }
  int stride(std::size_t r) const { return layout.steps.at(r); }

  int* first;
  mapping_type layout;
};
#endif

their_mdspan strided(int* data, int rows, int cols, int row_stride, int col_stride) {
  const their_extents extents{rows, cols};
  return their_mdspan(data,
                      their_mdspan::mapping_type(extents, their_strides{row_stride, col_stride}));
}

__global__ void double_in_place(const int* in, gk::device_span<int> out, const int* expected) {
  out[threadIdx.x] = in == expected && out.data() == expected ? 2 * in[threadIdx.x] : -1;
}

// `theirs` has four elements, at `address`.
template <class Theirs>
void check_used_in_place(Theirs& theirs, int* address) {
  const Theirs& read_only = theirs;
  const gk::device_span<int> same(address, 4);
  gk::device_vector<int> ours{1, 2, 3, 4};
  const std::size_t allocations = gk::memory_stats().allocations;

  gk::copy(ours, theirs);
  gk::launch(double_in_place, {1, 4}, read_only, theirs, address);
  gk::launch_async(double_in_place, {1, 4}, read_only, theirs, address);
  gk::launch(double_in_place, {1, 4}, gk::in(theirs), gk::out(theirs), address);
  CHECK_ELEMENTS(same, {8, 16, 24, 32});
  gk::copy(read_only - ours, theirs);
  gk::transform(read_only, theirs, std::negate<>{});
  ours += read_only;
  CHECK(gk::memory_stats().allocations == allocations);
  CHECK_ELEMENTS(ours, {-6, -12, -18, -24});

  gk::fill(theirs, 3);
  gk::inclusive_scan(read_only, theirs);
  CHECK(gk::sum(read_only) == 30);
  CHECK_ELEMENTS(gk::device_vector<int>(read_only), {3, 6, 9, 12});
  CHECK_ELEMENTS(gk::transpose(gk::as_matrix(theirs, 2, 2)), {3, 9, 6, 12});
  std::vector<int> host{5, 6, 7, 8};
  gk::copy(host, theirs);
  CHECK_ELEMENTS(same, host);
  host.pop_back();
  CHECK_REFUSED(gk::argument_error, gk::copy(read_only, host), "4 elements", "3 elements");
}

}  // namespace

TEST_CASE("a thrust::device_vector is an input and an output, in place", "[sanitize]") {
  their_vector theirs(4);
  check_used_in_place(theirs, theirs.data().get());
  CHECK(gk::sum(their_vector(0)) == 0);
  STATIC_CHECK(std::is_const_v<gk::detail::element_of<const their_vector>>);
}

TEST_CASE("a cuda::std::span is an input and an output, in place", "[sanitize]") {
  gk::device_vector<int> storage(4);
  their_span theirs(storage.data(), storage.size());
  check_used_in_place(theirs, storage.data());
}

TEST_CASE("a matrix_view adopts an mdspan's rows, columns and strides", "[sanitize]") {
  gk::device_vector<int> x{0, 1, 2, 3, 4, 5};
  const gk::matrix_view by_rows(strided(x.data(), 2, 2, 3, 1));
  STATIC_CHECK(std::is_same_v<decltype(by_rows), const gk::matrix_view<int>>);
  CHECK_ELEMENTS(by_rows, {0, 1, 3, 4});
  CHECK_ELEMENTS(gk::matrix_view<const int>(strided(x.data(), 2, 3, 1, 2)), {0, 2, 4, 1, 3, 5});
  CHECK_ELEMENTS(gk::matrix_view<int>(strided(x.data(), 1, 3, 6, 2)), {0, 2, 4});
  CHECK_ELEMENTS(gk::matrix_view<int>(strided(x.data(), 3, 1, 2, 6)), {0, 2, 4});
  CHECK(gk::matrix_view<int>(strided(nullptr, 0, 3, 3, 1)).empty());
  gk::fill(by_rows, 9);
  CHECK_ELEMENTS(x, {9, 9, 2, 9, 9, 5});
  CHECK_REFUSED(gk::argument_error, gk::matrix_view<int>(strided(x.data(), 2, 2, 4, 2)), "4 and 2");
}

TEST_CASE("as_mdspan describes a matrix, a block or a transpose") {
  gk::device_matrix<int> m{{0, 1, 2}, {3, 4, 5}};
  const auto part = gk::as_mdspan<their_mdspan>(gk::transpose(m.block(0, 1, 2, 2)));
  CHECK(part.data_handle() == m.data() + 1);
  CHECK(part.stride(0) == 1);
  CHECK(part.stride(1) == 3);
  CHECK_ELEMENTS(gk::matrix_view<int>(part), {1, 4, 2, 5});
  CHECK_ELEMENTS(gk::matrix_view<int>(gk::as_mdspan<their_mdspan>(m)), m.to_host());
  const gk::matrix_view<int> huge(m.data(), 1 << 16, 1 << 16);
  CHECK_REFUSED(gk::argument_error, gk::as_mdspan<their_mdspan>(huge), "index type");
}

TEST_CASE("a tensor_view adopts an mdspan with any strides, and gives one back") {
  gk::device_vector<int> x{0, 1, 2, 3, 4, 5, 6};
  const gk::tensor_view spaced(strided(x.data(), 2, 2, 4, 2));
  STATIC_CHECK(std::is_same_v<decltype(spaced), const gk::tensor_view<int, 2>>);
  CHECK_ELEMENTS(spaced, {0, 2, 4, 6});
  CHECK_ELEMENTS(gk::tensor_view(gk::as_mdspan<their_mdspan>(gk::transpose(spaced))), {0, 4, 2, 6});
  CHECK_REFUSED(gk::argument_error, gk::as_mdspan<their_mdspan>(gk::reverse(spaced, gk::along(0))),
                "-4 and 2");
}

#if GPUKIT_CUDA
namespace {

using row_major = cuda::std::mdspan<int, their_extents>;
using column_major = cuda::std::mdspan<const int, their_extents, cuda::std::layout_left>;
using two_by_two = cuda::std::mdspan<int, cuda::std::extents<int, 2, 2>>;

__global__ void set_corner(row_major m) { gk::matrix_view<int>{m}(1, 2) = 9; }

}  // namespace

TEST_CASE("as_mdspan gives the standard layouts, and refuses one that does not fit") {
  gk::device_matrix<int> m{{0, 1, 2}, {3, 4, 5}};
  gk::launch(set_corner, {1, 1}, gk::as_mdspan<row_major>(m));
  CHECK_ELEMENTS(gk::matrix_view(gk::as_mdspan<column_major>(gk::transpose(m))),
                 {0, 3, 1, 4, 2, 9});
  CHECK_REFUSED(gk::argument_error, gk::as_mdspan<row_major>(m.block(0, 0, 2, 2)), "layout");
  CHECK_REFUSED(gk::argument_error, gk::as_mdspan<two_by_two>(m), "fixed extents", "2 x 3");
  using cube = cuda::std::mdspan<int, cuda::std::dextents<int, 3>>;
  const gk::tensor_view seen(gk::as_mdspan<cube>(gk::as_tensor(m, {3, 1, 2})));
  CHECK(seen.get({2, 0, 1}) == 9);
}

TEST_CASE("Thrust works on gpukit's memory, in order with gpukit's calls") {
  constexpr int size = 1 << 20;
  gk::device_vector<int> x(gk::iota<int>(size));
  thrust::reverse(thrust::device, x.data(), x.data() + size);
  CHECK(gk::equal(x, size - 1 - gk::iota<int>(size)));

  const gk::stream own;
  const gk::stream_scope scope(own);
  gk::fill(x, 2);
  const auto policy = thrust::cuda::par.on(gk::current_stream().native());
  CHECK(thrust::reduce(policy, x.data(), x.data() + size) == 2 * size);
}

TEST_CASE("cuBLAS works on gpukit's memory, in order with gpukit's calls") {
  const gk::stream own;
  const gk::stream_scope scope(own);
  const gk::device_matrix<float> a{{1, 2, 3}, {4, 5, 6}};
  const gk::device_matrix<float> b{{1, 0}, {0, 1}, {2, 2}};
  gk::device_matrix<float> c(2, 2);
  cublasHandle_t handle = nullptr;
  REQUIRE(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
  CHECK(cublasSetStream(handle, gk::current_stream().native()) == CUBLAS_STATUS_SUCCESS);
  // cuBLAS sees each matrix as its transpose, so the operands change places.
  const float one = 1;
  const float zero = 0;
  CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 3, &one, b.data(), 2, a.data(), 3,
                    &zero, c.data(), 2) == CUBLAS_STATUS_SUCCESS);
  CHECK_ELEMENTS(c + 1, {8, 9, 17, 18});
  CHECK(cublasDestroy(handle) == CUBLAS_STATUS_SUCCESS);
}
#endif
