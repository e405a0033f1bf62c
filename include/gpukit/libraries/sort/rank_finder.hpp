/// \file
/// Finds the elements that a sort would put at given ranks, in about one pass over an array.
///
/// A sorted sample tells between which two elements the ranks very likely lie. One pass keeps what
/// lies between them, and only that is sorted. If the bracket misses, everything is sorted.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/libraries/sort/bracket_kernel.hpp>
#include <gpukit/libraries/sort/call.hpp>
#include <gpukit/libraries/sort/each_index.hpp>
#include <gpukit/libraries/sort/first_few_kernel.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::sorting {

/// A smaller array is sorted in the time that the steps of a selection take to start.
inline constexpr std::size_t least_sampled_size = std::size_t{1} << 15;

/// At the median, a sample of 2^16 leaves under 2% of the array to sort.
inline std::size_t sample_size_for(std::size_t size) {
  return size < least_sampled_size ? size : smaller<std::size_t>(size / 16, 1 << 16);
}

/// The bracket for the ranks from `first` to before `end`. Its margins are 4.5 standard deviations
/// of a rank's place in the sample, and more at the ends, where that is not normally distributed.
inline bracket bracket_around(std::size_t first, std::size_t end, std::size_t size,
                              std::size_t sample_size) {
  const auto count = static_cast<double>(sample_size);
  const auto place = [&](std::size_t rank, double side) {
    const double share = static_cast<double>(rank) / static_cast<double>(size);
    const double margin = 4.5 * std::sqrt(count * share * (1 - share)) + 8;
    return static_cast<std::size_t>(smaller(larger(share * count + side * margin, 0.0), count));
  };
  return {place(first, -1), place(end, 1)};
}

/// The elements that a sort would put at consecutive ranks from `first_rank`, in scratch.
template <class T>
struct ranked_values {
  indexed_values<T> part;
  std::size_t first_rank;
  bool array_has_nan;  ///< It is not looked for if the order is stable.
};

/// With `Stable`, equal elements are in the order of their indices. Without it, only the values of
/// a result mean anything.
template <bool Stable, class Reader, class Compare>
class rank_finder {
  using value = typename Reader::value_type;
  static constexpr bool finds_nan = real_number<value> && !Stable;

 public:
  /// `size` is not 0. If most ranks will be asked for, `sorts_all` spares the passes.
  rank_finder(operation& call, const Reader& in, std::size_t size, const Compare& compare,
              bool sorts_all)
      : call_(&call), in_(in), size_(size), compare_(compare) {
    sort_sample(sorts_all ? size : sample_size_for(size));
  }

  /// At least the elements of the ranks from `first` to before `end`. It waits.
  ranked_values<value> find(std::size_t first, std::size_t end) {
    if (sample_.size != size_) {
      const bracket bounds = bracket_around(first, end, size_, sample_.size);
      const std::size_t expected = (bounds.high - bounds.low) * divide_up(size_, sample_.size);
      indexed_values<value> kept =
          room_for(smaller(expected + expected / 2 + 32 * size_ / sample_.size, size_));
      const bracket_counts counts = fill(bounds, kept);
      if (counts.inside <= kept.size && counts.before <= first &&
          counts.before + counts.inside >= end) {
        kept.size = counts.inside;
        return {sorted_start(kept, end - counts.before), counts.before, counts.nans != 0};
      }
      sort_sample(size_);
    }
    if constexpr (finds_nan) {
      return {sample_, 0, is_nan_key(element(sample_, size_ - 1))};
    } else {
      return {sample_, 0, false};
    }
  }

  [[nodiscard]] value element(const indexed_values<value>& of, std::size_t i) const {
    return span(of.values, of.size).get(i, call_->caller());
  }

  template <class T>
  [[nodiscard]] device_span<T> span(T* scratch, std::size_t size) const {
    return {{memory_kind::device, static_cast<std::uint8_t>(call_->on().device)}, scratch, size};
  }

 private:
  indexed_values<value> room_for(std::size_t count) {
    return {scratch_span<value>(*call_, count).data(),
            scratch_span<std::size_t>(*call_, count).data(), count};
  }

  /// At least the first `wanted` of `kept`, in order.
  indexed_values<value> sorted_start(const indexed_values<value>& kept,
                                     [[maybe_unused]] std::size_t wanted) {
    if constexpr (Stable) {
      if (suits_first_few(kept.size, wanted)) {
        const indexed_values<value> first = room_for(wanted);
        enqueue(*call_, first_few_kernel<value, Compare>,
                divide_up(kept.size, first_few_threads / warp_lanes), first_few_threads, kept,
                compare_, first);
        return first;
      }
      sorting::sort_in_place(*call_, kept.indices, kept.values, kept.size,
                             for_device(std::less<>{}));
      sorting::sort_in_place(*call_, kept.values, kept.indices, kept.size, compare_);
    } else {
      sorting::sort_in_place(*call_, kept.values, static_cast<no_values*>(nullptr), kept.size,
                             compare_);
    }
    return kept;
  }

  void sort_sample(std::size_t count) {
    sample_ = room_for(count);
    enqueue_each(*call_, count, take_sample<Reader>{in_, size_, sample_});
    sorting::sort_in_place(*call_, sample_.values, sample_.indices, count, compare_);
  }

  bracket_counts fill(const bracket& bounds, const indexed_values<value>& kept) {
    constexpr unsigned length = pack_length(widest_of<Reader>);
    const auto counts = scratch_span<bracket_counts>(*call_, 1);
    backend::set_bytes(counts.data(), 0, sizeof(bracket_counts), call_->on().stream,
                       call_->caller());
    enqueue(*call_, bracket_kernel<length, finds_nan, Reader, Compare>,
            divide_up(size_, bracket_share<length>::tile), bracket_threads, in_, size_,
            in_.template can_pack<length>(), compare_, sample_, bounds, kept, counts.data());
    return counts.get(0, call_->caller());
  }

  operation* call_;
  Reader in_;
  std::size_t size_;
  Compare compare_;
  indexed_values<value> sample_;
};

/// Calls `use(finder)` with a rank_finder for `in`, which is not empty.
template <bool Stable, class In, class Compare, class Use>
void with_rank_finder(const In& in, const Compare& compare, bool sorts_all, source_location caller,
                      const Use& use) {
  const auto node = node_of(in);
  statement work = reading(node, visiting::at_random, caller);
  work.runs_user_code |= ordering<value_of<In>, Compare>({}, caller).runs_user_code;
  operation call(std::move(work));
  with_reader(call, node, [&]<class Reader>(const Reader& reader) {
    rank_finder<Stable, Reader, device_callable<Compare>> finder(
        call, reader, node.dims(caller).size(), for_device(compare), sorts_all);
    use(finder);
  });
  call.finish();
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting
