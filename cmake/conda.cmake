include_guard()

# gpukit_conda_install(<prefix> <package>)
#
# Tries to put one conda-forge package, without its dependencies, in the folder <prefix>.
function(gpukit_conda_install prefix package)
  find_program(GPUKIT_CONDA NAMES micromamba mamba conda DOC "Installs what the tests need")
  if(NOT GPUKIT_CONDA)
    return()
  endif()
  message(STATUS "gpukit: installing ${package} from conda-forge into ${prefix}")
  file(REMOVE_RECURSE ${prefix})
  execute_process(
    COMMAND ${GPUKIT_CONDA} create --yes --prefix ${prefix} --override-channels
            --channel conda-forge --no-deps ${package}
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log TIMEOUT 300)
  if(NOT status EQUAL 0)
    message(STATUS "gpukit: that failed (${status}):\n${log}")
  endif()
endfunction()
