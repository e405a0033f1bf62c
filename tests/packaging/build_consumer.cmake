# Builds consumer/ against gpukit by METHOD, find_package or fetch_content, and checks that it got
# the right back end and no flag that it did not ask for.
cmake_minimum_required(VERSION 3.25)

include(${CMAKE_CURRENT_BINARY_DIR}/settings.cmake)
set(build ${CMAKE_CURRENT_BINARY_DIR}/${METHOD})
file(REMOVE_RECURSE ${build})

# Any flag left in the compile commands is then gpukit's doing.
foreach(variable IN ITEMS CXXFLAGS CUDAFLAGS CMAKE_BUILD_TYPE)
  unset(ENV{${variable}})
endforeach()

if(METHOD STREQUAL "find_package")
  execute_process(COMMAND ${CMAKE_COMMAND} --install ${binary_dir} --prefix ${build}/staged
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${build}/staged "${build}/moved prefix")
  list(APPEND settings "-DCMAKE_PREFIX_PATH=${build}/moved prefix")
else()
  list(APPEND settings -DFETCHCONTENT_SOURCE_DIR_GPUKIT=${source_dir})
endif()

# Configures consumer/ in <folder>, and checks the exit code and what CMake said.
function(configure folder expected_status expected_output)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${folder} ${settings}
            -DMETHOD=${METHOD} -DBACKEND=${backend} ${ARGN}
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(REGEX REPLACE "\n +" " " unwrapped "${output}")
  if(NOT status EQUAL expected_status OR NOT unwrapped MATCHES "${expected_output}")
    message(FATAL_ERROR "Expected exit code ${expected_status} and \"${expected_output}\", "
                        "but got ${status} and:\n${output}")
  endif()
endfunction()

string(TOUPPER ${backend} backend_name)
configure(${build} 0 "gpukit: using the ${backend_name} back end")
execute_process(COMMAND ${CMAKE_COMMAND} --build ${build} COMMAND_ERROR_IS_FATAL ANY)

file(READ ${build}/compile_commands.json commands)
string(JSON count LENGTH "${commands}")
if(NOT count EQUAL 1)
  message(FATAL_ERROR "gpukit added targets of its own to the consumer's build:\n${commands}")
endif()

string(JSON command GET "${commands}" 0 command)
separate_arguments(flags UNIX_COMMAND "${command}")
list(FILTER flags INCLUDE REGEX "^-")
set(by_cmake "-[cox]" "-I.*" "-isystem.*" --options-file -forward-unknown-to-host-compiler
             "--generate-code=.*" "-arch=.*" "-ccbin=.*")
set(by_gpukit "-std=(c|gnu)[+][+]20" -pthread)
if(backend STREQUAL "cuda")
  list(APPEND by_gpukit -DGPUKIT_BACKEND_CUDA --extended-lambda --expt-relaxed-constexpr)
endif()
string(JOIN "|" allowed ${by_cmake} ${by_gpukit})
list(FILTER flags EXCLUDE REGEX "^(${allowed})$")
if(flags)
  message(FATAL_ERROR "gpukit passed ${flags} to its consumer:\n${command}")
endif()

# Mistakes in a consumer's set-up are explained.
if(backend STREQUAL "cuda")
  configure(${build}/late 1 "Enable CUDA before finding gpukit" -DENABLE_CUDA_LATE=ON)
else()
  configure(${build}/mistaken 1 "must be auto, cuda or cpu" -DGPUKIT_BACKEND=gpu)
  configure(${build}/mistaken 1 "Add CUDA to the LANGUAGES" -DGPUKIT_BACKEND=cuda)
  if(METHOD STREQUAL "find_package")
    configure(${build}/mistaken 1 "no component named blas" -DGPUKIT_BACKEND=cpu -DCOMPONENTS=blas)
    configure(${build}/mistaken 1 "fft is missing: it needs Eigen3::Eigen. +Install Eigen"
              -DCOMPONENTS=fft -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON)
    configure(${build}/mistaken 0 "using the CPU back end" -DCOMPONENTS=sort)
  endif()
endif()
