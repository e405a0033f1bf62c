/// \file
/// Runs the threads of one block on one OS thread.
///
/// A block starts as a *sweep*: one fiber runs thread after thread, and no record is kept of them.
/// Only when one has to wait are the records made, and another fiber takes over the threads that
/// have not begun. So a kernel that never waits is a plain loop on a single stack.
/// Under ThreadSanitizer each thread keeps a fiber of its own, since a shared stack would look like
/// a race.
#pragma once

#include <gpukit/backend/cpu/api/vector_types.hpp>
#include <gpukit/backend/cpu/fiber.hpp>
#include <gpukit/backend/cpu/fiber_pool.hpp>
#include <gpukit/backend/cpu/grid_launch.hpp>
#include <gpukit/backend/cpu/race_check.hpp>
#include <gpukit/backend/cpu/sanitizers.hpp>
#include <gpukit/backend/cpu/shared_variables.hpp>
#include <gpukit/backend/cpu/warp.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/text.hpp>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <string>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// How many threads met at a barrier, and how many of them voted `true`.
struct barrier_tally {
  unsigned threads = 0;
  unsigned votes = 0;
};

/// One block's state for detecting that all its threads are spinning.
struct stall_record {
  unsigned idle_turns = 0;     ///< Turns in which a thread read no new value.
  bool has_progressed = true;  ///< Since it last stalled.
  std::uint64_t round = 0;     ///< When it last stalled; see deadlock_detector.
};

class block_runner : immovable {
 public:
  explicit block_runner(stack_guards guards = stack_guards::below_each) : pool_(guards) {}

  stall_record stalls;

  /// Whether the running thread has written `volatile` memory and not yet waited for its warp.
  bool must_wait_for_warp = false;

  /// Prepares to run blocks of `launch`. `blockDim` must already be set.
  void begin_grid(const grid_launch& launch) {
    launch_ = launch;
    total_ = blockDim.x * blockDim.y * blockDim.z;
    races_.begin_grid();
    // This may be another OS thread, and a parked fiber may hold the last one's thread-local
    // addresses. ThreadSanitizer cannot follow a restart, but its fibers hold none.
    if (!checks_races) ++grid_number_;
  }

  [[nodiscard]] const grid_launch& launch() const { return launch_; }

  /// Runs the block that `blockIdx` names. False if it failed.
  bool run() {
    begun_ = 0;
    is_sweeping_ = true;
    gpukit_cpu::sweep_end = blockDim.x;
    last_poller_ = UINT32_MAX;
    site_ = no_site;
    stalls = {};
    if (checks_races) keep_records(0);
    current_ = &host_;
    host_.identity = race_check::own_identity();
    races_.begin_block(total_);
    GPUKIT_OBSERVE(begin_block());
    resume(fresh_fiber());
    GPUKIT_OBSERVE(end_block());
    races_.end_block();
    if (failure_.reason.empty()) return true;
    pool_.reclaim_all();
    return false;
  }

  /// Ends the running thread, and gives its fiber another. If there is none, the fiber is parked
  /// here, for a later block of the grid.
  [[gnu::noinline]] GPUKIT_UNTRACED void next_thread() {
    fiber& self = *current_;
    if (is_sweeping_) {
      if (begin_next_row()) return;
    } else {
      end_thread(self.rank);
      if (!checks_races && begun_ < total_) {
        begin_thread(self);
        copy_by_fields(threadIdx, self.index);
        return;
      }
    }
    fiber& next = is_sweeping_ ? host_ : next_fiber();
    if (!checks_races) pool_.give_back(self);
    self.parked_in = grid_number_;
    resume(next);
  }

  kernel_failure take_failure() { return std::exchange(failure_, {}); }

  /// Waits for every thread of the block that has not returned.
  GPUKIT_INLINE void barrier(code_site site) {
    const in_emulator unwatched;
    if (site.line != site_.line || site.file != site_.file) [[unlikely]]
      open_barrier(site);
    GPUKIT_OBSERVE(reach_barrier());
    at_barrier_.push(*current_);
    if (++arrived_.threads == live_) [[unlikely]]
      release_barrier();
    resume(next_fiber());
  }

  unsigned count_votes(code_site site, bool vote) {
    const in_emulator unwatched;
    end_sweep();
    arrived_.votes += vote ? 1 : 0;
    barrier(site);
    return released_.votes;
  }

  /// Waits for the lanes in `request.mask`, and returns this lane's result.
  std::uint64_t meet(const lane_request& request) {
    const in_emulator unwatched;
    end_sweep();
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
    end_sweep();
    const unsigned rank = current_->rank;
    warps_[rank / 32].ask_who_is_active(*current_, line);
    resume(next_fiber());
    return static_cast<unsigned>(warps_[rank / 32].result(rank % 32));
  }

  /// Waits until no lane of the warp is at an earlier `position` in the program.
  void keep_in_step(std::uint64_t position) {
    end_sweep();
    warps_[current_->rank / 32].wait_to_step(*current_, position);
    resume(next_fiber());
  }

