/// \file
/// Atomic operations on integers of 1 to 8 bytes, `float` and `double`, in global or shared memory.
///
/// Each takes its type from the pointer, returns the value that the cell held before, and orders no
/// other access. Integers wrap.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/operators.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// The unsigned type of this size that CUDA's atomics take.
template <std::size_t Bytes>
using atomic_bits = std::conditional_t<
    Bytes == 1, unsigned char,
    std::conditional_t<Bytes == 2, unsigned short,
                       std::conditional_t<Bytes == 4, unsigned, unsigned long long>>>;

template <class T>
concept fits_an_atomic = sizeof(T) <= 8 && alignof(T) == sizeof(T);

template <class T>
__device__ GPUKIT_INLINE atomic_bits<sizeof(T)>* bits_at(T* cell) {
  static_assert(valid_element<T>());
  static_assert(!std::is_const_v<T>, "gpukit: an atomic cannot change a const value");
  static_assert(fits_an_atomic<T>,
                "gpukit: an atomic needs a type of 1, 2, 4 or 8 bytes, aligned to its size");
  return reinterpret_cast<atomic_bits<sizeof(T)>*>(cell);
}

/// Replaces `*cell` by `change(*cell)`. It compares bits, so that a NaN cannot keep it looping.
template <class T, class Change>
__device__ GPUKIT_INLINE T atomic_change(T* cell, Change change) {
  using bits = atomic_bits<sizeof(T)>;
  bits seen = backend::atomic_load(bits_at(cell));
  for (;;) {
    const auto wanted = same_bits<bits>(static_cast<T>(change(same_bits<T>(seen))));
    if (wanted == seen) break;
    const bits before = backend::compare_exchange(bits_at(cell), seen, wanted);
    if (before == seen) break;
    seen = before;
  }
  return same_bits<T>(seen);
}

template <class T>
concept native_integer = std::integral<T> && sizeof(T) >= 4;

/// The cell as the type that `atomicMin` and `atomicMax` take.
template <native_integer T>
using ordered_integer =
    std::conditional_t<std::is_signed_v<T>, std::make_signed_t<atomic_bits<sizeof(T)>>,
                       atomic_bits<sizeof(T)>>;

template <class T>
using atomic_operand = std::type_identity_t<T>;

}  // namespace detail

/// Atomically stores `op(*cell, value)`, and returns the old value. `op` may run more than once.
/// Any type of 1, 2, 4 or 8 bytes that is aligned to its size will do.
/// ```cpp
/// if (threadIdx.x == 0) gk::atomic_apply(product, total, std::multiplies<>{});
/// ```
template <class T, class Op>
__device__ T atomic_apply(T* cell, detail::atomic_operand<T> value, Op op) {
  return detail::atomic_change(cell, [&](const T& old) { return op(old, value); });
}

/// Atomically adds `value` to `*cell`, and returns the old value. On a GPU, a `float` sum in global
/// memory flushes subnormal numbers to zero.
/// ```cpp
/// if (threadIdx.x == 0) gk::atomic_add(count, in_block);
/// ```
template <class T>
__device__ T atomic_add(T* cell, detail::atomic_operand<T> value) {
  if constexpr (std::floating_point<T>) {
    return atomicAdd(cell, value);
  } else if constexpr (detail::native_integer<T>) {
    return static_cast<T>(
        atomicAdd(detail::bits_at(cell), static_cast<detail::atomic_bits<sizeof(T)>>(value)));
  } else {
    return atomic_apply(cell, value, detail::plus{});
  }
}

/// Atomically subtracts `value` from `*cell`, and returns the old value.
template <class T>
__device__ T atomic_sub(T* cell, detail::atomic_operand<T> value) {
  if constexpr (std::floating_point<T>) {
    return atomic_add(cell, -value);
  } else if constexpr (detail::native_integer<T>) {
    return atomic_add(cell, static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value)));
  } else {
    return atomic_apply(cell, value, detail::minus{});
  }
}

