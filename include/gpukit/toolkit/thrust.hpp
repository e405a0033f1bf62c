/// \file
/// Makes Thrust's serial back end stand in for its CUDA one. Include it before any of Thrust's own
/// headers, as the `gpukit` command does for you.
///
/// Thrust's device memory then comes from the runtime, so CUDA's calls take it; and its sums round
/// about as well as a GPU's, where adding one by one would not.
#pragma once

#include <gpukit/toolkit/cuda_runtime.h>

/// \cond
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP

#include <thrust/mr/fancy_pointer_resource.h>
#include <thrust/mr/new.h>
#include <thrust/system/cpp/pointer.h>

#include <cstddef>
#include <iterator>
#include <new>
#include <type_traits>

namespace gpukit_cpu {

inline void* allocate_for_thrust(std::size_t bytes) {
  void* data = nullptr;
  if (cudaMallocManaged(&data, bytes) != cudaSuccess) throw std::bad_alloc();
  return data;
}

}  // namespace gpukit_cpu

THRUST_NAMESPACE_BEGIN
namespace mr {
struct gpukit_resource final : memory_resource<> {
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    return gpukit_cpu::allocate_for_thrust(bytes);
  }
  void do_deallocate(void* data, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
    cudaFree(data);
  }
};
}  // namespace mr
THRUST_NAMESPACE_END

// Thrust has no setting for the resource behind device_vector.
#define new_delete_resource gpukit_resource  // NOLINT(readability-identifier-naming)
#include <thrust/system/cpp/memory_resource.h>
#undef new_delete_resource

#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/system_error.h>

namespace gpukit_cpu {

/// Folds the `count` elements from `next` on as a tree, in order, and moves `next` past them.
template <class Total, class Iterator, class Op>
Total fold_as_tree(Iterator& next, std::ptrdiff_t count, Op& op) {
  if (count > 8) {
    const Total low = fold_as_tree<Total>(next, count / 2, op);
    const Total high = fold_as_tree<Total>(next, count - count / 2, op);
    return op(low, high);
  }
  Total total = thrust::raw_reference_cast(*next);
  for (++next; --count != 0; ++next) total = op(total, thrust::raw_reference_cast(*next));
  return total;
}

template <class Total, class Iterator>
using if_elements_are = std::enable_if_t<
    std::is_convertible<decltype(thrust::raw_reference_cast(*std::declval<Iterator>())),
                        Total>::value,
    int>;

template <class T>
using if_float = std::enable_if_t<std::is_same<T, float>::value, int>;

/// A scan of `float`s, whose running total is a `double`.
template <class In, class Out>
Out scan_floats(In first, In last, Out out, double total, bool is_inclusive) {
  for (; first != last; ++first, (void)++out) {
    const double before = total;
    total += static_cast<float>(thrust::raw_reference_cast(*first));
    *out = static_cast<float>(is_inclusive ? total : before);
  }
  return out;
}

}  // namespace gpukit_cpu

THRUST_NAMESPACE_BEGIN
// Thrust finds an algorithm by its policy, and these match more closely than its own.
namespace system::cpp::detail {

template <class Policy>
void* malloc(execution_policy<Policy>& /*policy*/, std::size_t bytes) {
  return gpukit_cpu::allocate_for_thrust(bytes);
}

template <class Policy, class Pointer>
void free(execution_policy<Policy>& /*policy*/, Pointer data) {
  cudaFree(thrust::raw_pointer_cast(data));
}

template <class Policy, class In, class Total, class Op, gpukit_cpu::if_elements_are<Total, In> = 0>
Total reduce(execution_policy<Policy>& /*policy*/, In first, In last, Total initial, Op op) {
  const std::ptrdiff_t count = thrust::distance(first, last);
  return count == 0 ? initial
                    : Total(op(initial, gpukit_cpu::fold_as_tree<Total>(first, count, op)));
}

template <class Policy, class In, class Out, class T,
          gpukit_cpu::if_float<typename std::iterator_traits<In>::value_type> = 0>
Out inclusive_scan(execution_policy<Policy>& /*policy*/, In first, In last, Out out,
                   plus<T> /*op*/) {
  return gpukit_cpu::scan_floats(first, last, out, -0.0, true);
}

template <class Policy, class In, class Out, class Initial, class T,
          gpukit_cpu::if_float<Initial> = 0>
Out exclusive_scan(execution_policy<Policy>& /*policy*/, In first, In last, Out out,
                   Initial initial, plus<T> /*op*/) {
  return gpukit_cpu::scan_floats(first, last, out, initial, false);
}

}  // namespace system::cpp::detail

namespace cuda {
struct gpukit_policy : system::cpp::detail::execution_policy<gpukit_policy> {
  gpukit_policy on(cudaStream_t /*stream*/) const { return *this; }
};
constexpr gpukit_policy par{};
constexpr gpukit_policy par_nosync{};
}  // namespace cuda
THRUST_NAMESPACE_END
/// \endcond
