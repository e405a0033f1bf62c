# Configures checked/ against the unpacked archive.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

file(REMOVE_RECURSE ${scratch}/checked)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/checked -B ${scratch}/checked -G ${generator}
    -C ${scratch}/tools.cmake "-DCMAKE_PREFIX_PATH=${unpacked}")
