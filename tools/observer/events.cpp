// Defines the observer's event calls, and reports when the program ends. The calls about accesses
// are in accesses.cpp, and those about variables in variables.cpp.

#include "observer.hpp"

#include <gpukit/backend/cpu/observer.hpp>

#include <signal.h>  // NOLINT(modernize-deprecated-headers): POSIX's names
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <utility>

namespace gpukit_tools {
namespace {

constexpr std::size_t dynamic_shared_bytes = std::size_t{228} * 1024;

constinit thread_local bool is_extra_worker = false;
constinit thread_local unsigned queue_depth = 0;
constinit thread_local cudaStream_t queue_stream = nullptr;
constinit pid_t reporter = 0;

[[noreturn]] void give_up(const char* words) {
  static_cast<void>(std::fprintf(stderr, "gpukit: %s\n", words));
  std::_Exit(1);
}

// Prints the report once, and returns the listener's exit status. A forked child does not report.
int report(int signal) try {
  if (std::exchange(reporter, 0) != getpid()) return 0;
  static_cast<void>(std::fflush(nullptr));
  current_actor = actor::emulator;
  if (signal == 0) state().guard.lock();
  return state().sink->finish(signal);
} catch (const std::exception& failure) {
  static_cast<void>(std::fprintf(stderr, "%s\n", failure.what()));
  return 1;
}

void report_and_die(int signal) {
  // The program may have been stopped with a lock that the report needs.
  alarm(30);
  if (const int status = report(signal)) std::_Exit(status);
  static_cast<void>(::signal(signal, SIG_DFL));
  static_cast<void>(raise(signal));
}

[[gnu::constructor(101)]] void start_observing() { const entry first; }

void end_observing() {
  if (const int status = report(0)) std::_Exit(status);
}

allocation* place(const entry& in, std::size_t bytes, space where, const char* name) {
  allocation* const made = in->memory.place(bytes);
  if (made == nullptr) return nullptr;
  made->where = where;
  made->name = name;
  made->made_at = in->tree.here();
  made->is_fresh = where != space::pinned;
  in->sink->allocated(*made);
  return made;
}

allocation& place_shared(const entry& in, std::size_t bytes, const char* name) {
  allocation* const made = place(in, bytes, space::shared, name);
  if (made == nullptr) give_up("there are too many allocations to observe");
  return *made;
}

worker& this_worker(const entry& in) {
  if (own_worker != nullptr) return *own_worker;
  own_worker = new worker;
  own_worker->dynamic_memory = &place_shared(in, dynamic_shared_bytes, "");
  own_worker->dynamic_memory->made_at = 0;
  own_thread_locals = loaded_modules()[0].thread_locals;
  return *own_worker;
}

void join_launch(const entry& in) {
  worker& own = this_worker(in);
  own.slot = in->workers++;
  own.dynamic_memory->bytes = in->running.shape.shared_bytes;
  own.dynamic_memory->alignment = own.dynamic_memory->widest_alignment = 0;
}

void pass_turn(observer_state& all) {
  semaphore* const next = all.turns.front();
  all.turns.pop_front();
  next->release();
}

}  // namespace

observer_state::observer_state() {
  if (!memory_map::reserve_arena()) {
    give_up(
        "observing a program needs 16 TiB of address space, though not of memory; lift "
        "ulimit -v, and do not set vm.overcommit_memory to 2");
  }
  // This comes before any global has device memory, so the report follows their destructors.
  static_cast<void>(std::atexit(end_observing));
  reporter = getpid();
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGINT, SIGTERM}) {
    if (::signal(signal, report_and_die) == SIG_IGN) static_cast<void>(::signal(signal, SIG_IGN));
  }
}

observer_state& state() {
  static auto* const only = new observer_state;
  return *only;
}

call_tree& calls() { return state().tree; }

}  // namespace gpukit_tools

