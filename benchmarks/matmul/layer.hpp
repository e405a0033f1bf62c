// A dense layer with a bias and an activation, beside cuBLASLt's fused one.
#pragma once

#include <cublasLt.h>
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include "../support/sampling.hpp"
#include "accuracy.hpp"
#include "product.hpp"

namespace bench {

// The algorithm that cuBLASLt's heuristic puts first, with all the workspace that it asks for.
class cublas_layer {
 public:
  cublas_layer(const product_shape& shape, const gk::bfloat16* bias, cublasLtEpilogue_t epilogue)
      : handle_(made<cublasLtHandle_t>(cublasLtCreate), cublasLtDestroy),
        product_(
            made<cublasLtMatmulDesc_t>(cublasLtMatmulDescCreate, CUBLAS_COMPUTE_32F, CUDA_R_32F),
            cublasLtMatmulDescDestroy),
        a_(layout(shape.m, shape.k)),
        b_(layout(shape.k, shape.n)),
        c_(layout(shape.m, shape.n)) {
    check(cublasLtMatmulDescSetAttribute(product_.get(), CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue,
                                         sizeof epilogue));
    check(cublasLtMatmulDescSetAttribute(product_.get(), CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                         static_cast<const void*>(&bias), sizeof(void*)));
    const owner<cublasLtMatmulPreference_t> preference(
        made<cublasLtMatmulPreference_t>(cublasLtMatmulPreferenceCreate),
        cublasLtMatmulPreferenceDestroy);
    const std::size_t bytes = workspace_.size();
    check(cublasLtMatmulPreferenceSetAttribute(
        preference.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes));
    int found = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle_.get(), product_.get(), b_.get(), a_.get(),
                                         c_.get(), c_.get(), preference.get(), 1, &best_, &found));
    require(found == 1, "cuBLASLt has no algorithm");
  }

  // cuBLAS is column-major, so it is given the transposed product.
  void run(const gk::bfloat16* a, const gk::bfloat16* b, gk::bfloat16* c) {
    const float one = 1, zero = 0;
    check(cublasLtMatmul(handle_.get(), product_.get(), &one, b, b_.get(), a, a_.get(), &zero, c,
                         c_.get(), c, c_.get(), &best_.algo, workspace_.data(), workspace_.size(),
                         nullptr));
  }

 private:
  template <class Handle>
  using owner = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

  static void check(cublasStatus_t status) {
    require(status == CUBLAS_STATUS_SUCCESS, "a call of cuBLASLt");
  }

  template <class Handle, class Create, class... Arguments>
  static Handle made(Create create, Arguments... arguments) {
    Handle handle = nullptr;
    check(create(&handle, arguments...));
    return handle;
  }

  static owner<cublasLtMatrixLayout_t> layout(int rows, int cols) {
    return {made<cublasLtMatrixLayout_t>(cublasLtMatrixLayoutCreate, CUDA_R_16BF,
                                         static_cast<std::uint64_t>(cols),
                                         static_cast<std::uint64_t>(rows), cols),
            cublasLtMatrixLayoutDestroy};
  }

  owner<cublasLtHandle_t> handle_;
  owner<cublasLtMatmulDesc_t> product_;
  owner<cublasLtMatrixLayout_t> a_, b_, c_;
  gk::device_vector<char> workspace_ = gk::device_vector<char>(std::size_t{32} << 20);
  cublasLtMatmulHeuristicResult_t best_{};
};

inline void layer_row(report& rows, const std::string& name, gk::activation function,
                      cublasLtEpilogue_t epilogue, target aim) {
  using gk::bfloat16;
  const std::string work = "bfloat16, 16384 x 4096 x 1024 with bias and " + name;
  if (!rows.wants(work)) return;
  const product_shape shape{16'384, 4096, 1024};
  const product<bfloat16> operands(shape);
  const gk::device_vector<bfloat16> bias =
      gk::cast<bfloat16>(20 * random_vector<float>(shape.n, 8));
  cublas_layer fused(shape, bias.data(), epilogue);
  gk::device_matrix<bfloat16> c(shape.m, shape.n), expected(shape.m, shape.n);
  fused.run(operands.a().data(), operands.b().data(), expected.data());

  const auto sample = [&](const auto& call) {
    poison(c);
    const double seconds = device_seconds(call);
    // The elements are below 128, where a step of a bfloat16 is 0.5.
    require_each(c.size(), elements_agree<bfloat16>{c.data(), expected.data(), 0.5}, work);
    return seconds;
  };
  const auto peer = [&] { fused.run(operands.a().data(), operands.b().data(), c.data()); };
  const auto ours = [&] {
    gk::matmul(operands.a(), operands.b(), c, {.bias = bias, .activation = function});
  };
  rows.add(work, "cuBLASLt, fused", in_turn(21, sample, peer, ours), aim);
}

inline void layer_rows(report& rows) {
  layer_row(rows, "ReLU", gk::activation::relu, CUBLASLT_EPILOGUE_RELU_BIAS, {0.88, 1.03});
  layer_row(rows, "GELU", gk::activation::gelu, CUBLASLT_EPILOGUE_GELU_BIAS, {});
}

}  // namespace bench
