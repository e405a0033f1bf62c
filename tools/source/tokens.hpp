/// \file
/// Cuts the preprocessor's output into tokens, which put together give that text again.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit_command {

/// What the command tells its user before it gives up: one sentence, and where it applies.
struct refusal : std::runtime_error {
  explicit refusal(const std::string& sentence, const std::string& place = {})
      : std::runtime_error((place.empty() ? "" : place + ": ") + "gpukit: " + sentence) {}
};

struct source_file {
  std::string_view quoted;  ///< As a line marker has it.
  std::string name;
  bool is_users;            ///< Not a system header, nor one of gpukit's.
  std::string included_at;  ///< The line that first included it, if that is the user's.
};

enum class token_kind : std::uint8_t { word, literal, symbol, directive, end };

struct token {
  std::string_view gap;  ///< The space and the line markers before it.
  std::string_view text;
  token_kind kind;
  std::uint32_t file, line;
};

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// The tokens of a text, which must outlive the list. A symbol is one character, except `::`, `->`
/// and `...`. The last token is of the kind `end`.
class token_list {
 public:
  std::vector<token> tokens;
  std::vector<source_file> files{{"\"\"", "", true, ""}};

  explicit token_list(std::string_view text) : text_(text) {
    for (bool is_done = false; !is_done;) {
      const std::size_t gap_start = at_;
      skip_gap();
      const std::size_t start = at_;
      const token_kind kind = skip_token();
      tokens.push_back({text.substr(gap_start, start - gap_start), text.substr(start, at_ - start),
                        kind, file_, line_});
      line_ += static_cast<std::uint32_t>(std::ranges::count(tokens.back().text, '\n'));
      is_done = kind == token_kind::end;
    }
  }

  [[nodiscard]] std::size_t size() const { return tokens.size() - 1; }

  /// The text of token `i`, or nothing if there is no such token.
  std::string_view operator[](std::size_t i) const { return i < size() ? tokens[i].text : ""; }

  [[nodiscard]] bool is_word(std::size_t i) const {
    return i < size() && tokens[i].kind == token_kind::word;
  }
  [[nodiscard]] bool is_users(std::size_t i) const { return files[tokens[i].file].is_users; }

  [[nodiscard]] std::string place_of(std::size_t i) const {
    return files[tokens[i].file].name + ":" + std::to_string(tokens[i].line);
  }

  /// 1 for an opening bracket, -1 for a closing one, and otherwise 0. Angles do not count.
  [[nodiscard]] int nesting(std::size_t i) const {
    return is_one_of((*this)[i], {"(", "[", "{"})
               ? 1
               : -static_cast<int>(is_one_of((*this)[i], {")", "]", "}"}));
  }

  /// The bracket that matches the one at `i`, or size(). Any other token matches itself.
  [[nodiscard]] std::size_t partner(std::size_t i) const {
    const bool goes_on = nesting(i) > 0;
    for (int depth = 0; i < size(); goes_on ? ++i : --i) {
      depth += nesting(i);
      if (depth == 0) return i;
    }
    return size();
  }

  /// The token after `i`, or after the brackets that it opens.
  [[nodiscard]] std::size_t after(std::size_t i) const {
    return (nesting(i) > 0 ? partner(i) : i) + 1;
  }

  /// As partner(), for an angle of a template's arguments.
  [[nodiscard]] std::size_t angle_partner(std::size_t i) const {
    const int direction = (*this)[i] == "<" ? 1 : -1;
    for (int depth = 0; i < size() && (*this)[i] != ";" && nesting(i) != -direction;
         direction > 0 ? ++i : --i) {
      i = partner(i);
      depth += static_cast<int>((*this)[i] == "<") - static_cast<int>((*this)[i] == ">");
      if (depth == 0 || i == size()) return i;
    }
    return size();
  }

 private:
  [[nodiscard]] char ahead(std::size_t by = 0) const {
    return at_ + by < text_.size() ? text_[at_ + by] : '\0';
  }
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_in_word(char c) {
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' ||
           c == '\\' || (c & 0x80) != 0;
  }
  [[nodiscard]] bool starts_directive() const {
    return ahead() == '#' && (at_ == 0 || text_[at_ - 1] == '\n');
  }
  void skip_to_line_end() { at_ = std::min(text_.find('\n', at_), text_.size()); }

  void skip_gap() {
    while (at_ < text_.size()) {
      if (starts_directive() && ahead(1) == ' ' && is_digit(ahead(2))) {
        read_line_marker();
      } else if (static_cast<unsigned char>(ahead()) <= ' ') {
        line_ += text_[at_++] == '\n' ? 1U : 0U;
      } else {
        return;
      }
    }
  }

