# Configures mistakes/ with one mistake after another. Each must be refused and explained.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(build ${scratch}/refusals)
file(REMOVE_RECURSE ${build})

# One folder serves every case, so that the compilers are identified once. Each case's variables
# are removed before the next.
set(configure
    ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/mistakes -B ${build} -G ${generator}
    -C ${scratch}/tools.cmake -UBEFORE -UAFTER -UFIND -ULINK -USUBPROJECT -UPRETENDED_NVCC
    -UGPUKIT_BACKEND -UCMAKE_DISABLE_FIND_PACKAGE_* -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)
function(configure outcome pattern)
  expect(${outcome} "${pattern}" ${configure} ${ARGN})
endfunction()

# By find_package(gpukit <arguments>).
function(find outcome pattern arguments)
  configure(${outcome} "${pattern}" ${ARGN} "-DFIND=${arguments}" "-DINSTALLED=${unpacked}")
endfunction()

set(subproject -DSUBPROJECT=${source_dir})
set(install_mpi "distributed is missing: it needs MPI::MPI_CXX. Install MPI .libopenmpi-dev")

if(backend STREQUAL "cuda")
  set(cuda "-DBEFORE=enable_language(CUDA)")
  set(no_cufft ${cuda} -DCUDA_cufft_LIBRARY:FILEPATH=OFF)
  set(install_cufft "fft is missing: it needs CUDA::cufft. Install the whole CUDA toolkit")
  find(failure "${install_cufft}.*${install_mpi}" "REQUIRED fft distributed" ${no_cufft})
  configure(failure "app links gpukit::fft. gpukit's ${install_cufft}"
            ${subproject} ${no_cufft} -DLINK=gpukit::fft)

  set(late "-DAFTER=enable_language(CUDA)")
  find(failure "Enable CUDA before finding gpukit" REQUIRED ${late})
  configure(failure "Enable CUDA before finding gpukit" ${subproject} ${late})
  find(failure "needs CUDA 12.6 or newer, and .* is 12.0.140" REQUIRED ${cuda}
       -DPRETENDED_NVCC=12.0.140)
  find(failure "the CUDA runtime was not found. Install" REQUIRED ${cuda}
       -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON)
  return()
endif()

list(APPEND configure -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON
                      -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON)
set(install_eigen "is missing: it needs Eigen3::Eigen. Install Eigen 3.4 .libeigen3-dev")
set(configured "Build files have been written")

# --- Versions

find(success ${configured} "1 REQUIRED")
find(success ${configured} "1.0...1.99 REQUIRED")  # refused if only one minor version would do
foreach(other IN ITEMS 2 1.99 0.1)
  find(failure "compatible with requested version \"${other}\".*version: ${version}"
       "${other} REQUIRED")
endforeach()

# --- Back ends

foreach(way IN ITEMS "-DINSTALLED=${unpacked}" ${subproject})
  configure(failure "must be auto, cuda or cpu" ${way} -DGPUKIT_BACKEND=gpu)
  configure(failure "Add CUDA to the LANGUAGES" ${way} -DGPUKIT_BACKEND=cuda)
endforeach()

# --- Checks

set(add "-DAFTER=gpukit_add_library(wrong")
find(failure "has both CHECK and PROFILE" REQUIRED "${add} CHECK all PROFILE)")
find(failure "must be a STATIC or OBJECT library" REQUIRED "${add} SHARED CHECK all)")

# --- Components, by find_package

find(failure "no component named blas. It has linalg, fft, " "REQUIRED COMPONENTS blas")
find(failure "linalg ${install_eigen}.*fft ${install_eigen}.*${install_mpi}"
     "REQUIRED COMPONENTS linalg sort fft distributed")
find(success ${configured} "REQUIRED COMPONENTS sort OPTIONAL_COMPONENTS fft" -DLINK=gpukit::sort)
find(failure "app links gpukit::fft. gpukit's fft ${install_eigen}"
     "REQUIRED OPTIONAL_COMPONENTS fft" -DLINK=gpukit::fft)
find(failure "app links gpukit::sort. Ask for it with find_package.gpukit REQUIRED COMPONENTS sort"
     REQUIRED -DLINK=gpukit::sort)

# --- Components of a subproject

foreach(component IN ITEMS linalg cpu_fft)
  configure(failure "app links gpukit::${component}. gpukit's ${component} ${install_eigen}"
            ${subproject} -DLINK=gpukit::${component})
endforeach()
configure(failure "${install_mpi}" ${subproject} -DLINK=gpukit::distributed)
configure(failure "no component named blas" ${subproject} -DLINK=gpukit::blas)
# What is missing does no harm to a project that can do without it.
configure(success ${configured} ${subproject}
          "-DLINK=gpukit::sort $<TARGET_NAME_IF_EXISTS:gpukit::fft> $<0:gpukit::sort gpukit::fft >")
