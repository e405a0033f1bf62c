// A process's first large copy, which pays for pinning slots and starting threads. Each sample is a
// fresh run of this program.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstddef>
#include <string>
#include <vector>

#include "transfer.hpp"

namespace bench {

inline constexpr std::string_view first_copy_option = "--first-copy";

// The child's main(): it writes both times to its output. The peer is already warm.
inline int time_first_copy(std::size_t bytes, bool up) {
  copy_case copy(bytes, up);
  const auto peer = [&] { copy.by_cuda(copy.host.data()); };
  copy.checked_seconds(copy.host.data(), peer);
  const times seconds{copy.checked_seconds(copy.host.data(), peer),
                      copy.checked_seconds(copy.host.data(), [&] { copy.by_gpukit(); })};
  return write(STDOUT_FILENO, &seconds, sizeof seconds) == sizeof seconds ? 0 : 1;
}

inline times first_copy_in_child(std::size_t bytes, bool up) {
  std::string words[] = {"/proc/self/exe", std::string(first_copy_option), std::to_string(bytes),
                         up ? "up" : "down"};
  char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  int channel[2];
  require(pipe(channel) == 0, "pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO);
  pid_t child = 0;
  const bool started =
      posix_spawn(&child, arguments[0], &actions, nullptr, arguments, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(channel[1]);
  times seconds{};
  const bool answered = read(channel[0], &seconds, sizeof seconds) == sizeof seconds;
  close(channel[0]);
  require(started && waitpid(child, nullptr, 0) == child && answered, "a first copy");
  return seconds;
}

inline void first_copy_rows(report& rows) {
  for (const bool up : {true, false}) {
    for (const std::size_t bytes : {4'000'000U, 40'000'000U, 160'000'000U, 400'000'000U}) {
      const std::string work = direction_name(up) + size_name(bytes) + ", first copy";
      if (!rows.wants(work)) continue;
      std::vector<double> peers;
      std::vector<double> owns;
      for (int sample = 0; sample < (bytes < 40'000'000 ? 7 : 3); ++sample) {
        const times seconds = first_copy_in_child(bytes, up);
        peers.push_back(seconds.peer);
        owns.push_back(seconds.gpukit);
      }
      rows.add(work, "cudaMemcpy", {median(peers), median(owns)}, {0.9, 1.0});
    }
  }
}

}  // namespace bench
