#pragma once

#include <gpukit/gpukit.hpp>

// Doubles each value in place, and returns their sum.
float doubled_sum(gpukit::device_vector<float>& values);

// Whether copying a transpose here, as main.cpp also does, runs a kernel.
bool transposes_by_kernel(gpukit::device_matrix<int>& from, gpukit::device_matrix<int>& to);

// 0, 1, 4, ... Only the return type tells the back ends apart here, which takes their abi_tag.
gpukit::device_vector<int> squares(int n);
