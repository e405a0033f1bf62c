/// \file
/// What the checks have found. Each is described when it first happens, and then only counted.
#pragma once

#include "../observer/call_tree.hpp"
#include "../observer/listener.hpp"

#include <gpukit/core/text.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace gpukit_tools {

using gpukit::detail::text;

/// One kind of mistake. The `name` is what the JSON calls it.
struct mistake {
  std::string_view name;
  const char* cure;
  bool is_note = false;
};

struct thread_id {
  uint3 block, thread;
};

inline uint3 coordinates(std::uint64_t number, dim3 extents) {
  const std::uint64_t row = number / extents.x;
  return {static_cast<unsigned>(number % extents.x), static_cast<unsigned>(row % extents.y),
          static_cast<unsigned>(row / extents.y)};
}

/// One of the accesses or calls that a mistake involves.
struct party {
  std::string action;
  frame_id place = 0;
  const char* kernel = nullptr;
  frame_id launched_at = 0;
  std::optional<thread_id> thread = std::nullopt;
};

struct memory_place {
  space where;
  std::string name;
  std::size_t bytes;
  std::int64_t offset;
  frame_id made_at, freed_at;

  static std::optional<memory_place> of(const allocation* memory, std::uintptr_t address) {
    if (memory == nullptr) return {};
    return memory_place{memory->where,   memory->name,
                        memory->bytes,   static_cast<std::int64_t>(address - memory->start),
                        memory->made_at, memory->freed_at};
  }
};

struct finding {
  mistake kind;
  std::string sentence;
  std::vector<party> parties;
  std::optional<memory_place> memory = std::nullopt;
  std::uint64_t count = 1;
};

inline const char* verb_for(access_kind kind) {
  // The emulator begins most updates with an atomic read, so the two cannot be told apart.
  if (kind == access_kind::atomic_update || kind == access_kind::atomic_read)
    return "used atomically";
  return writes(kind) ? "written" : "read";
}

class findings {
 public:
  std::vector<finding> all;
  const launch* running = nullptr;

  /// Counts a mistake at one place or between two. `describe()` gives its finding.
  template <class Describe>
  void add(const mistake& kind, frame_id place, frame_id other, const Describe& describe) {
    const auto [known, is_new] = numbers_.try_emplace({kind.cure, place, other}, all.size());
    if (is_new) {
      all.push_back(describe());
    } else {
      ++all[known->second].count;
    }
  }

  /// Counts a mistake that is one access.
  void add(const mistake& kind, const access& made, const char* sentence) {
    add(kind, made.place, 0, [&] {
      return finding{kind, sentence, {maker_of(made)}, memory_place::of(made.memory, made.address)};
    });
  }

  [[nodiscard]] party running_thread(std::string action, frame_id place) const {
    return {std::move(action), place, running->kernel, running->place, {{blockIdx, threadIdx}}};
  }

  [[nodiscard]] party maker_of(const access& made) const {
    if (made.by == actor::kernel) return running_thread(verb_for(made.kind), made.place);
    const char* const by = made.by == actor::host ? " by the host" : " by this call";
    return {text({verb_for(made.kind), by}), calls().here()};
  }

 private:
  std::map<std::tuple<const char*, frame_id, frame_id>, std::size_t> numbers_;
};

}  // namespace gpukit_tools
