/// \file
/// Gathers each kernel's counts by source line, with the worst first and a sentence for each bad
/// one.
#pragma once

#include "../observer/source_lines.hpp"
#include "counters.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace gpukit_tools {

using tallies = std::array<tally, kinds_of_traffic>;

struct traffic_words {
  const char *key, *label, *unit, *verb;
};

inline constexpr traffic_words words_for_traffic[kinds_of_traffic] = {
    {"global_load", "global load", "sectors", "loads"},
    {"global_store", "global store", "sectors", "stores"},
    {"shared_load", "shared load", "wavefronts", "loads from shared memory in"},
    {"shared_store", "shared store", "wavefronts", "stores to shared memory in"},
    {"global_atomic", "global atomic", "turns", "updates atomically in"},
    {"shared_atomic", "shared atomic", "turns", "updates shared memory atomically in"}};

inline std::string whole(double count) { return text({std::llround(count)}); }
inline std::string tenths(double ratio) { return text({std::round(ratio * 10) / 10}); }

/// Such as "1 sector" or "2.5 turns".
inline std::string with_unit(const std::string& number, std::size_t kind) {
  std::string words = number + " " + words_for_traffic[kind].unit;
  if (number == "1") words.pop_back();
  return words;
}

/// A misaligned row costs a fifth sector, which is not worth a sentence.
inline bool is_bad(const tally& counts) { return counts.actual > 1.3 * counts.fewest; }

/// The usual distance between the addresses of neighbouring lanes, or 0 if most have none.
inline std::size_t usual_stride(const request& one) {
  std::map<std::size_t, int> seen;
  std::uintptr_t last = 0;
  gpukit_cpu::for_each_lane(one.lanes, [&](unsigned lane) {
    const std::uintptr_t own = one.addresses[lane];
    if (last != 0) ++seen[std::max(own, last) - std::min(own, last)];
    last = own;
  });
  for (const auto& [stride, count] : seen) {
    if (2 * count >= std::popcount(one.lanes)) return stride;
  }
  return 0;
}

inline std::string cause_of(const request& one, cost own) {
  if (is_atomic(one.first.kind))
    return text({"up to ", own.actual, " lanes of a warp meet on one address"});
  const std::size_t stride = usual_stride(one);
  const std::string apart = text({"neighbouring threads are ", stride, " bytes apart"});
  if (is_shared(one.first.kind)) {
    const std::string conflict = text(
        {(own.actual + own.fewest - 1) / own.fewest, " lanes want different words of one bank"});
    return stride > one.first.bytes ? apart + ", so " + conflict : conflict;
  }
  if (stride == one.first.bytes)
    return "a warp's addresses come in runs that do not fill their sectors";
  return stride == 0 ? "a warp's addresses are scattered" : apart;
}

inline std::string advice_for(const source_line& line, std::size_t kind, const tally& counts) {
  const traffic_words& say = words_for_traffic[kind];
  return text({line.label(), " ", say.verb, " ",
               with_unit(tenths(counts.actual / counts.requests), kind), " a request where ",
               tenths(counts.fewest / counts.requests),
               " would do: ", cause_of(counts.worst, counts.worst_cost)});
}

struct line_summary {
  source_line line;
  tallies counts;

  template <class Value>
  [[nodiscard]] double total(const Value& value) const {
    double sum = 0;
    for (const tally& each : counts) sum += std::invoke(value, each);
    return sum;
  }

  [[nodiscard]] std::vector<std::string> advice() const {
    std::vector<std::string> sentences;
    for (std::size_t kind = 0; kind < kinds_of_traffic; ++kind) {
      if (is_bad(counts[kind])) sentences.push_back(advice_for(line, kind, counts[kind]));
    }
    return sentences;
  }
};

struct kernel_summary {
  const kernel_counts* kernel;
  tallies counts{};
  std::vector<line_summary> lines;

  /// Such as "[with int Width = 32]" for a template's instance, and otherwise nothing.
  [[nodiscard]] std::string instance() const {
    const std::size_t start = kernel->signature.rfind(") [");
    return start == std::string::npos ? "" : kernel->signature.substr(start + 2);
  }

  [[nodiscard]] std::string title() const {
    constexpr std::size_t longest = 80;
    const std::string own = instance();
    return text({kernel->name, own.empty() || own.size() > longest ? "" : " " + own, ", ",
                 kernel->launches, kernel->launches == 1 ? " launch" : " launches"});
  }

  /// Empty unless the counts are estimates.
  [[nodiscard]] std::string caveat() const {
    if (!kernel->is_sampled()) return "";
    return text({"Sampled: the counts are scaled up from ", kernel->watched_blocks, " of ",
                 kernel->blocks, " blocks",
                 kernel->has_long_threads ? ", and from the start of long loops." : "."});
  }
};

inline std::vector<kernel_summary> summarise(const std::deque<kernel_counts>& kernels) {
  std::set<frame_id> places;
  for (const kernel_counts& kernel : kernels) {
    places.insert(kernel.launched_at);
    for (const auto& entry : kernel.by_place) places.insert(entry.first.first);
  }
  const source_lines lines(places);
  std::vector<kernel_summary> all;
  for (const kernel_counts& kernel : kernels) {
    kernel_summary& own = all.emplace_back(kernel_summary{&kernel, {}, {}});
    std::map<source_line, tallies> by_line;
    for (const auto& [where, counts] : kernel.by_place) {
      const auto kind = static_cast<std::size_t>(where.second);
      by_line[lines.of(where.first, kernel.launched_at)][kind].add(counts);
      own.counts[kind].add(counts);
    }
    for (const auto& [line, counts] : by_line) own.lines.push_back({line, counts});
    std::ranges::sort(own.lines, std::greater<>{}, [](const line_summary& each) {
      return std::tuple{each.total(&tally::waste), each.total(&tally::actual), ~each.line.number};
    });
  }
  return all;
}

}  // namespace gpukit_tools
