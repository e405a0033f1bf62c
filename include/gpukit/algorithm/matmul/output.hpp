/// \file
/// Where a matmul kernel puts its sums: in C, or in scratch if several blocks share the inner size.
#pragma once

#include <gpukit/algorithm/matmul/ring.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The type of alpha and beta.
template <class Product, class C>
using scale_of = typename std::conditional_t<plain_number<Product> && plain_number<C>,
                                             std::common_type<widened<Product>, widened<C>>,
                                             std::type_identity<C>>::type;

template <class Scale>
concept scalable =
    requires(const Scale& s) { requires std::is_convertible_v<decltype(s* s + s* s), Scale>; };

/// Turns a sum of products into an element of C.
template <class Product, class C>
struct epilogue {
  using scale = scale_of<Product, C>;
  bool has_alpha = false;
  bool has_beta = false;  ///< If not, C is never read.
  uninitialized<scale> alpha{};
  uninitialized<scale> beta{};

  /// A null `old` leaves out beta's term.
  template <class Sum, class Old>
  __device__ GPUKIT_INLINE C operator()(const Sum& sum, Old old) const {
    using exact = typename wrapping<scale>::type;
    auto result = convert<exact>(convert<scale>(convert<widened<Product>>(sum)));
    if constexpr (scalable<scale>) {
      if (has_alpha) result = convert<exact>(convert<exact>(alpha.value) * result);
      if constexpr (!std::is_null_pointer_v<Old>) {
        if (has_beta) {
          result = convert<exact>(result + convert<exact>(beta.value) * convert<exact>(*old));
        }
      }
    }
    return convert<C>(convert<scale>(result));
  }
};

/// Lets an earlier kernel decide which of two that are queued does the work.
struct kernel_gate {
  const unsigned* verdict = nullptr;
  unsigned opens_on = 0;

  [[nodiscard]] __device__ bool is_closed() const {
    return verdict != nullptr && *verdict != opens_on;
  }
};

template <class Product, class Sum, class C>
struct matmul_output {
  using sum = Sum;
  using element = C;

  C* c;
  std::size_t rows, cols;
  std::size_t row_stride, col_stride;
  epilogue<Product, C> finish;
  Sum* partials = nullptr;  ///< If not null, sums go here instead: parts x rows x cols.
  kernel_gate gate{};

  [[nodiscard]] GPUKIT_FN C* cell(std::size_t row, std::size_t col) const {
    return c + row * row_stride + col * col_stride;
  }
  [[nodiscard]] __device__ Sum* partial(unsigned part, std::size_t row, std::size_t col) const {
    return partials + (part * rows + row) * cols + col;
  }
  __device__ GPUKIT_INLINE void store(std::size_t row, std::size_t col, const Sum& total) const {
    C* const at = cell(row, col);
    *at = finish(total, at);
  }
};

/// It adds the parts in order, so that a result has the same bits on every run.
template <class Output, class Ring>
__global__ void merge_parts_kernel(const Output out, const Ring ring, unsigned parts) {
  const std::size_t size = out.rows * out.cols;
  const std::size_t i = global_index();
  if (i >= size || out.gate.is_closed()) return;
  typename Output::sum total = out.partials[i];
  for (unsigned part = 1; part < parts; ++part) total = ring(total, out.partials[part * size + i]);
  // A result that is cut into parts has few elements.
  const auto cols = static_cast<unsigned>(out.cols);
  out.store(static_cast<unsigned>(i) / cols, static_cast<unsigned>(i) % cols, total);
}

template <class Output, class Ring>
void enqueue_merge(const operation& call, const Output& out, const Ring& ring, unsigned parts) {
  constexpr unsigned threads = 128;
  if (parts == 1) return;
  enqueue(call, merge_parts_kernel<Output, Ring>, divide_up(out.rows * out.cols, threads), threads,
          out, ring, parts);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
