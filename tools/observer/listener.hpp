/// \file
/// What the observer passes on, to the checker or to the profiler.
///
/// One block runs at a time, and the calls never overlap. During a launch, CUDA's `threadIdx`,
/// `blockIdx`, `blockDim` and `gridDim` describe the running thread.
#pragma once

#include <gpukit/backend/cpu/observer.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace gpukit_tools {

using gpukit_cpu::observer::actor;
using gpukit_cpu::observer::space;

/// A place in the code, with the calls that led to it. 0 is no place.
using frame_id = std::uint32_t;

/// A listener's own record of an allocation.
struct allocation_notes {
  virtual ~allocation_notes() = default;
};

struct allocation {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;
  space where = space::device;
  std::string name;  ///< Of a variable.
  frame_id made_at = 0, freed_at = 0;
  bool is_freed = false;
  bool is_fresh = false;  ///< It began with no value, unlike a variable or registered memory.
  bool is_users = false;  ///< It came from one of CUDA's calls, so the program must free it.

  /// The largest alignment of a type that it is used as: in the last launch that showed one, in any
  /// launch, and by its declaration. 0 is unknown.
  std::size_t alignment = 0, widest_alignment = 0, declared_alignment = 0;
  std::uint64_t typed_in_launch = 0;  ///< The number of the launch that `alignment` is from.
  std::size_t unmet_alignment = 0;    ///< Of a type to which a misaligned pointer into it was cast.
  std::unique_ptr<allocation_notes> notes;

  void declare_alignment(std::size_t of_type) {
    alignment = widest_alignment = declared_alignment = of_type;
  }

  [[nodiscard]] bool holds(std::uintptr_t address, std::size_t count) const {
    return address - start < bytes && count <= bytes - (address - start) && !is_freed;
  }
};

enum class access_kind : std::uint8_t {
  read,
  write,
  volatile_read,
  volatile_write,
  atomic_read,
  atomic_write,
  atomic_update,
};

constexpr bool writes(access_kind kind) {
  return kind == access_kind::write || kind == access_kind::volatile_write ||
         kind >= access_kind::atomic_write;
}

/// What the compiler's instrumentation tells of how a GPU would make an access.
enum class access_form : std::uint8_t {
  range,    ///< Of any size and alignment.
  aligned,  ///< To its size, or to 8 bytes if it is larger.
  word,     ///< One instruction.
};

/// A memory access that is about to happen.
struct access {
  std::uintptr_t address;
  std::size_t bytes;
  access_kind kind;
  access_form form;
  actor by;
  frame_id place;      ///< Outside a kernel, it lacks the callers.
  allocation* memory;  ///< The nearest, which need not hold it. Null for the host's own memory.
};

struct launch {
  gpukit::detail::launch_shape shape;
  frame_id place = 0;
  const char* kernel = "";  ///< These two are set when its first thread begins.
  const char* signature = "";
};

struct kernel_failure {
  std::string reason;
  cudaError_t status;
  frame_id place;
};

/// backend/cpu/observer.hpp describes most of these events.
class listener {
 public:
  virtual ~listener() = default;

  virtual void accessed(const access& made) = 0;

  /// A stream's copy, or a fill if `from` is null. Either end may be ordinary host memory.
  virtual void copied(const access& to, const access* from) {
    if (from != nullptr) accessed(*from);
    accessed(to);
  }
  virtual void misaligned(const access& /*made*/) {}

  /// A launch's argument points into a variable.
  virtual void passed_variable(const allocation& /*variable*/, std::uintptr_t /*address*/) {}
  virtual void gave_address(const allocation& /*variable*/) {}

  /// An atomic that releases or acquires, in memory that is not observed.
  virtual void signalled(const access& /*made*/) {}
  virtual void reached_code(frame_id /*basic_block*/) {}

  virtual void allocated(allocation& /*memory*/) {}
  virtual void allocated_on(cudaStream_t /*stream*/, allocation& /*memory*/) {}
  virtual void freed_on(cudaStream_t /*stream*/, allocation& /*memory*/) {}

  virtual void begin_work(cudaStream_t /*stream*/) {}
  virtual void end_work() {}
  virtual void recorded(cudaEvent_t /*event*/, cudaStream_t /*stream*/) {}
  virtual void ordered_after(cudaEvent_t /*event*/, cudaStream_t /*stream*/) {}
  virtual void waited(cudaStream_t /*stream*/) {}
  virtual void waited_for_event(cudaEvent_t /*event*/) {}
  virtual void waited_for_device() {}

  /// `started` lasts until end_launch().
  virtual void begin_launch(const launch& started) = 0;
  virtual void end_launch(const kernel_failure* failure) = 0;

  /// Blocks that have begun and not ended have different `slot`s. False leaves this one's threads
  /// unobserved.
  virtual bool begin_block(unsigned slot) = 0;
  virtual void end_block() = 0;
  virtual void pause_block() {}
  virtual void resume_block(unsigned slot) = 0;

  /// The running thread waits at a barrier, or has ended.
  virtual void thread_stopped() {}
  virtual void split_barrier(gpukit_cpu::code_site /*other*/) {}
  virtual void barrier() = 0;
  virtual void grid_barrier() {}
  virtual void lanes_met(unsigned warp, unsigned lanes, bool orders_memory) = 0;
  virtual void fence(bool /*is_for_block*/) {}
  virtual std::uint64_t absent_value(frame_id /*shuffle*/, unsigned /*rank*/) { return 0; }

  virtual void refused_launch(const char* /*reason*/) {}
  virtual void refused_call(const char* /*reason*/, allocation* /*memory*/,
                            std::uintptr_t /*address*/) {}
  virtual void status_read() {}

  /// Whether a kernel's failure is among what finish() reports.
  [[nodiscard]] virtual bool reports_failures() const { return false; }

  /// Reports, as the program ends. Gives the status to exit with, or 0 for the program's own.
  /// `signal` is 0 unless one is ending it.
  virtual int finish(int signal) = 0;
};

/// Makes the checker or the profiler, whichever library is linked.
std::unique_ptr<listener> make_listener();

}  // namespace gpukit_tools
