# The soak: random work on eight threads, after which memory must be where it began.

if(APPLE)
  gpukit_skip_test(soak.short "the soak, which measures memory with glibc and /proc")
  return()
endif()

gpukit_add_executable(soak soak.cu)

add_test(NAME soak.short COMMAND soak --seed 1 --seconds 3)
set_tests_properties(soak.short PROPERTIES LABELS soak)

if(GPUKIT_LARGE_TESTS)
  add_test(NAME soak.minute COMMAND soak --seed 2 --seconds 60)
  set_tests_properties(soak.minute PROPERTIES LABELS large RUN_SERIAL TRUE)
endif()
