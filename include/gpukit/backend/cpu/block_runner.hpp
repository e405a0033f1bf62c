/// \file
/// Runs the threads of one block on one OS thread.
///
/// A fiber runs thread after thread until one of them has to wait; only then does another fiber
/// take over the threads that have not begun. So a kernel that never waits uses a single stack.
/// Under ThreadSanitizer each thread keeps a fiber of its own, since a shared stack would look like
/// a race.
#pragma once

#include <gpukit/backend/cpu/fiber.hpp>
#include <gpukit/backend/cpu/fiber_pool.hpp>
#include <gpukit/backend/cpu/race_check.hpp>
#include <gpukit/backend/cpu/sanitizers.hpp>
#include <gpukit/backend/cpu/shared_variables.hpp>
#include <gpukit/backend/cpu/vector_types.hpp>
#include <gpukit/backend/cpu/warp.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/text.hpp>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <string>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// A kernel with its arguments.
struct thread_body {
  void (*run)(const void*) = nullptr;
  const void* closure = nullptr;
};

struct barrier_site {
  const char* file = "";
  unsigned line = 0;

  bool operator==(const barrier_site& other) const {
    return line == other.line && (file == other.file || std::strcmp(file, other.file) == 0);
  }
};

/// How many threads met at a barrier, and how many of them brought `true`.
struct barrier_tally {
  unsigned threads = 0;
  unsigned votes = 0;
};

inline std::string coordinates_text(uint3 at) {
  return text({"(", at.x, ", ", at.y, ", ", at.z, ")"});
}

class block_runner : immovable {
 public:
  /// Runs the block that `blockIdx` and `blockDim` describe. Returns why it failed, or nothing.
  std::string run(thread_body body) {
    body_ = body;
    total_ = live_ = blockDim.x * blockDim.y * blockDim.z;
    begun_ = 0;
    cursor_ = {};
    ready_ = at_barrier_ = {};
    arrived_ = {};
    for (unsigned first = 0; first < total_; first += 32)
      warps_[first / 32].reset(total_ - first, races_);
    current_ = &host_;
    host_.identity = race_check::own_identity();
    races_.begin_block(total_);
    resume(fresh_fiber());
    races_.end_block();
    if (!failure_.empty()) pool_.reclaim_all();
    return std::exchange(failure_, {});
  }

  /// Waits for every thread of the block that has not returned.
  GPUKIT_INLINE barrier_tally barrier(barrier_site site, bool vote) {
    const in_emulator unwatched;
    resume(arrive(site, vote));
    return released_;
  }

  /// Waits for the lanes in `request.mask`, and returns this lane's result.
  std::uint64_t meet(const lane_request& request) {
    const in_emulator unwatched;
    const unsigned rank = current_->rank;
    if ((request.mask >> rank % 32 & 1U) == 0) {
      give_up(text({"lane ", rank % 32, " is not in the mask of its own warp operation, ",
                    mask_text(request.mask)}));
    }
    warps_[rank / 32].meet(*current_, request, ready_);
    resume(next_fiber());
    return warps_[rank / 32].result(rank % 32);
  }

  unsigned active_lanes(unsigned line) {
    const in_emulator unwatched;
    const unsigned rank = current_->rank;
    warps_[rank / 32].ask_who_is_active(*current_, line);
    resume(next_fiber());
    return static_cast<unsigned>(warps_[rank / 32].result(rank % 32));
  }

  [[nodiscard]] unsigned lane() const {
    const in_emulator unwatched;
    return current_->rank % 32;
  }

  /// Whether every thread took part in the last barrier.
  [[nodiscard]] bool is_whole() const {
    const in_emulator unwatched;
    return released_.threads == total_;
  }

  /// The same for the running thread's last warp operation.
  [[nodiscard]] bool met_whole_warp() const {
    const in_emulator unwatched;
    return warps_[current_->rank / 32].met_whole(current_->rank % 32);
  }

  [[nodiscard]] bool is_below_stack(const void* address) const {
    return pool_.is_in_guard(*current_, address);
  }

  race_check& races() { return races_; }
  shared_variables& variables() { return variables_; }

  /// Lets the block's other threads run, in case this one is spinning until they do.
  void yield() {
    const in_emulator unwatched;
    if (begun_ == total_ && ready_.empty()) answer_who_is_active();
    ready_.push(*current_);
    resume(begun_ < total_ ? fresh_fiber() : ready_.pop());
  }

  /// Notes a step that a spin-wait repeats, and yields after many of them.
  void poll() {
    enter_emulator();
    const bool is_due = ++polls_ % 256 == 0;
    leave_emulator();
    if (is_due) yield();
  }

  /// Ends the block, blaming the running thread.
  [[noreturn]] void fail(std::string reason) {
    enter_emulator();
    give_up(std::move(reason));
  }

 private:
  /// Its frames are abandoned, so it frees `reason`.
  [[noreturn]] void give_up(std::string reason) {
    blame_running_thread(std::exchange(reason, {}));
    resume(host_);
    __builtin_unreachable();
  }

  static std::string mask_text(unsigned mask) {
    char digits[16];
    std::snprintf(digits, sizeof digits, "0x%08x", mask);
    return digits;
  }

  void blame_running_thread(const std::string& reason) {
    failure_ = text({"in thread ", coordinates_text(threadIdx), ", ", reason});
  }

  GPUKIT_INLINE void resume(fiber& next) {
    fiber& self = *current_;
    if (&next == &self) return;
    enter(next);
    switch_fiber(self, next);
  }

  void enter(fiber& next) {
    current_ = &next;
    threadIdx = next.index;
  }

  fiber& next_fiber() { return ready_.empty() ? next_when_none_is_ready() : ready_.pop(); }

