// Graphs and the storage of containers that are moved, resized or destroyed.
#include "support/checks.hpp"

#include <functional>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>

namespace {

using ints = gk::device_vector<int>;
using matrix = gk::device_matrix<int>;

struct captures_view {
  int padded;
  gk::strided_span<int> cells;
  GPUKIT_FN void operator()(std::size_t i) const { cells[i] += padded; }
};

__global__ void call_with_zero(captures_view f) { f(0); }

/// Five runs of `body`, which doubles `x`, do what five calls would.
void check_doubles(const std::function<void(ints&)>& body) {
  ints x{1, 1};
  const int* const storage = x.data();
  const gk::graph g = gk::graph::record([&] { body(x); });
  CHECK(x.data() == storage);
  CHECK_ELEMENTS(x, {1, 1});
  for (int run = 0; run < 5; ++run) g.run();
  CHECK_ELEMENTS(x, {32, 32});
}

/// Records `body`, and then fails.
void abandon_after(const std::function<void()>& body) {
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  const auto fails = [&] {
    body();
    static_cast<void>(gk::sum(gk::iota<int>(1)));
  };
  CHECK_THROWS_AS(gk::graph::record(fails), gk::argument_error);
  CHECK(gk::memory_stats().live_bytes == live_bytes);
}

}  // namespace

TEST_CASE("each run starts from what the last one moved into a container", "[sanitize]") {
  const matrix twice{{2, 0}, {0, 2}}, same{{1, 0}, {0, 1}};
  ints other(2);
  check_doubles([&](ints& x) { x = gk::matmul(twice, x); });
  check_doubles([&](ints& x) {
    x = gk::matmul(twice, x);
    x = gk::matmul(same, x);
  });
  check_doubles([](ints& x) {
    ints next = x + x;
    std::swap(x, next);
  });
  check_doubles([&](ints& x) {
    other = std::move(x);
    x = other + other;  // NOLINT(bugprone-use-after-move): an expression gives it new elements
  });
  check_doubles([&](ints& x) {
    other = x + x;
    x = std::move(other);
  });

  matrix power = same;
  const gk::graph g = gk::graph::record([&] { power = gk::matmul(twice, power); });
  g.run();
  g.run();
  CHECK_ELEMENTS(power, {4, 0, 0, 4});
}

TEST_CASE("a run that copies a result back to pinned memory waits for it") {
  gk::pinned_buffer<int> x{1, 1};
  const gk::graph g = gk::graph::record([&] { x = gk::pinned_buffer<int>(x + x); });
  g.run();
  g.run();
  CHECK(x[1] == 4);
}

TEST_CASE("a recorded swap or change of size happens once") {
  ints a{1, 2}, b{3, 4}, grown{5}, made;
  const gk::graph g = gk::graph::record([&] {
    std::swap(a, b);
    a += 10;
    grown.resize(2, 6);
    made = a + b;
  });
  CHECK_ELEMENTS(a, {3, 4});
  g.run();
  g.run();
  CHECK_ELEMENTS(a, {23, 24});
  CHECK_ELEMENTS(b, {1, 2});
  CHECK_ELEMENTS(grown, {5, 6});
  CHECK_ELEMENTS(made, {24, 26});
}

TEST_CASE("outside a recording, a move takes the storage and copies nothing") {
  ints x{1, 2}, y{3, 4};
  const int* const storage = y.data();
  x = std::move(y);
  CHECK(x.data() == storage);
}

TEST_CASE("a graph whose storage is gone refuses to run") {
  const std::function<void(std::optional<ints>&)> losses[] = {
      [](auto& x) { x.reset(); }, [](auto& x) { x->clear(); }, [](auto& x) { x->resize(3); },
      [](auto& x) { *x = ints{1, 2}; }, [](auto& x) { std::jthread([&] { x.reset(); }).join(); }};
  for (const auto& lose : losses) {
    std::optional<ints> x(ints{1, 2});
    ints bystander{1, 2};
    const captures_view made_earlier{1, x->subspan(1, 1)};
    const gk::graph users[] = {
        gk::graph::record([&] { *x += 1; }), gk::graph::record([&] { gk::copy(*x, bystander); }),
        gk::graph::record([&] { gk::launch(test::increment_first<int>, {1, 1}, x->data()); }),
        gk::graph::record([&] { gk::launch(call_with_zero, {1, 1}, made_earlier); }),
        gk::graph::record([&] { gk::for_each_index(1, made_earlier); })};
    const gk::graph unaffected = gk::graph::record([&] { bystander += 1; });
    lose(x);
    for (const gk::graph& g : users) {
      CHECK_REFUSED(gk::argument_error, g.run(), "8 bytes", "is gone", "record the graph again");
      CHECK_REFUSED(gk::argument_error, g.run_async(), "is gone");
    }
    unaffected.run();
    CHECK_ELEMENTS(bystander, {2, 3});
  }
}

TEST_CASE("a graph survives what leaves its storage alive") {
  ints x{1, 2};
  const gk::graph g = gk::graph::record([&] { x += 1; });
  x = x + x;
  const gk::graph replaces = gk::graph::record([&] { x = gk::eval(x + x); });
  const ints heir = std::move(x);
  g.run();
  replaces.run();
  CHECK_ELEMENTS(heir, {6, 10});
}

TEST_CASE("a graph refuses to run once another's body has resized its container") {
  ints x{1, 2};
  const gk::graph g = gk::graph::record([&] { x += 1; });
  abandon_after([&] { x.resize(3); });
  g.run();
  const gk::graph resizes = gk::graph::record([&] { x.resize(3); });
  CHECK_REFUSED(gk::argument_error, g.run(), "is gone");
  resizes.run();
  CHECK_ELEMENTS(x, {2, 3, 0});
}

TEST_CASE("a recording that fails leaves every container as it was") {
  ints u{1, 2, 3}, v{4, 5}, none;
  matrix m{{1, 2, 3}, {4, 5, 6}}, n{{7}};
  gk::managed_buffer<int> shared{8, 9};
  const std::function<void()> bodies[] = {[&] { u.resize(4); },
                                          [&] { u.clear(); },
                                          [&] { u = v + v; },
                                          [&] { u = gk::eval(u + u); },
                                          [&] { none = u + u; },
                                          [&] { u = std::move(v); },
                                          [&] { const ints taken = std::move(u); },
                                          [&] {
                                            std::swap(u, v);
                                            u.resize(7);
                                            v.swap(none);
                                          },
                                          [&] { m = gk::transpose(m); },
                                          [&] { m = matrix(5, 5); },
                                          [&] { std::swap(m, n); },
                                          [&] { shared.resize(1); }};
  for (const auto& body : bodies) {
    CAPTURE(&body - bodies);
    abandon_after(body);
    CHECK_ELEMENTS(u, {1, 2, 3});
    CHECK_ELEMENTS(v, {4, 5});
    CHECK(none.empty());
    CHECK_ELEMENTS(m, {1, 2, 3, 4, 5, 6});
    CHECK_ELEMENTS(n, {7});
    CHECK((m.rows() == 2 && m.cols() == 3 && n.rows() == 1));
    CHECK_ELEMENTS(shared, {8, 9});
  }
}

TEST_CASE("a recording that fails keeps the elements of containers that changed places") {
  std::vector<ints> all{{1}, {2}, {3}};
  const auto body = [&] {
    all.reserve(100);
    all.erase(all.begin());
    throw std::logic_error("the user's");
  };
  CHECK_THROWS_AS(gk::graph::record(body), std::logic_error);
  CHECK_ELEMENTS(all.at(0), {2});
  CHECK_ELEMENTS(all.at(1), {3});
}
