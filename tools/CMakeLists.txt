# The gpukit command, and the runtime library that it links into programs. The build tree has the
# layout of an installation, since the command finds its files from its own place.

set(own_folder ${PROJECT_BINARY_DIR}/lib/gpukit)

add_library(gpukit_runtime STATIC runtime/runtime.cpp runtime/undefined_results.cpp
                                  runtime/volatile_accesses.cpp)
target_link_libraries(gpukit_runtime PRIVATE gpukit_cpu)
target_compile_definitions(gpukit_runtime PRIVATE GPUKIT_LINKED_RUNTIME)
# Whatever this build is, the programs that link it have no sanitizer and want speed.
target_compile_options(gpukit_runtime PRIVATE -O2 -fno-sanitize=all -fno-lto -fno-semantic-interposition)
set_target_properties(gpukit_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                ARCHIVE_OUTPUT_DIRECTORY $<1:${own_folder}>)

add_executable(gpukit_command command/main.cpp)
target_compile_features(gpukit_command PRIVATE cxx_std_20)
target_compile_options(gpukit_command PRIVATE -O1)
target_compile_definitions(gpukit_command PRIVATE GPUKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpukit_command PRIVATE Threads::Threads)
set_target_properties(gpukit_command PROPERTIES OUTPUT_NAME gpukit
                                                RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
add_dependencies(gpukit_command gpukit_runtime)

file(MAKE_DIRECTORY ${own_folder}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/gpukit ${own_folder}/include/gpukit SYMBOLIC)
# A linker script, for a Makefile that links with the host compiler and -lcudart.
file(CONFIGURE OUTPUT ${own_folder}/libcudart.so CONTENT "GROUP(-lgpukit_runtime -lstdc++ -lm -lpthread)\n")

if(GPUKIT_INSTALL)
  # Optional, so that the headers can be installed with nothing built. A component of their own keeps
  # them out of the archive, which is for any platform.
  cmake_path(GET CMAKE_INSTALL_BINDIR PARENT_PATH installed_folder)
  cmake_path(APPEND installed_folder lib/gpukit)
  cmake_path(ABSOLUTE_PATH installed_folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full)
  file(RELATIVE_PATH to_headers ${full}/include ${CMAKE_INSTALL_FULL_INCLUDEDIR}/gpukit)
  file(CREATE_LINK ${to_headers} ${CMAKE_CURRENT_BINARY_DIR}/gpukit SYMBOLIC)
  install(TARGETS gpukit_command RUNTIME COMPONENT command OPTIONAL)
  install(TARGETS gpukit_runtime ARCHIVE DESTINATION ${installed_folder} COMPONENT command OPTIONAL)
  install(FILES ${own_folder}/libcudart.so DESTINATION ${installed_folder} COMPONENT command)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpukit DESTINATION ${installed_folder}/include COMPONENT command)
endif()
