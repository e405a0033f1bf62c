/// \file
/// Makes the back end's plans, and keeps the latest for calls that bring none of their own.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/libraries/fft/problem.hpp>
#include <gpukit/runtime/queue.hpp>

#if GPUKIT_CUDA
#include <gpukit/libraries/fft/cuda.hpp>
#else
#include <gpukit/libraries/fft/cpu.hpp>
#endif

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A problem, and what solves it on one device. Plans, the cache, calls and graphs share engines.
struct planned_fft {
  fft_problem problem;
  int device = 0;
  std::shared_ptr<fft_engine> engine;  ///< Null if the problem needs none.
};

/// Throws while a graph is being recorded. It does so even if the plan is cached, so that a
/// recording does not depend on what ran earlier.
inline void require_planning_allowed(source_location caller) {
  if (scoped_queue.recorder != nullptr) {
    refuse(caller, {"a graph cannot plan a Fourier transform; make an fft_plan before "
                    "graph::record, and call its forward() or inverse() inside"});
  }
}

inline planned_fft plan_fft(const fft_problem& problem, source_location caller) {
  require_planning_allowed(caller);
  if (problem.signal.size() == 0) return {problem, 0, nullptr};
  const int device = backend::current_device(caller);
  if (!problem.needs_engine()) return {problem, device, nullptr};
  return {problem, device,
          std::make_shared<fft_engine>(without_unit_axes(problem), device, caller)};
}

/// One device's most recently used plans.
class fft_cache : immovable {
 public:
  static constexpr std::size_t capacity = 16;

  /// It is never destroyed, so that calls work during exit.
  GPUKIT_SHARED_STATE static fft_cache& of(int device) {
    struct caches {
      fft_cache of[max_devices];
    };
    static caches* slot = nullptr;
    return lasting_state(slot).of[device];
  }

  /// Making and destroying a plan can both wait for the device, so neither holds the lock.
  planned_fft find_or_plan(const fft_problem& problem, source_location caller) {
    {
      const lock held(guard_);
      if (promote(problem)) return plans_.back();
    }
    planned_fft made = plan_fft(problem, caller);
    planned_fft evicted;
    const lock held(guard_);
    if (promote(problem)) return plans_.back();
    if (plans_.size() == capacity) {
      evicted = std::move(plans_.front());
      plans_.erase(plans_.begin());
    }
    plans_.push_back(made);
    return made;
  }

 private:
  /// Marks the plan for `problem` as the most recently used, and says whether there is one.
  bool promote(const fft_problem& problem) {
    const auto found = std::ranges::find(plans_, problem, &planned_fft::problem);
    if (found == plans_.end()) return false;
    std::rotate(found, found + 1, plans_.end());
    return true;
  }

  process_mutex guard_;
  std::vector<planned_fft> plans_;
};

inline planned_fft cached_fft(const fft_problem& problem, source_location caller) {
  if (!problem.needs_engine()) return plan_fft(problem, caller);
  require_planning_allowed(caller);
  return fft_cache::of(backend::current_device(caller)).find_or_plan(problem, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
