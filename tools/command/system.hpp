/// \file
/// Files and other programs. No command goes through a shell.
#pragma once

#include "../source/tokens.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
extern char** environ;
#endif

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace gpukit_command {

namespace fs = std::filesystem;
using words = std::vector<std::string>;

inline words operator+(words first, const words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

#ifdef __APPLE__
inline constexpr bool on_mac = true;

/// The file of the running program, with no links in its path.
inline fs::path own_program() {
  std::uint32_t bytes = 4096;
  std::string name(bytes, '\0');
  _NSGetExecutablePath(name.data(), &bytes);
  return fs::canonical(name.c_str());
}
#else
inline constexpr bool on_mac = false;

/// The file of the running program, with no links in its path.
inline fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }
#endif

inline std::string environment(const char* name) {
  const char* const value =
      std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it meanwhile
  return value != nullptr ? value : "";
}

/// Splits `text` at any of `separators`, and drops empty pieces. A backslash escapes a separator.
inline words split(std::string_view text, std::string_view separators) {
  words pieces(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto separates = [&](std::size_t k) {
      return k < text.size() && separators.find(text[k]) != std::string_view::npos;
    };
    if (separates(i)) {
      pieces.emplace_back();
    } else {
      pieces.back() += text[text[i] == '\\' && separates(i + 1) ? ++i : i];
    }
  }
  std::erase(pieces, "");
  return pieces;
}

/// The file's contents, or an empty string if it cannot be read.
inline std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

inline void write_file(const fs::path& path, std::string_view text) {
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw refusal("cannot write " + path.string() + ": " + std::generic_category().message(errno));
}

/// The program that `name` stands for, or an empty path.
inline fs::path find_program(const std::string& name) {
  for (const std::string& folder :
       name.find('/') != std::string::npos ? words{""} : split(environment("PATH"), ":")) {
    fs::path candidate = fs::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
  }
  return {};
}

inline std::vector<char*> argument_vector(words& command) {
  std::vector<char*> pointers;
  for (std::string& word : command) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs `command` in the C locale, whose messages can be read, and sends what it writes on `stream`
/// to the file `log`. True if it succeeds.
inline bool succeeds(words command, const fs::path& log, int stream = STDERR_FILENO) {
  words variables{"LC_ALL=C"};
  for (char** each = environ; *each != nullptr; ++each) {
    if (!std::string_view(*each).starts_with("LC_ALL=")) variables.emplace_back(*each);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, stream, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, command[0].c_str(), &actions, nullptr, argument_vector(command).data(),
                   argument_vector(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw refusal("cannot run " + command[0] + ": " + std::generic_category().message(error));
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// A temporary folder. The destructor deletes it with its contents.
class scratch_folder {
 public:
  scratch_folder() {
    std::string name = fs::temp_directory_path() / "gpukit-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw refusal("cannot make the folder " + name + ": " +
                    std::generic_category().message(errno));
    path_ = name;
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace gpukit_command
