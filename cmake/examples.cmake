# gpukit_add_example(<name> <source>)
#
# Adds an example's program. With GPUKIT_BATCH_EXAMPLES, those that need only the standard
# library, example.hpp and gpukit's headers but for MPI's are compiled together, and each program calls its own part.

function(gpukit_add_example name source)
  set(batched FALSE)
  if(GPUKIT_BATCH_EXAMPLES)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(STRINGS ${source} includes REGEX "^#include")
    file(STRINGS ${source} main REGEX "^int main[(]int argc, char[*][*] argv[)]")
    list(FILTER includes EXCLUDE REGEX "<[a-z_]+>|<gpukit/(gpukit|linalg|fft|sparse|sort|npy).hpp>|\"example.hpp\"")
    file(READ ${source} text)
    gpukit_can_batch("${text}" batched)
  endif()
  if(NOT batched OR NOT main OR includes)
    gpukit_add_executable(${name} ${source})
    return()
  endif()

  get_directory_property(others batched_examples)
  if(NOT others)
    cmake_language(DEFER CALL _gpukit_fill_example_batch)
  endif()
  set_property(DIRECTORY APPEND PROPERTY batched_examples ${source})

  set(caller ${CMAKE_CURRENT_BINARY_DIR}/${name}_main.cpp)
  file(CONFIGURE OUTPUT ${caller} @ONLY CONTENT [[
namespace file_@name@ { int main(int, char**); }
int main(int argc, char** argv) { return file_@name@::main(argc, argv); }
]])
  add_executable(${name} ${caller})
  target_link_libraries(${name} PRIVATE example_batch)
endfunction()

function(_gpukit_fill_example_batch)
  get_directory_property(sources batched_examples)
  gpukit_batch_sources(sources 1)
  gpukit_add_library(example_batch OBJECT ${sources})
  target_include_directories(example_batch PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(component IN ITEMS linalg fft sparse)
    target_link_libraries(example_batch PUBLIC $<TARGET_NAME_IF_EXISTS:gpukit::${component}>)
  endforeach()
endfunction()
