#include "support/conditions.hpp"
#include "support/tensors.hpp"

#include <array>
#include <sstream>

namespace {

using gk::argument_error;
using test::counted;
using extents3 = std::array<std::size_t, 3>;

__global__ void add_indices(gk::tensor_view<const int, 3> in, gk::tensor_view<int, 3> out) {
  for (const std::size_t n : gk::grid_stride(out.size())) {
    const std::size_t k = n % out.extent(-1), j = n / out.extent(2) % out.extent(1);
    const std::size_t i = n / out.extent(2) / out.extent(1);
    out(i, j, k) = in(i, j, k) + static_cast<int>(100 * i);
  }
}

__global__ void negate_corner(gk::matrix_view<int> m) { m(1, 1) = -m(1, 1); }
__global__ void negate_second(gk::tensor_view<int, 1> v) { v[1] = -v[1]; }

}  // namespace

TEST_CASE("a device_tensor is made from extents, a value, a range or another array") {
  CHECK(gk::device_tensor<int, 3>().shape() == extents3{0, 0, 0});
  CHECK_ELEMENTS(gk::device_tensor<int, 1>({3}), {0, 0, 0});
  CHECK_ELEMENTS(gk::device_tensor<float, 2>({1, std::size_t{2}}, 1.5), {1.5f, 1.5f});
  CHECK_ELEMENTS(gk::device_tensor<int, 2>({2, 1}, {4, 5}), {4, 5});
  const gk::device_tensor<int, 3> t({2, 3, 4}, test::counting(24));
  CHECK(t.shape() == extents3{2, 3, 4});
  CHECK((t.size() == 24 && t.extent(1) == 3 && t.extent(-1) == 4 && t.rank == 3));
  CHECK(gk::device_tensor<char, 3>(t.shape(), gk::no_init).shape() == t.shape());
  CHECK(gk::device_tensor<std::size_t, 1>(std::array<std::size_t, 1>{5}).size() == 5);
  CHECK(gk::device_tensor<int, 8>({1, 2, 1, 2, 1, 2, 1, 2}).size() == 16);
  CHECK(gk::device_tensor<int, 3>({4, 0, 2}).empty());

  const gk::device_tensor doubled = 2 * t;
  CHECK((doubled.shape() == t.shape() && doubled.get({1, 2, 3}) == 46));
  const gk::device_matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const gk::device_tensor<int, 2> from_matrix = m;
  const gk::device_matrix<int> back = from_matrix + 1;
  CHECK((back.rows() == 2 && back.get(1, 2) == 7 && from_matrix.get(1, 0) == 4));
}

TEST_CASE("a device_tensor copies deeply, and takes the shape of what it is assigned") {
  auto a = counted<2>({2, 3});
  gk::device_tensor<int, 2> b = a;
  b.set({0, 1}, 9);
  b.set(1, 0, 8);
  CHECK_ELEMENTS(a, {0, 1, 2, 3, 4, 5});
  CHECK_ELEMENTS(b, {0, 9, 2, 8, 4, 5});
  const int* const storage = a.data();
  a = gk::permute(a, {1, 0});
  CHECK((a.data() == storage && a.extent(0) == 3));
  CHECK_ELEMENTS(a, {0, 3, 1, 4, 2, 5});
  a = std::vector{7, 8};
  CHECK_ELEMENTS(a, {7, 8, 7, 8, 7, 8});
  a = test::counting(6);
  CHECK_ELEMENTS(a, {0, 1, 2, 3, 4, 5});
  b = std::move(a);
  // NOLINTNEXTLINE(bugprone-use-after-move): a moved-from tensor is empty
  CHECK((a.extent(0) == 0 && a.empty() && b.data() == storage));
}

TEST_CASE("a tensor refuses bad extents, axes and indices, and is left as it was") {
  using cube = gk::device_tensor<int, 3>;
  auto t = counted<3>({2, 3, 4});
  CHECK_REFUSED(argument_error, cube({2, -3, 4}), "extent -3 is negative");
  CHECK_REFUSED(argument_error, cube({1LL << 31, 1LL << 31, 4}), "overflows");
  CHECK_REFUSED(argument_error, cube({2, 3, 5}, t), "2 x 3 x 5", "2 x 3 x 4");
  CHECK_REFUSED(argument_error, t.extent(3), "axis 3", "from -3 to 2");
  CHECK_REFUSED(argument_error, t.get({0, 3, 0}), "index 3", "below 3");
  CHECK_REFUSED(argument_error, t.set({-1, 0, 0}, 1), "index -1");
  CHECK_REFUSED(argument_error, t.assign(test::counting(5)), "5 elements", "2 x 3 x 4");
  const test::memory_budget none(0);
  CHECK_THROWS_AS(t = gk::zeros<int>({100, 100, 100}), gk::out_of_memory);
  CHECK(t.shape() == extents3{2, 3, 4});
  CHECK_ELEMENTS(t, test::counting(24));
}

