/// \file
/// Rewrites `<<<>>>`, and the casts by which a kernel goes to cudaLaunchKernel. The library's
/// toolkit/detail/launch.hpp has what they become.
#pragma once

#include "functions.hpp"
#include "tokens.hpp"

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit_command {

/// Whether `<<<` or `>>>` starts at token `i`. As with nvcc, the angles may have spaces between.
inline bool has_three(const token_list& code, std::size_t i, std::string_view angle) {
  return code[i] == angle && code[i + 1] == angle && code[i + 2] == angle;
}

inline bool opens_launch(const token_list& code, std::size_t i) {
  return has_three(code, i, "<") && code[i - 1] != "operator" && code[i - 1] != "<";
}

/// Whether token `i` can be the last of an expression that the next one goes on with.
inline bool ends_operand(const token_list& code, std::size_t i) {
  if (code[i] == ")")
    return !is_one_of(code[code.partner(i) - 1], {"if", "for", "while", "switch", "constexpr"});
  return is_one_of(code[i], {"]", ">"}) ||
         (code.is_word(i) && !is_one_of(code[i], {"else", "do", "return"}));
}

/// The first token of the postfix expression that ends at `last`, or size() if there is none.
inline std::size_t start_of_operand(const token_list& code, std::size_t last) {
  for (std::size_t i = last; ends_operand(code, i);) {
    const bool is_name = code.is_word(i);
    i = code[i] == ">" ? code.angle_partner(i) : code.partner(i);
    if (i == code.size()) break;
    if (is_name && code[i - 1] == "template") --i;
    const bool is_joined = is_name && is_one_of(code[i - 1], {"::", ".", "->"});
    if (is_joined) --i;
    if ((is_name && !is_joined) || !ends_operand(code, i - 1)) return i;
    --i;
  }
  return code.size();
}

/// The first token of each of the items from `first` up to `end`. It gives none if an angle or a
/// pack makes the commas hard to read.
inline std::vector<std::size_t> items_in(const token_list& code, std::size_t first,
                                         std::size_t end) {
  std::vector<std::size_t> starts{first};
  for (std::size_t i = first; i < end; i = code.after(i)) {
    if (is_one_of(code[i], {"<", "..."})) return {};
    if (code[i] == ",") starts.push_back(i + 1);
  }
  return starts;
}

/// The `>>>` that ends the configuration from `first` on. Templates may close with one too, so it
/// prefers one whose arguments end the statement.
inline std::size_t end_of_configuration(const token_list& code, std::size_t first) {
  std::size_t found = code.size();
  for (std::size_t i = first;
       i < code.size() && code[i] != ";" && code.nesting(i) >= 0 && !opens_launch(code, i);
       i = code.after(i)) {
    if (!has_three(code, i, ">") || code[i + 3] != "(" || code.partner(i + 3) == code.size())
      continue;
    found = i;
    if (is_one_of(code[code.partner(i + 3) + 1], {";", ")", ":"})) break;
  }
  return found;
}

/// A lambda that calls `name` with the arguments in the parentheses at `open`. A literal null
/// pointer is repeated inside, since it would not stay one as a parameter.
inline std::string calling_lambda(const token_list& code, const std::string& name,
                                  std::size_t open) {
  std::string parameters, arguments;
  bool has_null = false;
  for (const std::size_t start : items_in(code, open + 1, code.partner(open))) {
    const std::string own = "gpukit_" + std::to_string(start - open);
    const bool is_null =
        is_one_of(code[start], {"0", "__null"}) && is_one_of(code[start + 1], {",", ")"});
    const char* const comma = start == open + 1 ? "" : ", ";
    parameters.append(comma).append("auto& ").append(is_null ? "" : own);
    arguments.append(comma).append(is_null ? code[start] : own);
    has_null |= is_null;
  }
  if (!has_null) return "[=](auto&... gpukit_all) { " + name + "(gpukit_all...); }";
  return "[=](" + parameters + ") { " + name + "(" + arguments + "); }";
}

/// Rewrites the launch whose `<<<` starts at token `open`.
inline void rewrite_launch(const token_list& code, const function_map& functions, std::size_t open,
                           edit_list& edits) {
  const auto refuse = [&](const char* sentence) { throw refusal(sentence, code.place_of(open)); };
  if (functions.side_of(open) == space::device)
    refuse("launches from kernels (dynamic parallelism) are not supported");
  const std::size_t first = start_of_operand(code, open - 1);
  if (first == code.size()) refuse("this launch has no kernel before its <<<");
  const std::size_t close = end_of_configuration(code, open + 3);
  if (close == code.size())
    refuse(
        "this launch lacks its >>> or its arguments: write kernel<<<blocks, threads>>>(arguments)");
  const std::size_t items = items_in(code, open + 3, close).size();
  if (items == 1 || items > 4)
    refuse(
        "a launch takes blocks and threads between <<< and >>>, and then at most shared bytes and "
        "a stream");

  std::string name;
  bool is_name = true;
  for (std::size_t i = first; i < open; ++i)
    name.append(i == first || code.tokens[i].gap.empty() ? "" : " ").append(edits.text_of(i));
  for (std::size_t i = first; i < open; i = (code[i] == "<" ? code.angle_partner(i) : i) + 1)
    is_name &= !is_one_of(code[i], {".", "->", "[", "?", "*"}) && (code[i] != "(" || i == first);
  for (std::size_t i = first; i < open + 3; ++i) edits[i].clear();
  const std::string kernel = is_name ? "[&](auto gpukit_probe) -> decltype(gpukit_probe(" + name +
                                           ")) { return nullptr; }, " +
                                           calling_lambda(code, name, close + 3)
                                     : name;
  edits[open] = " gpukit_cpu::launcher(" + kernel + ", gpukit_cpu::configure(";
  edits[close] = "))";
  edits[close + 1] = edits[close + 2] = "";
}

/// Throws if a kernel is called without `<<<>>>`, which would run it once on the host. A name that
/// the file uses in any other way is let be, since it may be a host function's too.
inline void refuse_plain_calls(const token_list& code, const function_map& functions) {
  std::vector<std::size_t> calls;
  std::set<std::string_view> other_names;
  bool says_global = false;
  for (std::size_t i = 0; i < code.size(); ++i) {
    says_global = code[i] == "__global__" || (says_global && !is_one_of(code[i], {";", "{"}));
    if (says_global || !functions.kernel_names.contains(code[i]) || opens_launch(code, i + 1))
      continue;
    const std::size_t next = code[i + 1] == "<" ? code.angle_partner(i + 1) + 1 : i + 1;
    if (opens_launch(code, next)) continue;
    if (code[next] == "(" && functions.side_of(i) != space::none &&
        is_one_of(code[i - 1], {";", "{", "}", ")", "else"})) {
      calls.push_back(i);
    } else {
      other_names.insert(code[i]);
    }
  }
  std::erase_if(calls, [&](std::size_t i) { return other_names.contains(code[i]); });
  if (calls.empty()) return;
  const std::string name(code[calls.front()]);
  throw refusal(name + " is a kernel, so it needs a launch: write " + name +
                    "<<<blocks, threads>>>(arguments)",
                code.place_of(calls.front()));
}

/// If the `void*` whose `*` is at `star` casts a kernel, wraps the kernel in remembered().
inline void rewrite_cast(const token_list& code, const function_map& functions, std::size_t star,
                         edit_list& edits) {
  if (!is_one_of(code[star + 1], {")", ">"})) return;
  std::size_t first = star + 2;
  while (code[first] == "(") ++first;
  std::size_t last = first + (code[first] == "&" ? 1 : 0);
  while (code[last] == "::" || code[last + 1] == "::") ++last;
  std::size_t before = star - 2;
  while (is_one_of(code[before], {"const", "(", "<", "reinterpret_cast"})) --before;
  const bool is_kernel = functions.kernel_names.contains(code[last]);
  if (!is_kernel && !(code.is_word(last) &&
                      is_one_of(code[before], {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"})))
    return;
  if (is_kernel && code[last + 1] == "<") last = code.angle_partner(last + 1);
  if (!is_one_of(code[last + 1], {",", ")", ";", "}", ":"})) return;
  edits[first].insert(0, "gpukit_cpu::remembered(");
  edits[last] += ')';
}

}  // namespace gpukit_command
