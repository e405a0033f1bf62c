/// \file
/// CUDA's atomic functions, for exactly the types that CUDA has them for.
#pragma once

#include <gpukit/backend/cpu/api/services.hpp>

/// \cond
namespace gpukit_cpu {

/// A GPU's atomics are relaxed, and the observer must see them so. Other builds acquire and
/// release, since blocks run on several cores and ThreadSanitizer does not understand fences.
#ifdef GPUKIT_OBSERVED
constexpr int order_of_update = __ATOMIC_RELAXED, order_of_load = __ATOMIC_RELAXED;
#else
constexpr int order_of_update = __ATOMIC_ACQ_REL, order_of_load = __ATOMIC_ACQUIRE;
#endif

/// An atomic may be the test of a spin-wait, which must let other threads run.
template <class T>
T polled(const T* cell, T found, T operand) {
  poll(cell, same_bits<std::uint64_t>(found) * 31 + same_bits<std::uint64_t>(operand));
  return found;
}

/// Replaces `*cell` by `change(*cell)` in one step, and returns what it held.
template <class T, class Change>
T atomic_update(T* cell, T operand, Change change) {
  T old{};
  __atomic_load(cell, &old, __ATOMIC_RELAXED);
  T fresh = change(old);
  while (!__atomic_compare_exchange(cell, &old, &fresh, true, order_of_update, __ATOMIC_RELAXED)) {
    fresh = change(old);
  }
  return polled(cell, old, operand);
}

/// `atomicCAS` for an integer cell of 1 to 8 bytes.
template <class Bits>
Bits compare_exchange(Bits* cell, Bits expected, Bits desired) {
  __atomic_compare_exchange_n(cell, &expected, desired, false, order_of_update, order_of_load);
  return polled(cell, expected, desired);
}

// The `gpukit` command substitutes these for the built-ins in libcu++, whose atomics may spin too.
template <class Cell, class T>
void polling_atomic_load(Cell* cell, T* found, int order) {
  __atomic_load(cell, found, order);
  poll(cell, same_bits<std::uint64_t>(*found));
}

template <class Cell, class Fresh, class T>
void polling_atomic_exchange(Cell* cell, Fresh* fresh, T* found, int order) {
  __atomic_exchange(cell, fresh, found, order);
  poll(cell, same_bits<std::uint64_t>(*found));
}

template <class Cell, class T, class Fresh>
bool polling_atomic_compare_exchange(Cell* cell, T* expected, Fresh* fresh, bool is_weak, int order,
                                     int failure_order) {
  const bool has_worked =
      __atomic_compare_exchange(cell, expected, fresh, is_weak, order, failure_order);
  poll(cell, same_bits<std::uint64_t>(*expected));
  return has_worked;
}

}  // namespace gpukit_cpu

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): CUDA's names and types.
#define GPUKIT_ATOMIC_IN_SCOPE(name, T, result)                                                  \
  inline T name(T* cell, T value) {                                                              \
    return gpukit_cpu::atomic_update(                                                            \
        cell, value, [value](__attribute__((unused)) T old) { return static_cast<T>(result); }); \
  }
#define GPUKIT_ATOMIC(name, T, result)            \
  GPUKIT_ATOMIC_IN_SCOPE(name, T, result)         \
  GPUKIT_ATOMIC_IN_SCOPE(name##_block, T, result) \
  GPUKIT_ATOMIC_IN_SCOPE(name##_system, T, result)
#define GPUKIT_ATOMIC_CAS(name, T)                                \
  inline T name(T* cell, T expected, T desired) {                 \
    return gpukit_cpu::compare_exchange(cell, expected, desired); \
  }
#define GPUKIT_ORDERED_ATOMICS(T)                        \
  GPUKIT_ATOMIC(atomicMin, T, value < old ? value : old) \
  GPUKIT_ATOMIC(atomicMax, T, old < value ? value : old) \
  GPUKIT_ATOMIC(atomicAnd, T, old& value)                \
  GPUKIT_ATOMIC(atomicOr, T, old | value)                \
  GPUKIT_ATOMIC(atomicXor, T, old ^ value)
// Sums are unsigned, so that they wrap as they do on a GPU.
#define GPUKIT_INTEGER_ATOMICS(T, Unsigned)                                              \
  GPUKIT_ORDERED_ATOMICS(T)                                                              \
  GPUKIT_ATOMIC(atomicAdd, T, static_cast<Unsigned>(old) + static_cast<Unsigned>(value)) \
  GPUKIT_ATOMIC(atomicExch, T, value)                                                    \
  GPUKIT_ATOMIC_CAS(atomicCAS, T)                                                        \
  GPUKIT_ATOMIC_CAS(atomicCAS_block, T)                                                  \
  GPUKIT_ATOMIC_CAS(atomicCAS_system, T)

GPUKIT_INTEGER_ATOMICS(int, unsigned)
GPUKIT_INTEGER_ATOMICS(unsigned, unsigned)
GPUKIT_INTEGER_ATOMICS(unsigned long long, unsigned long long)
GPUKIT_ORDERED_ATOMICS(long long)
GPUKIT_ATOMIC(atomicSub, int, static_cast<unsigned>(old) - static_cast<unsigned>(value))
GPUKIT_ATOMIC(atomicSub, unsigned, old - value)
GPUKIT_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
GPUKIT_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
GPUKIT_ATOMIC(atomicAdd, float, old + value)
GPUKIT_ATOMIC(atomicAdd, double, old + value)
GPUKIT_ATOMIC(atomicExch, float, value)
GPUKIT_ATOMIC_CAS(atomicCAS, unsigned short)
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

#undef GPUKIT_INTEGER_ATOMICS
#undef GPUKIT_ORDERED_ATOMICS
#undef GPUKIT_ATOMIC_CAS
#undef GPUKIT_ATOMIC
#undef GPUKIT_ATOMIC_IN_SCOPE
/// \endcond
