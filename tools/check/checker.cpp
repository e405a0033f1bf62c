// The listener of `gpukit check`. It gives each event to the checks that need it.

#include "../observer/listener.hpp"
#include "../observer/observer.hpp"
#include "../observer/report_files.hpp"
#include "addresses.hpp"
#include "findings.hpp"
#include "history.hpp"
#include "launches.hpp"
#include "lifetimes.hpp"
#include "races.hpp"
#include "report.hpp"
#include "shuffles.hpp"
#include "stream_order.hpp"
#include "symbols.hpp"
#include "thread_order.hpp"
#include "unwritten.hpp"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace gpukit_tools {
namespace {

constexpr int status_for_mistakes = 66;

struct check_notes final : allocation_notes {
  explicit check_notes(const allocation& memory) : written(memory), past(memory.bytes) {}

  written_bytes written;
  history past;
  lifetime life;
  bool is_used_by_block = false;
};

check_notes& notes_of(const allocation& memory) { return static_cast<check_notes&>(*memory.notes); }

class checker final : public listener {
 public:
  void accessed(const access& made) override {
    if (writes(made.kind)) races_.resolve_pending_write();
    if (!check_address(made, found_) || made.memory->where == space::constant) return;
    check_notes& notes = notes_of(*made.memory);
    check_written(made, notes.written, found_);
    if (made.by != actor::kernel && !writes(made.kind)) symbols_.note_read(made);
    if (made.by == actor::kernel) {
      check_thread(made, notes);
    } else if (made.by == actor::stream) {
      check_stream(made);
    } else if (made.by == actor::library) {
      if (!streams_.is_idle()) streams_.wait_for_device();
    } else if (!streams_.is_idle() && is_host_accessible(*made.memory)) {
      races_.check_host(made, notes.past);
    }
  }

  void copied(const access& to, const access* from) override {
    const bool has_source =
        from != nullptr && from->memory != nullptr && check_address(*from, found_);
    const bool has_target = to.memory != nullptr && check_address(to, found_);
    if (has_source) check_stream(*from);
    if (has_target) check_stream(to);
    if (has_source && (!has_target || to.memory->where == space::pinned)) {
      symbols_.note_read(*from);
      check_copy_to_host(*from, notes_of(*from->memory).written, found_);
      // CUDA cannot queue a copy to pageable memory.
      if (!has_target) has_to_wait_ = true;
    } else if (has_source) {
      notes_of(*to.memory)
          .written.take_from(notes_of(*from->memory).written, from->address - from->memory->start,
                             to.address - to.memory->start, to.bytes);
    } else if (has_target) {
      notes_of(*to.memory).written.write(to.address - to.memory->start, to.bytes);
    }
  }

  void misaligned(const access& made) override { report_misaligned(made, found_); }

  void passed_variable(const allocation& variable, std::uintptr_t address) override {
    symbols_.check_argument(variable, address, found_);
  }
  void gave_address(const allocation& variable) override { symbols_.note_address(variable); }

  void signalled(const access& made) override {
    threads_.read_flag(gpukit_cpu::thread_rank(), made.address);
    if (writes(made.kind)) threads_.write_flag(gpukit_cpu::thread_rank(), made.address);
  }

  void allocated(allocation& memory) override {
    memory.notes = std::make_unique<check_notes>(memory);
  }
  void allocated_on(cudaStream_t stream, allocation& memory) override {
    notes_of(memory).life.begin(streams_.begin(stream, ++clock_, memory.made_at));
  }
  void freed_on(cudaStream_t stream, allocation& memory) override {
    notes_of(memory).life.check_free(stream, memory, streams_, found_);
  }

  void begin_work(cudaStream_t stream) override { queue_ = {stream, {}}; }
  void end_work() override {
    if (std::exchange(has_to_wait_, false)) streams_.wait(queue_.stream);
  }
  void recorded(cudaEvent_t event, cudaStream_t stream) override { streams_.record(event, stream); }
  void ordered_after(cudaEvent_t event, cudaStream_t stream) override {
    streams_.order_after(event, stream);
  }
  void waited(cudaStream_t stream) override { streams_.wait(stream); }
  void waited_for_event(cudaEvent_t event) override { streams_.wait_for_event(event); }
  void waited_for_device() override { streams_.wait_for_device(); }

  void begin_launch(const launch& started) override {
    found_.running = &started;
    kernel_ = &begin_operation(started.place);
    threads_.begin_launch();
    shuffles_.begin_launch();
    launches_.begin_launch();
  }

  void end_launch(const kernel_failure* failure) override {
    kernel_->kernel = found_.running->kernel;
    launches_.end_launch(*found_.running, failure);
    queue_.copying.reset();
    if (failure == nullptr) return;
    // What the kernel left unwritten is not a second mistake.
    state().memory.for_each_placed([](const allocation& memory) {
      if (!memory.is_freed && memory.where != space::shared)
        notes_of(memory).written.write(0, memory.bytes);
    });
  }

