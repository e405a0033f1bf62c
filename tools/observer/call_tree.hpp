/// \file
/// Numbers each place in the code together with the calls that led to it.
#pragma once

#include "listener.hpp"

#include <unwind.h>

#include <cstddef>
#include <cstdint>
#include <iterator>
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
    // Unlike backtrace() on macOS, the unwinder can walk a fiber's stack.
    struct trace {
      const void* codes[48];
      std::size_t depth = 0;
    } found;
    const auto add = [](_Unwind_Context* context, void* list) {
      trace& own = *static_cast<trace*>(list);
      const auto* const code = reinterpret_cast<const void*>(_Unwind_GetIP(context));
      if (code != nullptr) own.codes[own.depth++] = code;
      return own.depth < std::size(own.codes) ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(add, &found);
    frame_id place = 0;
    while (found.depth-- > 0) place = child(place, found.codes[found.depth]);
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
