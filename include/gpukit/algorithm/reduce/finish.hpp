/// \file
/// What the last thread of a reduction does with the total.
#pragma once

#include <gpukit/algorithm/reduce/workspace.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/collective.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// For a reduction that starts from its first element.
struct no_initial_value {
  template <class Total, class Op>
  __device__ Total joined(const Total& total, const Op& /*op*/) const {
    return total;
  }
};

template <class Total>
struct initial_value {
  Total value;

  template <class Op>
  __device__ Total joined(const Total& total, const Op& op) const {
    return convert<Total>(op(value, total));
  }
};

template <class Initial>
struct post_to_host {
  Initial initial;
  std::uint64_t* words;

  template <class Total, class Op>
  __device__ void operator()(const Total& total, const Op& op) const {
    const as_words<Total> result(initial.joined(total, op));
    volatile std::uint64_t* const box = words;
    for (std::size_t i = 0; i < result.count; ++i) box[i] = mailbox::arrived | result.words[i];
  }
};

template <class Initial, class T>
struct store_in_target {
  Initial initial;
  T* target;

  template <class Total, class Op>
  __device__ void operator()(const Total& total, const Op& op) const {
    *target = convert<T>(initial.joined(total, op));
  }
};

/// A type too large for an atomic is updated under a lock. One thread of a kernel takes that, and
/// only while it runs, so waiting for it cannot deadlock.
template <class T>
struct fold_into_target {
  T* target;
  unsigned* target_lock;

  template <class Total, class Op>
  __device__ void operator()(const Total& total, const Op& op) const {
    const auto folded = [&](const T& held) { return convert<T>(op(convert<Total>(held), total)); };
    if constexpr (fits_an_atomic<T>) {
      atomic_change(target, folded);
    } else if constexpr (backend::kernels_overlap) {
      while (atomicCAS(target_lock, 0U, 1U) != 0) {
      }
      __threadfence();
      *target = folded(*target);
      __threadfence();
      atomicExch(target_lock, 0U);
    } else {
      *target = folded(*target);
    }
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