/// Atomically stores `value` in `*cell`, and returns the old value.
template <class T>
__device__ T atomic_exchange(T* cell, detail::atomic_operand<T> value) {
  if constexpr (sizeof(T) >= 4) {
    return detail::same_bits<T>(atomicExch(
        detail::bits_at(cell), detail::same_bits<detail::atomic_bits<sizeof(T)>>(value)));
  } else {
    return detail::atomic_change(cell, [&](const T&) { return value; });
  }
}

/// Atomically stores `desired` if `*cell` has the bits of `expected`. Returns the old value.
template <class T>
__device__ T atomic_cas(T* cell, detail::atomic_operand<T> expected,
                        detail::atomic_operand<T> desired) {
  using bits = detail::atomic_bits<sizeof(T)>;
  return detail::same_bits<T>(detail::backend::compare_exchange(
      detail::bits_at(cell), detail::same_bits<bits>(expected), detail::same_bits<bits>(desired)));
}

/// Atomically stores the lesser of `*cell` and `value`, and returns the old value. A NaN in either
/// gives NaN, and -0 is below +0.
/// ```cpp
/// gk::atomic_min(&all->smallest, values[i]);
/// ```
template <class T>
__device__ T atomic_min(T* cell, detail::atomic_operand<T> value) {
  if constexpr (detail::native_integer<T>) {
    using native = detail::ordered_integer<T>;
    return static_cast<T>(atomicMin(reinterpret_cast<native*>(cell), static_cast<native>(value)));
  } else {
    return atomic_apply(cell, value, detail::lesser{});
  }
}

/// Atomically stores the greater of `*cell` and `value`, and returns the old value. A NaN in either
/// gives NaN, and -0 is below +0.
template <class T>
__device__ T atomic_max(T* cell, detail::atomic_operand<T> value) {
  if constexpr (detail::native_integer<T>) {
    using native = detail::ordered_integer<T>;
    return static_cast<T>(atomicMax(reinterpret_cast<native*>(cell), static_cast<native>(value)));
  } else {
    return atomic_apply(cell, value, detail::greater{});
  }
}

/// Atomically stores `*cell & value`, and returns the old value.
template <class T>
__device__ T atomic_and(T* cell, detail::atomic_operand<T> value) {
  using bits = detail::atomic_bits<sizeof(T)>;
  const auto mask = detail::same_bits<bits>(value);
  if constexpr (sizeof(T) >= 4) {
    return detail::same_bits<T>(atomicAnd(detail::bits_at(cell), mask));
  } else {
    return detail::same_bits<T>(
        detail::atomic_change(detail::bits_at(cell), [=](bits old) { return old & mask; }));
  }
}

/// Atomically stores `*cell | value`, and returns the old value.
template <class T>
__device__ T atomic_or(T* cell, detail::atomic_operand<T> value) {
  using bits = detail::atomic_bits<sizeof(T)>;
  const auto mask = detail::same_bits<bits>(value);
  if constexpr (sizeof(T) >= 4) {
    return detail::same_bits<T>(atomicOr(detail::bits_at(cell), mask));
  } else {
    return detail::same_bits<T>(
        detail::atomic_change(detail::bits_at(cell), [=](bits old) { return old | mask; }));
  }
}

/// Atomically stores `*cell ^ value`, and returns the old value.
template <class T>
__device__ T atomic_xor(T* cell, detail::atomic_operand<T> value) {
  using bits = detail::atomic_bits<sizeof(T)>;
  const auto mask = detail::same_bits<bits>(value);
  if constexpr (sizeof(T) >= 4) {
    return detail::same_bits<T>(atomicXor(detail::bits_at(cell), mask));
  } else {
    return detail::same_bits<T>(
        detail::atomic_change(detail::bits_at(cell), [=](bits old) { return old ^ mask; }));
  }
}

}  // namespace gpukit::inline GPUKIT_ABI
