/// \file
/// Checks that what a shuffle takes from an absent lane does not reach global memory.
///
/// Registers cannot be observed. So forked children run the rest of the block, each with a
/// different value from that lane, and what they write is compared.
#pragma once

#include "findings.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string_view>

namespace gpukit_tools {

inline constexpr mistake absent_lane{"absent_lane",
                                     "let every lane take part, with a neutral value, or use the "
                                     "result only if its lane is in the mask"};

class shuffle_check {
 public:
  void begin_launch() { tried_in_launch_.clear(); }
  void begin_block() { tried_in_block_.clear(); }

  /// The value to read from an absent lane. Outside a trial it is 0, as under `gpukit run`.
  std::uint64_t absent_value(frame_id shuffle, unsigned rank, findings& found) {
    if (!trial_ && is_worth_trying(shuffle) && value_matters(shuffle)) {
      tried_[shuffle] = most_in_all;
      found.add(absent_lane, shuffle, 0, [&] {
        party reader = found.running_thread("shuffled", shuffle);
        reader.thread = {blockIdx, coordinates(rank, blockDim)};
        return finding{
            absent_lane,
            "this shuffle reads a lane that takes no part, and the undefined value reaches memory",
            {reader}};
      });
    }
    return trial_ && trial_->shuffle == shuffle ? trial_->value : 0;
  }

  void note_write(const access& made) {
    if (!trial_) return;
    trial_->take_in_last_write();
    if (made.memory->where != space::shared)
      trial_->last_write = {reinterpret_cast<const char*>(made.address), made.bytes};
  }

  /// In a forked child, sends the digest and exits. Called when the block ends or waits.
  void end_trial() {
    if (!trial_) return;
    trial_->take_in_last_write();
    std::_Exit(write(trial_->answer, &trial_->digest, sizeof trial_->digest) > 0 ? 0 : 1);
  }

 private:
  /// A fork costs milliseconds, so each shuffle is tried in only this many blocks.
  static constexpr unsigned most_in_launch = 3, most_in_all = 24;

  struct trial {
    frame_id shuffle;
    std::uint64_t value;
    int answer;
    std::uint64_t digest = 0;
    std::string_view last_write;

    void take_in_last_write() {
      digest = digest * 31 + std::hash<std::string_view>{}(last_write) +
               reinterpret_cast<std::uintptr_t>(last_write.data());
      last_write = {};
    }
  };

  bool is_worth_trying(frame_id shuffle) {
    const bool is_last_block =
        blockIdx.x + 1 == gridDim.x && blockIdx.y + 1 == gridDim.y && blockIdx.z + 1 == gridDim.z;
    return shuffle != 0 && tried_in_block_.insert(shuffle).second &&
           (++tried_in_launch_[shuffle] <= most_in_launch || is_last_block) &&
           ++tried_[shuffle] <= most_in_all;
  }

  /// Whether the absent value changes the block's writes. A child returns false, with `trial_` set.
  bool value_matters(frame_id shuffle) {
    // As integers or floating-point numbers of any size, the last two are large and of opposite
    // sign. Two runs with 0 differ if the kernel reads a clock.
    constexpr std::uint64_t values[] = {0, 0, 0x4f4f4f4f4f4f4f4f, 0xd0d0d0d0d0d0d0d0};
    std::optional<std::uint64_t> usual;
    for (const std::uint64_t value : values) {
      const std::uint64_t digest = fork_trial(shuffle, value);
      if (trial_) return false;
      if (usual && digest != *usual) return value != 0;
      usual = digest;
    }
    return false;
  }

  /// Forks a trial, and returns the digest of its writes, or 0 if it sends none.
  std::uint64_t fork_trial(frame_id shuffle, std::uint64_t value) {
    int ends[2];
    if (pipe(ends) != 0) return 0;
    const pid_t copy = fork();
    if (copy == 0) {
      const int nowhere = open("/dev/null", O_WRONLY);
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        nowhere >= 0 ? dup2(nowhere, stream) : close(stream);
      static_cast<void>(std::signal(SIGALRM, SIG_DFL));
      alarm(20);
      trial_ = trial{shuffle, value, ends[1], 0, {}};
      return 0;
    }
    close(ends[1]);
    std::uint64_t digest = 0;
    if (read(ends[0], &digest, sizeof digest) <= 0) digest = 0;
    close(ends[0]);
    if (copy > 0) waitpid(copy, nullptr, 0);
    return digest;
  }

  std::optional<trial> trial_;
  std::set<frame_id> tried_in_block_;
  std::map<frame_id, unsigned> tried_in_launch_, tried_;
};

}  // namespace gpukit_tools
