/// \file
/// Several GPUs, one process each, by MPI and NCCL.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/libraries/distributed/collective.hpp>
#include <gpukit/libraries/distributed/group.hpp>
#include <gpukit/libraries/distributed/types.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// A group of MPI ranks, each with a device.
///
/// Every rank makes the same calls in the same order, from one thread at a time; construction and
/// destruction are among them. If they differ, in the function, the size or the element type, every
/// rank gets an argument_error and nothing changes. That check sees only this communicator: ranks
/// that wait in different ones, in a constructor or in MPI calls of your own wait for ever, as they
/// do in MPI. An array is a container, a view or a host range, and an input may also be an
/// expression.
///
/// A collective waits until every rank has called it. With NCCL, the transfer of device memory is
/// then only queued on the current stream. A graph cannot record one.
///
/// With more than one rank, an exception that leaves the communicator's scope ends the whole job,
/// after its handler has had 5 seconds to print it. To recover from one, catch it inside. If
/// gpukit started MPI, a rank that exits with a status other than 0 waits no longer than that.
/// ```cpp
/// gk::communicator world;                      // starts MPI, and gives this rank a GPU
/// gk::share own = world.partition(1'000'000);  // this rank's indices
/// gk::device_vector<std::size_t> x(gk::iota<std::size_t>(own.count, own.first));
/// auto total = world.sum(x);  // over every rank's elements
/// ```
class communicator : detail::immovable {
 public:
  /// All the ranks of the job. It starts MPI unless you have, and then ends it at exit. It makes
  /// this rank's device current. Throws no_device if there is none.
  explicit communicator(const communicator_options& options = {},
                        source_location caller = source_location::current())
      : communicator(MPI_COMM_WORLD, options, caller) {}

  /// The ranks of `adopted`, which you still own. It is duplicated, so your messages cannot be
  /// confused with this communicator's.
  explicit communicator(MPI_Comm adopted, const communicator_options& options = {},
                        source_location caller = source_location::current())
      : group_(adopted, options, caller) {}

  /// This process's number, from 0.
  [[nodiscard]] int rank() const { return group_.ranks.rank(); }
  /// The number of ranks.
  [[nodiscard]] int size() const { return group_.ranks.size(); }
  /// The index of this rank's device.
  [[nodiscard]] int device() const { return group_.device; }
  /// Whether NCCL carries the arrays, or else MPI through host memory.
  [[nodiscard]] bool uses_nccl() const { return group_.uses_nccl; }
  /// Whether NCCL or MPI carries the arrays and why, as one line for a log. Its wording may change.
  /// It is the same on every rank, and does not communicate.
  [[nodiscard]] std::string transport_reason() const { return group_.transport_reason; }

  /// This rank's share of the indices 0 to `n - 1`. The shares follow the ranks' order and differ
  /// by at most one, with the larger first. It does not communicate.
  [[nodiscard]] share partition(any_size n,
                                source_location caller = source_location::current()) const {
    return detail::ranks::share_of(n.checked("size", caller), rank(), size());
  }

  /// Waits until every rank has called it and every device is idle.
  void barrier(source_location caller = source_location::current()) const {
    GPUKIT_TRACE("barrier");
    collective(group_, "barrier", caller).barrier();
  }

  /// Replaces each element of `data` with `op` of that element over all ranks. `op` must be
  /// associative and commutative. The result has the element's type, so integer sums wrap.
  /// ```cpp
  /// vector gradient = own.gradient(w);
  /// world.all_reduce(gradient);
  /// ```
  template <detail::array Data, class Op = std::plus<>>
  void all_reduce(Data&& data, const Op& op = {},
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("all_reduce");
    static_assert(detail::valid_output<Data>());
    collective(group_, "all_reduce", caller).all_reduce(data, op);
  }

  /// Copies rank `root`'s `data` to every other rank's, which must already have its size.
  template <detail::array Data>
  void broadcast(Data&& data, any_size root = 0,
                 source_location caller = source_location::current()) const {
    GPUKIT_TRACE("broadcast");
    static_assert(detail::valid_output<Data>());
    collective(group_, "broadcast", caller).broadcast(data, root);
  }

