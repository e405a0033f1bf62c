/// \file
/// Plain launches, which report through CUDA's status and never throw.
#pragma once

#include <gpukit/toolkit/cuda_runtime_api.h>
#include <gpukit/backend/cpu/launch.hpp>
#include <gpukit/backend/cpu/residency.hpp>
#include <gpukit/backend/cpu/runtime_stream.hpp>
#include <gpukit/toolkit/detail/launch.hpp>
#include <gpukit/toolkit/runtime/settings.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>

/// \cond
namespace gpukit_cpu {

inline void print_error(code_site site, const char* words) {
  static_cast<void>(std::fflush(stdout));
  if (site.line != 0) static_cast<void>(std::fprintf(stderr, "%s:%u: ", site.file, site.line));
  static_cast<void>(std::fprintf(stderr, "gpukit: %s\n", words));
}

inline bool is_within(dim3 sides, const gpukit::extent3& most) {
  return sides.x - 1 < most.x && sides.y - 1 < most.y && sides.z - 1 < most.z;
}

inline std::uint64_t volume(dim3 sides) { return std::uint64_t{sides.x} * sides.y * sides.z; }

inline cudaError_t refused_launch(cudaError_t status, [[maybe_unused]] const char* what,
                                  [[maybe_unused]] dim3 sides, [[maybe_unused]] const char* rule) {
  GPUKIT_OBSERVE(
      refuse_launch(gpukit::detail::text({what, backend::coordinates_text(sides), rule}).c_str()));
  return failure(status);
}

inline cudaError_t configuration_status(const grid_config& grid) {
  if (backend::running_block != nullptr)
    backend::running_block->fail("a kernel cannot launch a kernel");
  if (!exists(grid.stream))
    GPUKIT_OBSERVE(
        refuse_call("this launch's stream has been destroyed, or was never made", nullptr));
  if (const cudaError_t status = handle_status(exists(grid.stream))) return status;
  const gpukit::device_info& card = backend::info_of(0, {});
  if (!is_within(grid.blocks, card.max_blocks)) {
    return refused_launch(cudaErrorInvalidConfiguration, "its grid is ", grid.blocks,
                          ", but each side must be from 1 up to (2147483647, 65535, 65535)");
  }
  if (!is_within(grid.threads, card.max_threads) ||
      volume(grid.threads) > static_cast<std::uint64_t>(card.max_threads_per_block)) {
    return refused_launch(cudaErrorInvalidConfiguration, "its block is ", grid.threads,
                          ", but must have from 1 to 1024 threads, and at most 64 along z");
  }
  if (grid.is_cooperative &&
      volume(grid.blocks) > backend::blocks_in_gpu(volume(grid.threads), grid.shared_bytes)) {
    return refused_launch(cudaErrorCooperativeLaunchTooLarge, "its cooperative grid is ",
                          grid.blocks, ", which is more than a GPU holds at once");
  }
  const std::size_t allowed = settings().shared_bytes_allowed();
  if (grid.shared_bytes <= allowed) return cudaSuccess;
  GPUKIT_OBSERVE(refuse_launch(
      gpukit::detail::text({"it asks for ", grid.shared_bytes,
                            " bytes of dynamic shared memory, but may have ", allowed})
          .c_str()));
  return failure(cudaErrorInvalidValue);
}

GPUKIT_SERVICE cudaError_t launch_status(const grid_config& grid) {
  const cudaError_t status = configuration_status(grid);
  // Only `<<<>>>` has a site. The calls that launch return their status.
  if (status != cudaSuccess && grid.site.line == 0) GPUKIT_OBSERVE(read_status());
  return status;
}

GPUKIT_SERVICE bool is_capturing(cudaStream_t stream) { return backend::is_capturing(stream); }

GPUKIT_SERVICE void capture_step(cudaStream_t stream, void* step, void (*run)(void*),
                                 void (*destroy)(void*)) {
  backend::submit(stream, {},
                  [run, kept = std::shared_ptr<void>(step, destroy)](gpukit::source_location) {
                    run(kept.get());
                  });
}

/// As on a GPU, a fault is the status of every later call, until the device is reset.
GPUKIT_SERVICE void run_grid(thread_body body, const grid_config& grid) {
  int& fault = backend::machine().fault;
  if (__atomic_load_n(&fault, __ATOMIC_RELAXED) != 0) return;
  GPUKIT_OBSERVE(queued_work work(grid.stream));
  const auto kind =
      grid.is_cooperative ? backend::launch_kind::cooperative : backend::launch_kind::plain;
  const backend::kernel_failure failed = backend::run_blocks(
      {body, grid.site, kind}, {{grid.blocks.x, grid.blocks.y, grid.blocks.z},
                                {grid.threads.x, grid.threads.y, grid.threads.z},
                                grid.shared_bytes});
  if (failed.reason.empty()) return;
  // `gpukit check` keeps going after a fault, but an assertion's status must reach the program.
  bool is_checked = false;
  if constexpr (backend::is_observed) is_checked = observer::reports_failures();
  if (!is_checked) print_error(grid.site, ("a kernel failed in " + failed.reason).c_str());
  if (!is_checked || failed.status == cudaErrorAssert)
    __atomic_store_n(&fault, failed.status, __ATOMIC_RELAXED);
}

GPUKIT_SERVICE void note_kernel(const void* kernel, untyped_launcher launch) {
  settings().note(kernel, launch);
}

inline cudaError_t launch_by_address(const void* kernel, void** arguments,
                                     const grid_config& grid) {
  if (const untyped_launcher launch = settings().launcher_of(kernel))
    return launch(kernel, arguments, grid);
  print_error({},
              "a kernel was launched through a void* that hides its parameters; pass its name, or "
              "(void*)name");
  return failure(cudaErrorInvalidDeviceFunction);
}

GPUKIT_SERVICE void* dynamic_shared_memory() {
  return backend::running_block != nullptr ? backend::running_block_memory
                                           : backend::lasting_block_memory();
}

GPUKIT_SERVICE bool is_on_device() { return backend::running_block != nullptr; }

GPUKIT_SERVICE bool is_cooperative() {
  return backend::this_block().launch().kind == backend::launch_kind::cooperative;
}

GPUKIT_SERVICE void sync_grid(code_site site) {
  GPUKIT_ACT_AS(emulator);
  if (!is_cooperative()) {
    backend::this_block().fail(
        gpukit::detail::text({"the barrier across the grid at ", site.file, ":", site.line,
                              " needs cudaLaunchCooperativeKernel"}));
  }
  barrier(site);
  if (thread_rank() == backend::this_block().lowest_live_rank()) {
    backend::grid_job& grid = *backend::running_grid;
    const std::uint64_t ticket = __atomic_fetch_add(&grid.barrier_arrivals, 1, __ATOMIC_ACQ_REL);
    const std::uint64_t all = (ticket / grid.blocks() + 1) * grid.blocks();
    if (ticket + 1 == all) GPUKIT_OBSERVE(release_grid_barrier());
    for (std::uint64_t seen = ticket + 1; seen < all;
         seen = __atomic_load_n(&grid.barrier_arrivals, __ATOMIC_ACQUIRE))
      take_turns(seen);
  }
  barrier(site);
}

GPUKIT_SERVICE void fail_assertion(const char* condition, const char* file, unsigned line,
                                   const char* function) {
  const auto reason = [&] {
    return gpukit::detail::text(
        {"the assertion `", condition, "` failed at ", file, ":", line, ", in ", function});
  };
  if (backend::running_block != nullptr) backend::running_block->fail(reason(), cudaErrorAssert);
  print_error({}, reason().c_str());
  std::abort();
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads,
                                            void** arguments, std::size_t shared_bytes,
                                            cudaStream_t stream) {
  return gpukit_cpu::launch_by_address(kernel, arguments,
                                       {blocks, threads, shared_bytes, stream, {}, false});
}

GPUKIT_RUNTIME cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 blocks,
                                                       dim3 threads, void** arguments,
                                                       std::size_t shared_bytes,
                                                       cudaStream_t stream) {
  return gpukit_cpu::launch_by_address(kernel, arguments,
                                       {blocks, threads, shared_bytes, stream, {}, true});
}
/// \endcond
