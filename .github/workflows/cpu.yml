# Runs all of .ci/run, and the CPU back end on Arm and on macOS, on GitHub's own runners.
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
  ci:
    name: ${{ matrix.steps }}
    strategy:
      fail-fast: false
      matrix:
        steps: [format python workflows docs headers, test slurm, asan tsan, cuda, compilers, tidy]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # .ci/run installs by Debian 12's names. Slurm's network namespace and sysctl need the privileges.
    container:
      image: mambaorg/micromamba:debian12-slim
      options: --user root --privileged
    steps:
      - name: Install what .ci/run starts from
        timeout-minutes: 10
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends ca-certificates cmake g++ git make procps python3

      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false

      # GCC 12's ThreadSanitizer cannot start with more random bits.
      - name: Limit address randomisation
        run: sysctl vm.mmap_rnd_bits=28

      - name: Run
        env:
          STEPS: ${{ matrix.steps }}
        run: |
          git config --global --add safe.directory "$PWD"
          read -ra steps <<<"$STEPS"
          .ci/run "${steps[@]}"

  arm:
    runs-on: ubuntu-24.04-arm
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
            g++ cmake catch2 libeigen3-dev libstb-dev libopenmpi-dev openmpi-bin

      # The race checks use GCC 13's ThreadSanitizer, which cannot start with more random bits.
      - name: Limit address randomisation
        run: sudo sysctl vm.mmap_rnd_bits=28

      - name: Build and test
        run: |
          cmake --preset demo -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
          cmake --workflow --preset demo
          cmake --workflow --preset test

  macos:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false

      # The test preset fetches Catch2 and Eigen.
      - name: Build and test
        run: |
          cmake --preset demo -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
          cmake --workflow --preset demo
          cmake --workflow --preset test
