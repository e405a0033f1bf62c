// Containers, views, copies and the pool.
#pragma once

#include <utility>

#include "../expect.hpp"

#ifdef __CUDACC__
#include <cuda/std/mdspan>
#endif

namespace released {

template <template <class> class Vector>
void use_vector() {
  using vector = Vector<float>;
  static_assert(array_of<vector, float> && std::is_nothrow_move_constructible_v<vector>);
  const std::vector<float> host{1, 2, 3};
  expect(vector().empty() && vector(2, gk::no_init).size() == 2);
  expect_elements(vector(2), {0, 0});
  expect_elements(vector(2, 7.0F), {7, 7});
  const Vector deduced(host);
  vector x{4, 5}, y = deduced;
  x.swap(y);
  expect_elements(x, {1, 2, 3});
  x = y;
  expect_elements(x, {4, 5});
  x = {6};
  x.resize(2);
  x.resize(3, 8.0F);
  x.resize(4, gk::no_init_t{});
  x.set(3, 9);
  y = std::move(x);
  expect_elements(y, {6, 0, 8, 9});
  y.clear();
  expect(y.empty());
  y = host;
  expect_elements(y, {1, 2, 3});
  y.assign(std::vector<float>{0, 2, 4});
  expect(y.get(2) == 4);

  const gk::device_span<float> writable = y;
  const gk::device_span<const float> readable = deduced;
  expect(writable.data() == y.data() && y.view().data() == y.data());
  expect(readable.data() == deduced.data() && deduced.view().size() == 3);
  expect(y.subspan(1, 2).get(0) == 2 && deduced.subspan(2, 1).get(0) == 3 && prints(y));
}

template <class Buffer>
void use_host_access() {
  Buffer x{1, 2};
  const Buffer& fixed = x;
  x[0] = 5;
  typename Buffer::iterator first = x.begin();
  typename Buffer::const_iterator last = fixed.end();
  expect(fixed[0] == 5 && first == fixed.begin() && last == x.end() && last - first == 2);
}

template <template <class, auto> class Base, auto Kind>
std::size_t size_of_base(const Base<float, Kind>& x) {
  return x.size();
}

inline void use_vectors() {
  use_vector<gk::device_vector>();
  use_vector<gk::managed_buffer>();
  use_vector<gk::pinned_buffer>();
  use_host_access<gk::managed_buffer<float>>();
  use_host_access<gk::pinned_buffer<float>>();
  expect(size_of_base<gk::basic_vector>(gk::device_vector<float>(2)) == 2);

  using managed = gk::managed_buffer<float>;
  const gk::allow_oversubscription_t large = gk::allow_oversubscription;
  expect(managed(2, large)[1] == 0 && managed(2, 3.0F, large)[1] == 3);
  expect(managed(2, gk::no_init, large).size() == 2);
  expect(managed(std::vector<float>{4}, large)[0] == 4);
}

inline void use_matrices() {
  using matrix = gk::device_matrix<float>;
  static_assert(array_of<matrix, float, 2>);
  const std::vector<float> host{1, 2, 3, 4};
  expect(matrix().empty() && matrix(2, 3, gk::no_init).size() == 6);
  expect_elements(matrix(1, 2), {0, 0});
  expect_elements(matrix(1, 2, 7.0F), {7, 7});
  expect_elements(matrix(2, 2, host), {1, 2, 3, 4});
  expect_elements(matrix(2, 2, {4, 3, 2, 1}), {4, 3, 2, 1});
  const matrix fixed{{1, 2, 3}, {4, 5, 6}};
  const gk::device_matrix deduced(fixed.view());
  matrix a = deduced, b;
  a.swap(b);
  expect(a.empty() && b.rows() == 2 && b.cols() == 3);
  a = b;
  b = std::move(a);
  a = gk::transpose(fixed);
  expect_elements(a, {1, 4, 2, 5, 3, 6});
  a.assign(gk::as_matrix(host, 2, 2));
  a.set(0, 1, 9);
  expect(a.get(0, 1) == 9 && prints(a));

  const gk::matrix_view<float> writable = b;
  const gk::matrix_view<const float> readable = fixed;
  expect(writable.data() == b.data() && b.view().size() == 6 && readable.data() == fixed.data());
  expect(b.row(1).get(0) == 4 && b.col(1).get(1) == 5 && b.block(1, 1, 1, 2).get(0, 1) == 6);
  expect(fixed.row(1).get(0) == 4 && fixed.col(1).get(1) == 5 && fixed.block(0, 0, 0, 0).empty());
#ifdef __CUDACC__
  const auto theirs = gk::as_mdspan<cuda::std::mdspan<float, cuda::std::dextents<int, 2>>>(b);
  expect(theirs.extent(1) == 3 && gk::matrix_view(theirs).get(1, 0) == 4);
#else
  using gk::as_mdspan;  // NOLINT(misc-unused-using-decls): C++20 has no mdspan to call it with.
#endif
}

inline void use_views() {
  gk::managed_buffer<float> x{1, 2, 3, 4, 5, 6};

  const gk::device_span<float> span(x.data(), 6);
  static_assert(array_of<gk::device_span<const float>, float>);
  static_assert(std::same_as<gk::device_span<const float>::element_type, const float>);
  expect(gk::device_span<float>().empty() && gk::device_span<const float>(span).size() == 6);
  span.set(0, 7);
  expect(span.data() == x.data() && span.get(0) == 7 && span[1] == 2);
  expect_elements(span.subspan(1, 2), {2, 3});

  const gk::strided_span<float> odd(x.data(), 3, 2);
  static_assert(array_of<gk::strided_span<const float>, float>);
  static_assert(std::same_as<gk::strided_span<const float>::element_type, const float>);
  expect(gk::strided_span<float>().empty() && gk::strided_span<const float>(odd).stride() == 2);
  odd.set(0, 8);
  expect(odd.data() == x.data() && odd.size() == 3 && odd.get(0) == 8 && odd[1] == 3);
  expect(gk::strided_span<float>(span).stride() == 1);
  expect_elements(odd.subspan(1, 2), {3, 5});

  const gk::matrix_view<float> whole(x.data(), 2, 3), left(x.data(), 2, 2, 3);
  static_assert(array_of<gk::matrix_view<const float>, float, 2>);
  static_assert(std::same_as<gk::matrix_view<const float>::element_type, const float>);
  expect(gk::matrix_view<float>().empty() && gk::matrix_view<const float>(whole).size() == 6);
  expect(left.rows() == 2 && left.cols() == 2 && left.row_stride() == 3 && left.col_stride() == 1);
  left.set(0, 0, 9);
  expect(left.data() == x.data() && left.get(0, 0) == 9 && left(1, 1) == 5);
  expect(left.row(1).get(0) == 4 && left.col(1).get(0) == 2 && gk::transpose(whole).rows() == 3);
  expect_elements(whole.block(0, 1, 2, 2), {2, 3, 5, 6});
}

static __constant__ float constants[2];

inline void use_copies() {
  std::vector<float> host{1, 2};
  gk::device_vector<float> x(2), y(2);
  gk::copy(host, x);
  gk::copy_async(x, y);
  expect_elements(y, {1, 2});
  gk::copy_to_symbol(constants, std::vector<float>{3, 4});
  gk::copy_from_symbol(constants, host);
  expect(host[0] == 3 && host[1] == 4);
}

inline void use_pool() {
  const gk::memory_usage before = gk::memory_stats();
  {
    const gk::device_vector<float> x(256);
    const gk::memory_usage after = gk::memory_stats();
    expect(after.live_bytes == before.live_bytes + 1024 && after.peak_bytes >= after.live_bytes);
    expect(after.allocations == before.allocations + 1);
    expect(after.allocated_bytes == before.allocated_bytes + 1024);
  }
  expect(gk::set_memory_limit(before.live_bytes + 1024) == gk::no_memory_limit);
  expect_throw<gk::out_of_memory>([] { const gk::device_vector<float> x(1 << 20); });
  gk::set_memory_limit(gk::no_memory_limit);
  gk::trim_memory();
  expect(gk::set_memory_source(gk::memory_source::cuda_malloc) == gk::memory_source::pool);
  expect(gk::set_memory_source(gk::memory_source::pool) == gk::memory_source::cuda_malloc);
}

inline void use_memory() {
  use_vectors();
  use_matrices();
  use_views();
  use_copies();
  use_pool();
}

}  // namespace released