  /// The bytes of the running thread's stack from `address` up. If that is more than the stack has,
  /// the address is elsewhere.
  [[nodiscard]] std::size_t depth_of(const volatile void* address) const {
    return reinterpret_cast<std::uintptr_t>(current_->stack + current_->stack_bytes) -
           reinterpret_cast<std::uintptr_t>(address);
  }

  /// The first thread that has not returned. Some thread must have waited.
  [[nodiscard]] unsigned lowest_live_rank() const {
    const in_emulator unwatched;
    unsigned first = 0;
    while (warps_[first / 32].live() == 0) first += 32;
    return first + static_cast<unsigned>(__builtin_ctz(warps_[first / 32].live()));
  }

  /// Whether every thread took part in the last barrier.
  [[nodiscard]] bool is_whole() const {
    const in_emulator unwatched;
    return released_.threads == total_;
  }

  /// Whether every lane of the warp took part in the running thread's last warp operation.
  [[nodiscard]] bool met_whole_warp() const {
    const in_emulator unwatched;
    return warps_[current_->rank / 32].met_whole(current_->rank % 32);
  }

  [[nodiscard]] bool is_below_stack(const void* address) const {
    return pool_.is_in_guard(*current_, address);
  }

  race_check& races() { return races_; }
  shared_variables& variables() { return variables_; }

  /// Whether the running thread may be spinning, now that `polls_left` has run out. In a sweep all
  /// threads share that count, so it takes the same thread to exhaust it twice in a row.
  bool is_polling_again() {
    const in_emulator unwatched;
    const unsigned rank = gpukit_cpu::thread_rank();
    return !is_sweeping_ || std::exchange(last_poller_, rank) == rank;
  }

  /// Notes what the running thread has `seen` at the end of its turn. True once every thread that
  /// can run has had a turn without seeing anything new.
  bool is_stalled(std::uint64_t seen) {
    const in_emulator unwatched;
    end_sweep();
    if (std::exchange(current_->last_seen, seen) != seen) {
      note_progress();
      return false;
    }
    if (++stalls.idle_turns <= live_ - arrived_.threads) return false;
    stalls.idle_turns = 0;
    // The lanes that are spinning may be waiting for those that they are holding back.
    for (unsigned first = 0; first < total_; first += 32) warps_[first / 32].step_all(yielded_);
    return true;
  }

  /// Lets the block's other threads run, in case this one is spinning until they do.
  void yield() {
    const in_emulator unwatched;
    end_sweep();
    yielded_.push(*current_);
    resume(next_fiber());
  }

  /// Ends the block, blaming the running thread.
  [[noreturn]] void fail(std::string reason, cudaError_t status = cudaErrorLaunchFailure) {
    enter_emulator();
    failure_.status = status;
    give_up(std::move(reason));
  }

 private:
  static constexpr code_site no_site{nullptr, 0};

  /// Fails the block and leaves the fiber. Nothing is unwound, so `reason` is freed beforehand.
  [[noreturn]] void give_up(std::string reason) {
    GPUKIT_OBSERVE(fail_thread());
    blame_running_thread(std::exchange(reason, {}));
    resume(host_);
    __builtin_unreachable();
  }

  void note_progress() {
    stalls.idle_turns = 0;
    stalls.has_progressed = true;
  }

  GPUKIT_INLINE void end_sweep() {
    if (!is_sweeping_) return;
    keep_records(gpukit_cpu::thread_rank());
    begin_thread(*current_);
  }

  /// Ends the sweep and starts tracking each thread. Those before rank `first` have returned, and
  /// `threadIdx` names thread `first`.
  [[gnu::noinline]] void keep_records(unsigned first) {
    is_sweeping_ = false;
    gpukit_cpu::sweep_end = 0;
    cursor_ = first == 0 ? uint3{} : threadIdx;
    begun_ = first;
    live_ = total_ - first;
    ready_ = at_barrier_ = yielded_ = {};
    arrived_ = {};
    for (unsigned start = 0; start < total_; start += 32)
      warps_[start / 32].reset(total_ - start, first - smaller(first, start), races_);
  }

  static std::string mask_text(unsigned mask) {
    char digits[16];
    std::snprintf(digits, sizeof digits, "0x%08x", mask);
    return digits;
  }

  void blame_running_thread(const std::string& reason) {
    failure_.reason = text({"in thread ", coordinates_text(threadIdx), ", ", reason});
  }

  GPUKIT_INLINE void resume(fiber& next) {
    fiber& self = *current_;
    if (&next == &self) return;
    current_ = &next;
    copy_by_fields(threadIdx, next.index);
    leave_fiber(self, next);
    arrive(self);
  }

  void arrive(fiber& self) {
    announce_arrival(self, is_sweeping_ && &self != &host_ ? &host_ : nullptr);
  }

  GPUKIT_INLINE fiber& next_fiber() {
    return ready_.empty() ? next_when_none_is_ready() : ready_.pop();
  }

