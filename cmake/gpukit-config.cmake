# Loaded by find_package(gpukit).

if(CMAKE_VERSION VERSION_LESS 3.25)
  set(gpukit_FOUND FALSE)
  set(gpukit_NOT_FOUND_MESSAGE "gpukit needs CMake 3.25 or newer, and this is ${CMAKE_VERSION}.")
  return()
endif()

if(NOT CMAKE_CXX_COMPILER_LOADED)
  set(gpukit_FOUND FALSE)
  set(gpukit_NOT_FOUND_MESSAGE "gpukit needs CXX among the LANGUAGES of project().")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/gpukit-functions.cmake)

include(CMakeFindDependencyMacro)
find_dependency(Threads)
if(NOT GPUKIT_BACKEND STREQUAL "cpu")
  find_package(CUDAToolkit QUIET)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/gpukit-targets.cmake)

if(NOT TARGET gpukit::gpukit)
  _gpukit_choose_backend(_gpukit_backend)
  add_library(gpukit::gpukit ALIAS gpukit::${_gpukit_backend})
  unset(_gpukit_backend)
endif()

# Only on request: importing Eigen would clash with a project that adds its own copy later.
if(gpukit_FIND_COMPONENTS)
  include(${CMAKE_CURRENT_LIST_DIR}/gpukit-components.cmake)
  get_target_property(_gpukit_backend gpukit::gpukit GPUKIT_BACKEND)
  _gpukit_add_components(${_gpukit_backend})
  unset(_gpukit_backend)
endif()

foreach(_gpukit_component IN LISTS gpukit_FIND_COMPONENTS)
  if(TARGET gpukit::${_gpukit_component})
    set(gpukit_${_gpukit_component}_FOUND TRUE)
  elseif(gpukit_FIND_REQUIRED_${_gpukit_component})
    set(gpukit_FOUND FALSE)
    if(gpukit_${_gpukit_component}_MISSING)
      set(gpukit_NOT_FOUND_MESSAGE
          "gpukit's ${_gpukit_component} is missing: ${gpukit_${_gpukit_component}_MISSING}.")
    else()
      set(gpukit_NOT_FOUND_MESSAGE "gpukit has no component named ${_gpukit_component}.")
    endif()
  endif()
endforeach()
