# A user's project with CHECK all, which builds the command from the installed package's sources.
cmake_minimum_required(VERSION 3.25)
project(checked LANGUAGES CXX)

find_package(gpukit REQUIRED)
add_compile_options(-Wall -Wextra -Wconversion -Werror)

gpukit_add_library(kernels STATIC CHECK all kernels.cu)
gpukit_add_executable(checked CHECK all main.cpp)
target_link_libraries(checked PRIVATE kernels)

# Optimising the command would double this test's time.
foreach(part IN ITEMS command runtime observer check profile)
  target_compile_options(gpukit_${part} PRIVATE -O0)
endforeach()

gpukit_add_executable(unchecked EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(unchecked PRIVATE kernels)
