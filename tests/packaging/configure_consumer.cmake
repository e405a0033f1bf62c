# Configures consumer/ in the folder WAY, which is archive or fetch_content. Checks that it gets the
# right back end, and no flag or target that it did not ask for.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(build ${scratch}/${WAY})
set(consumer ${CMAKE_CURRENT_LIST_DIR}/consumer)
file(REMOVE_RECURSE ${build})

# Commits the working tree's library, and one more header that has a warning in it.
function(make_repository repository)
  file(COPY ${source_dir}/CMakeLists.txt ${source_dir}/LICENSE ${source_dir}/cmake
            ${source_dir}/include DESTINATION ${repository})
  file(WRITE ${repository}/include/gpukit/canary.hpp "inline short canary(long n) { return n; }\n")
  if(NOT git)
    return()
  endif()
  # Under a git hook these would lead to the real repository.
  foreach(variable IN ITEMS GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY)
    unset(ENV{${variable}})
  endforeach()
  set(ENV{GIT_CONFIG_GLOBAL} /dev/null)
  set(ENV{GIT_CONFIG_NOSYSTEM} 1)
  set(in_repository ${git} -C ${repository} -c init.defaultBranch=main -c user.name=Test
                    -c user.email=test@example.invalid)
  run(${in_repository} init --quiet)
  run(${in_repository} add --all --force)
  run(${in_repository} commit --quiet --message "The working tree")
  run(${in_repository} tag tested)
endfunction()

if(WAY STREQUAL "archive")
  set(options "-DCMAKE_PREFIX_PATH=${unpacked}")
else()
  make_repository(${build}/repository)
  file(WRITE ${build}/canary.cu "#include <gpukit/canary.hpp>\n")
  set(options -DGPUKIT_URL=file://${build}/repository -DCANARY=${build}/canary.cu)
  if(NOT git)
    list(APPEND options -DFETCHCONTENT_SOURCE_DIR_GPUKIT=${build}/repository)
  endif()
endif()

string(TOUPPER ${backend} backend_name)
expect(success "gpukit: using the ${backend_name} back end"
       ${CMAKE_COMMAND} -S ${consumer} -B ${build} -G ${generator} -C ${scratch}/tools.cmake
       -DCMAKE_EXPORT_COMPILE_COMMANDS=ON ${options})

if(WAY STREQUAL "archive")
  load_cache(${build} READ_WITH_PREFIX found_ gpukit_DIR)
  if(NOT found_gpukit_DIR STREQUAL "${unpacked}/share/cmake/gpukit")
    message(FATAL_ERROR "The consumer found another gpukit, in ${found_gpukit_DIR}.")
  endif()
else()
  # Were gpukit's headers system headers, the programs would build whatever warnings those held.
  expect(failure "canary.hpp:[0-9:]+ error: [^\n]*conversion"
         ${CMAKE_COMMAND} --build ${build} --target canary)
  if(EXISTS ${build}/CPackConfig.cmake)
    message(FATAL_ERROR "gpukit took over its consumer's CPack configuration.")
  endif()
  run(${CMAKE_COMMAND} --install ${build} --prefix ${build}/installed)
  if(EXISTS ${build}/installed)
    message(FATAL_ERROR "gpukit added itself to what its consumer installs.")
  endif()
endif()

set(by_cmake "-[cox]" "-I.*" "-isystem.*" --options-file -forward-unknown-to-host-compiler
             "--generate-code=.*" "-arch=.*" "-ccbin=.*")
set(by_consumer ${warnings} ${nvcc_warnings} ${quick_nvcc})
set(by_gpukit "-std=(c|gnu)[+][+]20" -pthread)
if(backend STREQUAL "cuda")
  list(APPEND by_gpukit -DGPUKIT_BACKEND_CUDA --extended-lambda --expt-relaxed-constexpr)
endif()
string(JOIN "|" allowed ${by_cmake} ${by_consumer} ${by_gpukit})

file(READ ${build}/compile_commands.json commands)
string(JSON count LENGTH "${commands}")
math(EXPR last "${count} - 1")
set(checked 0)
foreach(index RANGE ${last})
  string(JSON file GET "${commands}" ${index} file)
  string(JSON command GET "${commands}" ${index} command)
  cmake_path(IS_PREFIX consumer "${file}" is_own)
  if(NOT is_own AND NOT file STREQUAL "${build}/canary.cu")
    message(FATAL_ERROR "gpukit added ${file} to its consumer's build.")
  endif()
  # The other programs have flags of their own, or of MPI's.
  if(file MATCHES "/app/mixed_sources/[^/]+$")
    separate_arguments(flags UNIX_COMMAND "${command}")
    list(FILTER flags INCLUDE REGEX "^-")
    list(FILTER flags EXCLUDE REGEX "^(${allowed})$")
    if(flags)
      message(FATAL_ERROR "gpukit passed ${flags} to its consumer:\n${command}")
    endif()
    math(EXPR checked "${checked} + 1")
  endif()
endforeach()
if(NOT checked EQUAL 2)
  message(FATAL_ERROR "Expected a .cpp and a .cu file in mixed_sources:\n${commands}")
endif()
