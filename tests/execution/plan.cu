// The planner alone: its regions are made-up addresses, and nothing here touches a device.

#include <catch2/catch_test_macros.hpp>
#include <gpukit/execution/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace {

using namespace gpukit::detail;
using gpukit::detail::access;

constexpr std::size_t plenty = std::size_t{1} << 40;

/// `size` floats, `first` floats into an imaginary allocation.
region floats(std::size_t first, std::size_t size, memory_kind kind = memory_kind::device) {
  return fresh_region<float>(vector_shape(size)).moved_to(0x100000 + 4 * first, {kind});
}

region on_host(std::size_t first, std::size_t size) {
  return floats(first, size, memory_kind::host);
}

std::vector<route> routes(const plan& made) {
  std::vector<route> ways;
  ways.reserve(made.placements.size());
  for (const placement& place : made.placements) ways.push_back(place.way);
  return ways;
}

TEST_CASE("a plan leaves device operands in place, and waits only for a reason") {
  statement work{{}, {{floats(0, 10)}, {floats(10, 10), access::write}}};
  const plan made = make_plan(work, plenty);
  CHECK(routes(made) == std::vector{route::in_place, route::in_place});
  CHECK(made.buffer_bytes.empty());
  CHECK_FALSE(made.must_wait);
  work.runs_user_code = true;
  CHECK(make_plan(work, plenty).must_wait);
  CHECK(make_plan({{}, {{floats(0, 10, memory_kind::managed)}}}, plenty).must_wait);
  CHECK_FALSE(make_plan({{}, {{on_host(0, 0)}}}, plenty).must_wait);
}

TEST_CASE("a plan copies the inputs that any of several outputs would overwrite") {
  const statement work{{},
                       {{floats(0, 10)},
                        {floats(0, 10), access::read, visiting::at_random},
                        {floats(101, 10)},
                        {floats(200, 10)},
                        {floats(0, 10), access::write},
                        {floats(100, 10), access::write},
                        {floats(205, 1), access::write, visiting::after_inputs}}};
  const plan made = make_plan(work, plenty);
  CHECK(routes(made) == std::vector{route::in_place, route::copied, route::copied, route::in_place,
                                    route::in_place, route::in_place, route::in_place});
  CHECK(std::ranges::equal(made.buffer_bytes, std::vector<std::size_t>{40, 40}));
}

TEST_CASE("a plan converts an expression, and a layout that does not suit") {
  operand computed{.memory = fresh_region<double>(vector_shape(6)), .kind = operand_kind::computed};
  computed.computed_size = 6;
  const operand unsuited{
      .memory = floats(0, 5), .use = access::write, .suits = [](const region&) { return false; }};
  const plan made = make_plan({{}, {computed, unsuited, {floats(1, 5)}}}, plenty);
  CHECK(routes(made) == std::vector{route::converted, route::converted, route::in_place});
  CHECK(std::ranges::equal(made.buffer_bytes, std::vector<std::size_t>{48, 20}));
}

TEST_CASE("a plan gives a launch's overlapping host ranges one buffer") {
  const auto argument = [](std::size_t first, std::size_t size) {
    return operand{.memory = on_host(first, size),
                   .use = access::update,
                   .order = visiting::unknown,
                   .alignment = 16};
  };
  const plan made = make_plan(
      {{}, {argument(21, 9), argument(100, 4), argument(1, 10), argument(10, 12)}}, plenty);
  CHECK(std::ranges::equal(made.buffer_bytes, std::vector<std::size_t>{120, 16}));
  const std::size_t buffers[] = {0, 1, 0, 0}, offsets[] = {84, 0, 4, 40};
  for (std::size_t i = 0; i < 4; ++i) {
    CHECK(made.placements[i].buffer == buffers[i]);
    CHECK(made.placements[i].offset == offsets[i]);
  }
}

TEST_CASE("a plan streams host ranges in even chunks that fit") {
  constexpr std::size_t size = 1'000'000;
  statement work{{},
                 {{on_host(0, size)},
                  {on_host(0, size)},
                  {on_host(5 * size, 1000), access::read, visiting::at_random},
                  {on_host(1, size), access::write}}};
  work.chunks = {size, 1000};
  const plan made = make_plan(work, 4000 + 4 * 8 * 300'000);
  CHECK(routes(made) ==
        std::vector{route::streamed, route::streamed, route::copied, route::streamed});
  CHECK(made.chunk_size == 250'000);
  CHECK(made.placements[0].offset == made.placements[1].offset);
  CHECK(std::ranges::equal(made.buffer_bytes,
                           std::vector<std::size_t>{4000, 4 * round_up(1'000'000, 256)}));
  CHECK(made.placements[0].saved_on_host);
  CHECK_FALSE(make_plan(work, plenty).placements[0].saved_on_host);
  work.chunks = {};
  CHECK(routes(make_plan(work, plenty)) == std::vector(4, route::copied));
}

}  // namespace
