/// \file
/// The elements that share a key, wherever they lie.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/remap.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/libraries/sort/call.hpp>
#include <gpukit/libraries/sort/mask.hpp>
#include <gpukit/libraries/sort/order.hpp>
#include <gpukit/libraries/sort/segments.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <cstddef>
#include <functional>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// What group_by() gives. Every reduction takes it in place of an axis, as it does segments, and
/// gives a result for each of keys(): `mean(values, groups)`. No group is empty.
template <class Key>
class groups {
 public:
  /// The number of groups.
  [[nodiscard]] std::size_t size() const noexcept { return keys_.size(); }
  /// The distinct keys, in sort's order.
  [[nodiscard]] const device_vector<Key>& keys() const& noexcept { return keys_; }
  /// How many elements have each key.
  [[nodiscard]] const device_vector<std::size_t>& counts() const& noexcept {
    return runs_.counts();
  }
  /// The elements' indices, group after group, and rising within a group.
  [[nodiscard]] const device_vector<std::size_t>& order() const& noexcept { return order_; }
  /// Where each group starts in order(), and then where the last ends.
  [[nodiscard]] const device_vector<std::size_t>& offsets() const& noexcept {
    return runs_.offsets();
  }

  /// \cond
  [[nodiscard]] device_vector<Key> keys() const&& { return keys_; }
  [[nodiscard]] device_vector<std::size_t> counts() const&& { return runs_.counts(); }
  [[nodiscard]] device_vector<std::size_t> order() const&& { return order_; }
  [[nodiscard]] device_vector<std::size_t> offsets() const&& { return runs_.offsets(); }

  groups(device_vector<Key>&& distinct, device_vector<std::size_t>&& indices, segments&& of_indices)
      : keys_(std::move(distinct)), order_(std::move(indices)), runs_(std::move(of_indices)) {}

  static constexpr bool is_grouping = true;

  [[nodiscard]] const segments& runs() const { return runs_; }

  template <class Node, class Fold>
  auto fold_each(const Node& node, const Fold& fold, source_location caller) const {
    return runs_.fold_each(node, fold, caller, order_);
  }

  void require_sequence(const detail::shape& /*dims*/, source_location /*caller*/) const {
    static_assert(detail::never<Key>,
                  "gpukit: a scan or sort needs each group in one run; give it gather(x, "
                  "groups.order()) and segments(groups.offsets())");
  }
  /// \endcond

 private:
  device_vector<Key> keys_;
  device_vector<std::size_t> order_;
  segments runs_;
};

namespace detail::sorting {

/// Whether a run of equal keys starts at `i`. It is also true at `size`, so that the indices that
/// pass are the runs' offsets.
template <class Key>
struct starts_run {
  const Key* sorted;
  std::size_t size;

  __device__ bool operator()(std::size_t i) const {
    return i == 0 || i == size || detail::precedes(std::less<>{}, sorted[i - 1], sorted[i]);
  }
};

/// Gives `use(distinct, offsets)` for the runs of equal keys in `sorted`.
template <class Key, class Use>
auto with_runs(const device_vector<Key>& sorted, source_location caller, const Use& use) {
  operation call(caller);
  const auto offsets = sorting::indices_where(call, sorted.size() + 1,
                                              starts_run<Key>{sorted.data(), sorted.size()});
  return use(
      device_vector<Key>(gpukit::gather(sorted, offsets.subspan(0, offsets.size() - 1)), caller),
      offsets);
}

template <class Keys>
device_vector<value_of<Keys>> distinct_keys(const Keys& keys, source_location caller) {
  using key = value_of<Keys>;
  require_not_recording("hand a count to the host", caller);
  device_vector<key> sorted(keys, caller);
  sorting::sort_keys(sorted, std::less<>{}, caller);
  return sorting::with_runs(
      sorted, caller, [](device_vector<key>&& distinct, device_span<std::size_t> /*offsets*/) {
        return std::move(distinct);
      });
}

template <class Keys>
groups<value_of<Keys>> grouped(const Keys& keys, source_location caller) {
  using key = value_of<Keys>;
  require_not_recording("hand a count to the host", caller);
  device_vector<key> sorted(keys, caller);
  device_vector<std::size_t> order(gpukit::iota<std::size_t>(sorted.size(), 0, caller), caller);
  sorting::sort_pairs(sorted, order, std::less<>{}, caller);
  return sorting::with_runs(sorted, caller, [&](device_vector<key>&& distinct, auto offsets) {
    return groups<key>(std::move(distinct), std::move(order), segments(offsets, caller));
  });
}

}  // namespace detail::sorting
}  // namespace gpukit::inline GPUKIT_ABI
