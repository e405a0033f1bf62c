/// \file
/// What the last thread of a whole reduction does with the total.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/memory/mailbox.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

struct post_to_host {
  std::uint64_t* words;

  template <class Result, class Fold>
  __device__ void operator()(const Result& result, const Fold& /*fold*/) const {
    const as_words<Result> parts(result);
    for (std::size_t i = 0; i < parts.count; ++i) {
      backend::publish(words + i, mailbox::arrived | parts.words[i]);
    }
  }
};

template <class T>
struct store_in_target {
  T* target;

  template <class Result, class Fold>
  __device__ void operator()(const Result& result, const Fold& /*fold*/) const {
    *target = convert<T>(result);
  }
};

/// A type too large for an atomic is updated under a lock. One thread of a kernel takes that, and
/// only while it runs, so waiting for it cannot deadlock.
template <class T>
struct fold_into_target {
  T* target;
  unsigned* target_lock;

  template <class Total, class Fold>
  __device__ void operator()(const Total& total, const Fold& fold) const {
    const auto folded = [&](const T& held) {
      return convert<T>(fold.merge(convert<Total>(held), total));
    };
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
