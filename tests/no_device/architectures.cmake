# What gpukit's own build makes of each card. With no architecture, it uses the CPU back end.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/find_gpu.cmake)

function(expect gpus buildable wanted pattern)
  gpukit_choose_architectures(chosen description "${gpus}" "${buildable}")
  if(NOT chosen STREQUAL wanted OR NOT description MATCHES "${pattern}")
    message(SEND_ERROR "${gpus} gave \"${chosen}\" and \"${description}\".")
  endif()
endfunction()

set(cuda_12 50 52 53 60 61 62 70 72 75 80 86 87 89 90)
set(cuda_13 75 80 86 87 88 89 90 100 110 103 120 121)

expect("H100 (sm_90);H100 (sm_90)" "${cuda_13}" 90a "^found H100 .sm_90.$")
expect("B300 (sm_103);A40 (sm_86)" "${cuda_13}" "103;86" "^found B300.*A40")
expect("V100 (sm_70)" "${cuda_12}" 70 "^found V100")
expect("V100 (sm_70)" "${cuda_13}" "" "^no usable GPU.*V100.*has dropped .CUDA 12 builds")
expect("V100 (sm_70)" "" 70 "^found V100")
expect("GTX 1080 (sm_61)" "${cuda_12}" "" "^no usable GPU.*GTX 1080.*older than the sm_70")
expect("GTX 1080 (sm_61)" "${cuda_13}" "" "^no usable GPU.*GTX 1080.*older than the sm_70")
expect("A100 (sm_80);P620 (sm_61)" "${cuda_13}" 80 "^found A100.*P620.*older")
expect("RTX 5090 (sm_120)" "${cuda_12}" 90-virtual "^found RTX 5090")
