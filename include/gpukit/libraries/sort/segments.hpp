/// \file
/// Runs of neighbouring elements, which algorithms take in place of an axis.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/libraries/sort/each_index.hpp>
#include <gpukit/libraries/sort/segment_fold.hpp>
#include <gpukit/libraries/sort/segment_scan.hpp>
#include <gpukit/libraries/sort/segment_table.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_tensor.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// Runs of neighbouring elements, or of a matrix's rows. Reductions, scans and sorts take them in
/// place of an axis.
///
/// A reduction gives a container with one element or row for each segment, and the same bits on
/// every run. It throws argument_error if the array's length is not the last offset, or if a
/// segment is empty and the reduction needs an element, as min does.
/// ```cpp
/// gk::segments weeks(std::vector{0, 2, 2, 5});
/// auto totals = gk::sum(rain, weeks);  // {3, 0, 17}
/// ```
class segments {
 public:
  /// Segment `s` goes from `offsets[s]` to before `offsets[s + 1]`. It copies the offsets, and
  /// waits. Throws argument_error unless they start at 0 and never fall.
  template <detail::array Offsets>
  explicit segments(const Offsets& offsets, source_location caller = source_location::current()) {
    GPUKIT_TRACE("segments");
    static_assert(detail::valid_indices<detail::value_of<Offsets>>());
    static_assert(detail::same_rank<detail::rank_of<Offsets>(), 1>());
    adopt(detail::node_of(offsets), caller);
  }

  /// The number of segments.
  [[nodiscard]] std::size_t size() const noexcept { return counts_.size(); }
  /// Where each segment starts, and then where the last ends.
  [[nodiscard]] const device_vector<std::size_t>& offsets() const& noexcept { return offsets_; }
  /// The length of each segment.
  [[nodiscard]] const device_vector<std::size_t>& counts() const& noexcept { return counts_; }

  /// \cond
  [[nodiscard]] device_vector<std::size_t> offsets() const&& { return offsets_; }
  [[nodiscard]] device_vector<std::size_t> counts() const&& { return counts_; }

  static constexpr bool is_grouping = true;

  [[nodiscard]] std::size_t covered() const { return size() == 0 ? 0 : covered_; }

  void require_rows(const detail::shape& dims, source_location caller) const {
    if (dims.rows() == covered()) return;
    detail::refuse(
        caller, {"the segments or groups cover ", covered(), dims.rank == 1 ? " elements" : " rows",
                 ", but the array has ", dims.rows()});
  }

  /// For scans and sorts, which see any array as one sequence.
  void require_sequence(const detail::shape& dims, source_location caller) const {
    require_rows(detail::vector_shape(dims.size()), caller);
  }

  [[nodiscard]] detail::sorting::segment_table table(const detail::operation& call) const {
    const detail::region stored = offsets_.memory_region();
    if (!stored.empty()) detail::require_on_device(stored.tag, call.on().device, call.caller());
    detail::use_in_place(stored, call.on(), call.caller());
    return {offsets_.data(), size()};
  }

  /// With an `order`, the segments are those of the rows that it lists.
  template <class Node, class Fold, class... Order>
  auto fold_each(const Node& node, const Fold& fold, source_location caller,
                 const Order&... order) const {
    using result = typename Fold::result_type;
    static_assert(detail::valid_fold<Fold>());
    const detail::shape dims = node.dims(caller);
    require_rows(dims, caller);
    const bool has_empty = found_.empty_segment != findings::none && dims.cols() != 0;
    const result if_empty = has_empty ? fold.empty(caller) : detail::zero_bits<result>();
    auto results = detail::make_container<result, Node::rank, expression<Node>>(
        detail::checked_shape(detail::with_rows(dims, size()), caller), caller);
    if (results.empty()) return results;

    detail::statement work = detail::reading(node, detail::visiting::at_random, caller);
    (work.add(order.memory_region()), ...);
    work.runs_user_code |= Fold::runs_user_code;
    detail::operation call(std::move(work));
    detail::with_reader(call, node, [&]<class Reader>(const Reader& in) {
      detail::sorting::grouped_column<Reader, (Node::rank > 1), sizeof...(Order) != 0> column{
          in, nullptr, detail::divider::by(dims.cols())};
      ((column.order = order.data()), ...);
      enqueue_segment_fold(call, column, table(call), covered(),
                           found_.long_segment != findings::none, fold, if_empty, results.data());
    });
    call.finish();
    return results;
  }

  template <class Rule>
  detail::sorting::restarting_rule<Rule> restarting(const Rule& rule,
                                                    detail::operation& call) const {
    using restarts = detail::sorting::restarting_rule<Rule>;
    bool* const starts = detail::scratch_span<bool>(call, covered()).data();
    detail::backend::set_bytes(starts, 0, covered(), call.on().stream, call.caller());
    detail::sorting::enqueue_each(call, size(), typename restarts::mark_start{table(call), starts});
    return {rule, starts};
  }
  /// \endcond

 private:
  using findings = detail::sorting::offset_findings;

  template <class Node>
  void adopt(const Node& given, source_location caller) {
    detail::require_not_recording("check the offsets of segments", caller);
    const std::size_t count = given.dims(caller).size();
    if (count == 0) {
      detail::refuse(caller, {"the offsets are empty, but need a 0, and then each segment's end"});
    }
    offsets_ = device_vector<std::size_t>(count, no_init, caller);
    counts_ = device_vector<std::size_t>(count - 1, no_init, caller);
    detail::operation call(detail::reading(given, detail::visiting::at_random, caller));
    const auto found = detail::scratch_span<findings>(call, 1);
    detail::backend::set_bytes(found.data(), 0xff, sizeof(findings), call.on().stream, caller);
    detail::with_reader(call, given, [&]<class Reader>(const Reader& in) {
      detail::sorting::enqueue_each(
          call, count,
          detail::sorting::check_offset<Reader>{in, offsets_.data(), counts_.data(), found.data()});
    });
    call.finish();
    found_ = found.get(0, caller);
    require_rising(caller);
    covered_ = offsets_.get(count - 1, caller);
  }

  void require_rising(source_location caller) const {
    const auto offset = [&](std::size_t i) {
      return static_cast<std::int64_t>(offsets_.get(i, caller));
    };
    if (offset(0) != 0) {
      detail::refuse(caller, {"the first offset is ", offset(0), ", but must be 0; from lengths, ",
                              "make offsets with exclusive_scan"});
    }
    if (const std::size_t i = found_.falling_offset; i != findings::none) {
      detail::refuse(caller, {"offset ", i, " is ", offset(i), ", but must not be below the one ",
                              "before it, which is ", offset(i - 1)});
    }
  }

  device_vector<std::size_t> offsets_, counts_;
  std::size_t covered_ = 0;
  findings found_{};
};

}  // namespace gpukit::inline GPUKIT_ABI
