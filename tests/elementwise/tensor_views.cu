#include "support/conditions.hpp"
#include "support/tensors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace {

using gk::along;
using gk::argument_error;
using gk::range;
using test::counted;
using test::indices;
using ints = test::plain_tensor<int>;
namespace boundary = gk::boundary;

struct particle {
  float place[2];
  double mass;
  char kind;
};

struct place_value {
  GPUKIT_FN int operator()(std::ptrdiff_t i, std::ptrdiff_t j, std::ptrdiff_t k) const {
    return static_cast<int>(100 * (i - 1) + 10 * j + k);
  }
};

struct mark {
  gk::tensor_view<int, 3> out;
  GPUKIT_FN void operator()(std::ptrdiff_t i, std::ptrdiff_t j, std::ptrdiff_t k) const {
    out(i, j, k) += place_value{}(i, j, k);
  }
};

TEST_CASE("slice follows Python's indexing") {
  const auto v = counted<1>({6});
  const auto part = [&](const range& wanted) { return gk::slice(v, wanted).to_host(); };
  CHECK(part(range(1, -1, 2)) == std::vector{1, 3});
  CHECK(part(range(-2, {})) == std::vector{4, 5});
  CHECK(part(range({}, {}, -2)) == std::vector{5, 3, 1});
  CHECK(part(range(100, -100, -4)) == std::vector{5, 1});
  CHECK(part(range(0, 100, std::numeric_limits<long>::max())) == std::vector{0});
  CHECK(part(range(4, 2)).empty());
  const auto t = counted<3>({2, 3, 4});
  CHECK_TENSOR(gk::slice(t, -1, gk::new_axis, range(1, {}), 0), ints{{1, 2}, {16, 20}});
  CHECK_TENSOR(gk::slice(t + 1, 1, 2), ints{{4}, {21, 22, 23, 24}});
  CHECK_ELEMENTS(gk::device_vector<int>{1, 2} * gk::slice(t, 0, 1, 2), {6, 12});
  const auto of_temporary = gk::slice(counted<2>({2, 2}), gk::all, 1);
  CHECK_ELEMENTS(of_temporary, {1, 3});
}

TEST_CASE("reshape gives a view where strides can describe one", "[sanitize]") {
  auto t = counted<3>({2, 3, 4});
  CHECK(gk::reshape(t, {-1, 6}).shape() == std::array<std::size_t, 2>{4, 6});
  CHECK(gk::reshape(t, {24}).data() == t.data());
  const auto halves = gk::slice(t, gk::all, gk::all, range(0, 2));
  CHECK_TENSOR(gk::reshape(halves, {3, 2, 1, 2}),
               ints{{3, 2, 1, 2}, {0, 1, 4, 5, 8, 9, 12, 13, 16, 17, 20, 21}});
  CHECK_REFUSED(argument_error, gk::reshape(halves, {12}), "2 x 3 x 2", "eval");
  CHECK_ELEMENTS(gk::slice(gk::reshape(halves + 0, {3, 4}), gk::all, -1), {5, 13, 21});
  CHECK_ELEMENTS(gk::slice(gk::as_tensor(gk::iota<int>(6), {2, 3}), 1), {3, 4, 5});
  CHECK_REFUSED(argument_error, gk::reshape(t, {5, 5}), "2 x 3 x 4", "5 x 5", "24", "25");
  CHECK_REFUSED(argument_error, gk::reshape(t, {-1, 5}), "24", "5");
  CHECK_REFUSED(argument_error, gk::reshape(t, {-1, 2, -1}), "axes 0 and 2");
  CHECK_REFUSED(argument_error, gk::reshape(t, {-2, 12}), "extent -2");
}