  [[gnu::noinline]] fiber& next_when_none_is_ready() {
    if (begun_ < total_) return fresh_fiber();
    if (live_ == 0) return host_;
    answer_who_is_active();
    if (!ready_.empty()) return ready_.pop();
    describe_deadlock();
    return host_;
  }

  void answer_who_is_active() {
    for (unsigned first = 0; first < total_; first += 32) {
      warps_[first / 32].answer_who_is_active(ready_);
    }
  }

  fiber& fresh_fiber() {
    fiber* const fresh = checks_races ? pool_.reserved_for(begun_) : pool_.take();
    if (fresh == nullptr) {
      failure_ = "there is no address space left for a thread's stack; raise ulimit -v";
      return host_;
    }
    fresh->identity = races_.identity_of(begun_);
    if (!std::exchange(fresh->is_parked, false)) {
      prepare_context(fresh->saved, fresh->stack, fresh->stack_bytes,
                      checks_races ? one_rank_main : fiber_main, this);
    }
    return *fresh;
  }

  // Returns the context to resume rather than switching to it, so that no frame is left behind.
  static context* fiber_main(void* argument) {
    block_runner& runner = *static_cast<block_runner*>(argument);
    fiber& self = *runner.current_;
    announce_arrival(self, runner.begun_ == 0 ? &runner.host_ : nullptr);
    fiber& next = runner.run_threads(self) ? runner.next_fiber() : runner.host_;
    runner.pool_.give_back(self);
    runner.enter(next);
    announce_departure(self, next);
    return &next.saved;
  }

  // It never returns: ThreadSanitizer would take the return for one in the next fiber.
  static context* one_rank_main(void* argument) {
    block_runner& runner = *static_cast<block_runner*>(argument);
    fiber& self = *runner.current_;
    for (;;) {
      fiber& next = runner.run_threads(self) ? runner.next_fiber() : runner.host_;
      self.is_parked = true;
      runner.resume(next);
    }
  }

  /// Runs threads until all have begun, or just one under ThreadSanitizer. False if one threw.
  [[gnu::noinline]] bool run_threads(fiber& self) noexcept {
    try {
      while (begun_ < total_) {
        begin_thread(self);
        const thread_body body = body_;
        leave_emulator();
        body.run(body.closure);
        enter_emulator();
        end_thread(self.rank);
        if (checks_races) break;
      }
      return true;
    } catch (const std::exception& thrown) {
      enter_emulator();
      blame_running_thread(text({"an exception was thrown: ", thrown.what()}));
    } catch (...) {
      enter_emulator();
      blame_running_thread("an exception was thrown");
    }
    return false;
  }

  void begin_thread(fiber& self) {
    // Field by field: a wide load of the cursor would stall on the narrow store that advanced it.
    threadIdx.x = self.index.x = cursor_.x;
    threadIdx.y = self.index.y = cursor_.y;
    threadIdx.z = self.index.z = cursor_.z;
    self.rank = begun_++;
    polls_ = 0;
    if (++cursor_.x < blockDim.x) return;
    cursor_.x = 0;
    if (++cursor_.y < blockDim.y) return;
    cursor_.y = 0;
    ++cursor_.z;
  }

  void end_thread(unsigned rank) {
    --live_;
    warps_[rank / 32].leave(rank % 32, ready_);
    if (arrived_.threads == live_) release_barrier();
  }

  fiber& arrive(barrier_site site, bool vote) {
    if (arrived_.threads == 0) site_ = site;
    if (!(site == site_)) fail_at_other_barrier(site);
    at_barrier_.push(*current_);
    arrived_.votes += vote ? 1 : 0;
    if (++arrived_.threads == live_) release_barrier();
    return next_fiber();
  }

  void release_barrier() {
    if (arrived_.threads != 0) races_.order_block();
    released_ = std::exchange(arrived_, {});
    ready_.take_all(at_barrier_);
  }

  [[noreturn, gnu::noinline]] void fail_at_other_barrier(barrier_site site) {
    give_up(text({"the barrier at ", site.file, ":", site.line, " can never complete, since ",
                  arrived_.threads, " threads of the block wait at another, at ", site_.file, ":",
                  site_.line}));
  }

  [[gnu::noinline]] void describe_deadlock() {
    unsigned stuck = 0;
    while (warps_[stuck].waiting() == 0) ++stuck;
    const unsigned lanes = warps_[stuck].waiting();
    const unsigned mask = warps_[stuck].mask_of(static_cast<unsigned>(__builtin_ctz(lanes)));
    failure_ =
        text({"a warp operation with mask ", mask_text(mask), " can never complete: lanes ",
              mask_text(lanes), " of warp ", stuck, " wait for lanes that do not join them"});
    if (arrived_.threads == 0) return;
    failure_ += text({", while ", arrived_.threads, " threads wait at the barrier at ", site_.file,
                      ":", site_.line});
  }

  fiber* current_ = nullptr;
  fiber_queue ready_;
  fiber_queue at_barrier_;
  barrier_site site_;
  barrier_tally arrived_;
  barrier_tally released_;
  thread_body body_;
  uint3 cursor_{};
  unsigned total_ = 0;
  unsigned begun_ = 0;
  unsigned live_ = 0;
  unsigned polls_ = 0;
  fiber host_;
  fiber_pool pool_;
  race_check races_;
  shared_variables variables_;
  std::string failure_;
  warp warps_[32];
};

/// Null outside a kernel.
GPUKIT_SHARED_STATE inline constinit thread_local block_runner* running_block = nullptr;

/// The running block's dynamic shared memory.
GPUKIT_SHARED_STATE inline constinit thread_local unsigned char* running_block_memory = nullptr;

/// Set once any block of the running grid has failed.
GPUKIT_SHARED_STATE inline constinit thread_local const bool* running_grid_failed = nullptr;

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
