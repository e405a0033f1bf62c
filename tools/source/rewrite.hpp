/// \file
/// Turns a preprocessed `.cu` file into C++.
#pragma once

#include "functions.hpp"
#include "launches.hpp"
#include "observation.hpp"
#include "tokens.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>

namespace gpukit_command {

class rewriter {
 public:
  /// With `is_relocatable`, as with nvcc's `-rdc`, files share their device variables.
  rewriter(const token_list& code, const function_map& functions, bool is_relocatable)
      : code_(code), functions_(functions), edits_(code), is_relocatable_(is_relocatable) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code.is_word(i)) rewrite_word(i);
      if (code.tokens[i].kind == token_kind::directive && is_for_nvcc(code[i])) edits_[i].clear();
    }
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (opens_launch(code, i)) rewrite_launch(code, functions, i, edits_);
      if (code[i] == "*" && code[i - 1] == "void" && code.is_users(i))
        rewrite_cast(code, functions, i, edits_);
    }
    refuse_plain_calls(code, functions);
  }

  void add_observation() { observation_rewriter(code_, functions_, edits_).rewrite(); }

  [[nodiscard]] std::string result() const { return edits_.result(); }

  /// Whether the user's own code has a `volatile` type.
  [[nodiscard]] bool says_volatile() const { return says_volatile_; }

 private:
  /// The tokens of a declaration, up to its initialiser or its end.
  struct declaration {
    std::size_t first, end;
  };

  static bool is_for_nvcc(std::string_view directive) {
    return directive.starts_with("#pragma unroll") || directive.starts_with("#pragma nv_") ||
           directive.starts_with("#pragma diag_") || directive.starts_with("#pragma hd_warning");
  }

  void rewrite_word(std::size_t i) {
    const std::string_view word = code_[i];
    const space side = functions_.side_of(i);
    if (word == "__shared__") {
      rewrite_shared(i);
    } else if (is_one_of(word, {"__global__", "__host__", "__device__", "__constant__"})) {
      edits_[i] = is_own_variable(i) ? "static" : std::string(word.size(), ' ');
    } else if (word == "alignas" && code_[i + 1] == "(" &&
               is_one_of(code_[i - 1], {"__shared__", "__device__", "__constant__"})) {
      // C++ does not allow it after the `static` or `thread_local` that those become.
      edits_[i] = "__attribute__((aligned(::gpukit_cpu::alignment_for<";
      edits_[i + 1].clear();
      edits_[code_.partner(i + 1)] = ">())))";
    } else if (word == "__assert_fail" && (side == space::device || side == space::both)) {
      edits_[i] = "gpukit_cpu::fail_assertion";
    } else if (word == "__assert_rtn" && (side == space::device || side == space::both)) {
      edits_[i] = "gpukit_cpu::fail_mac_assertion";
    } else if (is_one_of(word,
                         {"__atomic_load", "__atomic_exchange", "__atomic_compare_exchange"}) &&
               code_.place_of(i).find("/cuda/std/") != std::string::npos) {
      edits_[i] = "::gpukit_cpu::polling" + std::string(word.substr(1));
    } else if (!code_.is_users(i)) {
      return;
    } else if (word == "__noinline__" && !is_one_of(code_[i - 1], {"(", ",", "::"})) {
      edits_[i] = "__attribute__((noinline))";
    } else if (word == "clock" && side == space::device && code_[i + 1] == "(" &&
               code_[i + 2] == ")" && !is_one_of(code_[i - 1], {".", "->", "::"})) {
      edits_[i] = "gpukit_cpu::device_clock";
    } else if (word == "volatile") {
      says_volatile_ |= !is_one_of(code_[i - 1], {"asm", "__asm", "__asm__"});
    }
  }

  [[nodiscard]] declaration declaration_around(std::size_t i) const {
    declaration found{i, i};
    while (found.first != 0 && !is_one_of(code_[found.first - 1], {";", "{", "}", ":"}) &&
           code_.tokens[found.first - 1].kind != token_kind::directive) {
      --found.first;
    }
    while (found.end < code_.size() && code_.nesting(found.end) >= 0 &&
           !is_one_of(code_[found.end], {";", "=", "{"}) && !opens_parameters(code_, found.end))
      found.end = std::min(code_.after(found.end), code_.size());
    return found;
  }

  /// The first of `words` in `within`, or its end.
  [[nodiscard]] std::size_t find(const declaration& within,
                                 std::initializer_list<std::string_view> words) const {
    std::size_t i = within.first;
    while (i < within.end && !is_one_of(code_[i], words)) ++i;
    return i;
  }

  /// Whether the keyword at `i` is the first of a device variable that other files cannot see, as
  /// is the rule with nvcc. So two files may each have one of the same name.
  bool is_own_variable(std::size_t i) {
    if (is_relocatable_ || !code_.is_users(i) || functions_.side_of(i) != space::none) return false;
    const declaration whole = declaration_around(i);
    if (find(whole, {"__device__", "__constant__"}) != i ||
        !is_one_of(code_[whole.end], {";", "="}))
      return false;
    const std::string_view name = code_[find(whole, {"[", ","}) - 1];
    if (find(whole, {"extern"}) != whole.end) declared_extern_.insert(name);
    return !declared_extern_.contains(name) &&
           find(whole, {"static", "inline", "template", "operator", "__shared__"}) == whole.end;
  }

  /// Makes a `__shared__` variable thread-local, since an OS thread runs one block at a time.
  void rewrite_shared(std::size_t i) {
    const declaration whole = declaration_around(i);
    const bool is_global = functions_.side_of(i) == space::none;
    const std::size_t keyword = find(whole, {"extern"});
    edits_[i] =
        is_global && find(whole, {"static"}) == whole.end ? "static thread_local" : "thread_local";
    if (keyword == whole.end && code_[whole.end] == "=") {
      throw refusal(
          "a __shared__ variable cannot have an initialiser: let one thread set it, and then call "
          "__syncthreads()",
          code_.place_of(i));
    }
    if (keyword == whole.end) return;
    edits_[keyword].clear();
    if (!is_global) edits_[i].clear();
    bool has_array = false;
    for (std::size_t k = whole.first; k < whole.end; k = code_.after(k)) {
      if (!code_.is_word(k) || code_[k + 1] != "[") continue;
      edits_[k] = "(&" + std::string(code_[k]) + ")";
      while (k < whole.end && code_[k] != ",") k = code_.after(k);
      if (k < code_.size()) edits_[k].insert(0, " = gpukit_cpu::dynamic_shared{}");
      has_array = true;
    }
    if (!has_array || code_[whole.end] != ";") {
      throw refusal(
          "extern __shared__ must declare an array, as in `extern __shared__ float cells[];`",
          code_.place_of(i));
    }
  }

  const token_list& code_;
  const function_map& functions_;
  edit_list edits_;
  bool is_relocatable_;
  bool says_volatile_ = false;
  std::set<std::string_view> declared_extern_;
};

}  // namespace gpukit_command