TEST_CASE("tensors broadcast as in NumPy, and vectors and matrices still do not", "[sanitize]") {
  const gk::device_matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const gk::device_vector<int> row{10, 20, 30}, six(6, 1);
  CHECK_ELEMENTS(m + six, {2, 3, 4, 5, 6, 7});
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m + row, "repeat_rows");
  CHECK_TENSOR(gk::as_tensor(m) + row, ints{{2, 3}, {11, 22, 33, 14, 25, 36}});
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::as_tensor(m) + six, "operator +", "2 x 3",
                             "6 elements", "axis -1");
  const auto column = counted<2>({2, 1});
  CHECK_TENSOR(column * (m + six) + std::vector{0, 0, 1} + gk::iota<int>(3),
               ints{{2, 3}, {0, 1, 3, 5, 7, 10}});
  CHECK_ELEMENTS(gk::where(column > 0, row, -1), {-1, -1, -1, 10, 20, 30});
  CHECK((counted<2>({0, 1}) + row).shape() == std::array<std::size_t, 2>{0, 3});

  auto t = counted<2>({2, 3});
  t -= gk::slice(t, 0);
  CHECK_ELEMENTS(t, {0, 0, 0, 3, 3, 3});
  gk::copy(column, t);
  CHECK_ELEMENTS(t, {0, 0, 0, 1, 1, 1});
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::slice(t, gk::all, range(0, 1)) += row, "2 x 3",
                             "2 x 1");
}

TEST_CASE("views refuse bad axes, steps and shapes, and a broadcast cannot be written") {
  auto t = counted<3>({2, 3, 4});
  CHECK_REFUSED(argument_error, range(0, 3, 0), "step cannot be 0");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::slice(t, gk::all, -4), "index -4", "axis 1");
  CHECK_REFUSED(argument_error, gk::permute(t, {0, 2, -1}), "axis 2", "twice");
  CHECK_REFUSED(argument_error, gk::reverse(t, along(3)), "axis 3");
  CHECK_REFUSED(argument_error, gk::permute(std::move(t), {0, 1, 3}), "axis 3");
  CHECK_REFUSED(argument_error, gk::broadcast_to(t, {2, 6, 4}), "2 x 3 x 4", "2 x 6 x 4");
  const auto twice = gk::broadcast_to(gk::slice(t, 1, 1), {2, 4});
  CHECK_ELEMENTS(twice, {16, 17, 18, 19, 16, 17, 18, 19});
  CHECK_REFUSED(argument_error, gk::fill(twice, 0), "broadcast");
  CHECK_REFUSED(argument_error, gk::copy(test::counting(8), twice), "broadcast");
  CHECK_REFUSED(argument_error, twice.set({0, 0}, 1), "broadcast");
  CHECK_REFUSED(argument_error, gk::inclusive_scan(twice, twice), "broadcast");
  CHECK_ELEMENTS(t, test::counting(24));
  const auto stale = gk::slice(t + 1, 1);
  t = counted<3>({1, 1, 1});
  CHECK_REFUSED(argument_error, gk::sum(stale), "2 x 3 x 4", "1 x 1 x 1");
}

TEST_CASE("shift and pad repeat an array as each boundary says", "[sanitize]") {
  const gk::device_vector<int> v{1, 2, 3};
  CHECK_ELEMENTS(gk::pad(v, 4, boundary::wrap), {3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1});
  CHECK_ELEMENTS(gk::pad(v, 4, boundary::nearest), {1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3});
  CHECK_ELEMENTS(gk::pad(v, 4, boundary::reflect), {3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1});
  CHECK_ELEMENTS(gk::pad(v, 4, boundary::mirror), {1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3});
  CHECK_ELEMENTS(gk::pad(v, 1, boundary::constant(9)), {9, 1, 2, 3, 9});
  constexpr auto far = std::numeric_limits<long>::min();
  CHECK_ELEMENTS(gk::shift(v, {far}, boundary::wrap), {3, 1, 2});
  CHECK_ELEMENTS(gk::shift(v, {far}, boundary::nearest), {3, 3, 3});
  const gk::device_vector<int> none;
  CHECK_ELEMENTS(gk::pad(none, 1, boundary::constant(7)), {7, 7});
  CHECK_REFUSED(argument_error, gk::pad(none, 1, boundary::wrap), "boundary::constant");
  CHECK_REFUSED(argument_error, gk::pad(v, -1, boundary::wrap), "width -1");

  auto t = counted<2>({2, 3});
  CHECK_TENSOR(gk::pad(t, {0, 1}, boundary::mirror), ints{{2, 5}, {1, 0, 1, 2, 1, 4, 3, 4, 5, 4}});
  t = gk::shift(t, {1, -1}, boundary::wrap);
  CHECK_ELEMENTS(t, {4, 5, 3, 1, 2, 0});
}

