// The dense solvers beside bare cuSOLVER. The peer has the easier job: its operands are already
// column-major, it overwrites them, its workspace is ready and nobody reads its status. gpukit's
// time includes allocating, changing the layout both ways, and checking the elements and pivots.
#pragma once

#include <gpukit/linalg.hpp>

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "../support/device.hpp"
#include "../support/report.hpp"
#include "../support/sampling.hpp"

namespace bench {
namespace solvers {

inline void ok(cusolverStatus_t status) { require(status == CUSOLVER_STATUS_SUCCESS, "cuSOLVER"); }
inline void ok(cublasStatus_t status) { require(status == CUBLAS_STATUS_SUCCESS, "cuBLAS"); }

struct handles {
  handles() {
    ok(cusolverDnCreate(&dense));
    ok(cusolverDnCreateParams(&options));
    ok(cublasCreate(&blas));
  }
  handles(const handles&) = delete;
  handles& operator=(const handles&) = delete;
  ~handles() {
    cublasDestroy(blas);
    cusolverDnDestroyParams(options);
    cusolverDnDestroy(dense);
  }

  cusolverDnHandle_t dense = nullptr;
  cusolverDnParams_t options = nullptr;
  cublasHandle_t blas = nullptr;
};

struct workspace {
  template <class Query>
  explicit workspace(const Query& query) {
    std::size_t device_bytes = 0, host_bytes = 0;
    ok(query(&device_bytes, &host_bytes));
    device.resize(device_bytes);
    host.resize(host_bytes);
  }

  gk::device_vector<char> device;
  std::vector<char> host;
  gk::device_vector<int> info = gk::device_vector<int>(1);
};

// Random, with one heavy element in each column to keep the errors small. Those are scattered, so
// that LU must swap rows, unless the matrix is to be positive definite.
template <class T>
__global__ void write_matrix(T* a, std::size_t rows, std::size_t cols, bool definite) {
  for (const std::size_t index : gk::grid_stride(rows * cols)) {
    const std::size_t i = index / cols, j = index % cols;
    const bool heavy = i == (definite ? j : j * 2731 % cols);
    const std::uint32_t bits = random_bits(definite && j > i ? j * cols + i : index, 1);
    a[index] = heavy ? 400 : static_cast<T>(bits >> 8) / (1 << 23) - 1;
  }
}

// A system with a known solution, in both layouts.
template <class T>
struct linear_system {
  linear_system(int rows, int cols, int sides, bool definite)
      : a(rows, cols, gk::no_init),
        truth(
            cols, sides,
            random_vector<T>(static_cast<std::size_t>(cols) * static_cast<std::size_t>(sides), 2)) {
    write_matrix<<<1024, 256>>>(a.data(), a.rows(), a.cols(), definite);
    gk::check(cudaGetLastError());
    b = gk::matmul(a, truth);
    peer_a = gk::transpose(a);
    peer_b = gk::transpose(b);
  }

  // `peer` leaves its answer in peer_b, and `ours` in x.
  template <class Peer, class Ours>
  times measure(const Peer& peer, const Ours& ours, bool peer_overwrites_a = true) {
    const auto sample = [&](const auto& work) {
      constexpr bool is_peer = std::is_same_v<decltype(work), const Peer&>;
      x = gk::device_matrix<T>();
      if (peer_overwrites_a) gk::copy(gk::transpose(a), peer_a);
      gk::copy(gk::transpose(b), peer_b);
      const double seconds = device_seconds(work);
      if (is_peer) x = gk::transpose(peer_b.block(0, 0, truth.cols(), truth.rows()));
      require(gk::norm(x - truth) < (sizeof(T) == 4 ? 1e-3 : 1e-11) * gk::norm(truth),
              is_peer ? "cuSOLVER's solution" : "gpukit's solution");
      return seconds;
    };
    return in_turn(7, sample, peer, ours);
  }

