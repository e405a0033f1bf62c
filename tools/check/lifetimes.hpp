/// \file
/// Checks that memory which a stream allocates or frees exists for the work of the other streams.
#pragma once

#include "findings.hpp"
#include "stream_order.hpp"

#include <map>

namespace gpukit_tools {

inline constexpr mistake early_free{
    "early_free",
    "make the freeing stream wait for an event after the last use, or free on the using stream"};
inline constexpr mistake early_use{"early_use",
                                   "make the using stream wait for an event after the allocation"};

class lifetime {
 public:
  void begin(const operation& allocating) { allocated_at_ = allocating.start; }

  void check_use(const access& made, const operation& user, stream_order& streams,
                 findings& found) {
    if (std::exchange(last_use_, user.start) == user.start) return;
    uses_[user.stream] = user.start;
    if (allocated_at_ != 0 &&
        streams.unordered_at(allocated_at_, streams.catch_up(user.stream)) != nullptr)
      found.add(early_use, made,
                "this memory is used before another stream is known to have allocated it");
  }

  void check_free(cudaStream_t stream, const allocation& memory, stream_order& streams,
                  findings& found) const {
    for (const auto& use : uses_) {
      const operation* const user = streams.unordered_at(use.second, streams.catch_up(stream));
      if (user == nullptr) continue;
      const frame_id place = calls().here();
      found.add(early_free, place, user->queued_at, [&] {
        return finding{early_free,
                       "this frees memory that another stream may still be using",
                       {{"freed", place}, {"used", user->queued_at, user->kernel, user->queued_at}},
                       memory_place::of(&memory, memory.start)};
      });
      return;
    }
  }

 private:
  moment allocated_at_ = 0, last_use_ = 0;
  std::map<cudaStream_t, moment> uses_;  ///< When each stream's last use began.
};

}  // namespace gpukit_tools
