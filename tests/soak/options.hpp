// The soak's command line.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "step.hpp"

namespace soak {

inline constexpr const char* usage =
    "Usage: soak [--seed N] [--seconds N] [--unshared]\n"
    "       soak --seed N --thread N --step N\n"
    "  --seconds N  how long to run, after a warm-up of a fifth as long (default 3)\n"
    "  --unshared   no other process uses the GPU, so judge its free memory too\n"
    "  --step N     run only that step of that thread, as a failure names it\n";

struct options {
  std::uint32_t seed = 1, seconds = 3;
  std::optional<std::uint32_t> thread, step;
  bool unshared = false;
};

// Nothing, if the command line is wrong.
inline std::optional<options> parse(std::span<char*> arguments) {
  options chosen;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string name = arguments[i];
    if (name == "--unshared") {
      chosen.unshared = true;
      continue;
    }
    if (++i == arguments.size()) return std::nullopt;
    const std::string text = arguments[i];
    const char* const last = text.data() + text.size();
    std::uint32_t value = 0;
    const auto [end, status] = std::from_chars(text.data(), last, value);
    if (status != std::errc{} || end != last) return std::nullopt;

    if (name == "--seed") {
      chosen.seed = value;
    } else if (name == "--seconds") {
      chosen.seconds = value;
    } else if (name == "--thread" && value < threads) {
      chosen.thread = value;
    } else if (name == "--step") {
      chosen.step = value;
    } else {
      return std::nullopt;
    }
  }
  if (chosen.thread.has_value() != chosen.step.has_value()) return std::nullopt;
  return chosen;
}

}  // namespace soak
