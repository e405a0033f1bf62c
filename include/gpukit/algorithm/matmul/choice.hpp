/// \file
/// Keeps the best of the ways in which a product could be computed.
#pragma once

#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/schedule.hpp>
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/execution/operation.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Problem>
struct matmul_choice {
  matmul_plan plan;
  schedule work;
  /// It is given `plan.scratch_bytes` of device memory.
  void (*enqueue)(const operation&, const Problem&, const matmul_choice&, char* scratch) = nullptr;
  /// The copy of the kernel that was found fit: another source file's may be for another device.
  void (*kernel)() = nullptr;
  std::size_t panel_rows = 0, panel_cols = 0;  ///< The part of C that is made from one repacking.
  schedule ieee_work{};                        ///< For the inputs that precision::split hands on.
};

template <class Problem>
class matmul_chooser {
 public:
  matmul_chooser(const operation& call, const Problem& problem, const matmul_limits& limits)
      : call_(&call),
        problem_(&problem),
        limits_(limits),
        device_(&backend::info_of(call.on().device, call.caller())) {}

  [[nodiscard]] const operation& call() const { return *call_; }
  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] const matmul_limits& limits() const { return limits_; }
  [[nodiscard]] const device_info& device() const { return *device_; }
  [[nodiscard]] const matmul_choice<Problem>& best() const { return best_; }

  /// For a panel of `rows` x `cols`.
  [[nodiscard]] schedule schedule_for(const kernel_profile& profile, std::size_t rows,
                                      std::size_t cols) const {
    return best_schedule(profile, {rows, cols, problem_->k, sizeof(typename Problem::sum)},
                         static_cast<std::size_t>(device_->multiprocessors), limits_);
  }

  [[nodiscard]] bool would_take(const matmul_choice<Problem>& other) const {
    const int gain = demands_met(other.plan) - demands_met(best_.plan);
    return best_.enqueue == nullptr || gain > 0 ||
           (gain == 0 && other.work.nanoseconds < best_.work.nanoseconds);
  }

  void take(const matmul_choice<Problem>& other) { best_ = other; }

 private:
  [[nodiscard]] int demands_met(const matmul_plan& plan) const {
    return (plan.kernel == limits_.kernel ? 2 : 0) + (plan.tile_cols == limits_.tile_cols ? 1 : 0);
  }

  const operation* call_;
  const Problem* problem_;
  matmul_limits limits_;
  const device_info* device_;
  matmul_choice<Problem> best_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
