# The gpukit command, and the libraries that it links into programs. The build tree has the layout of
# an installation, since the command finds its files from its own place.
#
# Another project adds this folder when a target asks for CHECK all or PROFILE.

if(NOT DEFINED gpukit_command_root)
  set(gpukit_command_root ${PROJECT_BINARY_DIR})
endif()
set(own_folder ${gpukit_command_root}/lib/gpukit)
get_target_property(header_folder gpukit::cpu INTERFACE_INCLUDE_DIRECTORIES)
list(GET header_folder 0 header_folder)
string(REGEX REPLACE "^[$]<BUILD_INTERFACE:(.*)>$" "\\1" header_folder "${header_folder}")
file(STRINGS ${header_folder}/gpukit/core/version.hpp version REGEX "^#define GPUKIT_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE "^.* " "")
list(JOIN version "." version)
if(NOT PROJECT_NAME STREQUAL "gpukit" OR NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-w)
endif()

# Whatever this build is, the programs that link these have no sanitizer and want speed. With no
# line numbers, their code is never taken for the user's.
function(add_runtime_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PRIVATE gpukit::cpu)
  target_compile_definitions(${name} PRIVATE GPUKIT_LINKED_RUNTIME)
  target_compile_options(${name} PRIVATE -O2 -g0 -fno-sanitize=all -fno-lto
                                         $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY $<1:${own_folder}> DEBUG_POSTFIX "")
endfunction()

set(runtime runtime/runtime.cpp runtime/undefined_results.cpp runtime/access_callbacks.cpp)
add_runtime_library(gpukit_runtime ${runtime})
set_target_properties(gpukit_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_runtime_library(gpukit_observer ${runtime} observer/accesses.cpp observer/events.cpp
  observer/variables.cpp)
add_runtime_library(gpukit_check check/checker.cpp)
add_runtime_library(gpukit_profile profile/profiler.cpp)
set(observing gpukit_observer gpukit_check gpukit_profile)
foreach(library IN LISTS observing)
  target_compile_definitions(${library} PRIVATE GPUKIT_OBSERVED)
  target_compile_options(${library} PRIVATE -U_FORTIFY_SOURCE -fPIE -ftls-model=local-exec)
endforeach()

# The linker's flags for an observed program. observer/accesses.cpp has the wrappers.
set(make_listener _ZN12gpukit_tools13make_listenerEv)  # Only the later library asks for it.
if(APPLE)
  set(flags -Wl,-u,___tsan_func_entry,-u,_${make_listener})
else()
  set(flags memcpy memmove memset fread fwrite malloc free _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm)
  list(TRANSFORM flags PREPEND -Wl,--wrap=)
  list(APPEND flags -Wl,--undefined=__wrap_malloc,--undefined=${make_listener})
endif()
list(JOIN flags "\n" flags)
file(CONFIGURE OUTPUT ${own_folder}/observer.flags CONTENT "${flags}\n")
foreach(listener IN ITEMS gpukit_check gpukit_profile)
  target_link_libraries(${listener} INTERFACE gpukit_observer)
  target_link_options(${listener} INTERFACE "@${own_folder}/observer.flags")
endforeach()

add_executable(gpukit_command command/main.cpp)
target_compile_features(gpukit_command PRIVATE cxx_std_20)
target_compile_options(gpukit_command PRIVATE -O1)
target_compile_definitions(gpukit_command PRIVATE GPUKIT_VERSION="${version}")
target_link_libraries(gpukit_command PRIVATE Threads::Threads)
set_target_properties(gpukit_command PROPERTIES OUTPUT_NAME gpukit GPUKIT_FILE ${gpukit_command_root}/bin/gpukit
                                                RUNTIME_OUTPUT_DIRECTORY $<1:${gpukit_command_root}/bin> DEBUG_POSTFIX "")
add_dependencies(gpukit_command gpukit_runtime ${observing})

file(MAKE_DIRECTORY ${own_folder}/include)
file(CREATE_LINK ${header_folder}/gpukit ${own_folder}/include/gpukit SYMBOLIC)
# For a Makefile that links with the host compiler and -lcudart.
if(APPLE)
  set(cudart ${own_folder}/libcudart.a)
  file(CREATE_LINK libgpukit_runtime.a ${cudart} SYMBOLIC)
else()
  set(cudart ${own_folder}/libcudart.so)
  file(CONFIGURE OUTPUT ${cudart} CONTENT "GROUP(-lgpukit_runtime -lstdc++ -lm -lpthread)\n")
endif()

if(GPUKIT_INSTALL AND GPUKIT_BUILD_COMMAND)
  # Optional, so that the headers can be installed with nothing built.
  cmake_path(GET CMAKE_INSTALL_BINDIR PARENT_PATH installed_folder)
  cmake_path(APPEND installed_folder lib/gpukit)
  cmake_path(ABSOLUTE_PATH installed_folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full)
  file(RELATIVE_PATH to_headers ${full}/include ${CMAKE_INSTALL_FULL_INCLUDEDIR}/gpukit)
  file(CREATE_LINK ${to_headers} ${CMAKE_CURRENT_BINARY_DIR}/gpukit SYMBOLIC)
  install(TARGETS gpukit_command RUNTIME COMPONENT command OPTIONAL)
  install(TARGETS gpukit_runtime ${observing} ARCHIVE DESTINATION ${installed_folder} COMPONENT command OPTIONAL)
  install(FILES ${cudart} ${own_folder}/observer.flags DESTINATION ${installed_folder} COMPONENT command)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpukit DESTINATION ${installed_folder}/include COMPONENT command)
endif()