  [[gnu::noinline]] fiber& next_when_none_is_ready() {
    if (begun_ < total_) return fresh_fiber();
    if (live_ == 0) return host_;
    for (unsigned first = 0; first < total_; first += 32) warps_[first / 32].converge(ready_);
    ready_.take_all(yielded_);
    if (!ready_.empty()) return ready_.pop();
    describe_deadlock();
    return host_;
  }

  fiber& fresh_fiber() {
    fiber* const fresh = checks_races ? pool_.reserved_for(begun_) : pool_.take();
    if (fresh == nullptr) {
      failure_.reason = "there is no address space left for a thread's stack; raise ulimit -v";
      return host_;
    }
    fresh->identity = races_.identity_of(begun_);
    if (std::exchange(fresh->parked_in, 0) != grid_number_) restart(*fresh, fiber_main, this);
    fresh->index = {};
    if (!is_sweeping_) begin_thread(*fresh);
    return *fresh;
  }

  [[noreturn]] GPUKIT_UNTRACED static void fiber_main(void* argument) noexcept {
    block_runner& runner = *static_cast<block_runner*>(argument);
    runner.arrive(*runner.current_);
    std::string reason;
    try {
      for (;; runner.next_thread()) {
        const thread_body body = runner.launch_.body;
        leave_emulator();
        body.run(body.closure);
        enter_emulator();
      }
    } catch (const std::exception& thrown) {
      enter_emulator();
      reason = text({"an exception was thrown: ", thrown.what()});
    } catch (...) {
      enter_emulator();
      reason = "an exception was thrown";
    }
    runner.give_up(std::move(reason));
  }

  /// A wide load would stall on the narrow store that has just changed a field.
  GPUKIT_INLINE static void copy_by_fields(uint3& to, const uint3& from) {
    to.x = __atomic_load_n(&from.x, __ATOMIC_RELAXED);
    to.y = from.y;
    to.z = from.z;
  }

  static bool begin_next_row() {
    threadIdx.x = 0;
    if (++threadIdx.y < blockDim.y) return true;
    threadIdx.y = 0;
    return ++threadIdx.z < blockDim.z;
  }

  void begin_thread(fiber& self) {
    copy_by_fields(self.index, cursor_);
    self.rank = begun_++;
    gpukit_cpu::polls_left = gpukit_cpu::polls_in_turn;
    if (++cursor_.x < blockDim.x) return;
    cursor_.x = 0;
    if (++cursor_.y < blockDim.y) return;
    cursor_.y = 0;
    ++cursor_.z;
  }

  void end_thread(unsigned rank) {
    --live_;
    note_progress();
    warps_[rank / 32].leave(rank % 32, ready_);
    if (arrived_.threads == live_) release_barrier();
  }

  /// Handles the first arrival at a barrier, or an arrival from another source line than the
  /// waiting threads'. A GPU treats those as one barrier; a checked launch fails.
  [[gnu::noinline]] void open_barrier(code_site site) {
    end_sweep();
    if (arrived_.threads == 0) site_ = site;
    if (launch_.kind != launch_kind::checked && !is_observed) return;
    if (site.line == site_.line && std::strcmp(site.file, site_.file) == 0) return;
    if (launch_.kind != launch_kind::checked) {
      GPUKIT_OBSERVE(split_barrier(site_));
      return;
    }
    give_up(text({"the barrier at ", site.file, ":", site.line, " can never complete, since ",
                  arrived_.threads, " threads of the block wait at another, at ", site_.file, ":",
                  site_.line}));
  }

  void release_barrier() {
    if (arrived_.threads != 0) {
      races_.order_block();
      GPUKIT_OBSERVE(release_barrier());
    }
    released_ = std::exchange(arrived_, {});
    site_ = no_site;
    ready_.take_all(at_barrier_);
  }

  [[gnu::noinline]] void describe_deadlock() {
    unsigned stuck = 0;
    while (warps_[stuck].waiting() == 0) ++stuck;
    const unsigned lanes = warps_[stuck].waiting();
    const unsigned mask = warps_[stuck].mask_of(static_cast<unsigned>(__builtin_ctz(lanes)));
    failure_.reason =
        text({"a warp operation with mask ", mask_text(mask), " can never complete: lanes ",
              mask_text(lanes), " of warp ", stuck, " wait for lanes that do not join them"});
    if (arrived_.threads == 0) return;
    failure_.reason += text({", while ", arrived_.threads, " threads wait at the barrier at ",
                             site_.file, ":", site_.line});
  }

  fiber* current_ = nullptr;
  fiber_queue ready_;
  fiber_queue at_barrier_;
  fiber_queue yielded_;  ///< Threads in a spin-wait.
  code_site site_;
  barrier_tally arrived_;
  barrier_tally released_;
  grid_launch launch_;
  uint3 cursor_{};
  std::uint64_t grid_number_ = 1;
  unsigned total_ = 0;
  unsigned begun_ = 0;
  unsigned live_ = 0;
  unsigned last_poller_ = 0;
  bool is_sweeping_ = false;
  fiber host_;
  fiber_pool pool_;
  race_check races_;
  shared_variables variables_;
  kernel_failure failure_;
  warp warps_[32];
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
