/// \file
/// One kernel with one tile, described without types: to the code that chooses among kernels, and
/// to the code that queues the chosen one.
#pragma once

#include <gpukit/algorithm/matmul/card.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/output.hpp>
#include <gpukit/algorithm/matmul/pipelined/planar_operand.hpp>
#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/execution/operation.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// How a design's tile is found.
enum class tiling : std::uint8_t {
  fixed,      ///< The generic kernel with its large tile.
  fitted,     ///< The generic kernel that takes the shape of its tile as an argument.
  pipelined,  ///< A kernel that is fed by asynchronous or bulk copies, as `needs` describes.
};

/// One kernel with one tile, and what it costs.
struct matmul_design {
  matmul_kernel kernel;
  precision mode;
  tiling kind;
  multiplier unit;
  double unit_products;  ///< The unit's multiply-adds for one of the product's.
  /// A block's tile and its step of k, in the product's elements. If it is `fitted`, they are those
  /// of one thread.
  unsigned rows, cols, depth;
  unsigned sum_bytes;
  unsigned threads, shared_bytes;
  unsigned resident_blocks;  ///< On a multiprocessor that has the shared memory for them.
  design_costs costs;
  operand_needs needs{};
  unsigned rounds = 1;          ///< The last step of k can stop after any of this many parts.
  unsigned cluster_blocks = 1;  ///< The most that can share their loads of B.
};

/// The launch bound of a kernel that is compiled empty, for want of its instructions or because
/// another does its work. A device's capability does not tell what was compiled for it, but the
/// host can read this bound.
inline constexpr unsigned absent_kernel_threads = 32;

template <class... Designs>
struct design_list {};

struct repack_job;

/// What a kernel is launched with: all of a product, or one panel of it.
struct kernel_job {
  const operation& call;
  const void* rules;  ///< The product_rules that the offer was made for.
  void (*kernel)();
  product_layout product;
  tile_extents tile;
  work_grid grid;
  void* partials;
  kernel_gate gate;
  bool is_follow_up;        ///< See enqueue_follow_up().
  planar_operand a{}, b{};  ///< These and `magnitudes` are for pipelined kernels.
  const product_magnitudes* magnitudes = nullptr;
};

/// A design, compiled for the types of one call.
struct matmul_candidate {
  matmul_design design;
  /// It is launched through this pointer, since another source file's copy of the same kernel may
  /// have been compiled for another device.
  void (*kernel)();
  void (*launch)(const kernel_job&);
  void (*merge)(const kernel_job&);
  void (*repack[2])(const repack_job&) = {};  ///< By role.
  /// For precision::split, it queues the test of whether the operands' values can be split.
  void (*check_split)(const operation&, product_magnitudes*, std::size_t k) = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
