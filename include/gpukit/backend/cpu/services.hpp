/// \file
/// Defines what api/services.hpp declares.
#pragma once

#include <gpukit/backend/cpu/api/services.hpp>
#include <gpukit/backend/cpu/grid_job.hpp>
#include <gpukit/backend/cpu/running_block.hpp>
#include <gpukit/core/clock.hpp>
#include <gpukit/core/text.hpp>

#include <cstdint>

/// \cond
namespace gpukit_cpu {

namespace backend = gpukit::detail::backend;

GPUKIT_SERVICE void next_thread() { backend::this_block().next_thread(); }

GPUKIT_SERVICE void barrier(code_site site) { backend::this_block().barrier(site); }

GPUKIT_SERVICE unsigned count_votes(code_site site, bool vote) {
  return backend::this_block().count_votes(site, vote);
}

GPUKIT_SERVICE std::uint64_t meet(const lane_request& request) {
  GPUKIT_OBSERVE(reach_lanes(__builtin_return_address(0)));
  return backend::this_block().meet(request);
}

GPUKIT_SERVICE unsigned active_lanes(unsigned line) {
  return backend::this_block().active_lanes(line);
}

GPUKIT_SERVICE void refuse_width(int width) {
  backend::this_block().fail(gpukit::detail::text(
      {"a shuffle's width is ", width, ", but must be a power of two up to 32"}));
}

GPUKIT_SERVICE void trap() { backend::this_block().fail("__trap was called"); }

GPUKIT_SERVICE void take_turns(std::uint64_t seen) {
  if (backend::running_block == nullptr) return;
  GPUKIT_ACT_AS(emulator);
  backend::block_runner& block = backend::this_block();
  if (!block.is_polling_again()) return;
  if (block.is_stalled(seen)) backend::running_grid->wait_for_other_blocks();
  block.yield();
}

GPUKIT_SERVICE long long nanoseconds() { return gpukit::detail::nanoseconds_now(); }

}  // namespace gpukit_cpu
/// \endcond