TEST_CASE("large shifts, takes and broadcasts read packs across the ends of odd rows") {
  test::random_source random(1);
  const auto host = ints::drawn({37, 89, 83}, random), plane = ints::drawn({37, 1, 83}, random);
  const auto t = host.on_device<3>(), p = plane.on_device<3>();
  const auto roll = [&](const indices& i) {
    return host[{(i[0] + 1) % 37, i[1], (i[2] + 80) % 83}] + plane[i];
  };
  CHECK_TENSOR(gk::shift(t, {-1, 0, 3}, boundary::wrap) + p, ints::of(host.extents, roll));
  const auto backwards = gk::take(t, -1 - gk::iota<int>(89), along(1));
  CHECK_TENSOR(backwards, ints::of(host.extents, [&](const indices& i) {
                 return host[{i[0], 88 - i[1], i[2]}];
               }));
}

TEST_CASE("a broadcast of an operand larger than the cache reaches every element") {
  constexpr int period = 1'050'001;
  const gk::device_tensor<int, 3> repeated({2, 1, period}, gk::iota<int>(2 * period));
  const gk::device_tensor<int, 3> sums = 3 * repeated + test::counted<2>({3, 1});
  std::vector<int> expected(sums.size());
  for (int i = 0; i < 6 * period; ++i) {
    expected[static_cast<std::size_t>(i)] =
        3 * (i / (3 * period) * period + i % period) + i / period % 3;
  }
  CHECK_ELEMENTS(sums, expected);
}

TEST_CASE("take replaces an axis by the indices' own", "[sanitize]") {
  const auto t = counted<2>({2, 3});
  CHECK_TENSOR(gk::take(t, std::vector{2, -3}, along(-1)), ints{{2, 2}, {2, 0, 5, 3}});
  const gk::device_matrix<int> rows{{1}, {0}};
  CHECK_TENSOR(gk::take(t, rows, along(0)), ints{{2, 1, 3}, {3, 4, 5, 0, 1, 2}});
  CHECK_REFUSED(gk::kernel_fault, gk::eval(gk::take(t, std::vector{-4, 0}, along(1))), "take",
                "index -4");
  CHECK_REFUSED(argument_error, gk::take(counted<2>({0, 3}), rows, along(0)), "empty");
}

TEST_CASE("concatenate and stack join along any axis", "[sanitize]") {
  const auto t = counted<2>({2, 2});
  const gk::device_matrix<int> column{{8}, {9}};
  CHECK_TENSOR(gk::concatenate(along(-1), t, column), ints{{2, 3}, {0, 1, 8, 2, 3, 9}});
  CHECK_TENSOR(gk::stack(t, -t), ints{{2, 2, 2}, {0, 1, 2, 3, 0, -1, -2, -3}});
  CHECK_TENSOR(gk::stack(along(-1), t, -t), ints{{2, 2, 2}, {0, 0, 1, -1, 2, -2, 3, -3}});
  CHECK_TENSOR(gk::hcat(t, column), ints{{2, 3}, {0, 1, 8, 2, 3, 9}});
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::concatenate(along(0), t, column), "2 x 2",
                             "2 x 1");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::stack(t, column), "2 x 2", "2 x 1");
}

