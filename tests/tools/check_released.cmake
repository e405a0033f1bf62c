# Checks that each folder of ROOT/tests/released holds exactly the files that it was released with.
#
#   cmake -DROOT=. -P tests/tools/check_released.cmake
cmake_minimum_required(VERSION 3.25)

# A hash of each folder's file names and contents. Add a line for a new release; never change one.
set(hash_of_1.0 a35c70be2faa2f432d146f72ead90269da8de9e83e76b3c4e59b9b4ba79f772c)

get_filename_component(released ${ROOT}/tests/released ABSOLUTE)
file(GLOB versions RELATIVE ${released} ${released}/*)
list(APPEND versions 1.0)  # so that removing the folder fails too
list(REMOVE_DUPLICATES versions)

foreach(version IN LISTS versions)
  file(GLOB_RECURSE files RELATIVE ${released}/${version} ${released}/${version}/*)
  set(listing "")
  foreach(file IN LISTS files)
    file(SHA256 ${released}/${version}/${file} hash)
    string(APPEND listing "${hash}  ${file}\n")
  endforeach()
  string(SHA256 hash "${listing}")
  if(NOT hash STREQUAL "${hash_of_${version}}")
    message(SEND_ERROR "tests/released/${version} is not as it was released: its hash is ${hash}. "
                       "It stands for users' programs, so restore it and mend the library instead.")
  endif()
endforeach()
