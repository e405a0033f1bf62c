// Work along a matrix's rows and columns, beside a device copy that moves as many bytes.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <string>

#include "../support/device.hpp"
#include "beside_copy.hpp"

namespace bench {

// Adds each element, times its weight if there are any, to the total of its row or column.
template <class T>
__global__ void add_up(const T* m, std::size_t size, std::size_t cols, bool per_row,
                       const T* weights, T* totals) {
  constexpr std::size_t run = 256;
  const std::size_t length = per_row ? cols : size / cols;
  const std::size_t lines = size / length;
  for (const std::size_t job : gk::grid_stride(lines * ((length + run - 1) / run))) {
    const std::size_t line = job % lines;
    T sum = 0;
    for (std::size_t k = job / lines * run; k < min(length, (job / lines + 1) * run); ++k) {
      sum += m[per_row ? line * cols + k : k * cols + line] * (weights != nullptr ? weights[k] : 1);
    }
    atomicAdd(totals + line, sum);
  }
}

struct same_floats {
  const float *a, *b;
  __device__ bool operator()(std::size_t i) const { return a[i] == b[i]; }
};

struct is_transpose {
  const float *in, *out;
  std::size_t rows, cols;
  __device__ bool operator()(std::size_t i) const {
    return out[i] == in[i % rows * cols + i / rows];
  }
};

// Small whole numbers, so that every order of adding them is exact.
inline gk::device_vector<float> random_digits(std::size_t size, std::uint64_t seed) {
  return gk::round(4 * random_vector<float>(size, seed));
}

class matrix_rows {
 public:
  matrix_rows(report& rows, std::size_t height, std::size_t width, target aim = {0.8, 0.95})
      : rows_(&rows),
        aim_(aim),
        m_(height, width, random_digits(height * width, 1)),
        spare_(m_.size()) {}

  void measure() {
    const auto x = random_digits(m_.cols(), 2);
    totals("per-row sums", true, nullptr, [&] { result_ = gk::sum(m_, gk::per_row); });
    totals("per-column sums", false, nullptr, [&] { result_ = gk::sum(m_, gk::per_col); });
    totals("matrix times vector", true, x.data(), [&] { result_ = gk::matmul(m_, x); });
    const auto out = gk::as_matrix(spare_, m_.cols(), m_.rows());
    add("transposing copy", 2 * m_.size(), [&](const std::string& work) {
      poison(spare_);
      const double seconds = device_seconds([&] { gk::copy(gk::transpose(m_), out); });
      require_each(m_.size(), is_transpose{m_.data(), spare_.data(), m_.rows(), m_.cols()}, work);
      return seconds;
    });
  }

 private:
  template <class Call>
  void totals(const std::string& name, bool per_row, const float* weights, const Call& call) {
    gk::device_vector<float> exact(per_row ? m_.rows() : m_.cols());
    add_up<<<2048, 256>>>(m_.data(), m_.size(), m_.cols(), per_row, weights, exact.data());
    add(name, m_.size() + exact.size() + (weights != nullptr ? m_.cols() : 0),
        [&](const std::string& work) {
          if (!result_.empty()) poison(result_);
          result_.clear();
          const double seconds = device_seconds(call);
          require_each(exact.size(), same_floats{result_.data(), exact.data()}, work);
          return seconds;
        });
  }

  // `moved` floats must be read or written.
  template <class Sample>
  void add(const std::string& name, std::size_t moved, const Sample& sample) {
    const std::string work =
        name + ", " + std::to_string(m_.rows()) + " x " + std::to_string(m_.cols());
    if (!rows_->wants(work)) return;
    add_beside_copy(*rows_, work, moved * sizeof(float), [&] { return sample(work); }, aim_);
  }

  report* rows_;
  target aim_;
  gk::device_matrix<float> m_;
  gk::device_vector<float> spare_;
  gk::device_vector<float> result_;
};

inline void matrix_shape_rows(report& rows) {
  for (const unsigned width_bits : {14U, 5U, 2U, 23U, 26U}) {
    matrix_rows(rows, std::size_t{1} << (28 - width_bits), std::size_t{1} << width_bits).measure();
  }
}

}  // namespace bench
