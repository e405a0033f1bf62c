/// \file
/// Checks launches and calls that a GPU would refuse, kernels that fail, and leaks.
#pragma once

#include "addresses.hpp"
#include "findings.hpp"

#include <gpukit/backend/cpu/running_block.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/toolkit/runtime/settings.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace gpukit_tools {

inline constexpr mistake refused_launch{
    "refused_launch",
    "round the number of blocks up, and keep a block to 1,024 threads and 48 KiB of shared memory; "
    "cudaFuncSetAttribute allows more that is dynamic"};
inline constexpr mistake unread_status{
    "unread_status",
    "call cudaGetLastError() after each launch; waiting does not report a refused one"};
inline constexpr mistake refused_call{"refused_call",
                                      "check the pointer, the size in bytes and the direction, and "
                                      "test the status that the call returns"};
inline constexpr mistake divided_barrier{
    "divided_barrier",
    "move the barrier out of the branch, so that all threads reach the same one"};
inline constexpr mistake failed_kernel{"failed_kernel",
                                       "mend this first: the rest of the grid did not run"};
inline constexpr mistake leak{"leak",
                              "free it with cudaFree(), or let a gpukit::device_vector own it"};

class launch_check {
 public:
  explicit launch_check(findings& found) : found_(found) {}

  void refuse_launch(const std::string& reason) {
    const frame_id place = calls().here();
    add(refused_launch, place, "a GPU refuses this launch: " + reason, "launched");
    unread_.insert(place);
  }

  void read_status() { unread_.clear(); }

  void refuse_call(const char* reason, const allocation* memory, std::uintptr_t address) {
    const frame_id place = calls().here();
    found_.add(refused_call, place, 0, [&] {
      return finding{refused_call, reason, {{"called", place}}, memory_place::of(memory, address)};
    });
  }

  void begin_launch() {
    static_shared_.clear();
    found_before_ = found_.all.size();
  }

  /// The running launch uses this `__shared__` variable.
  void use_variable(const allocation& memory) {
    static_shared_.emplace(memory.name, memory.bytes);
    using namespace gpukit::detail::backend;
    has_opted_in_ = running_block->launch().kind == launch_kind::checked ||
                    gpukit_cpu::settings().shared_bytes_allowed() > most_static_shared;
  }

  void split_barrier(gpukit_cpu::code_site other) {
    const frame_id place = calls().here();
    found_.add(divided_barrier, place, 0, [&] {
      return finding{divided_barrier,
                     text({"other threads of the block wait at another barrier, on line ",
                           other.line, ", which can hang a GPU"}),
                     {found_.running_thread("reached", place)}};
    });
  }

  void end_launch(const launch& ended, const kernel_failure* failure) {
    std::size_t bytes = 0;
    for (const auto& variable : static_shared_) bytes += variable.second;
    const std::size_t dynamic = ended.shape.shared_bytes;
    if (bytes != 0 && bytes + (has_opted_in_ ? 0 : dynamic) > most_static_shared) {
      add(refused_launch, ended.place,
          text({"a GPU refuses this launch: its __shared__ variables take ", bytes,
                " bytes and it asks for ", dynamic, " more, but it may have ", most_static_shared}),
          "launched");
    }
    if (failure != nullptr) note_failure(ended, *failure);
  }

  /// The program is ending, by a signal unless `is_normal`.
  void finish(bool is_normal, const std::vector<const allocation*>& unfreed) {
    for (const frame_id place : unread_)
      add(unread_status, place, "this launch failed, and the program never read its status",
          "launched");
    if (!is_normal) note_uncaught_refusal();
    // A program need not tidy up after a failed assertion.
    if (!is_normal || has_failed_) return;
    for (const allocation* memory : unfreed) {
      found_.add(leak, memory->made_at, 0, [&] {
        return finding{leak,
                       text({"these ", memory->bytes, " bytes of device memory are never freed"}),
                       {{"allocated", memory->made_at}},
                       memory_place::of(memory, memory->start)};
      });
    }
  }

 private:
  static constexpr std::size_t most_static_shared = std::size_t{48} * 1024;

  void add(const mistake& kind, frame_id place, const std::string& sentence, const char* action) {
    found_.add(kind, place, 0, [&] { return finding{kind, sentence, {{action, place}}}; });
  }

  void note_failure(const launch& ended, const kernel_failure& failure) {
    has_failed_ |= failure.status == cudaErrorAssert;
    for (std::size_t i = found_before_; i < found_.all.size(); ++i) {
      finding& earlier = found_.all[i];
      const bool is_stray = earlier.kind.name == host_pointer.name;
      const bool explains = is_stray || earlier.kind.name == misaligned_access.name ||
                            earlier.kind.cure == wrapped_index.cure;
      if (explains && failure.status == cudaErrorIllegalAddress) return;
      // A thread that fails uses the host's memory for its message.
      if (is_stray && is_blamed(earlier.parties[0].thread, failure)) earlier.count = 0;
    }
    found_.add(failed_kernel, failure.place, ended.place, [&] {
      return finding{failed_kernel,
                     "a kernel failed in " + failure.reason,
                     {{"failed", failure.place, ended.kernel, ended.place}}};
    });
  }

  static bool is_blamed(const std::optional<thread_id>& who, const kernel_failure& failure) {
    using gpukit::detail::backend::coordinates_text;
    return who && failure.reason.starts_with(text({"block ", coordinates_text(who->block),
                                                   ": in thread ", coordinates_text(who->thread)}));
  }

  /// gpukit's own launch() throws, which is no mistake if the program deals with it.
  void note_uncaught_refusal() {
    try {
      if (std::current_exception()) std::rethrow_exception(std::current_exception());
    } catch (const gpukit::launch_error& refusal) {
      refuse_launch(refusal.what());
    } catch (...) {  // NOLINT(bugprone-empty-catch): the C++ runtime has described it
    }
  }

  findings& found_;
  std::set<frame_id> unread_;
  std::set<std::pair<std::string, std::size_t>> static_shared_;
  std::size_t found_before_ = 0;
  bool has_opted_in_ = false;  ///< Whether over 48 KiB of shared memory is allowed.
  bool has_failed_ = false;
};

}  // namespace gpukit_tools
