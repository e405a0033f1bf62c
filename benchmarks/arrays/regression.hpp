// 100 steps of gradient descent on 1,000 samples of 100 features, beside Thrust and cuBLAS.
#pragma once

#include <cublas_v2.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>
#include <gpukit/gpukit.hpp>

#include <memory>
#include <string>

#include "../support/device.hpp"
#include "../support/sampling.hpp"

namespace bench {

struct residual_with {
  double bias;
  __device__ double operator()(double predicted, double y) const { return predicted + bias - y; }
};

inline void regression_row(report& rows, const std::string& work) {
  constexpr int samples = 1000;
  constexpr int features = 100;
  constexpr int steps = 100;
  constexpr double rate = 0.1 * 2 / samples;
  const gk::device_matrix<double> x = gk::random::normal<double>(samples, features, 1);
  const gk::device_vector<double> y = gk::sum(x.block(0, 0, samples, 5), gk::per_row) +
                                      0.1 * gk::random::normal<double>(samples, 2);
  const gk::device_vector<double> start = 0.0001 * gk::random::normal<double>(features, 3);
  gk::device_vector<double> w(features), r(samples), bias(1);

  cublasHandle_t handle = nullptr;
  require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(handle, cublasDestroy);
  const auto gemv = [&](cublasOperation_t op, double alpha, const double* in, double beta,
                        double* out) {
    require(cublasDgemv(handle, op, features, samples, &alpha, x.data(), features, in, 1, &beta,
                        out, 1) == CUBLAS_STATUS_SUCCESS,
            "cublasDgemv");
  };
  const auto peer = [&] {
    double b = 0;
    for (int step = 0; step < steps; ++step) {
      gemv(CUBLAS_OP_T, 1, w.data(), 0, r.data());
      thrust::transform(thrust::cuda::par_nosync, r.data(), r.data() + samples, y.data(), r.data(),
                        residual_with{b});
      gemv(CUBLAS_OP_N, -rate, r.data(), 1, w.data());
      b -= rate * thrust::reduce(thrust::device, r.data(), r.data() + samples);
    }
    return b;
  };
  const auto one_step = [&] {
    r = gk::matmul(x, w) + gk::scalar(bias) - y;
    gk::matmul(gk::transpose(x), r, w, {.alpha = -rate, .beta = 1});
    gk::atomic_reduce(-rate * r, bias, std::plus<>{});
  };
  const auto ours = [&] {
    gk::fill(bias, 0);
    for (int step = 0; step < steps; ++step) one_step();
    return bias.get(0);
  };
  const auto recorded = [&] {
    gk::fill(bias, 0);
    auto body = gk::graph::record(one_step);
    for (int step = 0; step < steps; ++step) body.run();
    return bias.get(0);
  };

  w = start;
  const double expected_bias = peer();
  const std::vector<double> expected = w.to_host();
  require(std::abs(expected[0] - 1) < 0.02, work);
  const auto sample = [&](const auto& call) {
    w = start;
    gk::synchronize();
    double b = 0;
    const double seconds = wall_seconds([&] { b = call(); });
    const auto close = [](double p, double q) { return std::abs(p - q) < 1e-10; };
    require(close(b, expected_bias) && std::ranges::equal(w.to_host(), expected, close), work);
    return seconds;
  };
  rows.add(work, "Thrust and cuBLAS", in_turn(21, sample, peer, ours), {2, 5});
  rows.add(work + ", as a graph", "Thrust and cuBLAS", in_turn(21, sample, peer, recorded), {2, 5});
}

}  // namespace bench
