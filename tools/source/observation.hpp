/// \file
/// Puts into a file the calls by which it tells the observer of its kernels and their variables.
/// The library's backend/cpu/api/observer.hpp declares them.
#pragma once

#include "functions.hpp"
#include "tokens.hpp"

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit_command {

class observation_rewriter {
 public:
  /// `edits` has the rewriting that every CUDA file gets.
  observation_rewriter(const token_list& code, const function_map& functions, edit_list& edits)
      : code_(code), functions_(functions), edits_(edits) {}

  void rewrite() {
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (code_[i] == "{" && functions_.around(i).open == i && i != 0) mark_function(i);
      if (code_.is_word(i)) rewrite_word(i);
      if (code_[i] == "*" && is_in_device_code(i) && code_.is_users(i)) mark_cast(i);
    }
  }

 private:
  /// A call or a declaration of the observer's, in pieces.
  static std::string observer(std::initializer_list<std::string_view> pieces) {
    std::string made = " ::gpukit_cpu::observer::";
    for (const std::string_view piece : pieces) made += piece;
    return made;
  }

  /// A declaration of variables, or with no `names`, of something else.
  struct declaration {
    std::size_t first, semicolon;
    std::vector<std::size_t> names;
  };

  [[nodiscard]] bool is_in_device_code(std::size_t i) const {
    return functions_.side_of(i) == space::device || functions_.side_of(i) == space::both;
  }

  /// The first token of the declaration or statement that holds token `i`.
  [[nodiscard]] std::size_t start_of(std::size_t i) const {
    while (i != 0 && i < code_.size() && !is_one_of(code_[i - 1], {";", "{", "}"}) &&
           code_.tokens[i - 1].kind != token_kind::directive) {
      i = code_[i - 1] == ")" ? code_.partner(i - 1) : i - 1;
    }
    return i;
  }

  [[nodiscard]] bool has(std::size_t first, std::size_t end,
                         std::initializer_list<std::string_view> words) const {
    while (first < end && !is_one_of(code_[first], words)) ++first;
    return first < end;
  }

  /// Thrust's algorithms run on the host here, so its accesses to device memory are no mistake.
  void mark_function(std::size_t open) {
    const std::size_t first = start_of(open);
    if (has(first, open, {"__global__"})) {
      edits_[open] += observer({"kernel_scope gpukit_kernel(__func__, __PRETTY_FUNCTION__);"});
    } else if (!code_.is_users(open) && code_.place_of(open).find("thrust") != std::string::npos &&
               has(first, open, {"execution_policy_base", "execution_policy"}) &&
               !has(first, open, {"constexpr"})) {
      edits_[open] += observer({"library_scope gpukit_library;"});
    }
  }

  /// Whether token `i`, outside any initialiser, is the name of a variable that is being declared.
  [[nodiscard]] bool names_variable(std::size_t i) const {
    return code_.is_word(i) && !is_one_of(code_[i - 1], {"struct", "union", "class", "enum"}) &&
           !is_one_of(code_[i], {"struct", "union", "enum"}) &&
           (is_one_of(code_[i + 1], {"[", ",", ";", "=", "{"}) ||
            (code_[i + 1] == "__attribute__" &&
             is_one_of(code_[code_.after(i + 2)], {",", ";", "="})) ||
            (code_[i + 1] == "(" && code_.tokens[i + 2].kind == token_kind::literal &&
             code_[i] != "alignas"));
  }

  [[nodiscard]] declaration declaration_from(std::size_t keyword) const {
    declaration found{start_of(keyword), keyword, {}};
    bool has_name = false;
    for (std::size_t& i = found.semicolon; i < code_.size() && code_[i] != ";";
         i = code_.after(i)) {
      if (code_[i] == "<" && code_.angle_partner(i) < code_.size()) i = code_.angle_partner(i);
      if (code_[i] == ",") has_name = false;
      if (has_name) continue;
      if (code_[i] == "(" && code_[i + 1] == "*" && code_.is_word(i + 2) && code_[i + 3] != "(") {
        found.names.push_back(i + 2);
        has_name = true;
      } else if (opens_parameters(code_, i) || code_.nesting(i) < 0 || code_[i] == "operator") {
        return {};
      } else if (names_variable(i)) {
        found.names.push_back(i);
        has_name = true;
      }
    }
    return found.semicolon < code_.size() ? found : declaration{};
  }

  void rewrite_word(std::size_t i) {
    const std::string_view word = code_[i];
    if (word == "__shared__") rewrite_shared(i);
    const bool is_global = functions_.side_of(i) == space::none;
    if (is_global ? is_one_of(word, {"__device__", "__constant__"}) || is_managed(i)
                  : word == "static" && is_in_device_code(i) && code_.is_users(i)) {
      adopt_variables(i, is_global);
    }
  }

  /// `__managed__` is a macro for the attribute that begins at `i`.
  [[nodiscard]] bool is_managed(std::size_t i) const {
    return code_[i] == "__attribute__" && code_[i + 5].ends_with("gpukit_managed\"");
  }

  /// Each variable becomes a reference to memory that the observer has placed.
  void rewrite_shared(std::size_t keyword) {
    const declaration whole = declaration_from(keyword);
    if (whole.names.empty() || has(whole.first, whole.names[0], {"extern", "template"}) ||
        code_[whole.names[0] + 1] == "{")
      return;
    edits_[keyword] =
        has(whole.first, whole.names[0], {"static"}) ? "thread_local" : "static thread_local";
    for (std::size_t i : whole.names) {
      const std::string name(code_[i]);
      edits_[i] = code_[i + 1] == "[" ? "(&" + name + ")" : "&" + name;
      if (code_[i - 1] == "*" && code_[i - 2] == "(") i = code_.after(i - 2);
      while (!is_one_of(code_[i], {",", ";"})) i = code_.after(i);
      edits_[i].insert(0,
                       " =" + observer({"shared_variable<decltype(", name, ")>(\"", name, "\")"}));
    }
  }

  void adopt_variables(std::size_t keyword, bool is_global) {
    const declaration whole = declaration_from(keyword);
    if (whole.names.empty() || whole.semicolon == last_adopted_) return;
    const auto says = [&](std::initializer_list<std::string_view> words) {
      return has(whole.first, whole.names[0], words);
    };
    if (says({"__shared__", "constexpr", "typedef", "using"}) || (!is_global && says({"const"})) ||
        (says({"extern"}) && !has(keyword, whole.semicolon, {"="})))
      return;
    last_adopted_ = whole.semicolon;
    const auto call = [&](std::size_t i, const std::string& what) {
      std::string& after = edits_[whole.semicolon];
      if (is_global)
        after +=
            " static const bool gpukit_adopted_" + std::to_string(i) + " __attribute__((unused)) =";
      after += what + ';';
    };
    if (says({"template"}) || code_[whole.names[0] - 1] == "::") {
      call(keyword, observer({"expect_unknown_variables()"}));
      return;
    }
    std::string where = observer({says({"__constant__"}) ? "space::constant" : "space::device"});
    if (says({"\"gpukit_managed\"", "\"__DATA,gpukit_managed\""}))
      where = observer({"space::managed"});
    edits_[keyword].insert(0, "__attribute__((aligned(1024))) ");
    for (const std::size_t i : whole.names) {
      const std::string_view name = code_[i];
      call(i, observer({"adopt(__builtin_addressof(", name, "), sizeof ", name, ",", where, ", \"",
                        name, "\", alignof(decltype(", name, ")))"}));
    }
  }

  /// How wide a GPU's accesses are, and so how they must be aligned, depends on a pointer's type.
  void mark_cast(std::size_t star) {
    if (!code_.is_word(star - 1) ||
        is_one_of(code_[star - 1], {"void", "char", "short", "int", "unsigned", "float"}))
      return;
    const std::size_t open = star - (code_[star - 2] == "const" ? 3 : 2);
    if (code_[open - 1] == "reinterpret_cast" && code_[star + 1] == ">" && code_[star + 2] == "(") {
      edits_[open - 1].insert(0, observer({"seen_as("}));
      edits_[code_.partner(star + 2)] += ')';
    } else if (code_[open] == "(" && code_[star + 1] == ")" &&
               (!code_.is_word(open - 1) || code_[open - 1] == "return") &&
               !is_one_of(code_[open - 1], {")", ">", "]"}) &&
               (code_.is_word(star + 2) || is_one_of(code_[star + 2], {"(", "&"})) &&
               !is_one_of(code_[star + 2], {"nullptr", "__null"})) {
      edits_[star + 1] +=
          "(" + observer({"cast_to<", open + 3 == star ? "const " : "", code_[star - 1], ">)"});
    }
  }

  const token_list& code_;
  const function_map& functions_;
  edit_list& edits_;
  std::size_t last_adopted_ = 0;
};

}  // namespace gpukit_command
