/// \file
/// This process's part in an MPI job: starting MPI, ending it, and ending the job if this rank
/// fails, so that no other is left waiting.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/libraries/distributed/mpi.hpp>

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

/// How long a failed rank's handlers have to print the exception, before the job is ended anyway.
inline constexpr unsigned grace_seconds = 5;

/// Something that the other ranks may be waiting on.
class participant : immovable {
 public:
  /// Tells the other ranks that this one is leaving, waits until they leave too, and then calls
  /// job::remove.
  virtual void leave() noexcept = 0;

 protected:
  ~participant() = default;
};

class job : immovable {
 public:
  /// Never destroyed, since exit handlers use it.
  GPUKIT_SHARED_STATE static job& current() {
    static auto& only = *new job;
    return only;
  }

  /// Starts MPI unless the user has.
  void start(source_location caller) {
    end_if_failed();
    if (mpi_has_ended()) refuse(caller, {"MPI has been finalised, and cannot start again"});
    if (size_ == 0) hook_into_mpi(caller);
    if (started_mpi_ && size_ == 1) require_launched_alone(caller);
  }

  void add(participant* joining) {
    participants_.push_back(joining);
    if (participants_.size() == 1 && size_ > 1) users_handler_ = std::set_terminate(on_terminate);
  }

  void remove(participant* leaving) noexcept {
    std::erase(participants_, leaving);
    if (participants_.empty() && std::get_terminate() == on_terminate && !failed_) {
      std::set_terminate(users_handler_);
    }
  }

  /// Ends the job after grace_seconds. The delay lets the user's handler print the exception, which
  /// a destructor that runs during unwinding cannot see.
  void fail(const char* reason) noexcept {
    if (failed_) return;
    std::snprintf(reason_, sizeof reason_, "%s", reason);
    failed_ = true;
    end_after_grace();
  }

  [[nodiscard]] bool failed() const { return failed_; }

  void end_if_failed() const {
    if (failed_) end(reason_);
  }

 private:
  job() = default;

  void end_after_grace() const noexcept {
    const auto wait_and_end = [](void* /*unused*/) -> void* {
      unsigned left = grace_seconds;
      while (left != 0) left = sleep(left);  // NOLINT(concurrency-mt-unsafe): it is safe on Linux
      current().end(current().reason_);
    };
    pthread_t watchdog{};
    if (pthread_create(&watchdog, nullptr, wait_and_end, nullptr) != 0) end(reason_);
    pthread_detach(watchdog);
  }

  void hook_into_mpi(source_location caller) {
    int running = 0;
    MPI_Initialized(&running);
    if (running == 0) {
      int provided = 0;
      check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), caller);
      started_mpi_ = true;
    }
    rank_ = rank_in(MPI_COMM_WORLD);
    size_ = size_of(MPI_COMM_WORLD);
    // MPI_Finalize, whoever calls it, begins by deleting the attributes of MPI_COMM_SELF.
    int key = 0;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr), caller);
    check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), caller);
#ifdef __GLIBC__  // Only its exit handlers are told the exit status.
    const int failure = ::on_exit(at_exit, nullptr);
#else
    const int failure = std::atexit([] { at_exit(EXIT_SUCCESS, nullptr); });
#endif
    if (failure != 0) refuse<error>(caller, {"there is no room for an exit handler"});
  }

  /// Under the wrong launcher, each task silently becomes a job of one rank.
  static void require_launched_alone(source_location caller) {
    const bool in_a_shell = launcher_variable({"SLURM_PTY_PORT"}).has_value();
    const int tasks =
        launcher_variable({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})
            .value_or(in_a_shell ? 1 : launcher_variable({"SLURM_STEP_NUM_TASKS"}).value_or(1));
    if (tasks <= 1) return;
    refuse<communication_error>(
        caller, {tasks,
                 " tasks were started, but MPI sees this one alone. Start them with srun "
                 "--mpi=pmix (srun --mpi=list shows the choices), or with the mpirun of the "
                 "MPI that this program was built with"});
  }

  static int on_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
    job& self = current();
    self.end_if_failed();
    while (!self.participants_.empty()) self.participants_.back()->leave();
    return MPI_SUCCESS;
  }

  static void at_exit(int status, void* /*extra*/) {
    job& self = current();
    self.end_if_failed();
    if (!self.started_mpi_ || mpi_has_ended()) return;
    // MPI_Finalize waits for the others, who may be waiting for this rank somewhere else.
    if (status != EXIT_SUCCESS && self.size_ > 1) {
      std::snprintf(self.reason_, sizeof self.reason_, "it is exiting with status %d", status);
      self.end_after_grace();
    }
    MPI_Finalize();
  }

  [[noreturn]] static void on_terminate() {
    try {
      if (const std::exception_ptr thrown = std::current_exception())
        std::rethrow_exception(thrown);
      current().end("std::terminate was called");
    } catch (const std::exception& thrown) {
      current().end(thrown.what());
    } catch (...) {
      current().end("it threw something that is not a std::exception");
    }
  }

  [[noreturn]] void end(const char* reason) const {
    std::fflush(stdout);
    std::fprintf(stderr, "gpukit: rank %d of %d failed, so the job ends: %s\n", rank_, size_,
                 reason);
    std::fflush(stderr);
    if (!mpi_has_ended()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    std::_Exit(EXIT_FAILURE);
  }

  int rank_ = 0;
  int size_ = 0;  ///< Zero until MPI runs.
  bool started_mpi_ = false;
  bool failed_ = false;
  char reason_[512] = "";
  std::vector<participant*> participants_;
  std::terminate_handler users_handler_ = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
