# Runs the gpu preset and compute-sanitizer on a self-hosted runner with the label "gpu". It needs
# an NVIDIA driver, the whole CUDA toolkit on the PATH, CMake, git and MPI.
#
# No pull request starts this, so it runs only what someone with write access has pushed. A fork's
# pull request can bring a workflow of its own, though: in the repository's Actions settings,
# require approval for all external contributors.
name: GPU

on:
  push:
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: gpu-${{ github.ref }}
  cancel-in-progress: ${{ github.ref != 'refs/heads/main' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    # Set this repository variable once there is a runner. With none, the job would wait for a day.
    if: vars.GPUKIT_GPU_RUNNER == 'true'
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false

      - name: Show the card and the toolkit
        run: |
          nvidia-smi
          nvcc --version

      # This stops if the GPU, compute-sanitizer or a component's library is missing.
      - name: Configure
        run: cmake --preset gpu

      - name: Build
        id: build
        timeout-minutes: 60
        run: cmake --build --preset gpu

      - name: Test
        timeout-minutes: 30
        run: ctest --preset gpu --label-exclude '^(memcheck|racecheck)$'

      # Also after a failed test, which it may explain.
      - name: Run under compute-sanitizer
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        timeout-minutes: 30
        run: ctest --preset gpu --label-regex '^(memcheck|racecheck)$'