namespace gpukit_cpu::observer {

using namespace gpukit_tools;
using gpukit::detail::memory_kind;

actor exchange_actor(actor next) { return std::exchange(current_actor, next); }

bool begin_thread(const char* name, const char* signature) {
  if (current_actor != actor::emulator) return false;
  launch& running = state().running;
  running.kernel = name;
  running.signature = signature;
  if (!own_worker->is_watched) return false;
  own_worker->threads[thread_rank()] = {};
  current_actor = actor::kernel;
  return true;
}

void end_thread() {
  current_actor = actor::emulator;
  state().sink->thread_stopped();
}

void* shared_memory(const void* key, std::size_t bytes, std::size_t alignment, const char* name) {
  const entry in;
  worker& own = this_worker(in);
  for (const auto& [known, memory] : own.variables) {
    if (known == key && key != nullptr) return reinterpret_cast<void*>(memory->start);
  }
  allocation& made = place_shared(in, bytes, name);
  made.declare_alignment(alignment);
  own.variables.emplace_back(key, &made);
  return reinterpret_cast<void*>(made.start);
}

void* dynamic_shared_memory() {
  const entry in;
  return reinterpret_cast<void*>(this_worker(in).dynamic_memory->start);
}

void* allocate(std::size_t bytes, memory_kind kind, bool is_users) {
  const entry in;
  const space on_both = kind == memory_kind::managed ? space::managed : space::pinned;
  allocation* const made =
      place(in, bytes, kind == memory_kind::device ? space::device : on_both, "");
  if (made == nullptr) return nullptr;
  made->is_users = is_users;
  return reinterpret_cast<void*>(made->start);
}

void release(void* data) {
  const entry in;
  if (data == nullptr) return;
  allocation& gone = *in->memory.find(number_of(data));
  gone.freed_at = in->tree.here();
  in->memory.free(gone);
}

void allocate_on(cudaStream_t stream, const void* data) {
  const entry in;
  if (allocation* const memory = in->memory.find(number_of(data)))
    in->sink->allocated_on(stream, *memory);
}

void free_on(cudaStream_t stream, const void* data) {
  const entry in;
  allocation* const memory = in->memory.find(number_of(data));
  if (memory != nullptr && !memory->is_freed) in->sink->freed_on(stream, *memory);
}

queued_work::queued_work(cudaStream_t stream)
    : earlier_actor_(std::exchange(current_actor, actor::stream)) {
  if (queue_depth++ != 0) return;
  queue_stream = stream;
  entry()->sink->begin_work(stream);
}

queued_work::~queued_work() {
  if (--queue_depth == 0) entry()->sink->end_work();
  current_actor = earlier_actor_;
}

void record(cudaEvent_t event, cudaStream_t stream) { entry()->sink->recorded(event, stream); }
void order_after(cudaEvent_t event, cudaStream_t stream) {
  entry()->sink->ordered_after(event, stream);
}
void wait(cudaStream_t stream) { entry()->sink->waited(stream); }
void wait(cudaEvent_t event) { entry()->sink->waited_for_event(event); }
void wait_for_device() { entry()->sink->waited_for_device(); }
void wait_for_queued_work() { wait(queue_stream); }

void finish_copy(const void* to, const void* from) {
  const entry in;
  const auto is_on_device = [&](const void* data) {
    const allocation* const memory = in->memory.find(number_of(data));
    return memory != nullptr && memory->where == space::device;
  };
  if (!is_on_device(to) || !is_on_device(from)) in->sink->waited(nullptr);
}

void begin_grid(const gpukit::detail::launch_shape& shape) {
  state().guard.lock();
  entry::is_in_launch = true;
  const entry in;
  in->running = {shape, in->tree.here()};
  in->failed_at = in->workers = 0;
  join_launch(in);
  in->sink->begin_launch(in->running);
}

void fail_thread() {
  const entry in;
  if (in->failed_at == 0) in->failed_at = in->tree.here();
}

void end_grid(const char* failure, cudaError_t status) {
  const kernel_failure failed{failure, status, state().failed_at};
  state().sink->end_launch(failed.reason.empty() ? nullptr : &failed);
  ++state().launches_ended;
  state().host_arguments.clear();
  entry::is_in_launch = false;
  state().guard.unlock();
}

bool reports_failures() { return entry()->sink->reports_failures(); }

void begin_block() { own_worker->is_watched = entry()->sink->begin_block(own_worker->slot); }

// A listener hears nothing of a block that it does not watch.
#define TELL(event) \
  if (own_worker != nullptr && own_worker->is_watched) entry()->sink->event

void end_block() { TELL(end_block()); }
void reach_barrier() { TELL(thread_stopped()); }
void split_barrier(code_site other) { TELL(split_barrier(other)); }
void release_barrier() { TELL(barrier()); }
void release_grid_barrier() { TELL(grid_barrier()); }
void release_lanes(unsigned warp, unsigned lanes, bool orders_memory) {
  TELL(lanes_met(warp, lanes, orders_memory));
}

void fence(bool is_for_block) {
  if (current_actor == actor::kernel) entry()->sink->fence(is_for_block);
}

void reach_lanes(const void* code) {
  if (current_actor != actor::kernel) return;
  const entry in;
  worker::position& own = own_worker->threads[thread_rank()];
  own.shuffle = in->tree.child(own.calls, code);
}

unsigned long long absent_value(unsigned lane) {
  const unsigned rank = thread_rank() / 32 * 32 + lane;
  return entry()->sink->absent_value(own_worker->threads[rank].shuffle, rank);
}

void reserve_turn() { state().turns.push_back(&state().new_worker_turn); }

void await_reserved_turn() {
  state().new_worker_turn.acquire();
  entry::is_in_launch = is_extra_worker = true;
  join_launch(entry());
}

void yield_turn() {
  const entry in;
  TELL(pause_block());
  in->turns.push_back(&own_worker->turn);
  pass_turn(state());
  own_worker->turn.acquire();
  TELL(resume_block(own_worker->slot));
}

void end_turn() {
  const entry in;
  if (is_extra_worker) {
    for (const auto& variable : own_worker->variables) in->memory.free(*variable.second);
    in->memory.free(*own_worker->dynamic_memory);
    delete std::exchange(own_worker, nullptr);
  }
  if (!in->turns.empty()) pass_turn(state());
}

void refuse_launch(const char* reason) { entry()->sink->refused_launch(reason); }

void refuse_call(const char* reason, const void* data) {
  const entry in;
  in->sink->refused_call(reason, in->memory.find(number_of(data)), number_of(data));
}

void refuse_free(const void* data) {
  const allocation* const memory = entry()->memory.find(number_of(data));
  const char* reason = "this frees an address that no allocation of CUDA's starts at";
  if (memory != nullptr && memory->start == number_of(data) && memory->is_users) {
    reason = memory->is_freed ? "this memory has been freed already"
                              : "cudaFreeHost() is for pinned memory, and cudaFree() for the rest";
  }
  refuse_call(reason, data);
}

void read_status() { entry()->sink->status_read(); }

}  // namespace gpukit_cpu::observer
