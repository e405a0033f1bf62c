/// \file
/// One collective call on typed arrays. Each rank makes its local checks before channel::agree, and
/// writes no output until after it.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/core/type_name.hpp>
#include <gpukit/elementwise/strided_copy.hpp>
#include <gpukit/elementwise/transform.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/libraries/distributed/group.hpp>
#include <gpukit/libraries/distributed/link.hpp>
#include <gpukit/libraries/distributed/pairing.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

class collective : immovable {
 public:
  collective(const group& members, const char* name, source_location caller)
      : group_(&members), name_(name), visit_(members.device), call_(caller) {
    require_not_recording("communicate with other ranks", caller);
  }

  void barrier() {
    wait_for_device(caller());
    ranks().agree("calls barrier", caller());
  }

  template <class Data, class Op>
  void all_reduce(Data& data, const Op& op) {
    using element = value_of<Data>;
    using device_op = device_callable<Op>;
    constexpr bool library_adds =
        summand_of<element>() != summand::none &&
        (std::is_same_v<device_op, plus> || std::is_same_v<device_op, std::plus<element>>);
    call_.start({caller(), {message_operand(data, access::update, library_adds)}});
    const auto values = span_of<element>(call_[0]);
    const std::size_t size = values.size();
    if constexpr (library_adds) {
      ranks().agree(describe<element>({size, " elements, to add them"}), caller());
      ranks().carry_out([&] { carrier().sum(call_, message_of(values), summand_of<element>()); });
    } else {
      const auto incoming =
          scratch_span<element>(call_, share_of(size, ranks().rank(), ranks().size()).count);
      // Two ranks may pass equal lambdas from different lines.
      const std::string_view named = is_users_callable<device_op> ? "an operator" : type_name<Op>();
      ranks().agree(describe<element>({size, " elements, with ", named}), caller());
      ranks().carry_out([&] { fold_by_shares(values, incoming, op); });
    }
    call_.finish();
  }

  template <class Data>
  void broadcast(Data& data, any_size root) {
    const int source = checked_rank(root, "root");
    call_.start({caller(), {message_operand(data, access::update)}});
    const auto values = span_of<value_of<Data>>(call_[0]);
    ranks().agree(describe<value_of<Data>>({values.size(), " elements, from root ", source}),
                  caller());
    ranks().carry_out([&] { carrier().broadcast(call_, message_of(values), source); });
    call_.finish();
  }

  /// No rank knows the result's size beforehand. So the ranks repeat agree() until all have
  /// allocated it, which lets a rank whose allocation threw call again and rejoin the others.
  template <class In>
  device_vector<value_of<In>> all_gather(const In& in) {
    using element = value_of<In>;
    call_.start({caller(), {message_operand(in, access::read)}});
    const auto own = span_of<element>(call_[0]);
    device_vector<element> joined;
    std::vector<share> parts;
    while (ranks().agree(describe<element>({"its share"}), caller(), parts.empty() ? 1 : 0) != 0) {
      parts = places_of(own);
      joined.resize(total_of<element>(parts), no_init, caller());
    }
    join(own, parts, joined.view());
    call_.finish();
    return joined;
  }

  template <class In, class Out>
  void all_gather(const In& in, Out& out) {
    using element = value_of<In>;
    call_.start(
        {caller(), {message_operand(in, access::read), message_operand(out, access::write)}});
    const auto own = span_of<element>(call_[0]);
    const auto whole = span_of<element>(call_[1]);
    const std::size_t room = whole.size();
    ranks().agree(describe<element>({"its share, into ", room, " elements"}), caller());
    const std::vector<share> parts = places_of(own);
    if (const std::size_t total = total_of<element>(parts); total != room) {
      refuse(caller(), {"the ranks have ", total, " elements in all, but the output has ", room});
    }
    join(own, parts, whole);
    call_.finish();
  }

  template <class Sent, class Received>
  void send_receive(const Sent& sent, int to, Received& received, int from) {
    using element = value_of<Sent>;
    if (to != no_rank) checked_rank(to, "the receiver's rank");
    if (from != no_rank) checked_rank(from, "the sender's rank");
    call_.start({caller(),
                 {to != no_rank ? message_operand(sent, access::read) : operand{},
                  from != no_rank ? message_operand(received, access::write) : operand{}}});
    exchange(span_of<element>(call_[0]), to, span_of<element>(call_[1]), from);
    call_.finish();
  }

