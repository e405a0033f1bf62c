/// \file
/// Records which host addresses count as device, managed or pinned memory.
#pragma once

#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>

#include <cstddef>
#include <cstdint>
#include <map>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// Who may free a range.
struct ownership {
  enum : std::uint8_t {
    library,
    user,     ///< It came from one of CUDA's runtime calls.
    program,  ///< It is a `__device__` variable or registered host memory, which is never freed.
  } owner = library;
  int device = 0;         ///< The device whose reset frees it, if it is the user's.
  void* block = nullptr;  ///< What to free, if it is the user's memory.
};

class address_map {
 public:
  /// What lies at an address.
  struct place {
    memory_tag tag{memory_kind::host};
    std::size_t bytes_left = SIZE_MAX;  ///< To the end of its range, if it is in one.
    bool is_programs = false;
  };

  /// Records a range, unless it is device memory that would take its device over `capacity`.
  bool add(const void* data, std::size_t bytes, memory_tag tag, std::size_t capacity = SIZE_MAX,
           ownership held_by = {}) {
    const range fresh{bytes, tag, held_by};
    const lock held(guard_);
    if (fresh.charge() != 0 && used_[tag.device] + fresh.charge() > capacity) return false;
    ranges_[reinterpret_cast<std::uintptr_t>(data)] = fresh;
    used_[tag.device] += fresh.charge();
    return true;
  }

  void remove(const void* data) noexcept {
    const lock held(guard_);
    const auto found = ranges_.find(reinterpret_cast<std::uintptr_t>(data));
    if (found != ranges_.end()) erase(found);
  }

  /// Removes the range that starts at `data`, if there is one that is the user's and of this kind.
  /// Gives its block, or null.
  void* remove_users(const void* data, memory_kind kind) noexcept {
    const lock held(guard_);
    const auto found = ranges_.find(reinterpret_cast<std::uintptr_t>(data));
    if (found == ranges_.end()) return nullptr;
    const ownership held_by = found->second.held_by;
    if (held_by.owner != ownership::user || found->second.tag.kind != kind) return nullptr;
    erase(found);
    return held_by.block;
  }

  /// Removes the user's ranges that belong to `device`, and passes each one's block to `destroy`.
  void remove_all_users(int device, void (*destroy)(void*)) noexcept {
    const lock held(guard_);
    for (auto next = ranges_.begin(); next != ranges_.end();) {
      const auto current = next++;
      const ownership held_by = current->second.held_by;
      if (held_by.owner != ownership::user || held_by.device != device) continue;
      destroy(held_by.block);
      erase(current);
    }
  }

  place locate(const void* data) {
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    const lock held(guard_);
    auto found = ranges_.upper_bound(address);
    if (found == ranges_.begin()) return {};
    --found;
    const std::size_t offset = address - found->first;
    if (offset >= found->second.bytes) return {};
    return {found->second.tag, found->second.bytes - offset,
            found->second.held_by.owner == ownership::program};
  }

  memory_tag find(const void* data) { return locate(data).tag; }

  std::size_t used_bytes(int device) {
    const lock held(guard_);
    return used_[device];
  }

 private:
  struct range {
    std::size_t bytes = 0;
    memory_tag tag;
    ownership held_by;

    /// How much of its device's memory it takes.
    [[nodiscard]] std::size_t charge() const {
      return tag.kind == memory_kind::device && held_by.owner != ownership::program ? bytes : 0;
    }
  };
  using range_map = std::map<std::uintptr_t, range>;

  void erase(range_map::iterator gone) noexcept {
    used_[gone->second.tag.device] -= gone->second.charge();
    ranges_.erase(gone);
  }

  process_mutex guard_;
  range_map ranges_;
  std::size_t used_[max_devices] = {};
};

GPUKIT_SHARED_STATE inline address_map& addresses() {
  static address_map* slot = nullptr;
  return lasting_state(slot);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
