# Provides Catch2::Catch2WithMain: the installed Catch2 3, else conda-forge's, else one built here.
# Without GPUKIT_DOWNLOAD it may provide nothing.

include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)

find_package(Catch2 3.4 QUIET)

if(NOT Catch2_FOUND AND GPUKIT_DOWNLOAD)
  # Later builds crash at start, or need conda's libstdc++.
  gpukit_conda_install(${PROJECT_BINARY_DIR}/catch2 catch2=3.6.0)
  find_package(Catch2 3.4 QUIET PATHS ${PROJECT_BINARY_DIR}/catch2 NO_DEFAULT_PATH)
endif()

if(Catch2_FOUND)
  message(STATUS "gpukit: using Catch2 ${Catch2_VERSION} from ${Catch2_DIR}")
elseif(GPUKIT_DOWNLOAD)
  message(STATUS "gpukit: fetching Catch2's source")
  include(FetchContent)
  FetchContent_Declare(Catch2 SYSTEM
    GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.6.0 GIT_SHALLOW TRUE)
  FetchContent_MakeAvailable(Catch2)
  set_target_properties(Catch2 Catch2WithMain PROPERTIES
    COMPILE_OPTIONS -w COMPILE_WARNING_AS_ERROR OFF CXX_STANDARD 20)
endif()
