# CMake's CHECK and PROFILE. Each broken kernel of the gallery is caught and its mended form passes,
# and the library's own kernels have no mistakes. tests/command/ has the gallery of plain CUDA.

# Only glibc takes thread-local storage from the stack.
if(LINUX)
  gpukit_add_executable(small_stack small_stack.cu)
  gpukit_add_run_test(checking.small_stack COMMAND $<TARGET_FILE:small_stack>
                      OUTPUT "^64000, 40 and 100\n$" LABELS checking)
endif()

gpukit_add_executable(portable_kernels CHECK all portable_kernels.cu)
gpukit_add_run_test(checking.all.portable_kernels COMMAND $<TARGET_FILE:portable_kernels>
                    OUTPUT "^$" LABELS checking)

gpukit_add_executable(transpose_profile PROFILE ${PROJECT_SOURCE_DIR}/examples/broken/transpose.cu)
gpukit_add_run_test(checking.profile COMMAND $<TARGET_FILE:transpose_profile> 64
                    OUTPUT "transpose.cu:[0-9]+ stores 32 sectors a request where 4" LABELS checking)

include(CheckCXXSourceRuns)
include(CMakePushCheckState)
foreach(sanitizer IN ITEMS thread address)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_FLAGS -fsanitize=${sanitizer})
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_runs("int main() {}" GPUKIT_RUNS_${sanitizer}_SANITIZER)
  cmake_pop_check_state()
  if(NOT GPUKIT_RUNS_${sanitizer}_SANITIZER)
    message(STATUS "gpukit: -fsanitize=${sanitizer} does not work here, so no checking tests. "
                   "See vm.mmap_rnd_bits in docs/checking.md")
    return()
  endif()
endforeach()

set(gallery ${PROJECT_SOURCE_DIR}/examples/broken/gallery.cu)
gpukit_add_executable(gallery_all CHECK all ${gallery})
gpukit_add_executable(gallery_races CHECK races ${gallery})
gpukit_add_executable(gallery_memory CHECK memory ${gallery})

# add_mistake(<checks> <mistake> <report>)
function(add_mistake checks mistake report)
  foreach(check IN LISTS checks)
    set(program $<TARGET_FILE:gallery_${check}>)
    gpukit_add_run_test(checking.${check}.${mistake} COMMAND ${program} ${mistake}
                        EXIT_CODE failure OUTPUT "${report}" LABELS checking)
    gpukit_add_run_test(checking.${check}.${mistake}.mended COMMAND ${program} ${mistake} --mended
                        OUTPUT "^The kernel ran to its end.\n$" LABELS checking)
  endforeach()
endfunction()

set(line "gallery.cu:[0-9]+")
set(launch "${line}: [^\n]*block .0, 0, 0.")
set(race "data race.*${line}.*'thread .[0-9]+, 0, 0., now in block")
add_mistake(races missing_barrier "${race}")
add_mistake(races missing_syncwarp "${race}")
add_mistake(races sum_between_threads "${race}")
add_mistake(races sum_between_blocks "${race} .[1-7]")

add_mistake(memory past_allocation "${launch}, thread .64, .*heap-buffer-overflow.*${line}")
add_mistake(memory past_host_argument "${launch}, thread .64, .*heap-buffer-overflow.*${line}")
add_mistake(memory past_dynamic_shared "${launch}, thread .16, .*heap-buffer-overflow.*${line}")
add_mistake(memory past_static_shared "${line}.*index 32 out of bounds")
add_mistake(memory use_after_free "${launch}.*heap-use-after-free.*${line}")
add_mistake(memory view_index "${launch}.*index -1 is out of range")

foreach(mistake IN ITEMS missing_barrier missing_syncwarp sum_between_threads sum_between_blocks)
  add_mistake(all ${mistake} "${line}: error: two .* nothing to order them.*found 1 mistake")
endforeach()
foreach(mistake IN ITEMS past_allocation past_host_argument past_dynamic_shared past_static_shared)
  add_mistake(all ${mistake} "${line}: error: this access is past the end.*found 1 mistake")
endforeach()
add_mistake(all missing_wait "${line}: error: the host uses memory.*found 1 mistake")
add_mistake(all two_streams "${line}: error: two streams use.*found 1 mistake")
add_mistake(all captured_this "${line}: error: a kernel follows a pointer.*found 1 mistake")
add_mistake(all use_after_free "${line}: error: this memory has been freed.*found 1 mistake")
add_mistake(all view_index "${line}: error: this access is before the start.*found 1 mistake")

set(every all races memory)
add_mistake("${every}" divided_barrier "${launch}.*thread .10, .*barrier at [^ ]*${line} can never")
add_mistake("${every}" divided_shuffle "${launch}.*lanes 0x0000ffff of warp 0 wait")
add_mistake("${every}" wrong_mask "${launch}.*lane 1 is not in the mask")
add_mistake("${every}" early_return "${launch}.*block_reduce needs every thread")
add_mistake("${every}" failed_assertion "${launch}.*divisor != 0. failed at [^ ]*${line}")
add_mistake("${every}" thrown_exception "${launch}.*thread .7, .*a GPU cannot throw")
add_mistake("${every}" deep_recursion "${launch}(,|: in) thread .0, .*overflowed its stack")
add_mistake("${every}" large_local_array "${launch}(,|: in) thread .0, .*overflowed its stack")
