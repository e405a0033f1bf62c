/// \file
/// Records which host addresses count as device, managed or pinned memory.
#pragma once

#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>

#include <cstddef>
#include <cstdint>
#include <map>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

class address_map {
 public:
  /// Records a range, unless it is device memory that would take its device over `capacity`.
  bool add(const void* data, std::size_t bytes, memory_tag tag, std::size_t capacity = SIZE_MAX) {
    const lock held(guard_);
    const std::size_t charged = tag.kind == memory_kind::device ? bytes : 0;
    if (charged != 0 && used_[tag.device] + charged > capacity) return false;
    ranges_[reinterpret_cast<std::uintptr_t>(data)] = {bytes, tag};
    used_[tag.device] += charged;
    return true;
  }

  void remove(const void* data) noexcept {
    const lock held(guard_);
    const auto found = ranges_.find(reinterpret_cast<std::uintptr_t>(data));
    if (found == ranges_.end()) return;
    const range& gone = found->second;
    if (gone.tag.kind == memory_kind::device) used_[gone.tag.device] -= gone.bytes;
    ranges_.erase(found);
  }

  memory_tag find(const void* data) {
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    const lock held(guard_);
    auto found = ranges_.upper_bound(address);
    if (found == ranges_.begin()) return {memory_kind::host};
    --found;
    return address - found->first < found->second.bytes ? found->second.tag
                                                        : memory_tag{memory_kind::host};
  }

  std::size_t used_bytes(int device) {
    const lock held(guard_);
    return used_[device];
  }

 private:
  struct range {
    std::size_t bytes;
    memory_tag tag;
  };
  mutex guard_;
  std::map<std::uintptr_t, range> ranges_;
  std::size_t used_[max_devices] = {};
};

GPUKIT_SHARED_STATE inline address_map& addresses() {
  static auto& instance = *new address_map;
  return instance;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
