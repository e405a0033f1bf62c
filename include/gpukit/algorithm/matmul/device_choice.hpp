/// \file
/// Chooses a product's kernel for the device that a call runs on, and remembers recent choices.
#pragma once

#include <gpukit/algorithm/matmul/card.hpp>
#include <gpukit/algorithm/matmul/choice.hpp>
#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/schedule.hpp>
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/execution/operation.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

class device_chooser final : public matmul_chooser {
 public:
  explicit device_chooser(const operation& call)
      : matmul_chooser(rates_of(backend::info_of(call.on().device, call.caller()),
                                backend::speeds_of(call.on().device, call.caller()))),
        call_(&call) {}

 private:
  [[nodiscard]] bool can_run(const matmul_candidate& offer) const override {
    const matmul_design& design = offer.design;
    const kernel_limits loaded = backend::prepare_kernel(
        reinterpret_cast<const void*>(offer.kernel), call_->on().device,
        design.kind == tiling::pipelined ? design.shared_bytes : 0, call_->caller());
    return loaded.max_threads >= static_cast<int>(design.threads);
  }

  const operation* call_;
};

/// All that a choice depends on.
struct choice_inputs {
  product_layout product;  ///< Of each address, only the alignment is kept.
  matmul_limits limits;
  precision mode = precision::ieee;
  int device = 0;
  /// These tell one candidate_list from another: by its types, and by what was compiled for them.
  std::size_t offer_count = 0;
  void (*first_launch)(const kernel_job&) = nullptr;
  void (*last_kernel)() = nullptr;

  bool operator==(const choice_inputs&) const = default;
};

/// The estimates take longer than a small product does, so the latest answers are kept.
[[gnu::cold]] GPUKIT_SHARED_STATE inline matmul_choice choice_for(const operation& call,
                                                                  const candidate_list& offers,
                                                                  const product_layout& product,
                                                                  precision mode,
                                                                  const matmul_limits& limits) {
  struct answer {
    choice_inputs inputs;
    matmul_choice choice;
    std::ptrdiff_t offer = 0;    ///< Each call has its own copy of the offers.
    void (*kernel)() = nullptr;  ///< Another source file can have its own copy of this too.
  };
  constexpr unsigned kept = 16;
  struct latest {
    answer answers[kept];
    unsigned oldest = 0;
  };
  static process_mutex guard;
  static constinit latest known;

  choice_inputs inputs{product,
                       limits,
                       mode,
                       call.on().device,
                       offers.count,
                       offers.first->launch,
                       offers.end()[-1].kernel};
  inputs.product.bias.data = nullptr;
  for (strided_matrices& each : inputs.product.of) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared.
    each.data = reinterpret_cast<char*>(reinterpret_cast<std::uintptr_t>(each.data) % line_bytes);
  }
  {
    const lock held(guard);
    for (answer& each : known.answers) {
      if (each.inputs != inputs || offers.first[each.offer].kernel != each.kernel) continue;
      each.choice.offer = offers.first + each.offer;
      return each.choice;
    }
  }
  const matmul_choice made = device_chooser(call).choose(offers, product, mode, limits);
  const lock held(guard);
  known.answers[known.oldest] = {inputs, made, made.offer - offers.first, made.offer->kernel};
  known.oldest = (known.oldest + 1) % kept;
  return made;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
