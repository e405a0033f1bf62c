/// \file
/// The small host messages between ranks. Every collective begins with one, by which the ranks
/// check that they are making the same call, since a mismatch in MPI or NCCL hangs or corrupts.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/libraries/distributed/job.hpp>
#include <gpukit/libraries/distributed/mpi.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

/// Mixes `value` into `hash`, so that sums of hashes coincide only by chance.
constexpr std::uint64_t hash_combine(std::uint64_t hash, std::uint64_t value) {
  const std::uint64_t mixed = (hash + value + 1) * 0x9e3779b97f4a7c15U;
  return mixed ^ mixed >> 29;
}

class channel final : public participant {
 public:
  /// Every rank of `users` calls this. The messages go through a duplicate of it.
  channel(MPI_Comm users, source_location caller) {
    job::current().start(caller);
    int joins_two_groups = 0;
    if (users != MPI_COMM_NULL) MPI_Comm_test_inter(users, &joins_two_groups);
    if (users == MPI_COMM_NULL || joins_two_groups != 0) {
      refuse(caller, {"a communicator cannot adopt MPI_COMM_NULL or an intercommunicator"});
    }
    check_mpi(MPI_Comm_dup(users, &native_), caller);
    MPI_Comm_set_errhandler(native_, MPI_ERRORS_RETURN);
    rank_ = rank_in(native_);
    size_ = size_of(native_);
    job::current().add(this);
  }

  ~channel() { leave(); }

  [[nodiscard]] MPI_Comm native() const { return native_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Throws argument_error on every rank unless all give the same `description` of their call, such
  /// as "calls barrier". The same message adds up the ranks' `addend`s, and their sum is returned.
  std::uint64_t agree(std::string_view description, source_location caller,
                      std::uint64_t addend = 0) const {
    job::current().end_if_failed();
    if (native_ == MPI_COMM_NULL) refuse(caller, {"MPI has been finalised"});
    std::uint64_t own = 0;
    for (const char letter : description)
      own = hash_combine(own, static_cast<unsigned char>(letter));
    std::uint64_t sums[] = {own, addend};
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_UINT64_T, MPI_SUM, native_), caller);
    if (sums[0] != own * static_cast<std::uint64_t>(size_)) explain(description, own, caller);
    return sums[1];
  }

  /// Each rank's `own`, in the order of the ranks. Call it only after agree().
  template <class Plain>
  [[nodiscard]] std::vector<Plain> gather(const Plain& own, source_location caller) const {
    std::vector<Plain> gathered(static_cast<std::size_t>(size_));
    check_mpi(
        MPI_Allgather(&own, sizeof own, MPI_BYTE, gathered.data(), sizeof own, MPI_BYTE, native_),
        caller);
    return gathered;
  }

  /// Runs what the ranks have agreed on. The others cannot be told if it throws, so the job ends.
  template <class Work>
  void carry_out(Work work) const {
    try {
      work();
    } catch (const std::exception& failure) {
      if (size_ > 1) job::current().fail(failure.what());
      throw;
    }
  }

  void leave() noexcept override {
    if (native_ == MPI_COMM_NULL) return;
    if (size_ > 1 && std::uncaught_exceptions() > exceptions_at_start_) {
      job::current().fail("an exception left the scope of its communicator");
    }
    if (!job::current().failed()) {
      std::fflush(stdout);
      // Another rank may still be calling collectives. Each round here makes one of those throw.
      while (!others_leave_too()) {
      }
      MPI_Comm_free(&native_);
    }
    native_ = MPI_COMM_NULL;
    job::current().remove(this);
  }

 private:
  [[nodiscard]] bool others_leave_too() const noexcept {
    try {
      agree("has finished with its communicator", {});
    } catch (const argument_error&) {
      return false;
    } catch (const std::exception& failure) {
      job::current().fail(failure.what());
    }
    return true;
  }

  [[noreturn]] void explain(std::string_view description, std::uint64_t hash,
                            source_location caller) const {
    struct statement {
      std::uint64_t hash;
      char description[248];
    } own{hash, ""};
    description.copy(own.description, sizeof own.description - 1);
    const std::vector<statement> gathered = gather(own, caller);
    std::size_t other = 1;
    while (other + 1 < gathered.size() && gathered[other].hash == gathered[0].hash) ++other;
    refuse(caller, {"the ranks must make the same calls, but rank 0 ", gathered[0].description,
                    ", and rank ", other, " ", gathered[other].description});
  }

  MPI_Comm native_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
