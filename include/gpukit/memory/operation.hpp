/// \file
/// One call of an algorithm: it brings the operands to the device, keeps aliased ones apart, and
/// knows whether the call must wait.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/index_check.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/transfer.hpp>
#include <gpukit/runtime/copy_account.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

/// How a kernel reads an input, compared with how it writes the output.
enum class reading : std::uint8_t {
  in_step,    ///< Element i is read only to make element i, so the two may be the same memory.
  once,       ///< Each element is read once, in order, but any output may be written meanwhile.
  at_random,  ///< Any element may be read after any has been written.
};

/// Readies resolved memory that a kernel on `on` will use where it is.
inline void use_in_place(const region& r, const queue& on, source_location caller) {
  if (r.empty()) return;
  require_on_device(r.tag, on.device, caller);
  note_use(r.data);
  if (r.is(memory_kind::managed) && on.recorder == nullptr &&
      has_concurrent_managed_access(on.device, caller)) {
    const counted_copy counted(0, caller);
    backend::prefetch(r.data, r.footprint(), on.device, on.stream);
  }
}

/// Name the output before the inputs, queue the kernel, and call finish().
class operation : immovable {
 public:
  explicit operation(source_location caller, waiting mode = waiting::as_needed)
      : caller_(caller), queue_(current_queue(caller)), mode_(mode) {}

  [[nodiscard]] source_location caller() const { return caller_; }
  [[nodiscard]] const queue& on() const { return queue_; }

  /// Finds out where `operand` is, and refuses it if this call cannot use it. Pinned memory that is
  /// touched once is used where it is; any other counts as a host range.
  region admit(const region& operand, reading order) {
    region r = resolved(operand, caller_);
    if (r.empty()) return r;
    if (r.page_locked || r.is(memory_kind::pinned)) {
      r.page_locked = order == reading::at_random;
      r.tag.kind = r.page_locked ? memory_kind::host : memory_kind::pinned;
    }
    require_usable(r, false, mode_, caller_);
    require_on_device(r.tag, queue_.device, caller_);
    if (!r.is(memory_kind::device)) require_wait();
    return r;
  }

  /// Where the kernel is to write `target`. `read_too` says that it also reads what is there.
  region output(const region& target, bool read_too = false) {
    return written_ = last_output(target, read_too);
  }

  /// The same, for a kernel that writes only after it has read all of its inputs.
  region last_output(const region& target, bool read_too = false) {
    const region r = admit(target, reading::in_step);
    if (!r.is(memory_kind::host)) {
      use_in_place(r, queue_, caller_);
      return r;
    }
    require_usable(r, true, mode_, caller_);
    host_output_ = r;
    return host_output_copy_ = read_too ? copy_of(r) : room_for(r);
  }

  /// Where the kernel is to read `source`: a copy, if it is on the host or the output would spoil
  /// it.
  region input(const region& source, reading order) {
    const region r = admit(source, order);
    const bool in_place = order == reading::in_step && same_elements(r, written_);
    if (r.is(memory_kind::host) || (!in_place && may_overlap(r, written_))) return copy_of(r);
    use_in_place(r, queue_, caller_);
    return r;
  }

  /// Device memory, until the operation ends.
  const allocation& scratch(std::size_t bytes) {
    return temporaries_.emplace_back(allocation::temporary(bytes, caller_));
  }

  /// Scratch with the shape and orientation of `model`.
  region room_for(const region& model) {
    const allocation& room =
        scratch(checked_product(model.size(), model.element_bytes, "bytes", caller_));
    return model.packed_at(room.data(), room.tag());
  }

  /// Checks indices into `size` elements for the function `user`. finish() then waits, to report
  /// them.
  index_guard guard(const char* user, std::size_t size) {
    recording& owner = queue_.recorder != nullptr ? *queue_.recorder : checks_;
    owner.must_verify = true;
    return owner.retain<index_check>(user, size, caller_).guard();
  }

  /// The kernel runs the user's code, so a fault must be thrown by this call.
  void require_wait() { must_wait_ = true; }

  void finish() {
    if (checks_.retained.empty()) {
      end_call(queue_, must_wait_, mode_, caller_);
    } else {
      backend::wait(queue_.stream, caller_);
      for (retained_resource* check : checks_.retained) check->verify(caller_);
    }
    if (!host_output_.empty()) copy_resolved(host_output_copy_, host_output_, caller_);
  }

 private:
  region copy_of(const region& original) {
    const region copy = room_for(original);
    copy_resolved(original, copy, caller_, mode_);
    return copy;
  }

  source_location caller_;
  queue queue_;
  waiting mode_;
  bool must_wait_ = false;
  region written_;
  region host_output_;
  region host_output_copy_;
  std::vector<allocation> temporaries_;
  recording checks_;  ///< Owns the index checks, unless a graph does.
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
