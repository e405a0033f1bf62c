/// \file
/// Puts findings into words and into JSON, one for each mistake in the source.
#pragma once

#include "../observer/json.hpp"
#include "../observer/source_lines.hpp"
#include "findings.hpp"

#include <gpukit/backend/cpu/grid_launch.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace gpukit_tools {

class check_report {
 public:
  explicit check_report(const std::vector<finding>& all) : lines_(places_in(all)) {
    // A race also explains a read that came too early, and stores that happened to agree.
    std::set<source_line> racing;
    for (const finding& each : all) {
      if (each.kind.name == "race") racing.merge(lines_of(each));
    }
    for (const finding& each : all) {
      merged own{each, lines_of(each)};
      if ((each.kind.name == "unwritten" || each.kind.is_note) &&
          racing.contains(*own.lines.begin()))
        continue;
      merged* first = nullptr;
      for (merged& earlier : kept_) {
        if (earlier.count == 0 || !is_same_mistake(earlier, own)) continue;
        if (first == nullptr) {
          first = &earlier;
        } else {
          first->take(earlier);
        }
      }
      first != nullptr ? first->take(own) : kept_.push_back(own);
    }
    std::erase_if(kept_, [](const merged& each) { return each.count == 0; });
  }

  [[nodiscard]] std::size_t mistakes() const {
    return static_cast<std::size_t>(
        std::ranges::count(kept_, false, [](const finding& each) { return each.kind.is_note; }));
  }

  /// Empty if there is nothing to say.
  [[nodiscard]] std::string words() const {
    std::string all;
    for (const merged& each : kept_) all += words_for(each) + '\n';
    if (mistakes() == 0) return all;
    return text(
        {all, "gpukit check found ", mistakes(), mistakes() == 1 ? " mistake.\n" : " mistakes.\n"});
  }

  [[nodiscard]] std::string as_json() const {
    std::vector<std::string> mistakes, notes;
    for (const merged& each : kept_)
      (each.kind.is_note ? notes : mistakes).push_back(json_for(each));
    return json::object({{"mistakes", json::array(mistakes)}, {"notes", json::array(notes)}}) +
           '\n';
  }

 private:
  /// The first finding of a mistake, with the lines and the count of all.
  struct merged : finding {
    std::set<source_line> lines;

    void take(merged& other) {
      count += std::exchange(other.count, 0);
      lines.insert(other.lines.begin(), other.lines.end());
    }
  };

  /// One missing barrier makes races between several pairs of lines, on one array.
  static bool is_same_mistake(const merged& a, const merged& b) {
    if (a.kind.name != b.kind.name) return false;
    if (a.lines == b.lines) return true;
    const auto is_in_a = [&](const source_line& line) { return a.lines.contains(line); };
    const auto origin = [](const finding& one) { return one.memory ? one.memory->made_at : 0; };
    return a.parties.size() == 2 && origin(a) == origin(b) && std::ranges::any_of(b.lines, is_in_a);
  }

  static std::set<frame_id> places_in(const std::vector<finding>& all) {
    std::set<frame_id> places;
    for (const finding& each : all) {
      for (const party& side : each.parties) places.insert({side.place, side.launched_at});
      if (const auto& memory = each.memory) places.insert({memory->made_at, memory->freed_at});
    }
    return places;
  }

  static const char* name_of(space where) {
    constexpr const char* names[] = {"device", "managed", "pinned", "constant", "shared", "heap"};
    return names[static_cast<int>(where)];
  }

  [[nodiscard]] source_line line_of(const party& side) const {
    return lines_.of(side.place, side.launched_at);
  }

  [[nodiscard]] std::set<source_line> lines_of(const finding& one) const {
    std::set<source_line> lines;
    for (const party& side : one.parties) lines.insert(line_of(side));
    return lines;
  }

  [[nodiscard]] std::set<source_line> other_lines(const merged& one) const {
    std::set<source_line> others = one.lines;
    for (const source_line& line : lines_of(one)) others.erase(line);
    return others;
  }

