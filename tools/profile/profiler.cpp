// The listener of `gpukit profile`. It keeps each thread's steps until its warp has come together,
// and chooses the blocks to watch in a large grid.

#include "../observer/listener.hpp"
#include "../observer/report_files.hpp"
#include "counters.hpp"
#include "page.hpp"
#include "requests.hpp"
#include "summary.hpp"
#include "table.hpp"
#include "widening.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <map>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace gpukit_tools {
namespace {

// The steps that a launch may take before its blocks are sampled. A kernel that has taken eight
// times as many gets a smaller share.
constexpr double steps_in_launch = 1 << 25;

// A thread's later accesses, until its warp next meets, are counted without their addresses.
constexpr std::size_t steps_in_thread = 1 << 16;

constexpr std::size_t most_waiting_requests = 1 << 16;

using place_and_kind = std::pair<frame_id, traffic>;

struct block_trace {
  std::array<std::vector<step>, 1024> threads;
  std::array<unsigned, 32> stopped{};  // The lanes of each warp since it last met.
  std::vector<request> requests;
  double weight = 1;  // How many blocks this sampled one represents.
};

traffic traffic_of(const access& made) {
  const bool in_shared = made.memory->where == space::shared;
  if (made.kind == access_kind::atomic_update)
    return in_shared ? traffic::shared_atomic : traffic::global_atomic;
  if (in_shared) return writes(made.kind) ? traffic::shared_store : traffic::shared_load;
  return writes(made.kind) ? traffic::global_store : traffic::global_load;
}

class profiler final : public listener {
 public:
  void accessed(const access& made) override {
    // The emulator begins most atomics with a read, which a GPU does not make.
    if (made.by != actor::kernel || made.memory == nullptr ||
        made.memory->where == space::constant || made.kind == access_kind::atomic_read)
      return;
    const std::size_t bytes = piece_bytes(made);
    const bool is_plain = made.kind <= access_kind::write && made.form != access_form::word;
    const auto alignment = static_cast<std::uint8_t>(
        is_plain ? std::clamp(made.memory->alignment, bytes, widest_access) : 0);
    for (std::size_t piece = 0; piece * bytes < made.bytes; ++piece) {
      add({made.address + piece * bytes, made.place, static_cast<std::uint8_t>(bytes),
           traffic_of(made), alignment, static_cast<std::uint8_t>(piece)});
    }
  }

  void reached_code(frame_id basic_block) override { add({0, basic_block, 0, {}, 0, 0}); }

  void begin_launch(const launch& started) override {
    running_ = &started;
    counted_ = {};
    unplaced_.clear();
    steps_ = 0;
    next_watched_ = 0;
  }

  void end_launch(const kernel_failure* /*failure*/) override {
    kernel_counts& kernel = counts_of_kernel();
    ++kernel.launches;
    kernel.blocks += counted_.blocks;
    kernel.watched_blocks += counted_.watched_blocks;
    kernel.has_long_threads |= !unplaced_.empty();
    steps_by_kernel_[&kernel] += steps_;
    for (auto& [where, counts] : counted_.by_place) {
      const double scale = 1 + unplaced_[where] / counts.lanes;
      for (double* each : {&counts.requests, &counts.lanes, &counts.actual, &counts.fewest})
        *each *= scale;
      kernel.by_place[where].add(counts);
    }
  }

  // Blocks begin in order. Each that is watched stands for those up to the next one that is.
  bool begin_block(unsigned slot) override {
    if (counted_.blocks++ != next_watched_) return false;
    const std::uint64_t all = std::uint64_t{gridDim.x} * gridDim.y * gridDim.z;
    std::uint64_t stride = 1;
    if (counted_.watched_blocks != 0) {
      const bool is_over_budget = steps_by_kernel_[&counts_of_kernel()] > 8 * steps_in_launch;
      const double expected =
          steps_ / static_cast<double>(counted_.watched_blocks) * static_cast<double>(all);
      stride += static_cast<std::uint64_t>(expected / steps_in_launch * (is_over_budget ? 64 : 1));
      while (stride > 1 && std::gcd(stride, 2 * all) != 1) ++stride;
    }
    ++counted_.watched_blocks;
    resume_block(slot);
    own_->weight = static_cast<double>(std::min(stride, all - next_watched_));
    next_watched_ += stride;
    return true;
  }

  void resume_block(unsigned slot) override {
    while (blocks_.size() <= slot) blocks_.emplace_back();
    own_ = &blocks_[slot];
  }

  void end_block() override {
    barrier();
    count_requests();
  }

  void thread_stopped() override {
    const unsigned warp = gpukit_cpu::thread_rank() / 32;
    if (++own_->stopped[warp] == 32) gather(warp);
  }

  void barrier() override {
    for (unsigned warp = 0; warp * 32 < blockDim.x * blockDim.y * blockDim.z; ++warp) gather(warp);
  }

  void lanes_met(unsigned warp, unsigned lanes, bool /*orders_memory*/) override {
    if (lanes == ~0U) gather(warp);
  }

  int finish(int /*signal*/) override {
    const std::vector<kernel_summary> all = summarise(kernels_);
    static_cast<void>(std::fputs(table_of(all).c_str(), stderr));
    if (json_.is_wanted()) json_.write(json_of(all));
    if (page_.is_wanted()) page_.write(page_of(all));
    return 0;
  }

 private:
  void add(const step& taken) {
    ++steps_;
    std::vector<step>& own = own_->threads[gpukit_cpu::thread_rank()];
    if (own.size() < steps_in_thread) {
      own.push_back(taken);
    } else if (taken.bytes != 0) {
      unplaced_[{taken.place, taken.kind}] += own_->weight;
    }
  }

  void gather(unsigned warp) {
    const auto lanes = std::span(own_->threads).subspan(warp * 32, 32);
    own_->stopped[warp] = 0;
    if (std::ranges::all_of(lanes, &std::vector<step>::empty)) return;
    builder_.build(lanes, own_->requests);
    for (std::vector<step>& lane : lanes) {
      if (lane.capacity() > 1024) lane = std::vector<step>();
      lane.clear();
    }
    own_->requests.emplace_back();  // The widener stops here.
    if (own_->requests.size() > most_waiting_requests) count_requests();
  }

  void count_requests() {
    widener(own_->requests).join_all();
    for (const request& each : own_->requests) {
      if (each.lanes != 0)
        counted_.by_place[{each.first.place, each.first.kind}].add(each, own_->weight);
    }
    own_->requests.clear();
  }

  kernel_counts& counts_of_kernel() {
    kernel_counts*& known = by_signature_[running_->signature];
    if (known == nullptr) {
      known = &kernels_.emplace_back();
      known->name = running_->kernel;
      known->signature = running_->signature;
      known->launched_at = running_->place;
    }
    return *known;
  }

  report_file json_{"GPUKIT_JSON"}, page_{"GPUKIT_HTML"};
  std::deque<kernel_counts> kernels_;
  std::map<const char*, kernel_counts*> by_signature_;
  std::map<const kernel_counts*, double> steps_by_kernel_;

  const launch* running_ = nullptr;
  kernel_counts counted_;  // Of the running launch.
  std::map<place_and_kind, double> unplaced_;
  double steps_ = 0;
  std::uint64_t next_watched_ = 0;
  std::deque<block_trace> blocks_;
  block_trace* own_ = nullptr;
  request_builder builder_;
};

}  // namespace

std::unique_ptr<listener> make_listener() { return std::make_unique<profiler>(); }

}  // namespace gpukit_tools
