# Provides Eigen3::Eigen for the tests: the installed Eigen, else conda-forge's, else its source.
# Sets eigen_was_downloaded in the last two cases.

include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)

find_package(Eigen3 QUIET NO_MODULE)

if(NOT Eigen3_FOUND)
  gpukit_conda_install(${PROJECT_BINARY_DIR}/eigen eigen=3.4.0)
  find_package(Eigen3 QUIET NO_MODULE PATHS ${PROJECT_BINARY_DIR}/eigen NO_DEFAULT_PATH)
endif()

if(Eigen3_FOUND)
  cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${Eigen3_DIR}" eigen_was_downloaded)
  message(STATUS "gpukit: using Eigen ${Eigen3_VERSION} from ${Eigen3_DIR}")
else()
  set(eigen_was_downloaded TRUE)
  message(STATUS "gpukit: fetching Eigen's source")
  include(FetchContent)
  # Only its headers are wanted, so it is told to configure a folder that has no CMakeLists.txt.
  FetchContent_Declare(Eigen3 SOURCE_SUBDIR Eigen/src
    GIT_REPOSITORY https://gitlab.com/libeigen/eigen.git GIT_TAG 3.4.0 GIT_SHALLOW TRUE)
  FetchContent_MakeAvailable(Eigen3)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${eigen3_SOURCE_DIR})
endif()
