# Builds project/ as the manual of 1.0 says: by an installed package, as a subproject, and by hand.
#
#   SOURCE      gpukit's source folder
#   BACKEND     cpu or cuda
#   CXX, NVCC   the compilers; HOST is nvcc's host compiler, if it is not the default
#   COMPONENTS  those that this machine can have, with commas between
#   CACHE_FILE  settings that help a project to find what gpukit's own build found
cmake_minimum_required(VERSION 3.25)

set(project ${CMAKE_CURRENT_LIST_DIR}/project)
set(scratch ${CMAKE_CURRENT_BINARY_DIR}/ways)
file(REMOVE_RECURSE ${scratch})
file(MAKE_DIRECTORY ${scratch})

function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY ${scratch} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(expect_output expected)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  if(NOT output STREQUAL expected)
    message(FATAL_ERROR "${ARGN} printed \"${output}\", not \"${expected}\".")
  endif()
endfunction()

function(expect_flag way target pattern)
  file(STRINGS ${scratch}/${way}/compile_commands.json flags REGEX "command.*/${target}[.]dir/")
  if(NOT flags MATCHES "${pattern}")
    message(FATAL_ERROR "By ${way}, ${target} lacks ${pattern}. It has: ${flags}")
  endif()
endfunction()

set(cmake ${CMAKE_COMMAND} -C ${CACHE_FILE})
run(${cmake} --no-warn-unused-cli -S ${SOURCE} -B install -DGPUKIT_BACKEND=cpu -DGPUKIT_INSTALL=ON
    -DGPUKIT_BUILD_EXAMPLES=OFF -DCMAKE_INSTALL_MESSAGE=NEVER)
run(${CMAKE_COMMAND} --install install --prefix ${scratch}/prefix)

# The three ways share out the three values of GPUKIT_BACKEND.
set(choice_package auto)
set(choice_subdirectory ${BACKEND})
set(choice_fetch cpu)
foreach(way IN ITEMS package subdirectory fetch)
  set(options -DEXPECTED=cpu -DCOMPONENTS=${COMPONENTS})
  if(way STREQUAL "fetch")
    set(options -DEXPECTED=cpu -DCOMPONENTS=sort)
  elseif(BACKEND STREQUAL "cuda")
    set(options -DEXPECTED=cuda -DCOMPONENTS=${COMPONENTS} -DCMAKE_CUDA_COMPILER=${NVCC})
  endif()
  run(${cmake} --no-warn-unused-cli -S ${project} -B ${way} ${options} -DGPUKIT_BACKEND=${choice_${way}} -DWAY=${way}
      -DSOURCE=${SOURCE} -Dgpukit_ROOT=${scratch}/prefix)
  expect_flag(${way} traced "GPUKIT_NVTX")
  expect_flag(${way} races "-fsanitize=thread")
  expect_flag(${way} memory "-fsanitize=address")
  expect_flag(${way} memory "GPUKIT_CHECK_BOUNDS")
endforeach()

set(include -I${scratch}/prefix/include)
if(BACKEND STREQUAL "cpu")
  run(${CMAKE_COMMAND} --build package --target program)
  expect_output("cpu\n" ${scratch}/package/program)
  run(${CXX} -std=c++20 -pthread ${include} -DGPUKIT_CHECK_BOUNDS -DGPUKIT_USE_UCONTEXT
      -DGPUKIT_NO_KERNEL_RACE_CHECK -x c++ ${project}/program.cu -o by_hand)
  expect_output("cpu\nbounds checked\n" ${scratch}/by_hand)
else()
  expect_flag(package linked "GPUKIT_BACKEND_CUDA")
  expect_flag(subdirectory program "GPUKIT_BACKEND_CUDA")
  run(${CMAKE_COMMAND} --build package --target library_SHARED)
  if(HOST)
    list(APPEND NVCC -ccbin=${HOST})
  endif()
  run(${NVCC} -std=c++20 --extended-lambda --expt-relaxed-constexpr -arch=sm_75 ${include}
      -DGPUKIT_NVTX ${project}/program.cu -ldl -o by_hand)
  # CUDA's own variable hides every GPU, which gpukit must take as having no device.
  expect_output("cuda\n" ${CMAKE_COMMAND} -E env CUDA_VISIBLE_DEVICES= ${scratch}/by_hand)
endif()
