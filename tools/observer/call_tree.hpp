/// \file
/// Numbers each place in the code together with the calls that led to it.
#pragma once

#include "listener.hpp"

#include <execinfo.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace gpukit_tools {

class call_tree {
 public:
  struct frame {
    frame_id caller;
    const void* code;  ///< A return address.
  };

  [[nodiscard]] const frame& operator[](frame_id id) const { return frames_[id]; }

  frame_id child(frame_id caller, const void* code) {
    const auto hash = (reinterpret_cast<std::uintptr_t>(code) + std::size_t{caller} * 977);
    frame_id& recent = recent_[hash % recent_.size()];
    if (frames_[recent].code != code || frames_[recent].caller != caller)
      recent = look_up(caller, code);
    return recent;
  }

  /// Where the calling thread is now.
  frame_id here() {
    void* codes[48];
    frame_id place = 0;
    for (int depth = backtrace(codes, 48); depth-- > 0;) place = child(place, codes[depth]);
    return place;
  }

 private:
  [[gnu::noinline]] frame_id look_up(frame_id caller, const void* code) {
    const auto [known, is_new] =
        numbers_.try_emplace({caller, code}, static_cast<frame_id>(frames_.size()));
    if (is_new) frames_.push_back({caller, code});
    return known->second;
  }

  std::vector<frame> frames_{{0, nullptr}};
  std::map<std::pair<frame_id, const void*>, frame_id> numbers_;
  std::vector<frame_id> recent_ = std::vector<frame_id>(8192);
};

call_tree& calls();

}  // namespace gpukit_tools
