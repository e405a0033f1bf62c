// A tour of array programming: no kernels, and one launch for each statement.
#include <gpukit/gpukit.hpp>

#include <cstdint>

#include "example.hpp"

namespace gk = gpukit;

// Prints an array, and checks its elements.
template <class Array>
void show(const std::string& what, const Array& array,
          const std::vector<typename Array::value_type>& expected) {
  if (array.to_host() != expected) throw std::runtime_error(what + " is wrong");
  std::cout << "  ok  " << what << " = " << array << '\n';
}

void ask_about_devices() {
  std::cout << "  a device is " << (gk::available() ? "" : "not ") << "usable\n" << gk::describe();
  for (const gk::device_info& device : gk::devices()) {
    example::check(device.name + ": threads a block", device.max_threads_per_block, 1024);
  }
}

void make_arrays(int n) {
  gk::device_vector<int> blank(3, gk::no_init);  // garbage until it is written
  auto alike = gk::similar(blank);               // so is this
  gk::fill(blank, 7);
  gk::copy(blank, alike);
  show("filled", blank, {7, 7, 7});
  show("copied", alike, {7, 7, 7});

  // These are expressions: they take no memory until a container is made of them.
  show("zeros", gk::zeros<int>(3), {0, 0, 0});
  show("ones", gk::ones<int>(3), {1, 1, 1});
  show("3 x 4 of 42", gk::full(3, 4, 42), std::vector<int>(12, 42));

  const gk::device_vector<int> range = gk::iota(n, 1);
  std::cout << "      a range = " << range << '\n';
  example::check_each("the range, on the host", range.to_host(), [](auto i) { return i + 1; });

  gk::device_vector<int> list{1, 2, 3, 4, 5};
  const auto middle = list.subspan(1, 3);  // a view shares the elements
  show("a view", middle, {2, 3, 4});
  gk::fill(middle, 0);
  show("the list, after writing to the view", list, {1, 0, 0, 0, 5});
}

void compute() {
  const gk::device_vector<int> a{1, 2, 3};
  const gk::device_matrix<int> b{{4, 5, 6}};
  show("a, mapped", gk::elementwise([] GPUKIT_FN(int x) { return x + 1; }, a), {2, 3, 4});
  show("a + 2b", a + 2 * b.row(0), {9, 12, 15});
  example::check("the sum of a", gk::sum(a), 6);
  example::check("the index of 2 in a", gk::find(a, 2).value_or(a.size()), 1);

  auto running = gk::similar(b);
  gk::inclusive_scan(b, running, gk::per_row);
  show("the running sum along b's row", running, {4, 9, 15});

  // An integer product wraps.
  const gk::device_matrix<std::int64_t> row{
      {1285325108864083557, -4288312989882602970, 7022867384820671593}};
  const gk::device_vector<std::int64_t> column{4, 5, 6};
  show("row times column", gk::matmul(row, column), {7390195721257797320});
}

void exercise(int n) {
  ask_about_devices();
  make_arrays(n);
  compute();
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise, {.title = "Take a tour of arrays", .size = 100});
}