  /// Every rank's `in`, one after another. Their sizes may differ. A matrix is read row by row.
  /// ```cpp
  /// const gk::device_vector<double> temperatures = world.all_gather(inside);
  /// ```
  template <detail::array In>
  [[nodiscard]] device_vector<detail::value_of<In>> all_gather(
      const In& in, source_location caller = source_location::current()) const {
    GPUKIT_TRACE("all_gather");
    return collective(group_, "all_gather", caller).all_gather(in);
  }

  /// Writes every rank's `in`, one after another, to `out`, which must have their total size and
  /// may hold `in`.
  template <detail::array In, detail::array Out>
  void all_gather(const In& in, Out&& out,
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE("all_gather");
    static_assert(valid_transfer<In, Out>());
    collective(group_, "all_gather", caller).all_gather(in, out);
  }

  /// Sends `sent` to rank `to`, and fills `received`, which may overlap it, from rank `from`.
  ///
  /// Every rank calls it. For no_rank, that half is skipped and its array ignored. Throws
  /// argument_error on every rank unless each message is expected, at its size.
  /// ```cpp
  /// world.send_receive(band.row(1), above, band.row(rows.count + 1), below);
  /// ```
  template <detail::array Sent, detail::array Received>
  void send_receive(const Sent& sent, int to, Received&& received, int from,
                    source_location caller = source_location::current()) const {
    GPUKIT_TRACE("send_receive");
    static_assert(valid_transfer<Sent, Received>());
    collective(group_, "send_receive", caller).send_receive(sent, to, received, from);
  }

  /// As gpukit::sum, of every rank's elements. Their sizes may differ. Every rank gets the same
  /// bits.
  template <detail::array In>
  [[nodiscard]] auto sum(const In& in, source_location caller = source_location::current()) const {
    GPUKIT_TRACE("sum");
    collective call(group_, "sum", caller);
    return gpukit::sum(call.values_of_ranks(true, [&] { return gpukit::sum(in, caller); }), caller);
  }

  /// As gpukit::dot, of every rank's elements.
  template <detail::array A, detail::array B>
  [[nodiscard]] auto dot(const A& a, const B& b,
                         source_location caller = source_location::current()) const {
    GPUKIT_TRACE("dot");
    collective call(group_, "dot", caller);
    return gpukit::sum(call.values_of_ranks(true, [&] { return gpukit::dot(a, b, caller); }),
                       caller);
  }

  /// As gpukit::min, of every rank's elements. Throws argument_error only if no rank has any.
  template <detail::array In>
  [[nodiscard]] auto min(const In& in, source_location caller = source_location::current()) const {
    GPUKIT_TRACE("min");
    collective call(group_, "min", caller);
    const bool has_any = detail::shape_of(in, caller).size() != 0;
    return gpukit::min(call.values_of_ranks(has_any, [&] { return gpukit::min(in, caller); }),
                       caller);
  }

  /// As gpukit::max, of every rank's elements. Throws argument_error only if no rank has any.
  template <detail::array In>
  [[nodiscard]] auto max(const In& in, source_location caller = source_location::current()) const {
    GPUKIT_TRACE("max");
    collective call(group_, "max", caller);
    const bool has_any = detail::shape_of(in, caller).size() != 0;
    return gpukit::max(call.values_of_ranks(has_any, [&] { return gpukit::max(in, caller); }),
                       caller);
  }

 private:
  using collective = detail::ranks::collective;

  template <class In, class Out>
  static constexpr bool valid_transfer() {
    static_assert(
        std::is_same_v<detail::value_of<In>, detail::value_of<Out>>,
        "gpukit: a collective needs the same element type on both sides; convert with cast");
    return detail::valid_output<Out>();
  }

  detail::ranks::group group_;
};

}  // namespace gpukit::inline GPUKIT_ABI

#include <gpukit/core/restore_macros.hpp>
