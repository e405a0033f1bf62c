/// \file
/// What a graph gathers while it is recorded.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>

#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Anything that must live as long as a graph.
class keepsake : immovable {
 public:
  virtual ~keepsake() = default;

  /// Throws if the work that has just finished left an error here.
  virtual void verify(source_location /*caller*/) {}
};

struct recording : immovable {
  /// The stream that was current before, for what must happen now: allocations and uploads.
  backend::stream_handle setup = nullptr;
  /// A recorded call would have waited, so each run must.
  bool must_wait = false;
  /// Recorded work can leave an error in `kept`, so even an _async run must wait.
  bool must_verify = false;
  std::vector<keepsake*> kept;

  /// A new `Thing`, which lives as long as this does.
  template <class Thing, class... Arguments>
  Thing& keep(Arguments&&... arguments) {
    keepsake*& place = kept.emplace_back();
    auto* const thing = new Thing(std::forward<Arguments>(arguments)...);
    place = thing;
    return *thing;
  }

  ~recording() {
    for (const keepsake* thing : kept) delete thing;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
