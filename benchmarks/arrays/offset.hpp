// Operands that do not start on a 16-byte word, beside a device copy that moves as many bytes.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "../support/device.hpp"
#include "beside_copy.hpp"

namespace bench {

// Where element i of a view lies in its array.
struct placement {
  std::size_t first = 0;
  std::size_t cols = SIZE_MAX;
  std::size_t pitch = 0;
  bool backwards = false;

  __device__ std::size_t operator()(std::size_t i) const {
    return backwards ? first - i : first + i / cols * pitch + i % cols;
  }
};

template <class T>
struct is_placed_sum {
  const T *a, *b, *c;
  placement in_a, in_b, in_c;
  __device__ bool operator()(std::size_t i) const {
    return c[in_c(i)] == static_cast<T>(a[in_a(i)] + b[in_b(i)]);
  }
};

template <class T>
__global__ void add_all(const T* values, std::size_t size, double* total) {
  double own = 0;
  for (const std::size_t i : gk::grid_stride(size)) own += values[i];
  atomicAdd(total, own);
}

template <class T>
class offset_rows {
 public:
  offset_rows(report& rows, std::string type) : rows_(&rows), type_(std::move(type)) {}

  void measure() {
    constexpr std::size_t n = size - 3;
    sum_row("c[3..] = a[1..] + b[2..]", n, {1}, {2}, {3},
            [&] { gk::copy(a_.subspan(1, n) + b_.subspan(2, n), c_.subspan(3, n)); });
    sum_row("a + reverse(b), odd length", n, {}, {.first = n - 1, .backwards = true}, {},
            [&] { gk::copy(a_.subspan(0, n) + gk::reverse(b_.subspan(0, n)), c_.subspan(0, n)); });

    constexpr std::size_t pitch = 4096, height = size / pitch - 2, width = pitch - 2;
    const auto block = [](auto& array, std::size_t row, std::size_t col) {
      return gk::as_matrix(array, size / pitch, pitch).block(row, col, height, width);
    };
    sum_row("sum of two offset blocks", height * width, {1, width, pitch}, {pitch, width, pitch},
            {pitch + 1, width, pitch},
            [&] { gk::copy(block(a_, 0, 1) + block(b_, 1, 0), block(c_, 1, 1)); });
    reduction_row(n);
  }

 private:
  static constexpr std::size_t size = (std::size_t{1} << 30) / sizeof(T);

  template <class Call>
  void sum_row(const std::string& name, std::size_t count, placement in_a, placement in_b,
               placement in_c, const Call& call) {
    add(name, 3 * count, [&](const std::string& work) {
      poison(c_);
      const double seconds = device_seconds(call);
      require_each(count, is_placed_sum<T>{a_.data(), b_.data(), c_.data(), in_a, in_b, in_c},
                   work);
      return seconds;
    });
  }

  void reduction_row(std::size_t count) {
    gk::device_vector<double> exact(1);
    add_all<<<1024, 256>>>(a_.data() + 1, count, exact.data());
    gk::device_vector<decltype(gk::sum(a_))> total(1);
    add("sum(a[1..])", count, [&](const std::string& work) {
      poison(total);
      const double seconds = device_seconds([&] {
        gk::reduce_into(a_.subspan(1, count), total, decltype(gk::sum(a_)){}, std::plus<>{});
      });
      require(std::abs(static_cast<double>(total.get(0)) - exact.get(0)) < 0.5, work);
      return seconds;
    });
  }

  template <class Sample>
  void add(const std::string& name, std::size_t moved, const Sample& sample) {
    const std::string work = name + ", " + type_;
    if (rows_->wants(work)) {
      add_beside_copy(*rows_, work, moved * sizeof(T), [&] { return sample(work); });
    }
  }

  report* rows_;
  std::string type_;
  gk::device_vector<T> a_ = random_vector<T>(size, 1);
  gk::device_vector<T> b_ = random_vector<T>(size, 2);
  gk::device_vector<T> c_ = gk::device_vector<T>(size);
};

inline void unaligned_rows(report& rows) {
  offset_rows<float>(rows, "floats").measure();
  offset_rows<std::uint16_t>(rows, "16-bit").measure();
  offset_rows<std::uint8_t>(rows, "bytes").measure();
}

}  // namespace bench