  gk::device_matrix<T> a, truth, b, peer_a, peer_b, x;
};

inline void add(report& rows, const std::string& work, const char* peer, times seconds) {
  rows.add(work, peer, seconds, {0.9}, {},
           {.note = "the peer overwrites column-major inputs; gpukit keeps row-major ones"});
}

// With one right-hand side the factorization is timed too, and with many only the solve is.
template <class T>
void lu_row(report& rows, const std::string& work, int n, int sides) {
  if (!rows.wants(work)) return;
  constexpr cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
  const handles h;
  linear_system<T> s(n, n, sides, false);
  gk::device_vector<std::int64_t> swaps(n);
  workspace w([&](std::size_t* device, std::size_t* host) {
    return cusolverDnXgetrf_bufferSize(h.dense, h.options, n, n, type, s.peer_a.data(), n, type,
                                       device, host);
  });
  const auto factor = [&] {
    ok(cusolverDnXgetrf(h.dense, h.options, n, n, type, s.peer_a.data(), n, swaps.data(), type,
                        w.device.data(), w.device.size(), w.host.data(), w.host.size(),
                        w.info.data()));
  };
  const auto solve = [&] {
    ok(cusolverDnXgetrs(h.dense, h.options, CUBLAS_OP_N, n, sides, type, s.peer_a.data(), n,
                        swaps.data(), type, s.peer_b.data(), n, w.info.data()));
  };
  if (sides == 1) {
    const auto both = [&] {
      factor();
      solve();
    };
    add(rows, work, "getrf, getrs in place", s.measure(both, [&] { s.x = gk::solve(s.a, s.b); }));
  } else {
    factor();
    const auto factors = gk::lu(s.a);
    add(rows, work, "getrs in place", s.measure(solve, [&] { s.x = factors.solve(s.b); }, false));
  }
}

inline void cholesky_row(report& rows, const std::string& work, int n) {
  if (!rows.wants(work)) return;
  constexpr cudaDataType type = CUDA_R_64F;
  constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  const handles h;
  linear_system<double> s(n, n, 1, true);
  workspace w([&](std::size_t* device, std::size_t* host) {
    return cusolverDnXpotrf_bufferSize(h.dense, h.options, lower, n, type, s.peer_a.data(), n, type,
                                       device, host);
  });
  const auto peer = [&] {
    ok(cusolverDnXpotrf(h.dense, h.options, lower, n, type, s.peer_a.data(), n, type,
                        w.device.data(), w.device.size(), w.host.data(), w.host.size(),
                        w.info.data()));
    ok(cusolverDnXpotrs(h.dense, h.options, lower, n, 1, type, s.peer_a.data(), n, type,
                        s.peer_b.data(), n, w.info.data()));
  };
  add(rows, work, "potrf, potrs in place",
      s.measure(peer, [&] { s.x = gk::cholesky(s.a).solve(s.b); }));
}

inline void least_squares_row(report& rows, const std::string& work, int m, int n) {
  if (!rows.wants(work)) return;
  constexpr cudaDataType type = CUDA_R_64F;
  const handles h;
  linear_system<double> s(m, n, 1, false);
  gk::device_vector<double> scales(n);
  double* const a = s.peer_a.data();
  double* const b = s.peer_b.data();
  workspace w([&](std::size_t* device, std::size_t* host) {
    return cusolverDnXgeqrf_bufferSize(h.dense, h.options, m, n, type, a, m, type, scales.data(),
                                       type, device, host);
  });
  int length = 0;
  ok(cusolverDnDormqr_bufferSize(h.dense, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, m, 1, n, a, m,
                                 scales.data(), b, m, &length));
  gk::device_vector<double> room(length);
  const double one = 1;
  const auto peer = [&] {
    ok(cusolverDnXgeqrf(h.dense, h.options, m, n, type, a, m, type, scales.data(), type,
                        w.device.data(), w.device.size(), w.host.data(), w.host.size(),
                        w.info.data()));
    ok(cusolverDnDormqr(h.dense, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, m, 1, n, a, m, scales.data(), b, m,
                        room.data(), length, w.info.data()));
    ok(cublasDtrsm(h.blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                   CUBLAS_DIAG_NON_UNIT, n, 1, &one, a, m, b, m));
  };
  add(rows, work, "geqrf, ormqr, trsm",
      s.measure(peer, [&] { s.x = gk::least_squares(s.a, s.b); }));
}

}  // namespace solvers

inline void linalg_rows(report& rows) {
  solvers::lu_row<float>(rows, "solve, float, 8192", 8192, 1);
  solvers::lu_row<double>(rows, "solve, double, 8192", 8192, 1);
  solvers::lu_row<double>(rows, "solve with kept LU, double, 8192 x 1024", 8192, 1024);
  solvers::cholesky_row(rows, "cholesky and solve, double, 12288", 12288);
  solvers::least_squares_row(rows, "least_squares, double, 16384 x 2048", 16384, 2048);
}

}  // namespace bench
