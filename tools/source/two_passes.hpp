/// \file
/// Joins two outputs of the preprocessor, one with `__CUDA_ARCH__` and one without, into one
/// program.
///
/// Where they differ, device functions take the device's text and host functions the host's. A
/// function for both sides gets both bodies, and chooses as it runs.
#pragma once

#include "functions.hpp"
#include "tokens.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace gpukit_command {

/// One token of the user's, as each pass has it.
struct token_pair {
  std::size_t host, device;
};

/// The longest run of tokens that both passes have from the same lines, in the same order.
inline std::vector<token_pair> common_tokens(const token_list& host, const token_list& device) {
  using origin = std::tuple<std::uint32_t, std::string_view, std::string_view>;
  const auto origin_of = [](const token_list& code, std::size_t i) {
    return origin{code.tokens[i].line, code[i], code.files[code.tokens[i].file].quoted};
  };
  std::map<origin, std::vector<std::size_t>> places;
  for (std::size_t i = device.size(); i-- != 0;) {
    if (device.is_users(i)) places[origin_of(device, i)].push_back(i);
  }

  struct link {
    token_pair pair;
    std::size_t before;
  };
  std::vector<link> links;
  std::vector<std::size_t> ends;  // Of the best run of each length so far.
  for (std::size_t i = 0; i < host.size(); ++i) {
    if (!host.is_users(i)) continue;
    std::vector<std::size_t>& left = places[origin_of(host, i)];
    if (left.empty()) continue;
    const auto end = std::ranges::lower_bound(ends, left.back(), {},
                                              [&](std::size_t k) { return links[k].pair.device; });
    links.push_back({{i, left.back()}, end == ends.begin() ? SIZE_MAX : end[-1]});
    left.pop_back();
    (end == ends.end() ? ends.emplace_back() : *end) = links.size() - 1;
  }
  std::vector<token_pair> run;
  for (std::size_t k = ends.empty() ? SIZE_MAX : ends.back(); k != SIZE_MAX; k = links[k].before)
    run.push_back(links[k].pair);
  std::ranges::reverse(run);
  return run;
}

class pass_joiner {
 public:
  /// One line for each place where host code has to see the device's text.
  std::string warnings;

  pass_joiner(const token_list& host, const token_list& device)
      : host_(host),
        device_(device),
        host_functions_(host),
        device_functions_(device),
        edits_(host) {
    for (const source_file& file : host.files) host_files_.insert(file.quoted);
    std::vector<token_pair> common = common_tokens(host, device);
    for (const token_pair& pair : common) device_place_[pair.host] = pair.device;
    common.push_back({host.size(), device.size()});
    token_pair first{0, 0};
    for (const token_pair& end : common) {
      if (first.host != end.host || first.device != end.device) settle(first, end);
      first = {end.host + 1, end.device + 1};
    }
  }

  [[nodiscard]] std::string result() const { return edits_.result(); }

 private:
  static std::string line_marker(const token_list& code, std::size_t i) {
    const source_file& file = code.files[code.tokens[i].file];
    return "\n# " + std::to_string(code.tokens[i].line) + " " + std::string(file.quoted) +
           (file.is_users ? "\n" : " 3\n");
  }

  /// A system header always stays as the host has it, if the host has it.
  [[nodiscard]] std::string device_text(std::size_t first, std::size_t end) const {
    std::string text;
    for (std::size_t i = first; i < end; ++i) {
      const token& own = device_.tokens[i];
      if (!device_.is_users(i) && host_files_.contains(device_.files[own.file].quoted)) continue;
      text.append(text.empty() || own.gap.find('\n') != std::string_view::npos
                      ? line_marker(device_, i)
                      : own.gap)
          .append(own.text);
    }
    return text;
  }

  /// Puts `text` before the host's token `i`, which keeps its line.
  void insert(std::size_t i, const std::string& text) {
    if (!text.empty()) edits_[i].insert(0, text + line_marker(host_, i));
  }

  /// The passes differ from `first` up to `end`.
  void settle(token_pair first, token_pair end) {
    const std::string for_device = device_text(first.device, end.device);
    std::vector<std::size_t> for_host;
    for (std::size_t i = first.host; i < end.host; ++i) {
      if (host_.is_users(i)) for_host.push_back(i);
    }
    if (for_device.empty() && for_host.empty()) return;

    // The difference is inside a body only if that began before it.
    const function_body& body = host_functions_.around(first.host == 0 ? 0 : first.host - 1);
    const bool is_inside = body.open < first.host && body.close >= end.host;
    const bool is_in_outer = !is_inside && host_functions_.around(end.host).open < first.host;
    const function_body& owner = is_in_outer ? host_functions_.around(end.host) : body;
    const space side = is_inside || is_in_outer ? owner.side : space::none;
    if (side == space::host) return;
    if (side == space::both && device_place_.contains(owner.open)) {
      keep_both(owner);
      return;
    }
    if (side != space::device && !for_host.empty()) {
      if (for_device.empty() && !is_device_code(for_host)) return;
      if (!is_device_code(for_host)) warn(for_host.front());
    }
    for (const std::size_t i : for_host) edits_[i].clear();
    insert(end.host, for_device);
  }

  /// Whether these tokens of the host's pass declare only things that the host cannot use.
  [[nodiscard]] bool is_device_code(const std::vector<std::size_t>& tokens) const {
    const auto has = [&](std::string_view word) {
      return std::ranges::any_of(tokens, [&](std::size_t i) { return host_[i] == word; });
    };
    return (has("__device__") || has("__global__")) && !has("__host__");
  }

  void warn(std::size_t i) {
    warnings += host_.place_of(i) +
                ": gpukit: warning: this depends on __CUDA_ARCH__ outside any function, so host "
                "code gets the device's version too\n";
  }

  void keep_both(const function_body& body) {
    if (!doubled_.insert(body.open).second) return;
    const function_body& twin = device_functions_.around(device_place_[body.open]);
    insert(body.open, "{ if (gpukit_cpu::takes_device_body())" +
                          device_text(twin.open, twin.close + 1) + " else");
    edits_[body.close] += " }";
  }

  const token_list& host_;
  const token_list& device_;
  const function_map host_functions_, device_functions_;
  edit_list edits_;
  std::set<std::string_view> host_files_;
  std::map<std::size_t, std::size_t> device_place_;
  std::set<std::size_t> doubled_;
};

}  // namespace gpukit_command
