# Programs written against gpukit 1.0, which every 1.x must build and run. Nothing in this folder may
# change, so it uses only what 1.0 made public, and none of the other tests' helpers.

# The sanitizers would find nothing here that the unit tests do not show them.
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}" MATCHES -fsanitize)
  return()
endif()

# The inputs are tiny, so all of the time goes into compiling.
string(REGEX REPLACE "-O[1-3]" -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REGEX REPLACE "-O[1-3]" -O0 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

# add_released_program(<name> <target that it needs>...)
function(add_released_program name)
  foreach(needed IN LISTS ARGN)
    if(NOT TARGET ${needed})
      message(STATUS "gpukit: skipping released.1.0.${name}, which needs ${needed}.")
      return()
    endif()
  endforeach()
  gpukit_add_executable(released_1_0_${name} ${name}.cu)
  target_link_libraries(released_1_0_${name} PRIVATE ${ARGN})
  add_test(NAME released.1.0.${name} COMMAND released_1_0_${name})
  set_tests_properties(released.1.0.${name} PROPERTIES LABELS released)
endfunction()

add_released_program(core gpukit::gpukit)
add_released_program(libraries gpukit::sort gpukit::fft gpukit::linalg gpukit::sparse)
add_released_program(distributed gpukit::distributed)
if(TARGET released_1_0_distributed)
  # The other tests use NCCL where there is one.
  target_compile_definitions(released_1_0_distributed PRIVATE GPUKIT_NO_NCCL)
  # Open MPI then needs no daemon and no network. Other MPIs ignore these.
  set_tests_properties(released.1.0.distributed PROPERTIES RESOURCE_LOCK mpi ENVIRONMENT
    "OMPI_MCA_ess_singleton_isolated=1;OMPI_MCA_pml=ob1;OMPI_MCA_btl=self;OMPI_MCA_osc=sm")
endif()

set(components "")
foreach(component IN ITEMS sort fft linalg sparse distributed)
  if(TARGET gpukit::${component})
    list(APPEND components ${component})
  endif()
endforeach()
list(JOIN components "," components)

set(settings "")
foreach(name IN ITEMS CMAKE_GENERATOR CMAKE_MAKE_PROGRAM CMAKE_CXX_COMPILER CMAKE_CUDA_HOST_COMPILER
                      CMAKE_PREFIX_PATH CUDAToolkit_ROOT Eigen3_DIR MPI_CXX_COMPILER NCCL_ROOT)
  if(${name})
    string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()
string(APPEND settings "set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING \"\")\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake "${settings}")

set(chosen cpu)
if(CMAKE_CUDA_COMPILER_LOADED)
  set(chosen cuda)
endif()
add_test(NAME released.1.0.build_ways
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${gpukit_SOURCE_DIR} -DBACKEND=${chosen}
                 -DCXX=${CMAKE_CXX_COMPILER} -DNVCC=${CMAKE_CUDA_COMPILER}
                 -DHOST=${CMAKE_CUDA_HOST_COMPILER} -DCOMPONENTS=${components}
                 -DCACHE_FILE=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/build_ways.cmake)
set_tests_properties(released.1.0.build_ways PROPERTIES LABELS "released;no_gpu")
