/// \file
/// Checks that, over all ranks, each message that is sent is also expected.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/libraries/distributed/channel.hpp>
#include <gpukit/libraries/distributed/types.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

/// One rank's side of a send_receive.
struct exchange_plan {
  int to, from;
  std::size_t sent, expected;
};

constexpr std::uint64_t hash_of_message(int from, int to, std::size_t count) {
  if (from == no_rank || to == no_rank) return 0;
  const std::uint64_t route = static_cast<std::uint64_t>(from) << 32 | static_cast<unsigned>(to);
  return hash_combine(hash_combine(hash_combine(0, route), count), 0);
}

/// `count` elements and the other rank, as in "3 elements to rank 1".
inline std::string transfer_text(std::size_t count, const char* direction, int other) {
  return other == no_rank ? "nothing" : text({count, " elements ", direction, " rank ", other});
}

/// As channel::agree, but it also throws unless each message is expected. The hashes of sent and
/// expected messages cancel in agree's sum, so only a mismatch costs another round.
inline void agree_on_pairs(const channel& ranks, std::string_view description,
                           const exchange_plan& own, source_location caller) {
  const std::uint64_t balance = hash_of_message(ranks.rank(), own.to, own.sent) -
                                hash_of_message(own.from, ranks.rank(), own.expected);
  if (ranks.agree(description, caller, balance) == 0) return;

  const std::vector<exchange_plan> plans = ranks.gather(own, caller);
  const auto require_pair = [&](int sender, int receiver) {
    if (sender == no_rank || receiver == no_rank) return;
    const exchange_plan& out = plans[static_cast<std::size_t>(sender)];
    const exchange_plan& in = plans[static_cast<std::size_t>(receiver)];
    if (out.to == receiver && in.from == sender && out.sent == in.expected) return;
    refuse(caller,
           {"rank ", sender, " sends ", transfer_text(out.sent, "to", out.to), ", but rank ",
            receiver, " expects ", transfer_text(in.expected, "from", in.from)});
  };
  int rank = 0;
  for (const exchange_plan& plan : plans) {
    require_pair(rank, plan.to);
    require_pair(plan.from, rank++);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
