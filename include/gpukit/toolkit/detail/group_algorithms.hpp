/// \file
/// The reductions, scans and copies of cooperative groups.
#pragma once

#include <gpukit/toolkit/detail/groups.hpp>

#include <cstddef>

/// \cond
namespace cooperative_groups {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and an expression.
#define GPUKIT_OPERATOR(name, value)                             \
  template <class T>                                             \
  struct name {                                                  \
    T operator()(const T& a, const T& b) const { return value; } \
  };
GPUKIT_OPERATOR(plus, a + b)
GPUKIT_OPERATOR(less, b < a ? b : a)
GPUKIT_OPERATOR(greater, a < b ? b : a)
GPUKIT_OPERATOR(bit_and, a& b)
GPUKIT_OPERATOR(bit_or, a | b)
GPUKIT_OPERATOR(bit_xor, a ^ b)
#undef GPUKIT_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

/// Reduces as a tree, so that it rounds as a GPU does.
template <class T, class Op>
auto reduce(const thread_group& group, const T& value, Op op) {
  using total = decltype(op(value, value));
  return gpukit_cpu::combine<total>(group.data(), value, [&](total** values, unsigned count) {
    for (unsigned distance = 512; distance != 0; distance /= 2) {
      for (unsigned i = 0; i < distance && i + distance < count; ++i)
        *values[i] = op(*values[i], *values[i + distance]);
    }
    for (unsigned i = 1; i < count; ++i) *values[i] = *values[0];
  });
}

template <class T, class Op = plus<T>>
auto inclusive_scan(const thread_group& group, const T& value, Op op = {}) {
  using total = decltype(op(value, value));
  return gpukit_cpu::combine<total>(group.data(), value, [&](total** values, unsigned count) {
    for (unsigned i = 1; i < count; ++i) *values[i] = op(*values[i - 1], *values[i]);
  });
}

template <class T, class Op = plus<T>>
auto exclusive_scan(const thread_group& group, const T& value, Op op = {}) {
  using total = decltype(op(value, value));
  return gpukit_cpu::combine(group.data(), inclusive_scan(group, value, op),
                             [](total** values, unsigned count) {
                               for (unsigned i = count - 1; i != 0; --i)
                                 *values[i] = *values[i - 1];
                               *values[0] = total{};
                             });
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group>
void memcpy_async(const Group& group, void* to, const void* from, std::size_t bytes) {
  const std::size_t start = bytes * group.thread_rank() / group.size();
  __builtin_memcpy(static_cast<char*>(to) + start, static_cast<const char*>(from) + start,
                   bytes * (group.thread_rank() + 1) / group.size() - start);
}

template <class Group, class T>
void memcpy_async(const Group& group, T* to, std::size_t room, const T* from, std::size_t count) {
  memcpy_async(group, to, from, (room < count ? room : count) * sizeof(T));
}

template <class Group>
void wait(const Group& group) {
  group.sync();
}
template <unsigned Stages, class Group>
void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
/// \endcond
