# Provides Catch2::Catch2WithMain: the installed Catch2 3, else conda-forge's, else one built here.

find_package(Catch2 3.4 QUIET)

if(NOT Catch2_FOUND)
  find_program(GPUKIT_CONDA NAMES micromamba mamba conda DOC "Installs Catch2 if there is none")
  if(GPUKIT_CONDA)
    set(prefix ${PROJECT_BINARY_DIR}/catch2)
    message(STATUS "gpukit: installing Catch2 from conda-forge into ${prefix}")
    file(REMOVE_RECURSE ${prefix})
    # Later builds crash at start, or need conda's libstdc++.
    execute_process(
      COMMAND ${GPUKIT_CONDA} create --yes --prefix ${prefix} --override-channels
              --channel conda-forge --no-deps catch2=3.6.0
      RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log TIMEOUT 300)
    if(status EQUAL 0)
      find_package(Catch2 3.4 QUIET PATHS ${prefix} NO_DEFAULT_PATH)
    endif()
    if(NOT Catch2_FOUND)
      message(STATUS "gpukit: that failed (${status}):\n${log}")
    endif()
  endif()
endif()

if(Catch2_FOUND)
  message(STATUS "gpukit: using Catch2 ${Catch2_VERSION} from ${Catch2_DIR}")
else()
  message(STATUS "gpukit: fetching Catch2's source")
  include(FetchContent)
  FetchContent_Declare(Catch2 SYSTEM
    GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.6.0 GIT_SHALLOW TRUE)
  FetchContent_MakeAvailable(Catch2)
  set_target_properties(Catch2 Catch2WithMain PROPERTIES
    COMPILE_OPTIONS -w COMPILE_WARNING_AS_ERROR OFF CXX_STANDARD 20)
endif()