  bool begin_block(unsigned slot) override {
    if (clock_ >> (record::time_bits - 1) != 0) {
      static_cast<void>(
          std::fputs("gpukit: this run is too long to check; use a smaller input\n", stderr));
      std::abort();
    }
    threads_.begin_block(slot);
    shuffles_.begin_block();
    use_slot(slot);
    return true;
  }

  void end_block() override {
    pause_block();
    for (allocation* memory : *used_shared_) {
      notes_of(*memory).written.forget(memory->bytes);
      notes_of(*memory).is_used_by_block = false;
    }
    used_shared_->clear();
    races_.usage.end_block();
  }

  void pause_block() override {
    shuffles_.end_trial();
    races_.resolve_pending_write();
  }

  void resume_block(unsigned slot) override {
    threads_.resume_block(slot);
    use_slot(slot);
  }

  void split_barrier(gpukit_cpu::code_site other) override { launches_.split_barrier(other); }
  void barrier() override {
    threads_.barrier();
    races_.usage.barrier();
  }
  void grid_barrier() override { threads_.grid_barrier(); }
  void lanes_met(unsigned warp, unsigned lanes, bool orders_memory) override {
    threads_.lanes_met(warp, lanes, orders_memory);
  }

  void fence(bool is_for_block) override {
    threads_.fence(gpukit_cpu::thread_rank(), is_for_block);
    races_.usage.fence(gpukit_cpu::thread_rank(), threads_.block_start());
  }

  std::uint64_t absent_value(frame_id shuffle, unsigned rank) override {
    return shuffles_.absent_value(shuffle, rank, found_);
  }

  void refused_launch(const char* reason) override { launches_.refuse_launch(reason); }
  void refused_call(const char* reason, allocation* memory, std::uintptr_t address) override {
    launches_.refuse_call(reason, memory, address);
  }
  void status_read() override { launches_.read_status(); }
  [[nodiscard]] bool reports_failures() const override { return true; }

  int finish(int signal) override {
    std::vector<const allocation*> unfreed;
    state().memory.for_each_placed([&](const allocation& memory) {
      if (memory.is_users && !memory.is_freed && memory.where != space::pinned)
        unfreed.push_back(&memory);
    });
    launches_.finish(signal == 0, unfreed);
    std::erase_if(found_.all,
                  [&](const finding& one) { return one.count == 0 || races_.is_idiom(one); });
    const check_report report(found_.all);
    static_cast<void>(std::fputs(report.words().c_str(), stderr));
    if (json_.is_wanted()) json_.write(report.as_json());
    return report.mistakes() != 0 ? status_for_mistakes : 0;
  }

 private:
  // The work that a host thread is doing for a stream.
  struct queue {
    cudaStream_t stream = nullptr;
    std::optional<operation> copying;
  };

  operation& begin_operation(frame_id place) {
    operation& started = streams_.begin(queue_.stream, ++clock_, place);
    races_.begin(started);
    return started;
  }

  void use_slot(unsigned slot) {
    races_.usage.use_slot(slot);
    while (shared_by_slot_.size() <= slot) shared_by_slot_.emplace_back();
    used_shared_ = &shared_by_slot_[slot];
  }

  void check_thread(const access& made, check_notes& notes) {
    check_alignment(made, found_);
    if (writes(made.kind)) shuffles_.note_write(made);
    if (made.memory->where != space::shared) {
      notes.life.check_use(made, *kernel_, streams_, found_);
    } else if (!std::exchange(notes.is_used_by_block, true)) {
      used_shared_->push_back(made.memory);
      if (!made.memory->name.empty()) launches_.use_variable(*made.memory);
    }
    races_.check_thread(made, notes.past);
  }

  void check_stream(const access& made) {
    // Another host thread may have begun an operation since this one's last access.
    if (!queue_.copying || queue_.copying->start != clock_)
      queue_.copying = begin_operation(calls().here());
    check_notes& notes = notes_of(*made.memory);
    notes.life.check_use(made, *queue_.copying, streams_, found_);
    races_.check_stream(made, notes.past);
  }

  static thread_local queue queue_;
  static inline thread_local bool has_to_wait_ = false;

  report_file json_{"GPUKIT_JSON"};
  moment clock_ = 0;
  findings found_;
  stream_order streams_;
  thread_order threads_{clock_};
  race_check races_{clock_, streams_, threads_, found_};
  shuffle_check shuffles_;
  symbol_check symbols_;
  launch_check launches_{found_};
  operation* kernel_ = nullptr;
  std::deque<std::vector<allocation*>> shared_by_slot_;
  std::vector<allocation*>* used_shared_ = nullptr;
};

thread_local checker::queue checker::queue_;

}  // namespace

std::unique_ptr<listener> make_listener() { return std::make_unique<checker>(); }

}  // namespace gpukit_tools
