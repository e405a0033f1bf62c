# What gpukit imports here, such as Eigen3::Eigen and MPI::MPI_CXX, cannot be seen from ../app.
include(FetchContent)
FetchContent_Declare(gpukit GIT_REPOSITORY ${GPUKIT_URL} GIT_TAG tested)
FetchContent_MakeAvailable(gpukit)