TEST_CASE("a tensor_view adopts memory with any strides") {
  gk::device_vector<int> v(test::counting(6));
  CHECK_ELEMENTS(gk::tensor_view<int, 2>(v.data(), {2, 3}), {0, 1, 2, 3, 4, 5});
  const gk::tensor_view<int, 2> odd(v.data() + 4, {3, 2}, {-2, 1});
  CHECK_ELEMENTS(odd, {4, 5, 2, 3, 0, 1});
  CHECK(odd.byte_stride(0) == -8);
  odd.set({2, 1}, 9);
  CHECK(v.get(1) == 9);
  const gk::tensor_view<const int, 2> read_only = odd;
  CHECK(gk::sum(read_only) == 23);

  const gk::tensor_view<int, 2> windows(v.data(), {4, 3}, {1, 1});
  CHECK_ELEMENTS(windows, {0, 9, 2, 9, 2, 3, 2, 3, 4, 3, 4, 5});
  CHECK_ELEMENTS(gk::sum(windows, gk::along(1)), {11, 14, 9, 12});
  CHECK_REFUSED(argument_error, gk::fill(windows, 0), "repeats its elements");
  using flat = gk::tensor_view<int, 1>;
  CHECK_REFUSED(argument_error, flat(nullptr, {2}), "null pointer");
  CHECK_REFUSED(argument_error, flat(v.data(), {8}, {1LL << 60}), "overflows");
}

TEST_CASE("launch takes tensors and their views, on the host too", "[sanitize]") {
  const auto t = counted<3>({2, 1, 2});
  auto out = gk::similar(t);
  gk::launch(add_indices, {1, 32}, t, out);
  CHECK_ELEMENTS(out, {0, 1, 102, 103});

  std::vector<int> host(8, -1);
  const auto every_other = gk::slice(gk::as_tensor(host, {2, 1, 4}), gk::range({}, {}, -1), gk::all,
                                     gk::range({}, {}, 2));
  gk::launch(add_indices, {1, 32}, t, gk::out(every_other));
  CHECK(host == std::vector{102, -1, 103, -1, 0, -1, 1, -1});

  auto m = counted<2>({2, 3});
  gk::launch(test::increment_first<int>, {1, 1}, m);
  gk::launch(negate_corner, {1, 1}, gk::permute(m, {1, 0}));
  gk::launch(negate_second, {1, 1}, gk::slice(m, gk::all, 2));
  CHECK_ELEMENTS(m, {1, 1, 2, 3, -4, -5});
  const auto flipped = gk::reverse(m, gk::along(1));
  CHECK_REFUSED(argument_error, gk::launch(negate_corner, {1, 1}, flipped), "tensor_view");
  const auto repeated = gk::broadcast_to(gk::slice(m, 0, gk::range(0, 1)), {4});
  CHECK_REFUSED(argument_error, gk::launch(negate_second, {1, 1}, repeated), "broadcast");
}

TEST_CASE("a tensor prints as nested lists") {
  const auto printed = [](const auto& tensor) {
    std::ostringstream stream;
    stream << tensor;
    return stream.str();
  };
  const auto t = counted<3>({2, 1, 2});
  CHECK(printed(t) == "[[[0, 1]], [[2, 3]]]");
  CHECK(printed(gk::reverse(t, gk::along(0)) + 1) == "[[[3, 4]], [[1, 2]]]");
  CHECK(printed(counted<3>({1, 11, 1})) == "[[[0], [1], [2], ..., [8], [9], [10]]] (1 x 11 x 1)");
}

TEST_CASE("a graph replays statements on tensors, reductions along axes too") {
  auto t = counted<2>({2, 2});
  gk::graph step =
      gk::graph::record([&] { t = gk::permute(t, {1, 0}) + gk::min(t, gk::along(0)); });
  step.run();
  CHECK_ELEMENTS(t, {0, 3, 1, 4});
  step.run();
  CHECK_ELEMENTS(t, {0, 4, 3, 7});
}
