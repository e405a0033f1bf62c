# Explains a missing component to gpukit's consumers, where CMake would say "target not found".
#
# A missing component has no target, not even one that fails when it is built, so that a project can
# ask if(TARGET gpukit::fft). Instead, every target's links are read when configuring ends.

include_guard(GLOBAL)

# Records that gpukit::<name> exists in some directory, or if <missing> is not empty, why it cannot.
function(_gpukit_note_component name missing)
  if(missing STREQUAL "")
    set_property(GLOBAL PROPERTY _gpukit_has_${name} TRUE)
  else()
    set_property(GLOBAL PROPERTY _gpukit_lacks_${name} "${missing}")
  endif()
endfunction()

# Sets <result> to sentences that say why there is no gpukit::<name>, and what to do.
function(_gpukit_why_missing result name)
  set(components linalg fft sparse sort npy dlpack distributed)
  list(JOIN components "|" any_component)
  list(JOIN components ", " listed)
  get_property(missing GLOBAL PROPERTY _gpukit_lacks_${name})
  if(missing)
    set(reason "gpukit's ${name} is missing: ${missing}.")
  elseif(name MATCHES "^(cpu_|cuda_)?(${any_component})$")
    set(reason "Ask for it with find_package(gpukit REQUIRED COMPONENTS ${CMAKE_MATCH_2}).")
  else()
    set(reason "gpukit has no component named ${name}. It has ${listed}.")
  endif()
  set(${result} "${reason}" PARENT_SCOPE)
endfunction()

# Reports each target in <directory> and below that links a component which does not exist.
function(_gpukit_check_links directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
    get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    # A generator expression may never be true, and one that holds a list would be split here.
    string(GENEX_STRIP "${own};${passed_on}" links)
    list(FILTER links INCLUDE REGEX "^gpukit::")
    list(FILTER links EXCLUDE REGEX "^gpukit::(gpukit|cpu|cuda|nvtx)$")
    list(REMOVE_DUPLICATES links)
    foreach(link IN LISTS links)
      string(REPLACE "gpukit::" "" name ${link})
      # An imported target cannot be seen from above the directory that found it.
      get_property(exists_somewhere GLOBAL PROPERTY _gpukit_has_${name})
      if(NOT exists_somewhere AND NOT TARGET ${link})
        _gpukit_why_missing(reason ${name})
        message(SEND_ERROR "${target} links ${link}. ${reason}")
      endif()
    endforeach()
  endforeach()

  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _gpukit_check_links("${child}")
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _gpukit_check_links "${CMAKE_SOURCE_DIR}")
