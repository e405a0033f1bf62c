# Runs the tests and the examples on the CPU back end, on GitHub's own runners.
name: CPU

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: cpu-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    name: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false

      # Without a library, CMake would leave out its tests.
      - name: Install the tools and libraries
        timeout-minutes: 10
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --no-install-recommends \
            g++ cmake ninja-build catch2 libeigen3-dev libstb-dev libopenmpi-dev openmpi-bin

      # The race checks use GCC 13's ThreadSanitizer, which cannot start with more random bits.
      - name: Limit address randomisation
        run: sudo sysctl vm.mmap_rnd_bits=28

      - name: Configure
        run: cmake --preset test -G Ninja -DGPUKIT_BACKEND=cpu

      - name: Build
        run: cmake --build --preset test

      - name: Test
        run: ctest --preset test