TEST_CASE("generators and loops take extents, and one braced number is still a size") {
  const ints expected{{2, 1, 2}, {-100, -99, 0, 1}};
  CHECK_TENSOR(gk::generate({2, 1, 2}, place_value{}), expected);
  CHECK_ELEMENTS(gk::permute(gk::generate({2, 1, 2}, place_value{}), {2, 1, 0}), {-100, 0, -99, 1});
  gk::device_tensor<int, 3> t = gk::zeros<int>({2, 1, 2});
  gk::for_each_index(t.shape(), mark{t.view()});
  CHECK_TENSOR(t, expected);
  gk::for_each_index_async({1, 1, 2}, mark{t.view()});
  CHECK_ELEMENTS(t, {-200, -198, 0, 1});
  CHECK_TENSOR(gk::ones<int>(t.shape()) + gk::full({1, 2}, 2), ints{{2, 1, 2}, {3, 3, 3, 3}});
  CHECK_ELEMENTS(gk::random::uniform({2, 3}, 5), gk::random::uniform(6, 5).to_host());
  CHECK_ELEMENTS(gk::random::normal(t.shape(), 5), gk::random::normal(4, 5).to_host());
  CHECK_ELEMENTS(gk::random::integers({2, 3}, 5, 1, 6), gk::random::integers(6, 5, 1, 6).to_host());
  CHECK_ELEMENTS(gk::random::integers({2, 3}, 5), gk::random::integers(6, 5).to_host());
  STATIC_CHECK(std::is_same_v<decltype(gk::zeros<int>({4})), decltype(gk::zeros<int>(4))>);
  CHECK_REFUSED(argument_error, gk::zeros({2, -1}), "extent -1");
}

TEST_CASE("field reads and writes one member, with no copy beside another", "[sanitize]") {
  std::vector<particle> host{{{1, 2}, 10, 'a'}, {{3, 4}, 20, 'b'}};
  gk::device_vector<particle> device(host);
  const auto places = gk::field(device, &particle::place);
  {
    const test::memory_budget none(0);
    gk::field(device, &particle::mass) += gk::slice(places, gk::all, 1);
  }
  CHECK_ELEMENTS(gk::field(device, &particle::mass), {12, 24});
  CHECK_TENSOR(places, test::plain_tensor<float>{{2, 2}, {1, 2, 3, 4}});
  CHECK_ELEMENTS(gk::field(gk::reverse(device), &particle::kind), {'b', 'a'});
  gk::field(host, &particle::mass) *= 2;
  CHECK((host[1].mass == 40 && host[1].kind == 'b' && host[0].place[1] == 2));
}

TEST_CASE("saturate_cast rounds and clamps, and rsqrt is the inverse root") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const gk::device_vector<float> x{-5, 2.5f, 254.6f, 3e9f, -infinity, std::nanf("")};
  CHECK_ELEMENTS(gk::saturate_cast<std::uint8_t>(x), {0, 2, 255, 255, 0, 0});
  CHECK_ELEMENTS(gk::saturate_cast<int>(x), {-5, 2, 255, INT32_MAX, INT32_MIN, 0});
  const gk::device_vector<long> wide{-1, 70'000, -70'000};
  CHECK_ELEMENTS(gk::saturate_cast<unsigned>(wide), {0, 70'000, 0});
  CHECK_ELEMENTS(gk::saturate_cast<short>(wide), {-1, 32'767, -32'768});
  CHECK_ELEMENTS(gk::cast<float>(gk::saturate_cast<gk::half>(wide)), {-1, 65'504, -65'504});
  const gk::device_vector<float> squares{4, 0.25f};
  CHECK(gk::max(gk::abs(gk::rsqrt(squares) - std::vector{0.5f, 2.f})) < 1e-6f);
}

}  // namespace
