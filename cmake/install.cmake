# Installs the headers and a package that works wherever it is moved, with or without CUDA.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/gpukit)

install(DIRECTORY include/gpukit TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(TARGETS gpukit_cpu gpukit_cuda gpukit_nvtx EXPORT gpukit-targets)
install(EXPORT gpukit-targets NAMESPACE gpukit:: DESTINATION ${package_dir})

# Before 1.0 a minor release may change the interface.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/gpukit-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/gpukit-config.cmake cmake/gpukit-functions.cmake cmake/gpukit-components.cmake
              ${PROJECT_BINARY_DIR}/gpukit-config-version.cmake
        DESTINATION ${package_dir})
