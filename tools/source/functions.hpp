/// \file
/// Finds the bodies of functions and lambdas, and on which side each runs. It goes by brackets and
/// by CUDA's keywords, and understands no more of C++ than that.
#pragma once

#include "tokens.hpp"

#include <cstddef>
#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

namespace gpukit_command {

/// Where code runs. `none` is for what is in no function.
enum class space : std::uint8_t { none, host, device, both };

struct function_body {
  std::size_t open, close;  ///< Its braces.
  space side;
};

/// Whether the `(` at `i` may start a function's parameters.
inline bool opens_parameters(const token_list& code, std::size_t i) {
  return code[i] == "(" &&
         !is_one_of(code[i - 1], {"__attribute__", "alignas", "decltype", "sizeof"});
}

class function_map {
 public:
  std::set<std::string_view> kernel_names;

  explicit function_map(const token_list& code) : code_(code), owners_(code.size() + 1) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i] == "{") open(i);
      owners_[i] = scopes_.back().body;
      if (code[i] == "}") {
        close(i);
      } else if (code[i] != "{") {
        read(i, scopes_.back().head);
      }
    }
  }

  /// The innermost body with a side of its own that holds token `i`, which may be one of its
  /// braces.
  [[nodiscard]] const function_body& around(std::size_t i) const { return bodies_[owners_[i]]; }
  [[nodiscard]] space side_of(std::size_t i) const { return around(i).side; }

 private:
  /// What has been seen so far in the current declaration or statement.
  struct declaration {
    bool says_host = false, says_device = false, says_global = false;
    bool has_parameters = false, has_initialisers = false;
    int depth = 0;
  };
  struct scope {
    std::size_t body;
    bool is_in_declaration;  ///< An initialiser's braces: the declaration continues after them.
    declaration head{};
  };

  void read(std::size_t i, declaration& head) {
    const std::string_view text = code_[i];
    if (text == ";") head = {.depth = head.depth};
    head.says_host |= text == "__host__";
    head.says_device |= text == "__device__" || text == "__global__";
    head.says_global |= text == "__global__";
    head.has_initialisers |= text == ":" && head.depth == 0 && head.has_parameters;
    if (head.depth == 0 && !head.has_parameters && opens_parameters(code_, i)) {
      head.has_parameters = true;
      if (head.says_global && code_.is_word(i - 1)) kernel_names.insert(code_[i - 1]);
    }
    head.depth += code_.nesting(i);
  }

  void open(std::size_t i) {
    const std::size_t outer = scopes_.back().body;
    declaration& head = scopes_.back().head;
    const bool follows_name =
        code_[i - 1] == ">" || (code_.is_word(i - 1) && code_[i - 1] != "mutable");
    const bool is_value = code_[i - 1] == "=" || (head.has_initialisers && follows_name) ||
                          (head.depth != 0 && outer == 0 && code_[i - 1] != ")");
    const bool is_marked = head.says_device || head.says_host;
    if (is_value || !(outer == 0 ? head.has_parameters : is_marked)) {
      scopes_.push_back({outer, is_value || head.depth != 0});
      return;
    }
    const space marked_side = head.says_host ? space::both : space::device;
    bodies_.push_back({i, code_.size(), head.says_device ? marked_side : space::host});
    head.says_device = head.says_host = false;
    scopes_.push_back({bodies_.size() - 1, head.depth != 0});
  }

  void close(std::size_t i) {
    if (scopes_.size() == 1) return;
    const scope ended = scopes_.back();
    scopes_.pop_back();
    if (ended.body != scopes_.back().body) bodies_[ended.body].close = i;
    if (!ended.is_in_declaration) scopes_.back().head = {};
  }

  const token_list& code_;
  std::vector<function_body> bodies_{{0, 0, space::none}};
  std::vector<std::size_t> owners_;
  std::vector<scope> scopes_{{0, false}};
};

}  // namespace gpukit_command