  /// `value()` of each rank that has one, in the order of the ranks, in scratch that lasts until
  /// the call ends. Folding these gives every rank the same bits.
  template <class Value>
  auto values_of_ranks(bool has_value, Value value) {
    using result = decltype(value());
    struct slot {
      bool filled;
      char bytes[sizeof(result)];
    } own{has_value, {}};
    if (has_value) {
      const result computed = value();
      std::memcpy(own.bytes, &computed, sizeof computed);
    }
    const auto room = scratch_span<result>(call_, static_cast<std::size_t>(ranks().size()));
    ranks().agree(text({"calls ", name_, ", giving a ", type_name<result>()}), caller());
    std::vector<char> bytes;
    for (const slot& each : ranks().gather(own, caller())) {
      if (each.filled) bytes.insert(bytes.end(), each.bytes, each.bytes + sizeof(result));
    }
    const device_span<result> values = room.subspan(0, bytes.size() / sizeof(result));
    gpukit::copy(bytes, message_of(values), caller());
    return values;
  }

 private:
  [[nodiscard]] const channel& ranks() const { return group_->ranks; }
  [[nodiscard]] link& carrier() const { return *group_->carrier; }
  [[nodiscard]] source_location caller() const { return call_.caller(); }

  template <class T>
  [[nodiscard]] std::string describe(text_parts what) const {
    return text({"calls ", name_, " on ", text(what), " (of type ", type_name<T>(), ")"});
  }

  int checked_rank(any_size rank, const char* what) const {
    return static_cast<int>(
        checked_index(rank, static_cast<std::size_t>(ranks().size()), what, caller()));
  }

  /// `only_moved` says that no gpukit kernel will touch the array, so MPI can use it on the host.
  template <class Array>
  operand message_operand(const Array& array, access use, bool only_moved = true) const {
    operand packed = whole_operand<is_packed>(array, use, caller());
    packed.may_stay_on_host = only_moved && !group_->uses_nccl;
    return packed;
  }

  /// Where each rank's `own` goes among them all, in bytes. Call it only after agree().
  template <class T>
  [[nodiscard]] std::vector<share> places_of(device_span<T> own) const {
    std::vector<share> parts;
    std::size_t next = 0;
    for (const std::size_t bytes : ranks().gather(message_of(own).size(), caller())) {
      parts.push_back({next, bytes});
      next += bytes;
    }
    return parts;
  }

  template <class T>
  static std::size_t total_of(const std::vector<share>& parts) {
    return (parts.back().first + parts.back().count) / sizeof(T);
  }

  template <class T>
  void join(device_span<T> own, const std::vector<share>& parts, device_span<T> whole) {
    ranks().carry_out([&] {
      const message bytes = message_of(whole);
      const share place = parts[static_cast<std::size_t>(ranks().rank())];
      gpukit::copy(message_of(own), bytes.subspan(place.first, place.count), caller());
      carrier().all_gather(call_, bytes, parts);
    });
  }

  template <class T>
  void exchange(device_span<T> outgoing, int to, device_span<T> incoming, int from) {
    agree_on_pairs(ranks(), describe<T>({"an array"}), {to, from, outgoing.size(), incoming.size()},
                   caller());
    ranks().carry_out([&] {
      carrier().send_receive(call_, message_of(outgoing), to, message_of(incoming), from);
    });
  }

  /// Each rank folds its share of every rank's values, and then they gather the results. That moves
  /// as many bytes as a ring does.
  template <class T, class Op>
  void fold_by_shares(device_span<T> values, device_span<T> incoming, const Op& op) {
    const int count = ranks().size();
    const int rank = ranks().rank();
    const auto part_of = [&](int owner) {
      const share part = share_of(values.size(), owner, count);
      return values.subspan(part.first, part.count);
    };
    std::vector<share> parts;
    for (int owner = 0; owner < count; ++owner) {
      const share part = share_of(values.size(), owner, count);
      parts.push_back({part.first * sizeof(T), part.count * sizeof(T)});
    }
    for (int step = 1; step < count; ++step) {
      const int to = (rank + step) % count;
      carrier().send_receive(call_, message_of(part_of(to)), to, message_of(incoming),
                             (rank + count - step) % count);
      gpukit::transform(part_of(rank), incoming, part_of(rank), op, caller());
    }
    carrier().all_gather(call_, message_of(values), parts);
  }

  const group* group_;
  const char* name_;
  on_device visit_;
  operation call_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
