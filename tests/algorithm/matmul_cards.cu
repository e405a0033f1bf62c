// The choice of matmul's kernel on cards that are only described. Nothing here touches a device.
#include "support/checks.hpp"

#include <cmath>
#include <string>

namespace {

struct described_card {
  const char* name;
  int capability, multiprocessors, shared_kibibytes;
  gk::detail::device_speeds speeds;

  [[nodiscard]] gk::detail::card_rates rates() const {
    gk::device_info info;
    info.name = name;
    info.compute_major = capability / 10;
    info.compute_minor = capability % 10;
    info.multiprocessors = multiprocessors;
    info.max_shared_bytes = static_cast<std::size_t>(shared_kibibytes) * 1024;
    return gk::detail::rates_of(info, speeds);
  }

  /// Its peak in TFLOP/s.
  [[nodiscard]] double peak(gk::detail::multiplier unit) const {
    return 2e-9 * rates().rate_of(unit) * multiprocessors * speeds.kilohertz;
  }
};

constexpr described_card t4{"Tesla T4", 75, 40, 64, {1'590'000, 5'001'000, 256, 32}};
constexpr described_card a100{
    "NVIDIA A100-SXM4-40GB", 80, 108, 163, {1'410'000, 1'215'000, 5120, 2}};
constexpr described_card a40{"NVIDIA A40", 86, 84, 99, {1'740'000, 7'251'000, 384, 64}};
constexpr described_card rtx_3090{
    "NVIDIA GeForce RTX 3090", 86, 82, 99, {1'695'000, 9'751'000, 384, 64}};
constexpr described_card rtx_4090{
    "NVIDIA GeForce RTX 4090", 89, 128, 99, {2'520'000, 10'501'000, 384, 64}};
constexpr described_card h100{
    "NVIDIA H100 80GB HBM3", 90, 132, 227, {1'980'000, 2'619'000, 5120, 2}};

/// Chooses among the kernels of code that was compiled for a card.
class described_chooser final : public gk::detail::matmul_chooser {
 public:
  explicit described_chooser(const described_card& card)
      : matmul_chooser(card.rates()), capability_(card.capability) {}

 private:
  [[nodiscard]] bool can_run(const gk::detail::matmul_candidate& offer) const override {
    if (offer.design.kernel == gk::matmul_kernel::wgmma) return capability_ == 90;
    return (offer.design.kernel == gk::matmul_kernel::generic) == (capability_ < 80);
  }

  int capability_;
};

/// What `card` would run for a row-major product of `T`.
template <class T>
gk::matmul_plan plan_on(const described_card& card, std::size_t m, std::size_t n, std::size_t k,
                        gk::precision mode = gk::precision::ieee) {
  namespace detail = gk::detail;
  using matrix = gk::matrix_view<T>;
  const auto fresh = [](std::size_t rows, std::size_t cols) {
    return detail::fresh_region<T>(detail::matrix_shape(rows, cols));
  };
  detail::product_layout product =
      detail::lay_out_product(fresh(m, k), fresh(k, n), fresh(m, n), nullptr);
  product.commutes = true;
  using rules = detail::ordinary_rules<matrix, matrix, T, detail::options_epilogue>;
  return detail::with_candidates<rules, false>([&](const detail::candidate_list& offers) {
    return described_chooser(card).choose(offers, product, mode, {}).plan();
  });
}

bool is_within_a_fiftieth(double value, double published) {
  return std::abs(value / published - 1) < 0.02;
}

}  // namespace

