/// \file
/// A product in device memory, as every matmul kernel receives it.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/operators.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The type in which `T`'s arithmetic is done: integers are unsigned, so that they wrap, and 16-bit
/// floats are `float`.
template <class T>
struct wrapping {
  using type = widened<T>;
};
template <std::integral T>
struct wrapping<T> {
  using type = std::make_unsigned_t<decltype(+T{})>;
};

template <class A, class B>
using product_of = result_of<multiplies, A, B>;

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

  template <class Sum>
  __device__ GPUKIT_INLINE C operator()(const Sum& sum, const C* old) const {
    using exact = typename wrapping<scale>::type;
    auto result = convert<exact>(convert<scale>(convert<widened<Product>>(sum)));
    if constexpr (scalable<scale>) {
      if (has_alpha) result = convert<exact>(convert<exact>(alpha.value) * result);
      if (has_beta) {
        result = convert<exact>(result + convert<exact>(beta.value) * convert<exact>(*old));
      }
    }
    return convert<C>(convert<scale>(result));
  }
};

/// A as rows by k, or B as columns by k. Strides count elements.
template <class T>
struct matmul_operand {
  const T* data;
  std::size_t outer;
  std::size_t outer_stride;
  std::size_t k_stride;
};

/// C is `a.outer` x `b.outer`, is not empty, and overlaps neither operand. `k` may be 0.
template <class A, class B, class C>
struct matmul_problem {
  using a_type = A;
  using b_type = B;
  using c_type = C;
  using product = product_of<A, B>;
  using sum = typename wrapping<product>::type;
  static constexpr bool plain_numbers = plain_number<A> && plain_number<B>;
  /// Numbers are converted once, as they are loaded, rather than in every product.
  using a_value = std::conditional_t<plain_numbers, sum, A>;
  using b_value = std::conditional_t<plain_numbers, sum, B>;

  __device__ GPUKIT_INLINE static sum term(const A& x, const B& y) {
    return convert<sum>(convert<a_value>(x) * convert<b_value>(y));
  }

  matmul_operand<A> a;
  matmul_operand<B> b;
  std::size_t k;
  C* c;
  std::size_t c_row_stride;
  std::size_t c_col_stride;
  epilogue<product, C> finish;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
