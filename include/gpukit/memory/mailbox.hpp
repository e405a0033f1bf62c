/// \file
/// Mapped host memory in which a kernel leaves a small result, which saves a copy.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr std::size_t mailbox_bytes = 1024;

/// Each word carries four bytes of the result and a flag, so the host can see it arrive without a
/// fence on either side.
class mailbox : immovable {
 public:
  static constexpr std::uint64_t arrived = std::uint64_t{1} << 32;

  mailbox(std::size_t words, source_location caller) : box_(take(caller)), count_(words) {
    for (std::size_t i = 0; i < count_; ++i) box_->words[i] = 0;
  }

  ~mailbox() {
    const lock held(spares().guard);
    box_->next = spares().first;
    spares().first = box_;
  }

  [[nodiscard]] std::uint64_t* words() const { return box_->words; }

  /// Polls for the result, which is about 2 us quicker than synchronising. After 1 ms it does
  /// synchronise, since only that can sleep or report a fault. Call end_call() first: a device
  /// without concurrent managed access needs the wait that it makes.
  template <class T>
  T collect(const queue& on, source_location caller) const {
    constexpr std::int64_t poll_nanoseconds = 1'000'000;
    const std::int64_t start = nanoseconds_now();
    as_words<T> result;
    for (std::size_t i = 0; i < count_;) {
      const std::uint64_t word = __atomic_load_n(&box_->words[i], __ATOMIC_ACQUIRE);
      if (word >= arrived) {
        result.words[i++] = static_cast<unsigned>(word);
      } else if (nanoseconds_now() - start > poll_nanoseconds) {
        backend::wait(on.stream, caller);
      }
    }
    return result.value();
  }

 private:
  struct box {
    std::uint64_t words[mailbox_bytes / 4];
    box* next;
  };

  struct spare_boxes {
    process_mutex guard;
    box* first = nullptr;
  };

  GPUKIT_SHARED_STATE static spare_boxes& spares() {
    static spare_boxes instance;
    return instance;
  }

  static box* take(source_location caller) {
    const lock held(spares().guard);
    if (box* const spare = spares().first) {
      spares().first = spare->next;
      return spare;
    }
    void* const fresh = backend::allocate_pinned(sizeof(box), caller);
    if (fresh == nullptr) {
      refuse<out_of_memory>(
          caller, {"the host cannot pin ", bytes_text(sizeof(box)), " for a kernel's result"});
    }
    return static_cast<box*>(fresh);
  }

  box* box_;
  std::size_t count_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
