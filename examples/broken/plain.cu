// Plain CUDA with one mistake at a time, to show what `gpukit check` says of each.
//
//   gpukit check plain.cu -- missing_barrier            the mistake, and its report
//   gpukit check plain.cu -- missing_barrier --mended   the same code, put right
//
// --mirrored exchanges the roles of the threads, and --grid and --block take extents such as 3x2.
// A grid needs at least 4 blocks, and a block at least two whole warps.

#include <cstdio>
#include <map>
#include <string>

#include "plain/addresses.hpp"
#include "plain/launches.hpp"
#include "plain/order.hpp"
#include "plain/races.hpp"
#include "plain/setting.hpp"
#include "plain/unwritten.hpp"
#include "plain/warps.hpp"

namespace {

// clang-format off
#define KERNEL(name) {#name, on_zeros<name>}
#define PROGRAM(name) {#name, name}

std::map<std::string, void (*)(const setting&)> all_mistakes() {
  return {
      KERNEL(missing_barrier), KERNEL(overwritten_tile), KERNEL(plain_sum), KERNEL(volatile_sum),
      KERNEL(distant_blocks), KERNEL(bytes_in_place), KERNEL(read_after_atomics),
      KERNEL(missing_fence), KERNEL(flag_without_fence), KERNEL(lock_without_fence),
      KERNEL(same_value),
      PROGRAM(two_streams), PROGRAM(early_free), PROGRAM(missing_wait), PROGRAM(early_read),
      PROGRAM(early_overwrite),
      KERNEL(one_byte_past), KERNEL(far_past), KERNEL(into_the_next), KERNEL(past_shared),
      PROGRAM(past_dynamic_shared), KERNEL(past_variable), PROGRAM(use_after_free),
      KERNEL(misaligned), PROGRAM(oversized_copy),
      PROGRAM(host_pointer), PROGRAM(pointer_in_struct), PROGRAM(captured_this),
      PROGRAM(device_pointer),
      PROGRAM(unwritten_global), KERNEL(unwritten_shared), PROGRAM(unwritten_counter),
      PROGRAM(unwritten_copy), PROGRAM(fresh_managed),
      KERNEL(divided_barrier), KERNEL(wrong_mask), KERNEL(missing_syncwarp), KERNEL(lanes_in_step),
      KERNEL(absent_lane),
      PROGRAM(zero_blocks), PROGRAM(too_many_threads), PROGRAM(too_much_shared),
      PROGRAM(unread_status), PROGRAM(leak)};
}
// clang-format on

bool read_extents(const char* text, dim3& extents) {
  extents = {};
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a launch checks the range
  return text != nullptr && std::sscanf(text, "%ux%ux%u", &extents.x, &extents.y, &extents.z) > 0;
}

}  // namespace

int main(int argc, char** argv) {
  const auto mistakes = all_mistakes();
  setting s;
  std::vector<void (*)(const setting&)> chosen;
  bool is_understood = true;
  for (int i = 1; i < argc && is_understood; ++i) {
    const std::string word = argv[i];
    if (word == "--mended" || word == "--mirrored") {
      (word == "--mended" ? s.mended : s.mirrored) = true;
    } else if (word == "--grid" || word == "--block") {
      is_understood = read_extents(argv[++i], word == "--grid" ? s.grid : s.block);
    } else {
      const auto found = mistakes.find(word);
      is_understood = found != mistakes.end();
      if (is_understood) chosen.push_back(found->second);
    }
  }
  if (!is_understood || chosen.empty()) {
    std::puts("usage: MISTAKE... [--mended] [--mirrored] [--grid XxYxZ] [--block XxYxZ]");
    for (const auto& each : mistakes) std::puts(each.first.c_str());
    return 2;
  }
  for (const auto make : chosen) make(s);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
