# Shows that check_layering.cmake catches each kind of breach, on small made-up libraries.
cmake_minimum_required(VERSION 3.25)

set(root ${CMAKE_CURRENT_BINARY_DIR}/layering_rules)

# Checks a library in which <header> holds <text>. An empty <problem> means that it must pass.
function(expect header text problem)
  file(REMOVE_RECURSE ${root})
  foreach(other IN ITEMS core/a memory/a backend/cpu/a backend/cuda/a libraries/a sort)
    file(WRITE ${root}/include/gpukit/${other}.hpp "")
  endforeach()
  file(WRITE ${root}/include/gpukit/${header} "#pragma once\n${text}\n")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -P ${CMAKE_CURRENT_LIST_DIR}/check_layering.cmake
    RESULT_VARIABLE status ERROR_VARIABLE output)
  if(problem STREQUAL "")
    if(NOT status EQUAL 0)
      message(SEND_ERROR "${header} may hold ${text}, but:\n${output}")
    endif()
  elseif(status EQUAL 0 OR NOT output MATCHES "${header}: [^\n]*${problem}")
    message(SEND_ERROR "${header} with ${text} should report \"${problem}\", but:\n${output}")
  endif()
endfunction()

expect(launch/x.hpp "#include <gpukit/memory/a.hpp>" "")
expect(backend/x.hpp "#include <gpukit/backend/cpu/a.hpp>" "")
expect(backend/cuda/x.hpp "#include <gpukit/backend/cuda/a.hpp>\nint s = cudaFree(p);" "")
expect(backend/cpu/x.hpp "struct fiber;" "")
expect(memory/x.hpp "// cudaFree(p) __global__\n/* cudaFree(p) */ f(\"a \\\" cudaFree(p)\");" "")

expect(core/x.hpp "#include <gpukit/memory/a.hpp>" "higher layer")
expect(memory/x.hpp "#include <gpukit/sort.hpp>" "higher layer")
expect(core/x.hpp "#include <gpukit/core/../memory/a.hpp>" "not a header's path")
expect(core/x.hpp "#include \"a.hpp\"" "instead of <gpukit/")
expect(memory/x.hpp "#include <gpukit/backend/cuda/a.hpp>" "instead of a selector")
expect(backend/cpu/x.hpp "#include <gpukit/backend/cuda/a.hpp>" "instead of a selector")
expect(gpukit.hpp "#include <gpukit/libraries/a.hpp>" "opt-in")
expect(gpukit.hpp "#include <gpukit/sort.hpp>" "opt-in")
expect(algorithm/x.hpp "#include <cub/cub.cuh>" "outside libraries")
expect(memory/x.hpp "f(\"//\", '\"'); cudaFree(p); g(\"\");" "calls cudaFree")
expect(launch/x.hpp "void resume(fiber&);" "fibers")
expect(memory/x.hpp "__global__ void fill();" "kernel in memory")
expect(utilities/x.hpp "" "no known layer")
