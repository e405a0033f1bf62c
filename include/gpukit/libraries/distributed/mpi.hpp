/// \file
/// Includes MPI's C interface, and turns its failures into exceptions.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/libraries/distributed/types.hpp>

#if !__has_include(<mpi.h>)
#error \
    "gpukit/distributed.hpp needs MPI: install libopenmpi-dev, and build with mpicxx, or in CMake link gpukit::distributed"
#endif

/// \cond
// MPI's C++ bindings left the standard, and would need one more library.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
/// \endcond

#include <mpi.h>

#include <cstdlib>
#include <initializer_list>
#include <optional>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

inline void check_mpi(int status, source_location caller) {
  if (status == MPI_SUCCESS) return;
  char reason[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, reason, &length);
  refuse<communication_error>(caller, {"MPI failed: ", reason});
}

inline int rank_in(MPI_Comm group) {
  int rank = 0;
  MPI_Comm_rank(group, &rank);
  return rank;
}

inline int size_of(MPI_Comm group) {
  int size = 0;
  MPI_Comm_size(group, &size);
  return size;
}

inline bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

/// The first of these environment variables that a launcher has set to a count.
inline std::optional<int> launcher_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): it is only read
    if (value == nullptr) continue;
    char* end = nullptr;
    const long number = std::strtol(value, &end, 10);
    if (end != value && number >= 0 && fits<int>(number)) return static_cast<int>(number);
  }
  return std::nullopt;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