TEST_CASE("a card's rates come to the peaks on its data sheet", "[no_gpu]") {
  using enum gk::detail::multiplier;
  CHECK(is_within_a_fiftieth(t4.peak(float32), 8.1));
  CHECK(is_within_a_fiftieth(t4.peak(tensor_16_bit), 65));
  CHECK(is_within_a_fiftieth(a100.peak(float32), 19.5));
  CHECK(is_within_a_fiftieth(a100.peak(float64), 9.7));
  CHECK(is_within_a_fiftieth(a100.peak(tensor_float64), 19.5));
  CHECK(is_within_a_fiftieth(a100.peak(tensor_tf32), 156));
  CHECK(is_within_a_fiftieth(a100.peak(tensor_int8), 624));
  CHECK(is_within_a_fiftieth(a40.peak(float32), 37.4));
  CHECK(is_within_a_fiftieth(a40.peak(tensor_16_bit), 149.7));
  CHECK(is_within_a_fiftieth(rtx_3090.peak(tensor_16_bit), 71));
  CHECK(is_within_a_fiftieth(rtx_3090.peak(tensor_int8), 284));
  CHECK(is_within_a_fiftieth(rtx_4090.peak(tensor_tf32), 82.6));
  CHECK(is_within_a_fiftieth(rtx_4090.peak(float64), 1.29));
  CHECK(is_within_a_fiftieth(h100.peak(tensor_float64), 67));
  CHECK(is_within_a_fiftieth(a100.rates().bytes_per_clock * 1.41, 1555));
  CHECK(is_within_a_fiftieth(rtx_4090.rates().bytes_per_clock * 2.52, 1008));
}

TEST_CASE("split is taken only on cards whose tensor cores make it faster", "[no_gpu]") {
  const auto mode_on = [](const described_card& card) {
    return plan_on<float>(card, 4096, 4096, 4096, gk::precision::split).precision;
  };
  for (const described_card& card : {t4, a40, rtx_3090, rtx_4090}) {
    CAPTURE(card.name);
    CHECK(mode_on(card) == gk::precision::ieee);
  }
  if (GPUKIT_CUDA == 0) SKIP("only nvcc compiles the kernels for tensor cores");
  CHECK(mode_on(a100) == gk::precision::split);
  CHECK(mode_on(h100) == gk::precision::split);
}

TEST_CASE("each card multiplies large 16-bit matrices with the best kernel that it has",
          "[no_gpu]") {
  if (GPUKIT_CUDA == 0) SKIP("only nvcc compiles the kernels for tensor cores");
  const auto kernel_on = [](const described_card& card) {
    return plan_on<gk::bfloat16>(card, 4096, 4096, 4096).kernel;
  };
  CHECK(kernel_on(t4) == gk::matmul_kernel::generic);
  CHECK(kernel_on(a100) == gk::matmul_kernel::mma);
  CHECK(kernel_on(rtx_4090) == gk::matmul_kernel::mma);
  CHECK(kernel_on(h100) == gk::matmul_kernel::wgmma);
}

TEST_CASE("an H100 takes the IEEE kernel that is fastest on it where two come close", "[no_gpu]") {
  if (GPUKIT_CUDA == 0) SKIP("only nvcc compiles the pipelined kernels");
  // Each of the other choices was measured to be at least 4% slower.
  CHECK(plan_on<float>(h100, 4096, 4096, 4096).tile_cols == 256);
  for (const std::size_t side : {900U, 1000U, 1024U}) {
    const gk::matmul_plan plan = plan_on<float>(h100, side, side, side);
    CAPTURE(plan);
    CHECK(plan.tile_cols == 64);
    // With no partial sums, the scratch can only hold a repacked A.
    CHECK(plan.k_parts == 1);
    CHECK(plan.scratch_bytes >= side * side * sizeof(float));
  }
  CHECK(plan_on<float>(h100, 3000, 300, 300).scratch_bytes == 0);
}

TEST_CASE("a card with few double multipliers wastes none on a tile's overhang", "[no_gpu]") {
  for (const described_card& card : {t4, rtx_3090, rtx_4090}) {
    const gk::matmul_plan plan = plan_on<double>(card, 100'000, 16, 1000);
    CAPTURE(card.name, plan);
    CHECK(plan.tile_cols <= 16);
  }
}

TEST_CASE("a product with too few tiles for a card shares out its k", "[no_gpu]") {
  for (const described_card& card : {t4, a100, rtx_4090, h100}) {
    const gk::matmul_plan plan = plan_on<float>(card, 8, 8, 1 << 22);
    CAPTURE(card.name, plan);
    const unsigned tiles =
        (8 + plan.tile_rows - 1) / plan.tile_rows * ((8 + plan.tile_cols - 1) / plan.tile_cols);
    CHECK(tiles * plan.k_parts >= static_cast<unsigned>(card.multiprocessors) * 9 / 10);
  }
}