  [[nodiscard]] std::string words_for(const party& side) const {
    using gpukit::detail::backend::coordinates_text;
    const std::vector<source_line> stack = lines_.stack_of(side.place, side.launched_at);
    std::string said = text({"  ", side.action, " at ", stack[0].label()});
    if (stack.size() > 1 && stack[1] != lines_.of(side.launched_at))
      said += " (called from " + stack[1].label() + ")";
    if (side.thread) {
      said += text({" by thread ", coordinates_text(side.thread->thread), " of block ",
                    coordinates_text(side.thread->block)});
    }
    return said;
  }

  [[nodiscard]] std::string words_for(const memory_place& memory) const {
    std::string said =
        text({"  byte ", memory.offset, " of ",
              memory.name.empty() ? "" : "`" + memory.name + "`, ", memory.bytes, " bytes of ",
              memory.made_at == 0 ? "dynamic " : "", name_of(memory.where), " memory"});
    if (const source_line made = lines_.of(memory.made_at); made.number != 0)
      said += (memory.name.empty() ? ", allocated at " : ", declared at ") + made.label();
    if (memory.freed_at != 0) said += ", freed at " + lines_.of(memory.freed_at).label();
    return said + '\n';
  }

  [[nodiscard]] std::string words_for(const merged& one) const {
    std::string said = text({line_of(one.parties[0]).label(),
                             one.kind.is_note ? ": note: " : ": error: ", one.sentence,
                             one.count > 1 ? text({" (", one.count, " times)"}) : "", "\n"});
    for (const party& side : one.parties) {
      said += words_for(side) + '\n';
      const party& last = one.parties.back();
      if (side.kernel != nullptr &&
          (&side == &last || side.launched_at != last.launched_at || side.kernel != last.kernel))
        said += text({"  in the kernel ", side.kernel, ", launched at ",
                      lines_.of(side.launched_at).label(), "\n"});
    }
    const char* lead = "  also at ";
    for (const source_line& line : other_lines(one))
      said += std::exchange(lead, ", ") + line.label();
    if (!said.ends_with('\n')) said += '\n';
    return text({said, one.memory && one.kind.name != "leak" ? words_for(*one.memory) : "",
                 "  cure: ", one.kind.cure, "\n"});
  }

  static json::members json_for(const source_line& line) {
    return {{"file", json::string(line.short_file())}, {"line", text({line.number})}};
  }

  static std::string json_for(uint3 at) {
    return json::array({text({at.x}), text({at.y}), text({at.z})});
  }

  [[nodiscard]] std::string json_for(const party& side) const {
    json::members all = json_for(line_of(side));
    all.emplace_back("action", json::string(side.action));
    if (side.kernel != nullptr) {
      all.emplace_back("kernel", json::string(side.kernel));
      all.emplace_back("launch", json::object(json_for(lines_.of(side.launched_at))));
    }
    if (side.thread) {
      all.emplace_back("block", json_for(side.thread->block));
      all.emplace_back("thread", json_for(side.thread->thread));
    }
    return json::object(all);
  }

  [[nodiscard]] std::string json_for(const merged& one) const {
    std::vector<std::string> places;
    places.reserve(one.parties.size());
    for (const party& side : one.parties) places.push_back(json_for(side));
    std::vector<std::string> others;
    for (const source_line& line : other_lines(one)) others.push_back(json::object(json_for(line)));
    json::members all{
        {"kind", json::string(one.kind.name)}, {"message", json::string(one.sentence)},
        {"cure", json::string(one.kind.cure)}, {"count", text({one.count})},
        {"places", json::array(places)},       {"other_lines", json::array(others)}};
    if (one.memory) {
      json::members memory = json_for(lines_.of(one.memory->made_at));
      memory.insert(memory.end(), {{"space", json::string(name_of(one.memory->where))},
                                   {"name", json::string(one.memory->name)},
                                   {"bytes", text({one.memory->bytes})},
                                   {"offset", text({one.memory->offset})}});
      all.emplace_back("allocation", json::object(memory));
    }
    return json::object(all);
  }

  source_lines lines_;
  std::vector<merged> kept_;
};

}  // namespace gpukit_tools
