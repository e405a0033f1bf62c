# shellcheck shell=bash
# Installs what the CI scripts need. They source it from the root of the repository.

mkdir -p build

# alone COMMAND...: runs an installer once no other step is running one.
alone() { (flock 9 && "$@") 9>build/ci-install.lock; }

install_package() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  alone "${as_root[@]}" apt-get update -qq
  alone "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "$1" >/dev/null
}

# need PROGRAM [PACKAGE]: installs the package unless the program is on the PATH.
need() { command -v "$1" >/dev/null || install_package "${2:-$1}"; }

# Without these, CMake would leave out some examples and their tests.
need_libraries() {
  [[ -e /usr/include/stb/stb_image_write.h ]] || install_package libstb-dev
  [[ -e /usr/include/eigen3/Eigen/Core ]] || install_package libeigen3-dev
  need mpiexec openmpi-bin
  compgen -G '/usr/lib/*/openmpi/include/mpi.h' >/dev/null || install_package libopenmpi-dev
}

need_scipy() {
  [[ -e /usr/lib/python3/dist-packages/scipy ]] || install_package python3-scipy
  compgen -G '/usr/include/python3*/Python.h' >/dev/null || install_package python3-dev
}

# from_conda PREFIX FILE PACKAGE...: installs the packages in PREFIX, unless FILE is there.
from_conda() {
  [[ -e $1/$2 ]] ||
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:3}"
}

# This build loads with Debian 12's libstdc++ and without a GPU.
need_nccl() {
  export NCCL_ROOT=$PWD/build/nccl
  alone from_conda "$NCCL_ROOT" include/nccl.h --no-deps nccl=2.27.3.1
}

# Puts nvcc on the PATH: the machine's own, or else conda-forge's.
need_cuda() {
  command -v nvcc >/dev/null && return
  local prefix=$PWD/build/cuda-toolkit
  alone from_conda "$prefix" bin/nvcc cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev \
    cuda-cudart-static cuda-cccl libcublas-dev libcusolver-dev libcufft-dev libcusparse-dev \
    libcurand-dev
  export PATH=$PATH:$prefix/bin
}
