/// \file
/// Writes the files that the environment asks a report to go to.
#pragma once

#include "../command/system.hpp"

#include <string>

namespace gpukit_tools {

class report_file {
 public:
  /// Reads the path from `variable`. Construct it before the program can change directory.
  explicit report_file(const char* variable) : path_(gpukit_command::environment(variable)) {
    if (is_wanted()) path_ = std::filesystem::absolute(path_);
  }

  [[nodiscard]] bool is_wanted() const { return !path_.empty(); }
  void write(const std::string& text) const { gpukit_command::write_file(path_, text); }

 private:
  std::filesystem::path path_;
};

}  // namespace gpukit_tools
