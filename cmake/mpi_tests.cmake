# Runs gpukit's own programs as MPI jobs on this machine. Sets mpi_can_run, or else why_no_mpi.

set(mpi_can_run FALSE)
if(gpukit_distributed_MISSING)
  set(why_no_mpi "${gpukit_distributed_MISSING}")
elseif(NOT MPIEXEC_EXECUTABLE)
  set(why_no_mpi "there is no mpiexec. Install it (openmpi-bin on Debian and Ubuntu)")
else()
  set(mpi_can_run TRUE)
endif()

# Lets Open MPI run as root, as in a container, with more ranks than cores, beside other tests, and
# without a network. Other MPIs ignore these. It leaks at exit, so leaks are not looked for.
set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_odls_base_sigkill_timeout=0
    ASAN_OPTIONS=detect_leaks=0)

# gpukit_add_mpi_test(<name> RANKS <n> COMMAND <program>... <options of gpukit_add_run_test>...)
function(gpukit_add_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RANKS;EXIT_CODE;OUTPUT" "COMMAND;LABELS")
  if(NOT DEFINED arg_EXIT_CODE)
    set(arg_EXIT_CODE 0)
  endif()
  if(NOT DEFINED arg_OUTPUT)
    set(arg_OUTPUT "^")
  endif()
  gpukit_add_run_test(${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${MPIEXEC_PREFLAGS}
            ${arg_COMMAND}
    EXIT_CODE ${arg_EXIT_CODE} OUTPUT "${arg_OUTPUT}" LABELS ${arg_LABELS})
  # Two mpiexecs that start together race to make a shared folder.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${mpi_environment}" RESOURCE_LOCK mpi)
endfunction()

# gpukit_skip_test(<name> <what and why>): says so when configuring, and in CTest's summary.
function(gpukit_skip_test name reason)
  message(STATUS "gpukit: skipping ${reason}.")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipping ${reason}.")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipping")
endfunction()
