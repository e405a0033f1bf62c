# The target "check_headers" compiles each header alone with the C++ compiler. It then links the
# objects, among them gpukit.hpp's, which finds any definition that lacks "inline".

add_custom_target(check_headers)

function(add_header_check backend)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/headers_${backend})
  file(CONFIGURE OUTPUT ${folder}/main.cpp CONTENT "#include <gpukit/gpukit.hpp>\nint main() {}\n")
  set(sources ${folder}/main.cpp)
  foreach(header IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${folder}/${header}.cpp CONTENT "#include <${header}>\n")
    list(APPEND sources ${folder}/${header}.cpp)
  endforeach()

  gpukit_add_executable(headers_on_${backend} BACKEND ${backend} EXCLUDE_FROM_ALL ${sources})
  target_compile_options(headers_on_${backend} PRIVATE -O0)
  add_dependencies(check_headers headers_on_${backend})
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/*.hpp)
set(cuda_headers ${headers})
list(FILTER headers EXCLUDE REGEX "/backend/cuda/")
list(FILTER cuda_headers INCLUDE REGEX "/backend/cuda/")

add_header_check(cpu ${headers})
if(TARGET Eigen3::Eigen)
  target_link_libraries(headers_on_cpu PRIVATE Eigen3::Eigen)
endif()
if(CUDAToolkit_FOUND)
  add_header_check(cuda ${cuda_headers})
endif()
