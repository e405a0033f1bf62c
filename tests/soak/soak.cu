// Eight threads take random steps on several streams, and check each against the host's arithmetic.
// Afterwards memory must be where it was after a warm-up.
#include <gpukit/gpukit.hpp>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include "algorithm_steps.hpp"
#include "analysis_steps.hpp"
#include "footprint.hpp"
#include "launch_steps.hpp"
#include "memory_steps.hpp"
#include "options.hpp"
#include "step.hpp"

namespace soak {
namespace {

struct kind {
  const char* name;
  void (*take)(step&);
  std::size_t weight = 4;  // less for what is slow, or stalls the other threads
};

constexpr std::array kinds{
    kind{"resize and move", resize_and_move},
    kind{"pinned memory", pinned_memory, 1},
    kind{"managed memory", managed_memory, 1},
    kind{"hand over", hand_over},
    kind{"trim the pool", trim_pool, 1},
    kind{"small copies", small_copies},
    kind{"strided copies", strided_copies},
    kind{"staged copies", staged_copies, 1},
    kind{"launch on host ranges", launch_on_host_ranges},
    kind{"free while in use", free_while_in_use},
    kind{"expressions", expressions},
    kind{"transforms", transforms},
    kind{"reductions", reductions},
    kind{"scans", scans},
    kind{"int products", products<int>, 2},
    kind{"float products", products<float>, 2},
    kind{"half products", products<gk::half>, 2},
    kind{"histograms", histograms},
    kind{"searches", searches},
    kind{"graphs", graphs},
    kind{"tensors", tensors},
    kind{"fused rows", fused_rows},
    kind{"stencils", stencils},
    kind{"batched products", batched_products, 2},
    kind{"groups", groups, 2},
    kind{"selections", selections, 2},
    kind{"files", files, 1},
    kind{"bad sizes", bad_sizes, 2},
    kind{"bad launches", bad_launches, 2},
    kind{"too much memory", too_much_memory, 2},
};

std::size_t draw_kind(step& s) {
  std::size_t total = 0;
  for (const kind& one : kinds) total += one.weight;
  std::size_t ticket = s.between(0, total - 1), index = 0;
  while (ticket >= kinds[index].weight) ticket -= kinds[index++].weight;
  return index;
}

void take_in(const gk::stream_view& stream, const kind& chosen, step& s) {
  const gk::stream_scope scope(stream);
  chosen.take(s);
}

// As a program's own stream would be: CUDA does not order it with the default one.
void take_in_non_blocking_stream(const kind& chosen, step& s) {
  cudaStream_t native = nullptr;
  gk::check(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking));
  const auto destroy = [](cudaStream_t stream) { cudaStreamDestroy(stream); };
  const std::unique_ptr<std::remove_pointer_t<cudaStream_t>, decltype(destroy)> owner(native,
                                                                                      destroy);
  const gk::stream_scope scope(native);
  chosen.take(s);
}

void take_in_some_stream(const kind& chosen, step& s) {
  const std::size_t shared = s.shared.streams.size(), place = s.between(0, shared + 2);
  if (place < shared) {
    take_in(s.shared.streams[place], chosen, s);
  } else if (place == shared) {
    const gk::stream own;
    take_in(own, chosen, s);
  } else if (place == shared + 1) {
    take_in_non_blocking_stream(chosen, s);
  } else {
    chosen.take(s);
  }
}

class crew {
 public:
  explicit crew(std::uint32_t seed) : seed_(seed) {}

  // Prints a failure at once, in case another thread then crashes or hangs.
  void take_step(std::uint32_t thread, std::uint32_t number) {
    step s({seed_, thread, number}, shared_);
    const std::size_t index = draw_kind(s);
    try {
      take_in_some_stream(kinds[index], s);
      ++counts_[index];
    } catch (const std::exception& error) {
      failed_ = true;
      std::cerr << "Failed in \"" + std::string(kinds[index].name) + "\": " + error.what() +
                       "\n  To take this step alone: " + s.id.as_options() + '\n';
    }
  }

  // Each thread goes on from the step at which it last stopped.
  void work_for(double seconds) {
    for (auto& count : counts_) count = 0;
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    std::vector<std::thread> workers;
    workers.reserve(threads);
    for (std::uint32_t thread = 0; thread < threads; ++thread) {
      workers.emplace_back([this, thread, end] {
        for (std::uint32_t taken = 0; !failed_; ++taken) {
          if (taken >= least_steps && std::chrono::steady_clock::now() >= end) break;
          take_step(thread, next_step_[thread]++);
        }
      });
    }
    for (std::thread& worker : workers) worker.join();
    finish();
  }

  void finish() {
    require(!failed_, "a step went wrong");
    for (inbox& one : shared_.inboxes) open_parcels(one);
  }

  void require_every_kind() {
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      std::cout << "  " << kinds[i].name << ": " << counts_[i] << " steps\n";
      require(counts_[i] > 0, "a kind of step never ran");
    }
  }

  std::size_t managed_peak() { return shared_.managed.peak(); }

 private:
  // However slow the machine, the rarest kind is then missed in under one run in 100,000.
  static constexpr std::uint32_t least_steps = 128;

  std::uint32_t seed_;
  commons shared_;
  std::array<std::uint32_t, threads> next_step_{};
  std::array<std::atomic<std::size_t>, kinds.size()> counts_{};
  std::atomic<bool> failed_ = false;
};

// Staging pins its slots as the first 192 MiB are uploaded, and keeps them.
void pin_staging_slots() {
  const std::vector<int> host(most_staged);
  gk::device_vector<int> device(most_staged, gk::no_init);
  for (int copy = 0; copy < 24; ++copy) gk::copy(host, device);
}

void run(const options& chosen) {
  const gk::device_info& device = gk::current_device();
  std::cout << gk::backend_name << " back end on " << device.name << ", seed " << chosen.seed
            << '\n'
            << std::flush;
  crew all(chosen.seed);
  if (chosen.thread && chosen.step) {
    all.take_step(*chosen.thread, *chosen.step);
    all.finish();
    return;
  }

  pin_staging_slots();
  all.work_for(chosen.seconds / 5.0);
  const footprint before = footprint_at_rest();
  require_equal("gpukit's live memory after the warm-up", before.live, 0);
  all.work_for(chosen.seconds);
  const footprint after = footprint_at_rest();

  all.require_every_kind();
  std::cout << "  managed memory: at most " << all.managed_peak() << " bytes, under "
            << managed_account::limit << '\n';
  require_no_growth(before, after, chosen.unshared);
}

}  // namespace
}  // namespace soak

int main(int argc, char** argv) {
  const auto chosen = soak::parse({argv, argv + argc});
  if (!chosen) {
    std::cerr << soak::usage;
    return 2;
  }
  soak::make_malloc_return_memory();
  try {
    soak::run(*chosen);
  } catch (const std::exception& error) {
    std::cerr << "Failed with --seed " << chosen->seed << ": " << error.what() << '\n';
    return 1;
  }
  std::cout << "Passed\n";
  return 0;
}
