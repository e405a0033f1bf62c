# Runs the communicator's tests as MPI jobs on this machine.

if(NOT mpi_can_run)
  if(GPUKIT_REQUIRE_GPU)
    message(FATAL_ERROR "distributed cannot be tested: ${why_no_mpi}.")
  endif()
  gpukit_skip_test(distributed.needs_mpi "the tests of distributed.hpp: ${why_no_mpi}")
  return()
endif()

gpukit_add_executable(distributed_tests collectives.cu)
target_include_directories(distributed_tests PRIVATE ..)
target_link_libraries(distributed_tests PRIVATE gpukit::distributed Catch2::Catch2WithMain)
set(program $<TARGET_FILE:distributed_tests>)

function(add_collectives name ranks filter label)
  gpukit_add_mpi_test(distributed.${name} RANKS ${ranks}
                      COMMAND ${program} --order decl --colour-mode none ${filter}
                      OUTPUT "All tests passed|passed . +1 skipped" LABELS ${label})
  set_property(TEST distributed.${name} APPEND PROPERTY ENVIRONMENT ${ARGN})
endfunction()

foreach(ranks RANGE 1 4)
  add_collectives(mpi.ranks_${ranks} ${ranks} ~[large] distributed)
endforeach()
if(GPUKIT_LARGE_TESTS)
  add_collectives(mpi.large 2 [large] "distributed;large")
  set_tests_properties(distributed.mpi.large PROPERTIES RUN_SERIAL TRUE)
endif()

if(backend STREQUAL "cuda" AND GPUKIT_NCCL_LIBRARY)
  set(nccl GPUKIT_TEST_NCCL=1 NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1)
  add_collectives(nccl.ranks_1 1 ~[large] distributed ${nccl})
  # NCCL refuses two ranks on one GPU of one host. Told that each rank has a host of its own, it
  # joins them by sockets, so that one card is enough.
  set(program sh ${CMAKE_CURRENT_SOURCE_DIR}/as_own_host.sh ${program})
  add_collectives(nccl.ranks_3 3 ~[large] distributed ${nccl})
endif()

gpukit_add_executable(distributed_endings endings.cpp)
target_link_libraries(distributed_endings PRIVATE gpukit::distributed)

function(add_ending ending exit_code output)
  gpukit_add_mpi_test(distributed.ending.${ending} RANKS 3
                      COMMAND $<TARGET_FILE:distributed_endings> ${ending}
                      EXIT_CODE ${exit_code} OUTPUT ${output} LABELS distributed)
  set_tests_properties(distributed.ending.${ending} PROPERTIES TIMEOUT 45)
endfunction()

set(ends "gpukit: rank 1 of 3 failed, so the job ends: ")
set(caught "caught: the input is missing")
set(has_left "rank 0 calls all_reduce[^\n]*rank 1 has finished with its communicator")
string(REPEAT "counted 3 ranks\n" 6 six_counts)
add_ending(twice 0 "^${six_counts}$")
add_ending(finalize_first 0 "caught: [^\n]*MPI has been finalised")
add_ending(uncaught failure "${ends}the input is missing")
add_ending(caught_outside failure "${caught}.*${ends}an exception left")
add_ending(caught_and_stuck failure "${caught}.*${ends}an exception left")
add_ending(caught_and_finalized failure "${caught}.*${ends}an exception left")
add_ending(caught_inside failure "${caught}.*${has_left}|${has_left}.*${caught}")
add_ending(exit failure "${has_left}")
if(LINUX)  # Elsewhere an exit handler is not told the status.
  add_ending(between failure "${ends}it is exiting with status 3")
endif()
add_ending(bad_device failure "the job ends: [^\n]*device 64 is out of range")

gpukit_add_mpi_test(distributed.wrong_launcher RANKS 1
  COMMAND env OMPI_COMM_WORLD_SIZE=4 $<TARGET_FILE:distributed_endings> alone
  EXIT_CODE failure OUTPUT "caught: [^\n]*4 tasks were started, but MPI sees this one alone"
  LABELS distributed)

# Rank 1 catches the failure and carries on, but the others are in the middle of the transfer.
set(failed "[^\n]*endings.cpp:[0-9]+: MPI failed: ")
foreach(call IN ITEMS MPI_Allreduce MPI_Bcast MPI_Allgatherv MPI_Sendrecv)
  add_ending(${call} failure "caught: ${failed}.*${ends}${failed}")
endforeach()
add_ending(agreement failure "caught: ${failed}.*${ends}an exception left")

if(backend STREQUAL "cuda" AND GPUKIT_NCCL_LIBRARY)
  gpukit_add_executable(distributed_transports transports.cpp)
  set_target_properties(distributed_transports PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  target_link_libraries(distributed_transports PRIVATE gpukit::distributed mock_runtime)

  function(add_setting setting line)
    string(REPEAT "trials: ${line}\n" 3 from_each_rank)
    gpukit_add_mpi_test(distributed.transport.${setting} RANKS 3
                        COMMAND $<TARGET_FILE:distributed_transports> ${setting}
                        OUTPUT "^${from_each_rank}$" LABELS distributed no_gpu)
    set_tests_properties(distributed.transport.${setting} PROPERTIES TIMEOUT 45)
  endfunction()

  set(cure "[^\n]*--gpus-per-node in place of --gpus-per-task")
  add_setting(visible "0, NCCL, because each rank has a GPU of its own")
  add_setting(hidden "1, NCCL, because each rank has a GPU of its own")
  add_setting(shared "0, MPI, because some ranks share a GPU[^\n]*")
  add_setting(no_name "0, MPI, because NCCL failed on rank 0: ${cure}")
  add_setting(no_start "1, MPI, because NCCL failed on rank 1: ${cure}")
  add_setting(no_connection "1, MPI, because NCCL failed on rank 1: ${cure}")
endif()
