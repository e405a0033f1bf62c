// The choice of kernel and of the order of axes. The regions are made-up addresses, and nothing
// here touches a device.

#include <catch2/catch_test_macros.hpp>
#include <gpukit/algorithm/reduce/folding.hpp>
#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/algorithm/scan/axis_plan.hpp>
#include <gpukit/elementwise/tile_plan.hpp>
#include <gpukit/execution/plan.hpp>
#include <gpukit/execution/traversal.hpp>

#include <cstddef>
#include <initializer_list>
#include <vector>

namespace {

using namespace gpukit::detail;
using gpukit::detail::access;

shape dims_of(std::initializer_list<std::size_t> extents) {
  shape dims;
  for (const std::size_t extent : extents) dims.append(extent);
  return dims;
}

region stored(const shape& dims, memory_kind kind = memory_kind::device) {
  return fresh_region<float>(dims).moved_to(0x100000, {kind});
}

region permuted(const region& r, std::initializer_list<int> axes) {
  reindexing how;
  for (const int axis : axes) how.append(r.dims[axis], axis);
  return how.of(r);
}

/// The statement that writes a new tensor from `inputs`.
statement assigning(const std::vector<region>& inputs) {
  statement work;
  for (const region& input : inputs) work.operands.push_back({input});
  work.operands.push_back({stored(inputs[0].dims), access::write});
  return work;
}

assignment_kernel kernel_for(const std::vector<region>& inputs) {
  statement work = assigning(inputs);
  return plan_traversal(work, {.has_tiles = true, .may_reorder = true}).kernel;
}

TEST_CASE("an assignment's kernel follows the order of its operands in memory") {
  const shape cube = dims_of({128, 128, 128});
  const region turned = permuted(stored(cube), {2, 1, 0});
  CHECK(kernel_for({stored(cube), stored(cube)}) == assignment_kernel::in_order);
  CHECK(kernel_for({turned, turned}) == assignment_kernel::tiles);
  CHECK(kernel_for({turned, stored(cube)}) == assignment_kernel::patches);
  CHECK(kernel_for({permuted(stored(cube), {1, 0, 2})}) == assignment_kernel::in_order);
  CHECK(kernel_for({permuted(stored(dims_of({999, 999, 3})), {1, 0, 2})}) ==
        assignment_kernel::tiles);
  CHECK(kernel_for({permuted(stored(dims_of({9, 9, 9})), {2, 1, 0})}) ==
        assignment_kernel::patches);
  CHECK(kernel_for({permuted(stored(cube, memory_kind::host), {2, 1, 0})}) ==
        assignment_kernel::in_order);
}

TEST_CASE("operands that share a permutation are visited as contiguous ones") {
  const region turned = permuted(stored(dims_of({50, 60, 70})), {2, 0, 1});
  statement work{{}, {{turned}, {turned.moved_to(0x900000, turned.tag), access::write}}};
  CHECK(plan_traversal(work, {.has_tiles = true, .may_reorder = true}).kernel ==
        assignment_kernel::in_order);
  CHECK(work.operands[0].memory.contiguous());
  CHECK(work.operands[1].memory.contiguous());
}

TEST_CASE("a permutation's tiles are mostly full, whatever the shape") {
  constexpr std::size_t capacity = 4096;
  for (const shape& dims : {dims_of({512, 512, 512}), dims_of({3, 1'000'003, 2}),
                            dims_of({1001, 3, 999}), dims_of({65, 65, 6500})}) {
    const region out = permuted(stored(dims_of({dims[2], dims[1], dims[0]})), {2, 1, 0});
    const tile_plan made = tile_plan::of(out, capacity);
    CHECK(made.fits);
    CHECK(made.count * capacity >= dims.size());
    CHECK(made.count * capacity <= 2 * dims.size());
  }
}

TEST_CASE("a reduction merges neighbouring axes of one kind, and drops those of extent 1") {
  const folding few = folding{dims_of({2, 3, 1, 5, 7, 11}), 0b011100}.merged();
  CHECK(few.dims == dims_of({6, 35, 11}));
  CHECK(few.folded == 0b010);
  CHECK(folding{dims_of({1, 1}), 0b11}.merged().dims == dims_of({1}));
}

TEST_CASE("a reduction is cut into parts only if it has few results") {
  const fold_tiling many = fold_tiling::of({dims_of({50'000'000, 3}), 0b10}, 4096);
  CHECK(many.parts == 1);
  CHECK(many.tile == 3 * many.tile_results);
  const fold_tiling few = fold_tiling::of({dims_of({50'000'000, 3}), 0b01}, 4096);
  CHECK(few.results == 3);
  CHECK(few.parts > 500);
  CHECK(few.parts == divide_up(few.turns, few.part_turns));
}

TEST_CASE("the last part of a long row is less than twice as long as the others") {
  for (const std::size_t cols : {20'890'680U, 35'047'791U, 3'196'296U, 9'000U}) {
    const row_plan made = row_plan::over(4, cols, 1);
    CHECK(cols - (made.parts - 1) * made.part_cols < 2 * made.part_cols);
  }
}

TEST_CASE("a scan's tile holds whole lines, or a part of a long one") {
  const auto short_lines = axis_scan_plan::of(65'536, 1000, 1, 256, 33);
  CHECK(short_lines.parts.cols == 1);
  CHECK(short_lines.blocks() == 65'536 / 8);
  CHECK(axis_scan_plan::of(1, 4'000'000, 10, 256, 33).parts.cols == divide_up(4'000'000, 25 * 33));
  CHECK(axis_scan_plan::of(1, 20, 1 << 20, 256, 33).width == 256);
}

TEST_CASE("only a repeated operand that would leave the cache changes the order of blocks") {
  const shape dims = dims_of({5, 6, 2'000'000});
  const auto repeats = [&](const shape& own) {
    const region operands[] = {stored(dims), broadcasting(own, dims).of(stored(own))};
    return costliest_repetition(operands, 2, dims.size());
  };
  CHECK(repeats(dims_of({2'000'000})).count == 30);
  CHECK(repeats(dims_of({6, 2'000'000})).period == 12'000'000);
  CHECK(repeats(dims_of({5, 1, 2'000'000})).count == 6);
  CHECK(repeats(dims_of({6, 1})).count == 0);
}

TEST_CASE("a chunk of a host tensor is a box, cut along the first axis whose slices fit") {
  const shape dims = dims_of({4, 1000, 300});
  statement work{{}, {{stored(dims, memory_kind::host)}}};
  work.chunks = {dims.size(), 1, dims};
  const auto with_room_for = [&](std::size_t floats) { return make_plan(work, 16 * floats); };
  CHECK(with_room_for(700'000).chunk_size == 600'000);
  const plan made = with_room_for(110'000);
  CHECK(made.chunk_size == 334 * 300);
  CHECK(made.start_of(3) == 300'000);
  CHECK(made.start_of(12) == dims.size());
}

}  // namespace
