/// \file
/// Queues the kernel that is chosen for a product, with whatever repacking and merging it needs. No
/// type is known here.
#pragma once

#include <gpukit/algorithm/matmul/choice.hpp>
#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/device_choice.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/pipelined/panels.hpp>
#include <gpukit/algorithm/matmul/pipelined/source.hpp>
#include <gpukit/algorithm/matmul/schedule.hpp>
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/memory/pool.hpp>

#include <cstddef>
#include <initializer_list>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Queues the kernels of one choice.
class product_runner {
 public:
  /// `scratch` has the choice's `scratch_bytes`.
  product_runner(const operation& call, const void* rules, const product_layout& product,
                 const matmul_choice& choice, char* scratch)
      : call_(&call),
        rules_(rules),
        product_(choice.transposed ? product.transposed() : product),
        choice_(&choice),
        offer_(choice.offer),
        scratch_(scratch) {}

  /// Nothing happens on the device if `gate` is closed.
  [[gnu::cold]] void run(kernel_gate gate = {}) {
    if (offer_->design.kind != tiling::pipelined) {
      multiply(
          {*call_, rules_, offer_->kernel, product_, choice_->tile, {}, scratch_, gate, false});
      return;
    }
    const panel_plan panels(product_, offer_->design.needs, choice_->packed_limit);
    const std::size_t count = panels.count_in(product_);
    if (offer_->design.needs.cuts_values) {
      // The magnitudes are cleared once, and accumulate over the panels. That is safe: at worst a
      // panel gets more passes than it needs.
      magnitudes_ = reinterpret_cast<product_magnitudes*>(scratch_);
      backend::set_bytes(magnitudes_, 0, sizeof *magnitudes_, call_->on().stream, call_->caller());
    }
    if (offer_->check_split != nullptr) {
      // The check covers the whole product, so every panel is repacked before any is multiplied.
      for (std::size_t i = count; i-- > 0;) prepare(panels, i, gate);
      offer_->check_split(*call_, magnitudes_, product_.k);
      gate = {&magnitudes_->can_split, 1};
    }
    for (std::size_t i = 0; i < count; ++i) multiply(prepare(panels, i, gate));
  }

 private:
  /// Where a repacked operand came from. The panels of a broadcast have one address, but the last
  /// is shorter, and so has another layout in scratch.
  struct packed_part {
    const char* data = nullptr;
    std::size_t outer = 0;
    batch_layout matrices;

    bool operator==(const packed_part&) const = default;
  };

  /// Repacks those operands of panel `number` that scratch does not hold already.
  [[gnu::cold]] kernel_job prepare(const panel_plan& panels, std::size_t number,
                                   const kernel_gate& gate) {
    product_layout panel = panels.panel_of(product_, number);
    planar_operand operands[2];
    for (const matrix_role role : {role_a, role_b}) {
      const operand_source& source = panels.source(role);
      operands[role] =
          source.view(panel, source.in_place() ? nullptr : scratch_ + panels.offset_of(role));
      if (source.in_place()) continue;
      const batch_layout matrices = source.renumber(panel.batches);
      const packed_part wanted{panel.of[role].data, panel.outer(role), matrices};
      if (std::exchange(packed_[role], wanted) == wanted) continue;
      offer_->repack[role]({*call_, panel.of[role], operands[role], matrices,
                            source.doubles_outer(),
                            magnitudes_ == nullptr ? nullptr : &magnitudes_->of[role], gate,
                            std::exchange(is_follow_up_, true)});
    }
    char* const partials = scratch_ + panels.packed_bytes();
    return {*call_,   rules_, offer_->kernel, panel,       choice_->tile, {},
            partials, gate,   is_follow_up_,  operands[0], operands[1],   magnitudes_};
  }

  [[gnu::cold]] void multiply(kernel_job job) const {
    job.grid = work_grid::over(job.product, choice_->tile, choice_->work.sharing, call_->caller());
    offer_->launch(job);
    if (job.grid.items != job.grid.whole_tiles) offer_->merge(job);
  }

  const operation* call_;
  const void* rules_;
  product_layout product_;
  const matmul_choice* choice_;
  const matmul_candidate* offer_;
  char* scratch_;
  product_magnitudes* magnitudes_ = nullptr;
  bool is_follow_up_ = false;  ///< A repacking has been queued.
  packed_part packed_[2];      ///< By role, what scratch holds.
};

/// The way to compute one product on the current device.
///
/// With precision::split it also holds a fallback: what precision::ieee would run. Both are queued,
/// and the operands' magnitudes decide on the device which does the work. So the host need not
/// wait, and a graph can be replayed on other data.
class planned_product {
 public:
  /// Without `may_use_scratch`, or if the pool has too little, it takes a way that needs none.
  [[gnu::noinline]] planned_product(const operation& call, const candidate_list& offers,
                                    const product_layout& product, precision mode,
                                    bool may_use_scratch = true)
      : product_(product.commutes && product.has_column_major_output() ? product.transposed()
                                                                       : product) {
    if (may_use_scratch) {
      main_ = choice_for(call, offers, product_, mode, limits_of_matmul);
      if (main_.offer->check_split != nullptr) {
        ieee_ = choice_for(call, offers, product_, precision::ieee, limits_of_matmul);
      }
      const std::size_t bytes = scratch_bytes();
      if (bytes == 0 || bytes <= pool_of(call.on().device, call.caller()).headroom()) return;
    }
    main_ = choice_for(call, offers, product_, mode, {.packed_bytes = 0, .partial_bytes = 0});
    ieee_ = {};
  }

  [[nodiscard]] std::size_t scratch_bytes() const {
    return larger(main_.scratch_bytes,
                  ieee_.offer == nullptr ? 0 : magnitudes_bytes + ieee_.scratch_bytes);
  }

  [[nodiscard]] matmul_plan plan() const {
    matmul_plan described = main_.plan();
    described.scratch_bytes = scratch_bytes();
    return described;
  }

  /// `rules` are the product_rules that the offers were made for.
  [[gnu::cold]] void enqueue(const operation& call, const void* rules, char* scratch) const {
    product_runner(call, rules, product_, main_, scratch).run();
    if (ieee_.offer == nullptr) return;
    product_runner(call, rules, product_, ieee_, scratch + magnitudes_bytes)
        .run({&reinterpret_cast<product_magnitudes*>(scratch)->can_split, 0});
  }

 private:
  product_layout product_;
  matmul_choice main_, ieee_;
};

[[gnu::noinline]] inline void enqueue_product(operation& call, const candidate_list& offers,
                                              const void* rules, const product_layout& product,
                                              precision mode, bool may_use_scratch) {
  planned_product planned(call, offers, product, mode, may_use_scratch);
  void* scratch = nullptr;
  try {
    if (planned.scratch_bytes() != 0) scratch = call.scratch(planned.scratch_bytes()).data();
  } catch (const out_of_memory&) {
    planned = planned_product(call, offers, product, mode, false);
  }
  planned.enqueue(call, rules, static_cast<char*>(scratch));
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
