# nvcc only warns of its mistake, unless it is asked to be strict. These come before -Werror.
gpukit_add_library(host_call_lenient OBJECT EXCLUDE_FROM_ALL host_call.cu)
gpukit_add_library(host_call_strict OBJECT EXCLUDE_FROM_ALL STRICT_DEVICE_CALLS host_call.cu)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wconversion;-Werror>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wconversion,-Werror;--Werror=all-warnings>")

gpukit_add_executable(mixed_sources mixed_sources/main.cpp mixed_sources/kernels.cu)
gpukit_add_executable(tour tour.cu)

# Shared libraries that export nothing of gpukit's.
foreach(library IN ITEMS producer observer)
  gpukit_add_library(${library} SHARED shared_pool/${library}.cu)
  set_target_properties(${library} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endforeach()
add_executable(shared_pool shared_pool/main.cpp)
target_link_libraries(shared_pool PRIVATE producer observer)

# A program that does not export its symbols, and plugins of either visibility for it to open.
gpukit_add_executable(plugins STRICT_DEVICE_CALLS plugins/main.cu)
target_link_libraries(plugins PRIVATE ${CMAKE_DL_LIBS})
foreach(visibility IN ITEMS default hidden)
  gpukit_add_library(${visibility}_plugin MODULE plugins/plugin.cu)
  set_target_properties(${visibility}_plugin PROPERTIES
    CXX_VISIBILITY_PRESET ${visibility} CUDA_VISIBILITY_PRESET ${visibility})
  add_dependencies(plugins ${visibility}_plugin)
endforeach()

# A program each, so that no component can lean on what another links.
foreach(component IN LISTS COMPONENTS)
  gpukit_add_executable(${component} components/${component}.cu)
  target_link_libraries(${component} PRIVATE gpukit::${component})
endforeach()

# A source that must not compile, if warnings in gpukit's headers reach this project.
if(CANARY)
  gpukit_add_library(canary OBJECT EXCLUDE_FROM_ALL ${CANARY})
  foreach(component IN LISTS COMPONENTS)
    target_link_libraries(canary PRIVATE gpukit::${component})
  endforeach()
endif()
