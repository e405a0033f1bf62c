// An expression becomes one kernel, with no array for its intermediate results.
#include <gpukit/gpukit.hpp>

#include <cstdint>

#include "example.hpp"

namespace gk = gpukit;

constexpr int full_size = 9'999'999;

__global__ void add_reversed(std::size_t n, const std::int64_t* a, std::int64_t* b) {
  const std::size_t i = gk::global_index();
  if (i < n) b[i] = a[i] + a[n - 1 - i];
}

// An expression chooses its own launch. With a kernel, you can get it wrong.
void launch_one_huge_block() {
  try {
    gk::launch(add_reversed, {.blocks = 1, .threads = full_size}, 0, nullptr, nullptr);
  } catch (const gk::launch_error& error) {
    std::cout << "  ok  one huge block is refused: " << error.what() << '\n';
    return;
  }
  throw std::runtime_error("9,999,999 threads a block were accepted");
}

void exercise(int n) {
  // Counting from 1 to n makes every sum n + 1, which would hide a wrong index. These do not.
  const auto values = example::random_values<std::int64_t>(n, -1000, 1000);
  const auto loop = [&](auto i) { return values[i] + values[n - 1 - i]; };
  gk::device_vector<std::int64_t> a(values), b(n), c(n);

  const auto by_expression = [&] { b = a + gk::reverse(a); };
  const auto by_kernel = [&] { gk::launch(add_reversed, gk::launch_config::cover(n), n, a, c); };
  by_expression();
  by_kernel();
  example::check_each("by an expression", b.to_host(), loop);
  example::check_each("by a kernel", c.to_host(), loop);

  // time() waits for the device, and counts what is allocated there.
  a = gk::iota<std::int64_t>(n, 1);
  std::cout << "  expression: " << gk::time(by_expression) << '\n'
            << "  kernel: " << gk::time(by_kernel) << '\n'
            << "  a + reverse(a) = " << b << '\n';
  example::check_each("1 to n, by an expression", b.to_host(), [&](auto) { return n + 1; });
  example::check_each("1 to n, by a kernel", c.to_host(), [&](auto) { return n + 1; });

  const gk::timing fresh = gk::time([&] { return gk::eval(a + gk::reverse(a)); });
  std::cout << "  expression, into a new array: " << fresh << '\n';
  example::check("allocations", fresh.allocations, 1);
  example::check("bytes", fresh.allocated_bytes, 8 * a.size());

  launch_one_huge_block();
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Add an array to its reverse", .size = full_size});
}