  /// `# 12 "name" 1 3` says that line 12 is next, that the file is being entered, and that it is a
  /// system header.
  void read_line_marker() {
    std::uint32_t next_line = 0;
    for (at_ += 2; is_digit(ahead()); ++at_)
      next_line = next_line * 10 + static_cast<std::uint32_t>(ahead() - '0');
    if (ahead(1) == '"') {
      const std::size_t start = ++at_;
      skip_quoted();
      const std::size_t end = at_;
      skip_to_line_end();
      enter(text_.substr(start, end - start), text_.substr(end, at_ - end));
    }
    skip_to_line_end();
    line_ = next_line - 1;
  }

  void enter(std::string_view quoted, std::string_view flags) {
    const auto [known, is_new] = numbers_.emplace(quoted, static_cast<std::uint32_t>(files.size()));
    if (is_new) {
      const source_file& outer = files[file_];
      const bool is_users = flags.find('3') == std::string_view::npos &&
                            quoted.find("include/gpukit/") == std::string_view::npos;
      files.push_back({quoted, unquoted(quoted), is_users,
                       outer.is_users ? outer.name + ":" + std::to_string(line_) : ""});
    }
    file_ = known->second;
  }

  static std::string unquoted(std::string_view quoted) {
    std::string name;
    for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
      if (quoted[i] != '\\') {
        name += quoted[i];
        continue;
      }
      ++i;
      if (!is_digit(quoted[i]) || i + 2 >= quoted.size()) {
        name += quoted[i] == 'n' ? '\n' : quoted[i];
      } else {
        name += static_cast<char>((quoted[i] - '0') * 64 + (quoted[i + 1] - '0') * 8 +
                                  (quoted[i + 2] - '0'));
        i += 2;
      }
    }
    return name;
  }

  void skip_quoted() {
    const char quote = text_[at_++];
    while (at_ < text_.size() && ahead() != '\n') {
      const char c = text_[at_++];
      if (c == quote) return;
      if (c == '\\' && at_ < text_.size()) ++at_;
    }
  }

  void skip_raw_string() {
    const std::size_t open = std::min(text_.find('(', at_), text_.size());
    const std::string close = ")" + std::string(text_.substr(at_ + 1, open - at_ - 1)) + '"';
    const std::size_t end = text_.find(close, open);
    at_ = end == std::string_view::npos ? text_.size() : end + close.size();
  }

  token_kind skip_token() {
    const std::size_t start = at_;
    if (at_ == text_.size()) return token_kind::end;
    if (starts_directive()) {
      skip_to_line_end();
      return token_kind::directive;
    }
    if (is_digit(ahead())) {
      while (is_in_word(ahead()) || ahead() == '.' || (ahead() == '\'' && is_in_word(ahead(1))))
        ++at_;
      return token_kind::literal;
    }
    while (is_in_word(ahead())) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    if (ahead() == '"' && is_one_of(word, {"R", "LR", "uR", "UR", "u8R"})) {
      skip_raw_string();
      return token_kind::literal;
    }
    if (!word.empty()) return token_kind::word;
    if (ahead() == '"' || ahead() == '\'') {
      skip_quoted();
      return token_kind::literal;
    }
    const std::string_view rest = text_.substr(at_);
    at_ += rest.starts_with("...")
               ? 3U
               : 1U + static_cast<unsigned>(rest.starts_with("::") || rest.starts_with("->"));
    return token_kind::symbol;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::uint32_t file_ = 0;
  std::uint32_t line_ = 1;
  std::map<std::string_view, std::uint32_t> numbers_;
};

/// Changes to some tokens. The gaps stay, so every line keeps its number.
class edit_list {
 public:
  explicit edit_list(const token_list& code) : code_(code) {}

  std::string& operator[](std::size_t i) { return texts_.try_emplace(i, code_[i]).first->second; }

  [[nodiscard]] std::string_view text_of(std::size_t i) const {
    const auto changed = texts_.find(i);
    return changed == texts_.end() ? code_[i] : changed->second;
  }

  [[nodiscard]] std::string result() const {
    std::string text;
    for (std::size_t i = 0; i <= code_.size(); ++i)
      text.append(code_.tokens[i].gap).append(text_of(i));
    return text;
  }

 private:
  const token_list& code_;
  std::map<std::size_t, std::string> texts_;
};

}  // namespace gpukit_command
